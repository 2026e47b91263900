/*
 * index_body.h
 *	  The scanner's first pass: bit maps and UTF-8.  Part of variant_body.h.
 *
 * Each byte is judged by itself and its near neighbours.  No state is carried
 * along, so a bad line cannot harm the next.
 */

/*
 * The bytes at which a string needs a closer look: a quote, a control
 * character, and what follows a backslash unless it is one of "/fnrt.  After a
 * backslash, a quote meets two of these conditions, which cancel.
 */
PRIMITIVE Vector
find_string_stops(Vector bytes, Vector is_escaped)
{
	static const uint8_t common_escapes[16] = {['r' & 15] = 'r',
											   ['t' & 15] = 't',
											   ['f' & 15] = 'f',
											   ['n' & 15] = 'n',
											   ['/' & 15] = '/'};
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

PRIMITIVE Vector
find_non_hex(const char *text)
{
	Vector bytes = vector_load(text);

	return vector_and(
		vector_outside(bytes, '0', '9'),
		vector_outside(vector_or(bytes, vector_of(0x20)), 'a', 'f'));
}

/* The "u" of each \uXXXX that is neither faulty, NUL nor a surrogate. */
PRIMITIVE Vector
find_ordinary_escapes(const char *text)
{
	Vector zeros = vector_of(0xFF);
	Vector others = vector_and(
		vector_equal(vector_or(vector_load(text + 1), vector_of(0x20)),
					 vector_of('d')),
		vector_outside(vector_load(text + 2), '0', '7'));

#pragma GCC unroll 4
	for (int i = 1; i <= 4; i++)
	{
		others = vector_or(others, find_non_hex(text + i));
		zeros = vector_and(
			zeros, vector_equal(vector_load(text + i), vector_of('0')));
	}
	return vector_and_not(vector_equal(vector_load(text), vector_of('u')),
						  vector_or(others, zeros));
}

PRIMITIVE void
store_bits(uint8_t *map, uint32_t bits)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	bits = __builtin_bswap32(bits);
#endif
	memcpy(map, &bits, VECTOR_SIZE / 8);
}

/* Fill in both maps, and tell what more the block needs. */
PRIMITIVE void
index_block(const char *text, uint8_t *string_stops, uint8_t *non_digits,
			bool *has_utf8, bool *has_unicode_escape)
{
	/* A sequence cut short may show its fault only in the next block. */
	Vector seen = vector_load(text - 1);
	Vector escapes = vector_of(0);

#pragma GCC unroll 4
	for (int i = 0; i < JSONL_BLOCK; i += VECTOR_SIZE)
	{
		Vector bytes = vector_load(text + i);
		Vector is_escaped =
			vector_equal(vector_load(text + i - 1), vector_of('\\'));

		seen = vector_or(seen, bytes);
		escapes = vector_or(
			escapes,
			vector_and(is_escaped, vector_equal(bytes, vector_of('u'))));
		store_bits(string_stops + i / 8,
				   vector_bits(find_string_stops(bytes, is_escaped)));
		store_bits(non_digits + i / 8,
				   vector_bits(vector_outside(bytes, '0', '9')));
	}
	*has_utf8 = vector_bits(seen) != 0;
	*has_unicode_escape = vector_bits(escapes) != 0;
}

/* These take a bit for each block of a stretch that they are to visit. */
PRIMITIVE bool
has_utf8_faults(const char *stretch, uint64_t blocks)
{
	Vector faults = vector_of(0);

	for (; blocks != 0; blocks &= blocks - 1)
	{
		const char *text =
			stretch + (size_t) __builtin_ctzll(blocks) * JSONL_BLOCK;

#pragma GCC unroll 4
		for (int i = 0; i < JSONL_BLOCK; i += VECTOR_SIZE)
			faults = vector_or(faults, find_utf8_faults(text + i));
	}
	return vector_bits(vector_equal(faults, vector_of(0))) != ALL_LANES;
}

PRIMITIVE void
clear_ordinary_escapes(const char *stretch, uint64_t blocks,
					   uint8_t *string_stops)
{
	for (; blocks != 0; blocks &= blocks - 1)
	{
		size_t start = (size_t) __builtin_ctzll(blocks) * JSONL_BLOCK;

		for (size_t at = start; at < start + JSONL_BLOCK; at += VECTOR_SIZE)
			store_bits(string_stops + at / 8,
					   (uint32_t) jsonl_load_word(string_stops + at / 8) &
						   ~vector_bits(find_ordinary_escapes(stretch + at)));
	}
}

static TARGET void
index_chunk(JsonlScanner *scanner)
{
	const char *text = scanner->chunk.text;
	size_t length = scanner->chunk.length;
	uint8_t *string_stops = scanner->string_stops;
	uint8_t *non_digits = scanner->non_digits;

	scanner->any_suspect = scanner->lines.has_unicode_escape = false;
	for (size_t start = 0; start < length; start += JSONL_STRETCH)
	{
		size_t end =
			length - start < JSONL_STRETCH ? length : start + JSONL_STRETCH;
		uint64_t with_utf8 = 0;
		uint64_t with_escapes = 0;
		bool is_suspect;

		/* Noting blocks for later spares an unpredictable branch. */
		for (size_t at = start, bit = 1; at < end; at += JSONL_BLOCK, bit *= 2)
		{
			bool has_utf8;
			bool has_escape;

			index_block(text + at, string_stops + at / 8, non_digits + at / 8,
						&has_utf8, &has_escape);
			with_utf8 |= has_utf8 ? bit : 0;
			with_escapes |= has_escape ? bit : 0;
		}
		clear_ordinary_escapes(text + start, with_escapes,
							   string_stops + start / 8);
		is_suspect = has_utf8_faults(text + start, with_utf8);
		scanner->suspect_stretches[start / JSONL_STRETCH] = is_suspect;
		scanner->any_suspect |= is_suspect;
		scanner->lines.has_unicode_escape |= with_escapes != 0;
	}
}
