/*
 * range.c
 *	  Ranges and multiranges, whose bounds follow the rules of their own type.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/multirangetypes.h"
#include "utils/rangetypes.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "json/tokens.h"
#include "convert/converter.h"
#include "convert/guard.h"

typedef struct Range
{
	Oid type;
	RangeBound bounds[2];
	bool is_empty;
	RangeType *result;
} Range;

typedef struct Multirange
{
	const JsonlConverter *converter;
	List *ranges;
	MultirangeType *result;
} Multirange;

static void
build_range(void *argument)
{
	Range *range = argument;

	range->bounds[0].lower = true;
	range->result = jsonl_make_range(
		lookup_type_cache(range->type, TYPECACHE_RANGE_INFO),
		&range->bounds[0], &range->bounds[1], range->is_empty);
}

static bool
finish_range(JsonlConversion *conversion, JsonlConverter *converter,
			 Range *range, Datum *value)
{
	if (!jsonl_guard(conversion, converter->risks, build_range, range,
					 jsonl_refusal(converter)))
		return false;
	*value = PointerGetDatum(range->result);
	return true;
}

/* A JSON array of two values is the range that includes both. */
static bool
convert_pair(JsonlConversion *conversion, JsonlConverter *converter,
			 JsonlText json, Datum *value)
{
	Range range = {converter->type};
	const char *cursor = json.start + 1;
	JsonlText item;
	bool isnull;

	for (size_t i = 0; i < lengthof(range.bounds); i++)
	{
		range.bounds[i].inclusive = true;
		if (!jsonl_next_item(&cursor, &item) || *item.start == 'n')
			return jsonl_refuse(conversion, converter);
		if (!jsonl_convert(conversion, converter->inner, item,
						   &range.bounds[i].val, &isnull))
			return false;
	}
	if (jsonl_next_item(&cursor, &item))
		return jsonl_refuse(conversion, converter);
	return finish_range(conversion, converter, &range, value);
}

/* Read one range at the cursor, with the white space around it. */
static bool
read_range(JsonlConversion *conversion, JsonlConverter *converter, char **at,
		   Datum *value)
{
	Range range = {converter->type};
	char opening;

	*at = jsonl_skip_spaces(*at);
	opening = **at;
	range.is_empty = pg_strncasecmp(*at, "empty", strlen("empty")) == 0;
	if (!range.is_empty && opening != '[' && opening != '(')
		return jsonl_refuse(conversion, converter);
	*at += range.is_empty ? strlen("empty") : 1;
	for (size_t i = 0; i < lengthof(range.bounds) && !range.is_empty; i++)
	{
		RangeBound *bound = &range.bounds[i];
		char *part;
		char end = jsonl_cut_part(at, ",)]", &part);
		bool isnull;

		if (end == '\0' || (end == ',') != (i == 0))
			return jsonl_refuse(conversion, converter);
		bound->infinite = !part;
		bound->inclusive = part && (i == 0 ? opening == '[' : end == ']');
		if (part && !jsonl_convert_literal(conversion, converter->inner, part,
										   &bound->val, &isnull))
			return false;
	}
	*at = jsonl_skip_spaces(*at);
	return finish_range(conversion, converter, &range, value);
}

static void
build_multirange(void *argument)
{
	Multirange *multirange = argument;
	const JsonlConverter *converter = multirange->converter;
	int count = list_length(multirange->ranges);
	RangeType **ranges = palloc(count * sizeof(RangeType *));

	for (int i = 0; i < count; i++)
		ranges[i] = list_nth(multirange->ranges, i);
	multirange->result = make_multirange(
		converter->type,
		lookup_type_cache(converter->inner->type, TYPECACHE_RANGE_INFO), count,
		ranges);
}

static bool
read_multirange(JsonlConversion *conversion, JsonlConverter *converter,
				char **at, Datum *value)
{
	Multirange multirange = {converter};

	*at = jsonl_skip_spaces(*at);
	if (**at != '{')
		return jsonl_refuse(conversion, converter);
	for (*at = jsonl_skip_spaces(*at + 1); **at != '}';)
	{
		CHECK_FOR_INTERRUPTS();
		if (multirange.ranges != NIL && *(*at)++ != ',')
			return jsonl_refuse(conversion, converter);
		if (!read_range(conversion, converter->inner, at, value))
			return false;
		multirange.ranges =
			lappend(multirange.ranges, DatumGetPointer(*value));
	}
	*at = jsonl_skip_spaces(*at + 1);
	if (!jsonl_guard(conversion, converter->risks, build_multirange,
					 &multirange, jsonl_refusal(converter)))
		return false;
	*value = PointerGetDatum(multirange.result);
	return true;
}

bool
jsonl_convert_range(JsonlConversion *conversion, JsonlConverter *converter,
					JsonlText json, Datum *value)
{
	bool is_single = converter->kind == JSONL_AS_RANGE;
	bool null_if_bad = conversion->null_if_bad;
	bool is_good;
	char *at;

	/* A NULL in a bound would make it another range. */
	conversion->null_if_bad = false;
	if (is_single && *json.start == '[')
		is_good = convert_pair(conversion, converter, json, value);
	else
		is_good = (at = jsonl_server_string(conversion, json)) != NULL &&
				  (is_single ? read_range : read_multirange)(
					  conversion, converter, &at, value) &&
				  (*at == '\0' || jsonl_refuse(conversion, converter));
	conversion->null_if_bad = null_if_bad;
	return is_good;
}
