/*
 * index_body.h
 *	  The scanner's first pass: bit maps and UTF-8.  Part of variant_body.h.
 *
 * Each byte is judged by itself and the three before it.  No state is carried
 * along, so a bad line cannot harm the next.
 */

/*
 * The bytes at which a string needs a closer look: a quote, a control
 * character, and what follows a backslash unless it is one of "/fnrt.  After a
 * backslash, a quote meets two of these conditions, which cancel.
 */
PRIMITIVE Vector
find_string_stops(const char *text, Vector bytes)
{
	static const uint8_t common_escapes[16] = {['r' & 15] = 'r',
											   ['t' & 15] = 't',
											   ['f' & 15] = 'f',
											   ['n' & 15] = 'n',
											   ['/' & 15] = '/'};
	Vector is_escaped = vector_equal(vector_load(text - 1), vector_of('\\'));
	Vector is_common =
		vector_equal(vector_lookup_ascii(common_escapes, bytes), bytes);
	Vector is_quote = vector_equal(bytes, vector_of('"'));

	return vector_or(
		vector_xor(is_quote, vector_and_not(is_escaped, is_common)),
		vector_at_most(bytes, ' ' - 1));
}

/*
 * UTF-8 by table look-up, the method of Keiser and Lemire (2021).  Each way in
 * which two neighbouring bytes can be wrong has a bit.  Three of their four
 * nibbles each select the faults that they allow; what all three allow is so.
 */
enum
{
	LONE_LEAD = 0x01,		  /* a lead byte, then no continuation */
	LONE_CONTINUATION = 0x02, /* ASCII, then a continuation */
	LONG_TWO = 0x04,		  /* C0 or C1 */
	LONG_THREE = 0x08,		  /* E0 80..9F */
	SURROGATE = 0x10,		  /* ED A0..BF */
	BAD_FOUR_LOW = 0x20,	  /* F0 or F5..FF, then 80..8F */
	BAD_FOUR_HIGH = 0x40,	  /* F4..FF, then 90..BF */
	CONTINUED = 0x80,		  /* two continuations: right in long sequences */

	ANY_LOW = LONE_LEAD | LONE_CONTINUATION | CONTINUED,
	PAST_F4 = ANY_LOW | BAD_FOUR_LOW | BAD_FOUR_HIGH,
	ANY_CONTINUATION = LONE_CONTINUATION | LONG_TWO | CONTINUED
};

#define FOUR_OF(value) value, value, value, value

/* Not zero where the UTF-8 is bad. */
PRIMITIVE Vector
find_utf8_faults(const char *text)
{
	static const uint8_t by_first_high[16] = {
		FOUR_OF(LONE_CONTINUATION),
		FOUR_OF(LONE_CONTINUATION),
		FOUR_OF(CONTINUED),
		LONE_LEAD | LONG_TWO,
		LONE_LEAD,
		LONE_LEAD | LONG_THREE | SURROGATE,
		LONE_LEAD | BAD_FOUR_LOW | BAD_FOUR_HIGH};
	static const uint8_t by_first_low[16] = {ANY_LOW | LONG_TWO | LONG_THREE |
												 BAD_FOUR_LOW,
											 ANY_LOW | LONG_TWO,
											 ANY_LOW,
											 ANY_LOW,
											 ANY_LOW | BAD_FOUR_HIGH,
											 FOUR_OF(PAST_F4),
											 FOUR_OF(PAST_F4),
											 PAST_F4 | SURROGATE,
											 PAST_F4,
											 PAST_F4};
	static const uint8_t by_second_high[16] = {
		FOUR_OF(LONE_LEAD),
		FOUR_OF(LONE_LEAD),
		ANY_CONTINUATION | LONG_THREE | BAD_FOUR_LOW,
		ANY_CONTINUATION | LONG_THREE | BAD_FOUR_HIGH,
		ANY_CONTINUATION | SURROGATE | BAD_FOUR_HIGH,
		ANY_CONTINUATION | SURROGATE | BAD_FOUR_HIGH,
		FOUR_OF(LONE_LEAD)};
	Vector first = vector_load(text - 1);
	Vector second = vector_load(text);
	Vector faults = vector_and(
		vector_and(
			vector_lookup_ascii(by_first_high, vector_high_nibbles(first)),
			vector_lookup_ascii(by_first_low,
								vector_and(first, vector_of(15)))),
		vector_lookup_ascii(by_second_high, vector_high_nibbles(second)));

	/* The top bit is set in a sequence's third or fourth byte. */
	Vector must_continue =
		vector_or(vector_lower_by(vector_load(text - 2), 0xE0 - 0x80),
				  vector_lower_by(vector_load(text - 3), 0xF0 - 0x80));

	return vector_xor(faults, vector_and(must_continue, vector_of(CONTINUED)));
}

PRIMITIVE bool
stretch_is_suspect(const char *text)
{
	Vector faults = vector_of(0);

	for (int i = 0; i < JSONL_STRETCH; i += VECTOR_SIZE)
		faults = vector_or(faults, find_utf8_faults(text + i));
	return vector_bits(vector_equal(faults, vector_of(0))) != ALL_LANES;
}

PRIMITIVE void
store_bits(uint8_t *map, uint32_t bits)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	bits = __builtin_bswap32(bits);
#endif
	memcpy(map, &bits, VECTOR_SIZE / 8);
}

static TARGET void
index_chunk(JsonlScanner *scanner)
{
	const char *text = scanner->chunk.text;
	const char *end = text + scanner->chunk.length;
	uint8_t *string_stops = scanner->string_stops;
	uint8_t *non_digits = scanner->non_digits;
	uint8_t *suspect = scanner->suspect_stretches;
	bool any_suspect = false;

	for (; text < end; text += JSONL_STRETCH)
	{
		/* A sequence cut short may show its fault only in the next stretch. */
		Vector seen = vector_load(text - 1);

#pragma GCC unroll 8
		for (int i = 0; i < JSONL_STRETCH; i += VECTOR_SIZE)
		{
			Vector bytes = vector_load(text + i);

			seen = vector_or(seen, bytes);
			store_bits(string_stops + i / 8,
					   vector_bits(find_string_stops(text + i, bytes)));
			store_bits(non_digits + i / 8,
					   vector_bits(vector_outside(bytes, '0', '9')));
		}
		string_stops += JSONL_STRETCH / 8;
		non_digits += JSONL_STRETCH / 8;
		*suspect = vector_bits(seen) != 0 && stretch_is_suspect(text);
		any_suspect |= *suspect++;
	}
	scanner->any_suspect = any_suspect;
}
