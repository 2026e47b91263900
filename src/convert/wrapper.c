/*
 * wrapper.c
 *	  The objects in which MongoDB's Extended JSON wraps numbers and dates.
 *
 * A wrapper has one member.  Any more, and unwrapping it would lose a value.
 */
#include "postgres.h"

#include "json/tokens.h"
#include "convert/shortcuts.h"
#include "convert/wrapper.h"

static const char *const wrapper_keys[] = {
	[JSONL_WRAPPED_DATE] = "\"$date\"",
	[JSONL_WRAPPED_INT] = "\"$numberInt\"",
	[JSONL_WRAPPED_LONG] = "\"$numberLong\"",
	[JSONL_WRAPPED_DOUBLE] = "\"$numberDouble\"",
	[JSONL_WRAPPED_DECIMAL] = "\"$numberDecimal\""};

static bool
is_spelled(JsonlText text, const char *spelling)
{
	return text.length == strlen(spelling) &&
		   memcmp(text.start, spelling, text.length) == 0;
}

static JsonlWrapper
open_wrapper(JsonlText json, JsonlText *inside)
{
	const char *cursor = json.start + 1;
	JsonlText key;

	if (*json.start != '{' || !jsonl_next_item(&cursor, &key) ||
		key.start[1] != '$' || !jsonl_next_item(&cursor, inside) ||
		*jsonl_next_token(cursor) != '}')
		return JSONL_NOT_WRAPPED;
	for (size_t i = JSONL_WRAPPED_DATE; i < lengthof(wrapper_keys); i++)
	{
		if (is_spelled(key, wrapper_keys[i]))
			return (JsonlWrapper) i;
	}
	return JSONL_NOT_WRAPPED;
}

JsonlWrapper
jsonl_unwrap(JsonlText *json)
{
	JsonlText inside;
	JsonlWrapper wrapper = open_wrapper(*json, &inside);
	JsonlText number;
	JsonlDecimal decimal;
	bool is_valid;

	if (wrapper == JSONL_NOT_WRAPPED)
		return wrapper;
	if (wrapper == JSONL_WRAPPED_DATE && *inside.start == '"')
	{
		*json = inside;
		return wrapper;
	}
	if (wrapper == JSONL_WRAPPED_DATE &&
		open_wrapper(inside, &number) > JSONL_WRAPPED_DATE)
		inside = number;
	number = jsonl_unquoted(inside);
	is_valid = jsonl_split_number(number, &decimal) ||
			   (wrapper >= JSONL_WRAPPED_DOUBLE &&
				(is_spelled(number, "NaN") || is_spelled(number, "Infinity") ||
				 is_spelled(number, "-Infinity")));
	if (!is_valid)
		return JSONL_NOT_WRAPPED;
	*json = number;
	return wrapper;
}
