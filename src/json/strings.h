/*
 * strings.h
 *	  Escapes and UTF-8.
 */
#ifndef JSONL_STRINGS_H
#define JSONL_STRINGS_H

#include "json/variant.h"

#define JSONL_REPLACEMENT_CHARACTER 0xFFFD

/* Unescaping may write this far past its result. */
#define JSONL_UNESCAPE_SLACK 32

/* The character for each one-letter escape, or 0. */
extern const char jsonl_short_escapes[256];

/* A hexadecimal digit's value plus 16, or 0. */
extern const uint8_t jsonl_hex_digits[256];

extern size_t jsonl_valid_utf8_prefix(const char *text, size_t length);

/* Where that prefix ends, how many bytes one U+FFFD stands for. */
extern size_t jsonl_bad_utf8_length(const char *text, size_t length);

/*
 * Write the contents of a checked string, given with its quotes.  They are
 * never longer than it.  Returns their length, or -1 at a bad character that
 * is not to be replaced.
 */
JSONL_INLINE ptrdiff_t
jsonl_unescape(char *into, JsonlText string, bool replace)
{
	JsonlLanes first = jsonl_load_lanes(string.start + 1);
	JsonlLanes second = jsonl_load_lanes(string.start + 1 + sizeof(first));

	/* Most are short and plain.  A backslash past the end only costs time. */
	if (string.length - 2 <= 2 * sizeof(first) &&
		jsonl_first_lane((first == '\\') | (second == '\\')) == sizeof(first))
	{
		memcpy(into, &first, sizeof(first));
		memcpy(into + sizeof(first), &second, sizeof(second));
		return (ptrdiff_t) string.length - 2;
	}
	return jsonl_variant->unescape(into, string.start + 1, string.length - 2,
								   replace);
}

/* NUL and lone surrogates are valid JSON, but text cannot hold them. */
JSONL_INLINE bool
jsonl_is_bad_character(uint32_t code)
{
	return code == 0 || (code >= 0xD800 && code <= 0xDFFF);
}

/* The value of four hexadecimal digits, or -1. */
JSONL_INLINE int32_t
jsonl_read_hex4(const char *text)
{
	const unsigned char *bytes = (const unsigned char *) text;
	int32_t a = jsonl_hex_digits[bytes[0]];
	int32_t b = jsonl_hex_digits[bytes[1]];
	int32_t c = jsonl_hex_digits[bytes[2]];
	int32_t d = jsonl_hex_digits[bytes[3]];

	if (JSONL_UNLIKELY(!(a & b & c & d & 16)))
		return -1;
	return (a << 12) + (b << 8) + (c << 4) + d - 16 * 0x1111;
}

/*
 * Read the escape or the surrogate pair that starts at a backslash.  Returns
 * its length, or 0 if it is invalid.
 */
JSONL_INLINE int
jsonl_read_escape(const char *text, uint32_t *code)
{
	int32_t unit;

	if (text[1] != 'u')
	{
		*code = (uint32_t) jsonl_short_escapes[(unsigned char) text[1]];
		return *code ? 2 : 0;
	}
	unit = jsonl_read_hex4(text + 2);
	*code = (uint32_t) unit;
	if (JSONL_UNLIKELY(unit >= 0xD800 && unit <= 0xDBFF) && text[6] == '\\' &&
		text[7] == 'u')
	{
		int32_t low = jsonl_read_hex4(text + 8);

		if (low >= 0xDC00 && low <= 0xDFFF)
		{
			*code = 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
			return 12;
		}
	}
	return unit < 0 ? 0 : 6;
}

JSONL_INLINE int
jsonl_write_utf8(char *into, uint32_t code)
{
	static const uint8_t lead_bits[] = {0, 0, 0xC0, 0xE0, 0xF0};
	int length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (int i = length - 1; i > 0; i--, code >>= 6)
		into[i] = (char) (0x80 | (code & 0x3F));
	into[0] = (char) (lead_bits[length] | code);
	return length;
}

/* Whether padded text holds a backslash.  Short text makes no call. */
JSONL_INLINE bool
jsonl_has_escape(const char *text, size_t length)
{
	size_t first = jsonl_first_lane(jsonl_load_lanes(text) == '\\');

	if (length <= sizeof(JsonlLanes))
		return first < length;
	return memchr(text, '\\', length) != NULL;
}

#endif
