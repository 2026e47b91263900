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

/* The length of the valid sequence that starts with a byte over 127, or 0. */
static size_t
sequence_length(const unsigned char *bytes, size_t available)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7F >> length);

	if (bytes[0] < 0xC0 || bytes[0] > 0xF7 || length > available)
		return 0;
	for (size_t i = 1; i < length; i++)
	{
		if ((bytes[i] & 0xC0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3F);
	}
	if (code < smallest[length] || code > 0x10FFFF ||
		jsonl_is_bad_character(code))
		return 0;
	return length;
}

/* How many leading bytes are valid UTF-8.  The text needs no padding. */
size_t
jsonl_valid_utf8_prefix(const char *text, size_t length)
{
	const unsigned char *bytes = (const unsigned char *) text;
	size_t at = 0;
	size_t step = 1;

	for (; at < length && step > 0; at += step)
	{
		if (length - at >= 8 &&
			(jsonl_load_word(bytes + at) & JSONL_EACH_BYTE(0x80)) == 0)
			step = 8;
		else if (bytes[at] < 0x80)
			step = 1;
		else
			step = sequence_length(bytes + at, length - at);
	}
	return at;
}
