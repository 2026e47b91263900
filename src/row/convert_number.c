/*
 * convert_number.c
 *	  Integers, floats, numeric and boolean, where no shortcut applies; and
 *	  the writing of small numerics.
 */
#include "postgres.h"

#include "json/tokens.h"
#include "row/shortcuts.h"

/*
 * numeric's short form: a header, then groups of four decimal digits.  It is
 * stored on disk, so it cannot change, but numeric.c keeps it private.
 */
#define SHORT_FORM 0x8000
#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE_SHIFT 7
#define SHORT_SCALE_MAX 63
#define SHORT_WEIGHT_MASK 0x7F
#define GROUP_DIGITS 4
#define GROUP_BASE 10000
#define MOST_GROUPS 6

/* The scale to show, or -1 if the typmod would round or refuse the number. */
static int
display_scale(uint64 digits, int scale, int32 typmod)
{
	int precision = (typmod - VARHDRSZ) >> 16;
	int wanted = (typmod - VARHDRSZ) & 0xFFFF;
	int room = precision - wanted + scale;

	if (typmod < VARHDRSZ)
		return scale;
	if (wanted > SHORT_SCALE_MAX || scale > wanted || room < 0 ||
		(room < 19 && digits >= jsonl_powers_of_ten[room]))
		return -1;
	return wanted;
}

/* Returns the size, or 0 unless it is a plain decimal of up to 19 digits. */
size_t
jsonl_write_numeric(char *into, JsonlText number, int32 typmod)
{
	uint16 groups[MOST_GROUPS]; /* the last one first */
	uint16 *out = (uint16 *) (into + VARHDRSZ);
	uint64_t digits;
	size_t scale;
	int shown;
	int count = 0;
	int zeros = 0;
	int weight;

	if (!jsonl_read_plain_decimal(number, &digits, &scale) ||
		(shown = display_scale(digits, (int) scale, typmod)) < 0)
		return 0;
	*out = (uint16) (SHORT_FORM | shown << SHORT_SCALE_SHIFT);
	if (digits > 0 && scale % GROUP_DIGITS != 0)
	{
		uint64 unit = jsonl_powers_of_ten[scale % GROUP_DIGITS];

		groups[count++] = (uint16) (digits % unit *
									jsonl_powers_of_ten[GROUP_DIGITS -
														scale % GROUP_DIGITS]);
		digits /= unit;
	}
	for (; digits > 0; digits /= GROUP_BASE)
		groups[count++] = (uint16) (digits % GROUP_BASE);

	weight = count - 1 - ((int) scale + GROUP_DIGITS - 1) / GROUP_DIGITS;
	if (count > 0)
		*out |= (*number.start == '-' ? SHORT_NEGATIVE : 0) |
				(weight & SHORT_WEIGHT_MASK);
	while (zeros < count && groups[zeros] == 0)
		zeros++;
	while (count > zeros)
		*++out = groups[--count];
	SET_VARSIZE(into, (char *) (out + 1) - into);
	return VARSIZE(into);
}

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
