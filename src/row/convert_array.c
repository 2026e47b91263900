/*
 * convert_array.c
 *	  JSON arrays, of any dimension, to SQL arrays.
 *
 * The lists of elements are the converter's, and are used again.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/memutils.h"

#include "json/tokens.h"
#include "row/shortcuts.h"

/* Each element takes a Datum while the array is built. */
#define MOST_ELEMENTS ((size_t) 64 * 1024 * 1024)

typedef struct Builder
{
	JsonlConversion *conversion;
	JsonlConverter *converter;
	int dimension_count;
	int lengths[MAXDIM];
	bool allows_nested; /* an array at the last dimension is an element */
	bool is_ragged;
	size_t count;
} Builder;

static bool
refuse(const Builder *builder, const char *reason)
{
	return jsonl_set_problem(&builder->conversion->problem,
							 ERRCODE_ARRAY_SUBSCRIPT_ERROR, reason, NULL);
}

static bool
refuse_shape(Builder *builder)
{
	builder->is_ragged = true;
	return refuse(
		builder,
		"nested arrays must be of one size, not empty, and at most 6 deep");
}

static bool
add_element(Builder *builder, JsonlText json)
{
	JsonlConverter *converter = builder->converter;
	size_t index = builder->count++;

	if (unlikely(builder->count * sizeof(Datum) > converter->items.capacity))
	{
		JsonlAllocator allocator = jsonl_context_allocator(converter->context);

		jsonl_buffer_reserve(&converter->items, &allocator,
							 (index + 64) * sizeof(Datum));
		jsonl_buffer_reserve(&converter->extras, &allocator,
							 converter->items.capacity / sizeof(Datum));
	}
	if (builder->count > MOST_ELEMENTS)
		return refuse(builder, "the array has too many elements");
	CHECK_FOR_INTERRUPTS();
	return jsonl_convert(builder->conversion, converter->inner, json,
						 (Datum *) converter->items.bytes + index,
						 (bool *) converter->extras.bytes + index);
}

static bool
add_elements(Builder *builder, const char *array, int dimension)
{
	const char *cursor = array + 1;
	bool is_last = dimension + 1 == builder->dimension_count;
	JsonlText item;
	int length = 0;

	for (; jsonl_next_item(&cursor, &item); length++)
	{
		if ((*item.start == '[') == is_last && !builder->allows_nested)
			return refuse_shape(builder);
		if (!(is_last ? add_element(builder, item) :
						add_elements(builder, item.start, dimension + 1)))
			return false;
	}
	if (builder->lengths[dimension] == 0)
		builder->lengths[dimension] = length;
	return dimension == 0 ||
		   (length > 0 && length == builder->lengths[dimension]) ||
		   refuse_shape(builder);
}

static bool
add_regular_elements(Builder *builder, JsonlText json)
{
	for (const char *at = json.start; *at == '[';
		 at = jsonl_next_token(at + 1))
	{
		if (++builder->dimension_count > MAXDIM)
			return refuse_shape(builder);
	}
	return add_elements(builder, json.start, 0);
}

/* Whether a JSON array can be one value of the type. */
static bool
can_hold_array(const JsonlConverter *element)
{
	JsonlTypeKind kind = element->kind == JSONL_AS_DOMAIN ?
							 element->inner->kind :
							 element->kind;

	return kind == JSONL_AS_JSON || kind == JSONL_AS_JSONB ||
		   kind == JSONL_AS_ARRAY || kind == JSONL_AS_INPUT;
}

static bool
is_too_large(const Builder *builder, JsonlText json)
{
	const JsonlConverter *element = builder->converter->inner;
	const Datum *values = (const Datum *) builder->converter->items.bytes;
	size_t size = ARR_OVERHEAD_WITHNULLS(MAXDIM, builder->count);

	/* No short text grows to a gigabyte. */
	for (size_t i = 0; json.length > BLCKSZ && i < builder->count; i++)
	{
		if (values[i] || element->length > 0)
			size = MAXALIGN(
				att_addlength_datum(size, element->length, values[i]));
	}
	return !AllocSizeIsValid(size);
}

bool
jsonl_convert_array(JsonlConversion *conversion, JsonlConverter *converter,
					JsonlText json, Datum *value)
{
	const JsonlConverter *element = converter->inner;
	const Builder one_dimension = {conversion, converter, 1, {0}, true};
	Builder builder = {conversion, converter};
	int lower_bounds[MAXDIM] = {1, 1, 1, 1, 1, 1};

	if (*json.start == '"')
		return jsonl_convert_by_input(conversion, converter, json, value);
	if (*json.start != '[')
		return jsonl_refuse(conversion, converter);

	/* Nested arrays are dimensions if they can be, and else elements. */
	if (!add_regular_elements(&builder, json))
	{
		if (conversion->problem.is_fatal || !can_hold_array(element) ||
			(builder.dimension_count == 1 && !builder.is_ragged))
			return false;
		builder = one_dimension;
		if (!add_elements(&builder, json.start, 0))
			return false;
	}
	if (is_too_large(&builder, json))
		return refuse(&builder, "the array is too large");

	*value = PointerGetDatum(construct_md_array(
		(Datum *) converter->items.bytes, (bool *) converter->extras.bytes,
		builder.dimension_count, builder.lengths, lower_bounds, element->type,
		element->length, element->by_value, element->alignment));

	/* These two look like arrays, but have rules of their own. */
	if (converter->type == INT2VECTOROID || converter->type == OIDVECTOROID)
	{
		char *numbers = pnstrdup(json.start + 1, json.length - 2);

		for (char *at = numbers; (at = strpbrk(at, ",\"")) != NULL;)
			*at = ' ';
		return jsonl_call_input(conversion, converter, numbers, value);
	}
	return true;
}
