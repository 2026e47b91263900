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

/* For a byte between tokens, or at the start of one. */
JSONL_INLINE bool
jsonl_starts_scalar(char c)
{
	return c > ' ' && c != ',' && c != ':' && !jsonl_is_opening(c) &&
		   !jsonl_is_closing(c);
}

/*
 * From an opening quote to just past the closing one.  Only quotes stop the
 * search, so escapes cost nothing; an odd number of backslashes escapes one.
 */
JSONL_INLINE const char *
jsonl_string_end(const char *quote)
{
	const char *before;

	JSONL_ASSERT(*quote == '"');
	do
	{
		size_t plain = jsonl_first_lane(jsonl_load_lanes(quote + 1) == '"');

		quote += 1 + plain;
		if (plain == sizeof(JsonlLanes))
			quote = strchr(quote, '"');
		for (before = quote - 1; JSONL_UNLIKELY(*before == '\\');)
			before--;
	} while (JSONL_UNLIKELY((quote - before) % 2 == 0));
	return quote + 1;
}

JSONL_INLINE const char *
jsonl_value_end(const char *value)
{
	if (*value == '"')
		return jsonl_string_end(value);
	if (jsonl_is_opening(*value))
		return jsonl_container_end(value);
	for (;;)
	{
		JsonlLanes bytes = jsonl_load_lanes(value);
		size_t length = jsonl_first_lane((bytes <= ' ') | (bytes == ',') |
										 ((bytes | 0x20) == '}'));

		value += length;
		if (JSONL_LIKELY(length < sizeof(JsonlLanes)))
			return value;
	}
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
