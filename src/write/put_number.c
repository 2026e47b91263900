/*
 * put_number.c
 *	  Writes numbers and booleans as to_json() does.
 *
 * Floats always get the digits that read back exactly, whatever
 * extra_float_digits says.  Scratch memory is left in the current context.
 */
#include "postgres.h"

#include "common/shortest_dec.h"
#include "utils/builtins.h"

#include "write/output.h"

void
jsonl_put_bool(JsonlOutput *out, Datum value)
{
	if (DatumGetBool(value))
		jsonl_put_word(out, "true");
	else
		jsonl_put_word(out, "false");
}

static inline void
put_integer(JsonlOutput *out, int64 number)
{
	char *to = jsonl_output_reserve(out, MAXINT8LEN + 1);

	jsonl_output_advance(out, to + pg_lltoa(number, to));
}

void
jsonl_put_int2(JsonlOutput *out, Datum value)
{
	put_integer(out, DatumGetInt16(value));
}

void
jsonl_put_int4(JsonlOutput *out, Datum value)
{
	put_integer(out, DatumGetInt32(value));
}

void
jsonl_put_int8(JsonlOutput *out, Datum value)
{
	put_integer(out, DatumGetInt64(value));
}

/* JSON has no number for NaN or an infinity, so they become strings. */
static inline void
put_digits(JsonlOutput *out, const char *digits, size_t length)
{
	if (likely(jsonl_is_digit(digits[length - 1])))
		jsonl_put_bytes(out, digits, length);
	else
		jsonl_put_string(out, digits, length);
}

void
jsonl_put_float4(JsonlOutput *out, Datum value)
{
	char digits[FLOAT_SHORTEST_DECIMAL_LEN];

	put_digits(out, digits,
			   float_to_shortest_decimal_bufn(DatumGetFloat4(value), digits));
}

void
jsonl_put_float8(JsonlOutput *out, Datum value)
{
	char digits[DOUBLE_SHORTEST_DECIMAL_LEN];

	put_digits(out, digits,
			   double_to_shortest_decimal_bufn(DatumGetFloat8(value), digits));
}

void
jsonl_put_numeric(JsonlOutput *out, Datum value)
{
	char *digits = DatumGetCString(DirectFunctionCall1(numeric_out, value));

	put_digits(out, digits, strlen(digits));
	pfree(digits);
}
