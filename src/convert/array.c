/*
 * array.c
 *	  JSON arrays, of any dimension, to SQL arrays.
 *
 * The lists of elements are the converter's, and are used again.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "json/tokens.h"
#include "convert/converter.h"

/* Each element takes a Datum while the array is built. */
#define MOST_ELEMENTS ((size_t) 64 * 1024 * 1024)

#define ELEMENTS_AT_A_TIME 256

typedef struct Builder
{
	JsonlConversion *conversion;
	JsonlConverter *converter;
	int dimension_count;
	int lengths[MAXDIM];
	bool allows_nested; /* an array at the last dimension is an element */
	bool is_ragged;

	size_t count;
	size_t room;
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

/* Comes once in a while, so it also looks out for trouble. */
static bool
make_room(Builder *builder)
{
	JsonlConverter *converter = builder->converter;
	JsonlAllocator allocator = jsonl_context_allocator(converter->context);

	CHECK_FOR_INTERRUPTS();
	if (builder->count >= MOST_ELEMENTS)
		return refuse(builder, "the array has too many elements");
	builder->room = builder->count + ELEMENTS_AT_A_TIME;
	jsonl_buffer_reserve(&converter->items, &allocator,
						 builder->room * sizeof(Datum));
	jsonl_buffer_reserve(&converter->extras, &allocator, builder->room);
	return true;
}

static bool
add_innermost(Builder *builder, const char *cursor)
{
	JsonlConverter *converter = builder->converter;
	JsonlText item;

	for (; jsonl_next_item(&cursor, &item); builder->count++)
	{
		Datum *value;
		bool *isnull;

		if (unlikely(builder->count == builder->room) && !make_room(builder))
			return false;
		if (unlikely(*item.start == '[') && !builder->allows_nested)
			return refuse_shape(builder);
		value = (Datum *) converter->items.bytes + builder->count;
		isnull = (bool *) converter->extras.bytes + builder->count;
		if (!jsonl_convert(builder->conversion, converter->inner, item, value,
						   isnull))
			return false;
	}
	return true;
}

static bool
add_elements(Builder *builder, const char *array, int dimension)
{
	const char *cursor = array + 1;
	size_t before = builder->count;
	JsonlText item;
	int length = 0;

	if (dimension + 1 == builder->dimension_count)
	{
		if (!add_innermost(builder, cursor))
			return false;
		length = (int) (builder->count - before);
	}
	else
	{
		for (; jsonl_next_item(&cursor, &item); length++)
		{
			if (*item.start != '[')
				return refuse_shape(builder);
			if (!add_elements(builder, item.start, dimension + 1))
				return false;
		}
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

/* Start again, with what lies below these dimensions as the elements. */
static bool
add_nested_elements(Builder *builder, JsonlText json, int dimension_count)
{
	*builder = (Builder){.conversion = builder->conversion,
						 .converter = builder->converter,
						 .dimension_count = dimension_count,
						 .allows_nested = true};
	return add_elements(builder, json.start, 0);
}

/* Elements that are arrays themselves get as much of the nesting as fits. */
static bool
add_array_elements(Builder *builder, JsonlText json)
{
	JsonlProblem *problem = &builder->conversion->problem;
	JsonlProblem first = {0};

	for (int count = 1; count <= MAXDIM; count++)
	{
		if (add_nested_elements(builder, json, count))
			return true;
		if (problem->is_fatal)
			return false;
		if (count == 1)
			first = *problem;
	}
	*problem = first;
	return false;
}

static bool
add_all_elements(Builder *builder, JsonlText json)
{
	const JsonlConverter *element = builder->converter->inner;
	JsonlTypeKind kind = element->kind == JSONL_AS_DOMAIN ?
							 element->inner->kind :
							 element->kind;
	bool can_hold_array = kind == JSONL_AS_JSON || kind == JSONL_AS_JSONB ||
						  kind == JSONL_AS_INPUT;

	if (kind == JSONL_AS_ARRAY)
		return add_array_elements(builder, json);

	/* Nested arrays are dimensions if they can be, and else elements. */
	if (add_regular_elements(builder, json))
		return true;
	if (builder->conversion->problem.is_fatal || !can_hold_array ||
		(builder->dimension_count == 1 && !builder->is_ragged))
		return false;
	return add_nested_elements(builder, json, 1);
}

/* The bytes that an element takes, with the padding after it. */
static inline size_t
element_size(const JsonlConverter *element, Datum value)
{
	return att_align_nominal(att_addlength_datum(0, element->length, value),
							 element->alignment);
}

static size_t
data_size(const Builder *builder)
{
	const JsonlConverter *element = builder->converter->inner;
	const Datum *values = (const Datum *) builder->converter->items.bytes;
	size_t size = 0;

	if (element->length > 0)
		return builder->count * element_size(element, 0);
	for (size_t i = 0; i < builder->count; i++)
		size += values[i] ? element_size(element, values[i]) : 0;
	return size;
}

static bool
write_array(Builder *builder, Datum *value)
{
	const JsonlConverter *converter = builder->converter;
	const JsonlConverter *element = converter->inner;
	int lower_bounds[MAXDIM] = {1, 1, 1, 1, 1, 1};
	size_t size = data_size(builder);

	if (!AllocSizeIsValid(size +
						  ARR_OVERHEAD_WITHNULLS(MAXDIM, builder->count)))
		return refuse(builder, "the array is too large");
	*value = PointerGetDatum(construct_md_array(
		(Datum *) converter->items.bytes, (bool *) converter->extras.bytes,
		builder->dimension_count, builder->lengths, lower_bounds,
		element->type, element->length, element->by_value,
		element->alignment));
	return true;
}

bool
jsonl_convert_array(JsonlConversion *conversion, JsonlConverter *converter,
					JsonlText json, Datum *value)
{
	Builder builder = {.conversion = conversion, .converter = converter};
	bool must_recover = conversion->must_recover;
	bool is_added;

	if (*json.start == '"')
		return jsonl_convert_by_input(conversion, converter, json, value);
	if (*json.start != '[')
		return jsonl_refuse(conversion, converter);

	/* Nested arrays may take several tries, so an error is not the end. */
	conversion->must_recover |= *jsonl_next_token(json.start + 1) == '[';
	is_added = add_all_elements(&builder, json);
	conversion->must_recover = must_recover;
	if (!is_added || !write_array(&builder, value))
		return false;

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
