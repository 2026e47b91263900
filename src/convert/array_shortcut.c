/*
 * array_shortcut.c
 *	  The usual array, written in one pass into the conversion's arena.
 *
 * That is one dimension without nulls, of strings or of values that fit in a
 * Datum, all of which have shortcuts.  The rest is for array.c.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

#include "json/tokens.h"
#include "convert/shortcuts.h"

/* An element and its comma take at least two bytes, and become eight. */
#define GREATEST_GROWTH 4

/* Longer ones are left to code that heeds limits and interrupts. */
#define LONGEST_TEXT ((size_t) 1024 * 1024)

/* These return the end of what they wrote, or NULL. */
JSONL_INLINE char *
write_string(JsonlConversion *conversion, const JsonlConverter *element,
			 JsonlText item, char *out)
{
	ptrdiff_t length = *item.start != '"' ?
						   -1 :
						   jsonl_unescape(out + VARHDRSZ, item,
										  conversion->replace_bad_characters);

	if (unlikely(length < 0 || (size_t) length > element->most_characters))
		return NULL;
	SET_VARSIZE(out, VARHDRSZ + length);
	memset(out + VARHDRSZ + length, 0, sizeof(int32));
	return out + INTALIGN(VARHDRSZ + length);
}

JSONL_INLINE char *
write_elements(JsonlConversion *conversion, const JsonlConverter *element,
			   JsonlTypeKind kind, const char *cursor, ArrayType *array)
{
	char *out = (char *) array + ARR_OVERHEAD_NONULLS(1);
	int length = element->length;
	int count = 0;
	JsonlText item;
	Datum value;

	for (; jsonl_next_item(&cursor, &item); count++)
	{
		if (kind == JSONL_AS_TEXT)
			out = write_string(conversion, element, item, out);
		else if (jsonl_take_scalar_shortcut(kind, conversion, element, item,
											&value))
		{
			store_att_byval(out, value, length);
			out += length;
		}
		else
			out = NULL;
		if (!out)
			return NULL;
	}
	ARR_DIMS(array)[0] = count;
	return out;
}

bool
jsonl_array_shortcut(JsonlConversion *conversion,
					 const JsonlConverter *converter, JsonlText json,
					 Datum *value)
{
	const JsonlConverter *element = converter->inner;
	const char *first = json.start + 1;
	ArrayType *array;
	char *end;

	if (*json.start != '[' || json.length > LONGEST_TEXT ||
		!(element->by_value || element->kind == JSONL_AS_TEXT) ||
		converter->type == INT2VECTOROID || converter->type == OIDVECTOROID)
		return false;
	array = (ArrayType *) jsonl_arena_reserve(
		&conversion->arena, ARR_OVERHEAD_NONULLS(1) +
								json.length * GREATEST_GROWTH +
								JSONL_UNESCAPE_SLACK);
	if (element->kind == JSONL_AS_TEXT)
		end = write_elements(conversion, element, JSONL_AS_TEXT, first, array);
	else if (element->kind == JSONL_AS_INTEGER)
		end = write_elements(conversion, element, JSONL_AS_INTEGER, first,
							 array);
	else if (element->kind == JSONL_AS_FLOAT8)
		end =
			write_elements(conversion, element, JSONL_AS_FLOAT8, first, array);
	else
		end = write_elements(conversion, element, element->kind, first, array);
	if (!end)
		return false;

	/* An empty array has no dimensions. */
	*array =
		(ArrayType){.ndim = ARR_DIMS(array)[0] > 0, .elemtype = element->type};
	ARR_LBOUND(array)[0] = 1;
	SET_VARSIZE(array, array->ndim > 0 ? (size_t) (end - (char *) array) :
										 sizeof(ArrayType));
	jsonl_arena_claim(&conversion->arena, VARSIZE(array));
	*value = PointerGetDatum(array);
	return true;
}
