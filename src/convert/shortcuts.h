/*
 * shortcuts.h
 *	  The usual spellings of the usual types, converted without an error path.
 *
 * A shortcut gives just what the type's input function would, or declines;
 * declining says nothing about the value.  Private to src/convert and src/row.
 */
#ifndef JSONL_SHORTCUTS_H
#define JSONL_SHORTCUTS_H

#include "base/compat.h"
#include "base/encoding.h"
#include "json/numbers.h"
#include "json/strings.h"
#include "convert/converter.h"
#include "convert/numeric.h"

/* A string without its quotes, and anything else as it is. */
JSONL_INLINE JsonlText
jsonl_unquoted(JsonlText json)
{
	if (JSONL_UNLIKELY(*json.start == '"'))
		return (JsonlText){json.start + 1, json.length - 2};
	return json;
}

/* In UTF-8.  NULL if it holds a bad character. */
JSONL_INLINE text *
jsonl_make_text(JsonlConversion *conversion, JsonlText json)
{
	char *result = jsonl_arena_reserve(
		&conversion->arena, VARHDRSZ + json.length + JSONL_UNESCAPE_SLACK);
	ptrdiff_t length = (ptrdiff_t) json.length;

	if (JSONL_LIKELY(*json.start == '"'))
		length = jsonl_unescape(result + VARHDRSZ, json,
								conversion->replace_bad_characters);
	else
		memcpy(result + VARHDRSZ, json.start, json.length);
	if (JSONL_UNLIKELY(length < 0))
		return NULL;
	SET_VARSIZE(result, VARHDRSZ + length);
	jsonl_arena_claim(&conversion->arena, VARHDRSZ + length);
	return (text *) result;
}

JSONL_INLINE bool
jsonl_integer_fits(const JsonlConverter *converter, int64 integer)
{
	return (integer < 0 ? ~integer : integer) <= converter->greatest;
}

JSONL_INLINE bool
jsonl_numeric_shortcut(JsonlConversion *conversion,
					   const JsonlConverter *converter, JsonlText json,
					   Datum *value)
{
	char *into = jsonl_arena_allocate(&conversion->arena, JSONL_NUMERIC_ROOM);

	*value = PointerGetDatum(into);
	return jsonl_write_numeric(into, jsonl_unquoted(json), converter->typmod) >
		   0;
}

/* "kind" is the converter's; a loop passes a constant to get its own copy. */
JSONL_INLINE bool
jsonl_take_scalar_shortcut(JsonlTypeKind kind, JsonlConversion *conversion,
						   const JsonlConverter *converter, JsonlText json,
						   Datum *value)
{
	int64_t integer = 0;
	double wide = 0;
	float narrow = 0;
	bool taken;

	switch (kind)
	{
		case JSONL_AS_TEXT:
			*value = PointerGetDatum(jsonl_make_text(conversion, json));
			return *value &&
				   VARSIZE(*value) - VARHDRSZ <= converter->most_characters;
		case JSONL_AS_INTEGER:
			taken = jsonl_read_plain_integer(jsonl_unquoted(json), &integer);
			*value = Int64GetDatum(integer);
			return taken && jsonl_integer_fits(converter, integer);
		case JSONL_AS_FLOAT4:
			taken = jsonl_number_to_float(jsonl_unquoted(json), &narrow);
			*value = Float4GetDatum(narrow);
			return taken;
		case JSONL_AS_FLOAT8:
			taken = jsonl_read_double(jsonl_unquoted(json), &wide);
			*value = Float8GetDatum(wide);
			return taken;
		case JSONL_AS_NUMERIC:
			return jsonl_numeric_shortcut(conversion, converter, json, value);
		case JSONL_AS_BOOLEAN:
			*value = BoolGetDatum(*json.start == 't');
			return (*json.start == 't') | (*json.start == 'f');
		case JSONL_AS_UUID:
			return jsonl_uuid_shortcut(conversion, json, value);
		case JSONL_AS_TIMESTAMP:
			return jsonl_timestamp_shortcut(converter, json, value);
		default:
			return false;
	}
}

JSONL_INLINE bool
jsonl_take_shortcut(JsonlTypeKind kind, JsonlConversion *conversion,
					const JsonlConverter *converter, JsonlText json,
					Datum *value)
{
	if (kind == JSONL_AS_ARRAY)
		return jsonl_array_shortcut(conversion, converter, json, value);
	if (kind == JSONL_AS_JSON)
		return jsonl_server_takes_utf8() &&
			   jsonl_convert_json(conversion, json, value);
	return jsonl_take_scalar_shortcut(kind, conversion, converter, json,
									  value);
}

#endif
