/*
 * doubles.c
 *	  Whether a double prints back equal, found out by printing it.
 *
 * Nothing here allocates.
 */
#include "postgres.h"

#include "common/shortest_dec.h"

#include "infer/doubles.h"

/* Whether b has each of a's digits, in the same decimal place. */
static bool
has_digits_of(const JsonlDecimal *b, const JsonlDecimal *a)
{
	int64 count = (int64) (a->whole.length + a->fraction.length);
	int64 shift = ((int64) b->whole.length + b->exponent) -
				  ((int64) a->whole.length + a->exponent);

	for (int64 i = 0; i < count; i++)
	{
		if (jsonl_digit_at(a, i) != jsonl_digit_at(b, i + shift))
			return false;
	}
	return true;
}

bool
jsonl_prints_back(JsonlText text, const JsonlDecimal *number)
{
	char digits[DOUBLE_SHORTEST_DECIMAL_LEN];
	JsonlText printed = {digits, 0};
	JsonlDecimal reread;
	double value;

	if (!jsonl_read_double(text, &value))
		value = strtod(text.start, NULL);
	printed.length = double_to_shortest_decimal_bufn(value, digits);
	if (printed.length == text.length &&
		memcmp(digits, text.start, text.length) == 0)
		return true;
	return jsonl_split_number(printed, &reread) &&
		   has_digits_of(number, &reread) && has_digits_of(&reread, number);
}
