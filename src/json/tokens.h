/*
 * tokens.h
 *	  Walks through JSON that the scanner has accepted.  It checks nothing.
 */
#ifndef JSONL_TOKENS_H
#define JSONL_TOKENS_H

#include "json/json.h"

typedef enum JsonlKind
{
	JSONL_NONFINITE, /* NaN, Infinity or -Infinity */
	JSONL_NUMBER,
	JSONL_STRING,
	JSONL_BOOLEAN,
	JSONL_NULL,
	JSONL_ARRAY,
	JSONL_OBJECT
} JsonlKind;

/* For each byte that can be part of a number or a word. */
extern const bool jsonl_is_word_byte[256];

extern const char *jsonl_container_end(const char *opening);

JSONL_INLINE JsonlKind
jsonl_kind_of(const char *value)
{
	if (*value == '"')
		return JSONL_STRING;
	if (jsonl_is_digit(value[*value == '-']))
		return JSONL_NUMBER;
	switch (*value)
	{
		case '{':
			return JSONL_OBJECT;
		case '[':
			return JSONL_ARRAY;
		case 'n':
			return JSONL_NULL;
		case 't':
		case 'f':
			return JSONL_BOOLEAN;
		default:
			return JSONL_NONFINITE;
	}
}

/* Pass white space, commas and colons, up to a value or a closing bracket. */
JSONL_INLINE const char *
jsonl_next_token(const char *at)
{
	while ((unsigned char) *at <= ' ' || *at == ',' || *at == ':')
		at++;
	return at;
}

JSONL_INLINE bool
jsonl_is_opening(char c)
{
	return (c | 0x20) == '{';
}

JSONL_INLINE bool
jsonl_is_closing(char c)
{
	return (c | 0x20) == '}';
}

/* From an opening quote to just past the closing one. */
JSONL_INLINE const char *
jsonl_string_end(const char *quote)
{
	const char *at = quote + 1;

	for (;;)
	{
		uint64_t word = jsonl_load_word(at);
		uint64_t quotes = word ^ JSONL_EACH_BYTE('"');
		uint64_t backslashes = word ^ JSONL_EACH_BYTE('\\');
		uint64_t found =
			(((quotes - JSONL_EACH_BYTE(1)) & ~quotes) |
			 ((backslashes - JSONL_EACH_BYTE(1)) & ~backslashes)) &
			JSONL_EACH_BYTE(0x80);

		if (found == 0)
		{
			at += 8;
			continue;
		}
		at += __builtin_ctzll(found) / 8;
		if (*at == '"')
			return at + 1;
		at += 2;
	}
}

JSONL_INLINE const char *
jsonl_value_end(const char *value)
{
	if (*value == '"')
		return jsonl_string_end(value);
	if (jsonl_is_opening(*value))
		return jsonl_container_end(value);
	while (jsonl_is_word_byte[(unsigned char) *value])
		value++;
	return value;
}

/*
 * Take the next item of an array or an object, where keys and values take
 * turns.  The cursor starts just after the opening bracket.
 */
JSONL_INLINE bool
jsonl_next_item(const char **cursor, JsonlText *item)
{
	item->start = jsonl_next_token(*cursor);
	if (jsonl_is_closing(*item->start))
		return false;
	*cursor = jsonl_value_end(item->start);
	item->length = *cursor - item->start;
	return true;
}

#endif
