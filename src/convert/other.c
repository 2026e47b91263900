/*
 * other.c
 *	  The types that are left to their input functions.
 *
 * A few of those would misread JSON, and uuid has a shortcut.  Results are in
 * the conversion's arena or the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/uuid.h"

#include "json/tokens.h"
#include "convert/guard.h"
#include "convert/shortcuts.h"
#include "convert/wrapper.h"

#define UUID_TEXT_LENGTH 36

typedef struct Amount
{
	const char *number;
	Datum money;
} Amount;

bool
jsonl_uuid_shortcut(JsonlConversion *conversion, JsonlText json, Datum *value)
{
	static const uint8 group_starts[] = {0, 4, 9, 14, 19, 24, 28, 32};
	const char *text = json.start + 1;
	pg_uuid_t *uuid;
	int32 all = 0;

	if (*json.start != '"' || json.length != UUID_TEXT_LENGTH + 2 ||
		text[8] != '-' || text[13] != '-' || text[18] != '-' ||
		text[23] != '-')
		return false;
	uuid = jsonl_arena_allocate(&conversion->arena, sizeof(pg_uuid_t));
	for (size_t i = 0; i < lengthof(group_starts); i++)
	{
		int32 group = jsonl_read_hex4(text + group_starts[i]);

		uuid->data[2 * i] = (unsigned char) (group >> 8);
		uuid->data[2 * i + 1] = (unsigned char) group;
		all |= group;
	}
	*value = UUIDPGetDatum(uuid);
	return all >= 0;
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
