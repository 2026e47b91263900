/*
 * array.c
 *	  JSON arrays, of any dimension, and array literals to SQL arrays.
 *
 * Where an element can itself be a JSON array, the nesting can be shared out
 * in several ways between the dimensions and the elements.  These shapes are
 * tried in turn.  Results are in the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "json/tokens.h"
#include "convert/array_writer.h"
#include "convert/guard.h"

/* The shape in which all nesting is dimensions; others are their count. */
#define REGULAR 0

/* How much may be made NULL.  A shape that needs less is the better one. */
typedef enum Tolerance
{
	NO_ELEMENT,
	SOME_ELEMENTS,
	ALL_ELEMENTS
} Tolerance;

static bool
can_hold_array(JsonlConverter *element)
{
	const JsonlConverter *base = jsonl_base_of(element);

	return base->kind == JSONL_AS_JSON || base->kind == JSONL_AS_JSONB ||
		   base->kind == JSONL_AS_BYTES || base->kind == JSONL_AS_RANGE ||
		   base->kind == JSONL_AS_ARRAY || base->kind == JSONL_AS_INPUT;
}

void
jsonl_prepare_array(JsonlConverter *converter, Oid element,
					const JsonlColumnOptions *options)
{
	char category;
	bool is_preferred;

	converter->inner = jsonl_converter_for_part(element, converter->typmod,
												options, converter);
	get_type_category_preferred(element, &category, &is_preferred);
	converter->has_several_shapes =
		can_hold_array(converter->inner) && category != TYPCATEGORY_STRING;

	/* A wrong shape raises an error on good data, which must be undone. */
	if (converter->has_several_shapes &&
		(converter->risks & JSONL_UNAUDITED) &&
		!JSONL_HAS_PARALLEL_SUBTRANSACTIONS)
		converter->risks |= JSONL_PARALLEL_UNSAFE;
}

static bool
refuse_shape(JsonlConversion *conversion)
{
	return jsonl_set_problem(
		&conversion->problem, ERRCODE_ARRAY_SUBSCRIPT_ERROR,
		"nested arrays must be of one size, not empty, and at most 6 deep",
		NULL);
}

static bool
add_element(JsonlArrayWriter *writer, int shape, JsonlText item)
{
	JsonlConversion *conversion = writer->conversion;
	JsonlConverter *element = writer->converter->inner;
	Datum value = 0;
	bool isnull = true;
	bool is_good =
		unlikely(*item.start == '[') && shape == REGULAR ?
			refuse_shape(conversion) :
			jsonl_convert(conversion, element, item, &value, &isnull);

	return (is_good || jsonl_null_bad_value(conversion, element, &isnull)) &&
		   jsonl_add_element(writer, value, isnull);
}

static bool
add_dimension(JsonlArrayWriter *writer, int shape, const char *array,
			  int dimension)
{
	const char *cursor = array + 1;
	bool is_last = dimension + 1 == writer->dimension_count;
	JsonlText item;
	int length = 0;

	for (; jsonl_next_item(&cursor, &item); length++)
	{
		if (!is_last && *item.start != '[')
			return refuse_shape(writer->conversion);
		if (!(is_last ?
				  add_element(writer, shape, item) :
				  add_dimension(writer, shape, item.start, dimension + 1)))
			return false;
	}
	if (writer->lengths[dimension] == 0)
		writer->lengths[dimension] = length;
	return dimension == 0 ||
		   (length > 0 && length == writer->lengths[dimension]) ||
		   refuse_shape(writer->conversion);
}

static bool
try_shape(JsonlConversion *conversion, JsonlConverter *converter,
		  JsonlText json, int shape, Tolerance tolerance, Datum *value)
{
	int64 nulled = conversion->values_nulled;
	bool null_if_bad = conversion->null_if_bad;
	int dimensions = shape;
	JsonlArrayWriter writer;
	bool is_good;

	for (const char *at = json.start; shape == REGULAR && *at == '[';
		 at = jsonl_next_token(at + 1))
		dimensions++;
	if (dimensions > MAXDIM)
		return refuse_shape(conversion);

	jsonl_begin_array(&writer, conversion, converter);
	writer.dimension_count = dimensions;
	conversion->null_if_bad &= tolerance != NO_ELEMENT;
	is_good = add_dimension(&writer, shape, json.start, 0) &&
			  (tolerance != SOME_ELEMENTS || writer.null_count < writer.count);
	conversion->null_if_bad = null_if_bad;
	if (jsonl_end_array(&writer, is_good, value))
		return true;
	conversion->values_nulled = nulled;
	return false;
}

/*
 * Nested arrays are dimensions if they can be, and else elements.  Elements
 * that are SQL arrays themselves get as much of the nesting as fits.
 */
static bool
try_shapes(JsonlConversion *conversion, JsonlConverter *converter,
		   JsonlText json, Datum *value)
{
	bool is_of_arrays =
		jsonl_base_of(converter->inner)->kind == JSONL_AS_ARRAY;
	Tolerance most = conversion->null_if_bad ? ALL_ELEMENTS : NO_ELEMENT;
	JsonlProblem flat = {0};

	for (Tolerance tolerance = NO_ELEMENT; tolerance <= most; tolerance++)
	{
		for (int shape = is_of_arrays ? 1 : REGULAR;
			 shape <= (is_of_arrays ? MAXDIM : 1); shape++)
		{
			if (try_shape(conversion, converter, json, shape, tolerance,
						  value))
				return true;
			if (conversion->problem.is_fatal)
				return false;
			if (shape == 1)
				flat = conversion->problem;
		}
	}
	conversion->problem = flat;
	return false;
}

/* Spares an array of names a gigabyte of them before it is refused. */
static bool
is_surely_too_large(const JsonlConverter *element, JsonlText json)
{
	size_t most = MaxAllocSize / Max(element->length, 1);
	size_t count = 0;

	if (json.length / 2 < most || element->kind != JSONL_AS_OTHER_TEXT)
		return false;
	for (const char *at = json.start; at < json.start + json.length;)
	{
		if (*at == '[' || *at == ']' || *at == ',' || jsonl_is_space(*at))
			at++;
		else
		{
			count += *at != 'n';
			at = jsonl_value_end(at);
		}
	}
	return count > most;
}

/* array_in() may make up a shape for the likes of {{1},{{2}}}. */
static bool
has_even_depth(const char *literal)
{
	int depth = 0;
	int element_depth = 0;
	bool is_quoted = false;

	for (const char *at = literal; *at; at++)
	{
		if (!is_quoted && (*at == '{' || *at == '}'))
			depth += *at == '{' ? 1 : -1;
		else if (depth > 0 && *at != ',' && !scanner_isspace(*at))
		{
			if (element_depth != 0 && element_depth != depth)
				return false;
			element_depth = depth;
			is_quoted ^= *at == '"';
			at += *at == '\\' && at[1];
		}
	}
	return true;
}

/* The literal is split as one of text[], and each part converted here. */
static bool
convert_literal(JsonlConversion *conversion, JsonlConverter *converter,
				const char *string, Datum *value)
{
	JsonlArrayWriter writer;
	FmgrInfo input;
	ArrayType *parts;
	ArrayIterator iterator;
	Datum part;
	bool isnull;
	bool is_good = true;

	if (!has_even_depth(string))
		return refuse_shape(conversion);
	fmgr_info(F_ARRAY_IN, &input);
	if (!jsonl_guard_input(conversion, 0, &input, string, TEXTOID, -1, &part,
						   jsonl_refusal(converter)))
		return false;
	parts = DatumGetArrayTypeP(part);
	iterator = array_create_iterator(parts, 0, NULL);

	jsonl_begin_array(&writer, conversion, converter);
	writer.dimension_count = ARR_NDIM(parts);
	memcpy(writer.lengths, ARR_DIMS(parts), ARR_NDIM(parts) * sizeof(int));
	memcpy(writer.lower_bounds, ARR_LBOUND(parts),
		   ARR_NDIM(parts) * sizeof(int));
	while (is_good && array_iterate(iterator, &part, &isnull))
		is_good =
			(jsonl_convert_literal(conversion, converter->inner,
								   isnull ? NULL : TextDatumGetCString(part),
								   &part, &isnull) ||
			 jsonl_null_bad_value(conversion, converter->inner, &isnull)) &&
			jsonl_add_element(&writer, part, isnull);
	return jsonl_end_array(&writer, is_good, value);
}

static bool
has_commas(Oid element)
{
	int16 length;
	bool by_value;
	char alignment;
	char delimiter;
	Oid parameter;
	Oid function;

	get_type_io_data(element, IOFunc_input, &length, &by_value, &alignment,
					 &delimiter, &parameter, &function);
	return delimiter == ',';
}

bool
jsonl_convert_array(JsonlConversion *conversion, JsonlConverter *converter,
					JsonlText json, Datum *value)
{
	/* These two look like arrays, but have rules of their own. */
	bool is_vector =
		converter->type == INT2VECTOROID || converter->type == OIDVECTOROID;
	bool must_recover = conversion->must_recover;
	bool is_good;
	char *string;

	if (*json.start == '"')
	{
		if (is_vector || !has_commas(converter->inner->type))
			return jsonl_convert_by_input(conversion, converter, json, value);
		string = jsonl_server_string(conversion, json);
		return string && convert_literal(conversion, converter, string, value);
	}
	if (*json.start != '[')
		return jsonl_refuse(conversion, converter);
	if (is_surely_too_large(jsonl_base_of(converter->inner), json))
		return jsonl_refuse_array_size(conversion);

	if (converter->has_several_shapes &&
		memchr(json.start + 1, '[', json.length - 1))
	{
		/* Nested arrays may take several tries, so an error is not the end. */
		conversion->must_recover |= *jsonl_next_token(json.start + 1) == '[';
		is_good = try_shapes(conversion, converter, json, value);
		conversion->must_recover = must_recover;
	}
	else
		is_good = try_shape(conversion, converter, json, REGULAR, ALL_ELEMENTS,
							value);
	if (!is_good || !is_vector)
		return is_good;

	string = pnstrdup(json.start + 1, json.length - 2);
	for (char *at = string; (at = strpbrk(at, ",\"")) != NULL;)
		*at = ' ';
	return jsonl_call_input(conversion, converter, string, value);
}
