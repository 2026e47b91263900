/*
 * text_body.h
 *	  Unescaping, counting and searching by vectors.  Part of variant_body.h.
 */

/* The bits of the first "count" lanes. */
PRIMITIVE uint32_t
first_lanes(size_t count)
{
	return (uint32_t) ((UINT64_C(1)
						<< (count < VECTOR_SIZE ? count : VECTOR_SIZE)) -
					   1);
}

/* A letter has bit 6, and is worth nine more than its low nibble. */
PRIMITIVE uint32_t
read_checked_hex4(const char *text)
{
	uint32_t bytes = __builtin_bswap32((uint32_t) jsonl_load_word(text));
	uint32_t nibbles = (bytes & 0x0F0F0F0F) + (bytes >> 6 & 0x01010101) * 9;
	uint32_t pairs = (nibbles | nibbles >> 4) & 0x00FF00FF;

	return (pairs | pairs >> 8) & 0xFFFF;
}

/*
 * Copy from *body through the escapes that "backslashes" marks from "window"
 * on, of any kind.  Returns the end of the output, or NULL.
 */
PRIMITIVE char *
unescape_each(char *out, const char **body, const char *window,
			  uint32_t backslashes, bool replace)
{
	const char *at = *body;

	for (; backslashes != 0; backslashes &= backslashes - 1)
	{
		const char *escape = window + __builtin_ctz(backslashes);
		uint32_t code;

		if (JSONL_UNLIKELY(escape < at))
			continue;
		vector_store(out, vector_load(at));
		out += escape - at;
		/* Knowing the length lets the compiler write these without a loop. */
		code = escape[1] == 'u' ? read_checked_hex4(escape + 2) : 0;
		at = escape + 6;
		if (code >= 0x80 && code < 0x800)
		{
			out += jsonl_write_utf8(out, code);
			continue;
		}
		if (code >= 0x800 && code < 0xD800)
		{
			out += jsonl_write_utf8(out, code);
			continue;
		}
		at = escape + jsonl_read_escape(escape, &code);
		if (JSONL_UNLIKELY(jsonl_is_bad_character(code)))
		{
			if (!replace)
				return NULL;
			code = JSONL_REPLACEMENT_CHARACTER;
		}
		out += jsonl_write_utf8(out, code);
	}
	*body = at;
	return out;
}

/*
 * Where a window has only the common escapes, each one's backslash is turned
 * into its character and the byte after it is left out, all without a branch.
 */
static __attribute__((noinline)) TARGET ptrdiff_t
unescape_rest(char *into, char *out, const char *body, const char *end,
			  bool replace)
{
	/* Lowering by this gives each of the letters a nibble of its own. */
#define SLOT(letter) (((letter) > '#' ? (letter) - '#' : 0) & 15)
	static const uint8_t letters[16] = {
		[SLOT('"')] = '"', [SLOT('/')] = '/', [SLOT('n')] = 'n',
		[SLOT('r')] = 'r', [SLOT('t')] = 't', [SLOT('\\')] = '\\'};
	static const uint8_t changes[16] = {[SLOT('"')] = '"' ^ '\\',
										[SLOT('/')] = '/' ^ '\\',
										[SLOT('n')] = '\n' ^ '\\',
										[SLOT('r')] = '\r' ^ '\\',
										[SLOT('t')] = '\t' ^ '\\'};
	uint32_t carry = 0; /* the window's first byte ends an escape */

	while (body < end)
	{
		Vector bytes = vector_load(body);
		Vector next = vector_load(body + 1);
		Vector slots = vector_lower_by(next, '#');
		Vector is_backslash = vector_equal(bytes, vector_of('\\'));
		uint32_t backslashes =
			vector_bits(is_backslash) & first_lanes(end - body) & ~carry;
		uint32_t repeats = backslashes & backslashes << 1;
		uint32_t escapes = backslashes & ~repeats;
		uint32_t common = vector_bits(
			vector_equal(vector_lookup_ascii(letters, slots), next));

		/* The third backslash of a run starts an escape again. */
		if (JSONL_UNLIKELY((escapes & ~common) | (repeats & repeats << 1)))
		{
			const char *window = body;

			body += carry;
			carry = 0;
			out = unescape_each(out, &body, window, backslashes, replace);
			if (!out)
				return -1;
			continue;
		}
		out = vector_store_without(
			out,
			vector_xor(bytes, vector_and(is_backslash,
										 vector_lookup_ascii(changes, slots))),
			(escapes << 1 | carry) & ALL_LANES);
		carry = escapes >> (VECTOR_SIZE - 1);
		body += VECTOR_SIZE;
	}
	return out - into - (body - end);
}

static TARGET ptrdiff_t
unescape(char *into, const char *body, size_t length, bool replace)
{
	for (size_t at = 0; at < length; at += VECTOR_SIZE)
	{
		Vector bytes = vector_load(body + at);

		if (JSONL_UNLIKELY(vector_bits(vector_equal(bytes, vector_of('\\'))) &
						   first_lanes(length - at)))
			return unescape_rest(into, into + at, body + at, body + length,
								 replace);
		vector_store(into + at, bytes);
	}
	return (ptrdiff_t) length;
}

/* Count the bytes whose bits under "mask" are "wanted". */
PRIMITIVE size_t
count_bytes(const char *text, size_t length, uint8_t mask, uint8_t wanted)
{
	size_t count = 0;

	for (size_t at = 0; at < length; at += VECTOR_SIZE)
	{
		Vector bytes = vector_and(vector_load(text + at), vector_of(mask));

		count += __builtin_popcount(
			vector_bits(vector_equal(bytes, vector_of(wanted))) &
			first_lanes(length - at));
	}
	return count;
}

static TARGET size_t
count_characters(const char *utf8, size_t length)
{
	return length - count_bytes(utf8, length, 0xC0, 0x80);
}

static TARGET size_t
count_line_ends(const char *text, size_t length)
{
	return count_bytes(text, length, 0xFF, '\n');
}

/* For ASCII. */
static inline bool
is_alike(const char *text, JsonlText part)
{
	for (size_t i = 0; i < part.length; i++)
	{
		bool is_letter = (unsigned char) ((part.start[i] | 0x20) - 'a') < 26;

		if ((text[i] ^ part.start[i]) & ~(is_letter << 5))
			return false;
	}
	return true;
}

/* Compare in full only where the part's first and last bytes both fit. */
static TARGET bool
contains(JsonlText text, JsonlText part, bool ignores_case)
{
	char case_bit = ignores_case ? 0x20 : 0;
	Vector folding = vector_of(case_bit);
	size_t places = text.length - part.length + 1;
	Vector first;
	Vector last;

	if (part.length == 0 || part.length > text.length)
		return part.length == 0;
	first = vector_of((char) (part.start[0] | case_bit));
	last = vector_of((char) (part.start[part.length - 1] | case_bit));
	for (size_t at = 0; at < places; at += VECTOR_SIZE)
	{
		const char *here = text.start + at;
		uint32_t fits = vector_bits(vector_and(
			vector_equal(vector_or(vector_load(here), folding), first),
			vector_equal(
				vector_or(vector_load(here + part.length - 1), folding),
				last)));

		for (; JSONL_UNLIKELY(fits != 0); fits &= fits - 1)
		{
			size_t lane = __builtin_ctz(fits);

			if (at + lane < places &&
				(ignores_case ?
					 is_alike(here + lane, part) :
					 memcmp(here + lane, part.start, part.length) == 0))
				return true;
		}
	}
	return false;
}
