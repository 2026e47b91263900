/*
 * strings.c
 *	  The tables behind escapes, and UTF-8 checking a byte at a time.
 */
#include "json/strings.h"

const char jsonl_short_escapes[256] = {
	['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
	['f'] = '\f', ['n'] = '\n',	 ['r'] = '\r', ['t'] = '\t',
};

const uint8_t jsonl_hex_digits[256] = {
	['0'] = 16, ['1'] = 17, ['2'] = 18, ['3'] = 19, ['4'] = 20, ['5'] = 21,
	['6'] = 22, ['7'] = 23, ['8'] = 24, ['9'] = 25, ['a'] = 26, ['b'] = 27,
	['c'] = 28, ['d'] = 29, ['e'] = 30, ['f'] = 31, ['A'] = 26, ['B'] = 27,
	['C'] = 28, ['D'] = 29, ['E'] = 30, ['F'] = 31,
};

/*
 * How many bytes, from one over 127, begin a valid sequence.  *whole is set to
 * the length that it should have.
 */
static size_t
sequence_prefix(const unsigned char *bytes, size_t available, size_t *whole)
{
	/* The second byte shows overlong forms, surrogates and too high codes. */
	unsigned low = bytes[0] == 0xE0 ? 0xA0 : bytes[0] == 0xF0 ? 0x90 : 0x80;
	unsigned high = bytes[0] == 0xED ? 0x9F : bytes[0] == 0xF4 ? 0x8F : 0xBF;
	size_t length = 2;

	*whole = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
	if (bytes[0] < 0xC2 || bytes[0] > 0xF4 || available < 2 ||
		bytes[1] < low || bytes[1] > high)
		return 1;
	while (length < *whole && length < available &&
		   (bytes[length] & 0xC0) == 0x80)
		length++;
	return length;
}

/* The "maximal subpart" of the Unicode Standard, as browsers count it. */
size_t
jsonl_bad_utf8_length(const char *text, size_t length)
{
	size_t whole;

	return sequence_prefix((const unsigned char *) text, length, &whole);
}

/* How many leading bytes are valid UTF-8.  The text needs no padding. */
size_t
jsonl_valid_utf8_prefix(const char *text, size_t length)
{
	const unsigned char *bytes = (const unsigned char *) text;
	size_t at = 0;

	for (size_t step; at < length; at += step)
	{
		if (length - at >= 8 &&
			(jsonl_load_word(bytes + at) & JSONL_EACH_BYTE(0x80)) == 0)
			step = 8;
		else if (bytes[at] < 0x80)
			step = 1;
		else if (sequence_prefix(bytes + at, length - at, &step) < step)
			break;
	}
	return at;
}
