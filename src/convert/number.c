/*
 * number.c
 *	  Integers, floats, numeric and boolean, where no shortcut applies; and
 *	  the types whose input functions would misread JSON.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "json/tokens.h"
#include "convert/guard.h"
#include "convert/shortcuts.h"
#include "convert/wrapper.h"

typedef struct Amount
{
	const char *number;
	Datum money;
} Amount;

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

static void
make_money(void *argument)
{
	Amount *amount = argument;

	amount->money = DirectFunctionCall1(
		numeric_cash,
		DirectFunctionCall3(numeric_in, CStringGetDatum(amount->number),
							ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

/* Their input functions wrap -1 round, or take "abc" for 0 and "010" for 8. */
static bool
convert_identifier(JsonlConversion *conversion, JsonlConverter *converter,
				   const char *string, Datum *value)
{
	uint64 number = strtoull(string, NULL, 10);

	if (strcmp(string, psprintf(UINT64_FORMAT, number)) != 0 ||
		(converter->type != XID8OID && number > PG_UINT32_MAX))
		return jsonl_refuse(conversion, converter);
	return jsonl_call_input(conversion, converter, string, value);
}

bool
jsonl_convert_other(JsonlConversion *conversion, JsonlConverter *converter,
					JsonlText json, Datum *value)
{
	Oid type = converter->type;
	Amount amount;

	if (type == MONEYOID && jsonl_unwrap(&json) == JSONL_WRAPPED_DATE)
		return jsonl_refuse(conversion, converter);

	/* These would take JSON's brackets and quotes for parts of words. */
	if ((type == TSVECTOROID || type == TSQUERYOID) &&
		jsonl_is_opening(*json.start))
		return jsonl_refuse(conversion, converter);
	amount = (Amount){jsonl_server_string(conversion, json)};
	if (!amount.number)
		return false;
	if (type == OIDOID || type == XIDOID || type == XID8OID || type == CIDOID)
		return convert_identifier(conversion, converter, amount.number, value);
	if (type != MONEYOID || *json.start == '"')
		return jsonl_call_input(conversion, converter, amount.number, value);

	/* Where lc_monetary groups digits by points, cash_in() reads 1.5 as 15. */
	if (!jsonl_guard(conversion, 0, make_money, &amount,
					 jsonl_refusal(converter)))
		return false;
	*value = amount.money;
	return true;
}
