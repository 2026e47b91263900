/*
 * number.c
 *	  Integers, floats, numeric and boolean, where no shortcut applies.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "convert/shortcuts.h"
#include "convert/wrapper.h"

static bool
convert_whole_number(JsonlConversion *conversion, JsonlConverter *converter,
					 JsonlText json, Datum *value)
{
	JsonlDecimal number;
	JsonlRounding rounding;
	int64_t integer = 0;

	if (!jsonl_split_number(json, &number))
		return jsonl_refuse(conversion, converter);
	rounding = jsonl_scale_number(&number, 0, &integer);
	*value = Int64GetDatum(integer);

	if (converter->kind == JSONL_AS_BOOLEAN)
		return (rounding == JSONL_EXACT && (integer == 0 || integer == 1)) ||
			   jsonl_refuse(conversion, converter);
	if (rounding == JSONL_ROUNDED)
		return jsonl_set_problem(&conversion->problem,
								 ERRCODE_INVALID_TEXT_REPRESENTATION,
								 "not a whole number", NULL);
	if (rounding == JSONL_OVERFLOW || !jsonl_integer_fits(converter, integer))
		return jsonl_set_problem(&conversion->problem,
								 ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
								 "out of range for the column's type", NULL);
	return true;
}

/* Spares the likes of "" and "n/a" the cost of an error. */
static bool
could_be_number(const char *string)
{
	string += strspn(string, " \t\n\r\v\f+-.");
	return jsonl_is_digit(*string) || pg_strncasecmp(string, "nan", 3) == 0 ||
		   pg_strncasecmp(string, "inf", 3) == 0;
}

bool
jsonl_convert_number(JsonlConversion *conversion, JsonlConverter *converter,
					 JsonlText json, Datum *value)
{
	const char *string;

	if (jsonl_unwrap(&json) == JSONL_WRAPPED_DATE)
		return jsonl_refuse(conversion, converter);
	if (*json.start != '"' && (converter->kind == JSONL_AS_INTEGER ||
							   converter->kind == JSONL_AS_BOOLEAN))
		return convert_whole_number(conversion, converter, json, value);

	string = jsonl_server_string(conversion, json);
	if (!string)
		return false;
	if (converter->kind != JSONL_AS_BOOLEAN && !could_be_number(string))
		return jsonl_refuse(conversion, converter);
	return jsonl_call_input(conversion, converter, string, value);
}
