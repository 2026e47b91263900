/*
 * numbers.c
 *	  JSON numbers to integers and floats, exactly or not at all.
 */
#include "json/numbers.h"

#define GREATEST_EXPONENT INT64_C(1000000000000)

/* The last power of five that fits in 63 bits. */
#define GREATEST_SCALE 27

__extension__ typedef unsigned __int128 Wide;

/* A positive value as bits * 2^exponent; the last bit stands for all lost. */
typedef struct Binary
{
	int64_t bits;
	int exponent;
} Binary;

const uint64_t jsonl_powers_of_ten[20] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	UINT64_C(10000000000),
	UINT64_C(100000000000),
	UINT64_C(1000000000000),
	UINT64_C(10000000000000),
	UINT64_C(100000000000000),
	UINT64_C(1000000000000000),
	UINT64_C(10000000000000000),
	UINT64_C(100000000000000000),
	UINT64_C(1000000000000000000),
	UINT64_C(10000000000000000000),
};

#define LAST_BYTES(count) (UINT64_MAX << (64 - 8 * (count)))

const uint64_t jsonl_last_bytes[9] = {0,
									  LAST_BYTES(1),
									  LAST_BYTES(2),
									  LAST_BYTES(3),
									  LAST_BYTES(4),
									  LAST_BYTES(5),
									  LAST_BYTES(6),
									  LAST_BYTES(7),
									  LAST_BYTES(8)};

static JsonlText
take_digits(const char **at, const char *end)
{
	const char *start = *at;

	while (*at < end && jsonl_is_digit(**at))
		(*at)++;
	return (JsonlText){start, *at - start};
}

static bool
take_byte(const char **at, const char *end, char byte)
{
	bool found = *at < end && **at == byte;

	*at += found;
	return found;
}

bool
jsonl_split_number(JsonlText text, JsonlDecimal *number)
{
	const char *at = text.start;
	const char *end = at + text.length;
	bool has_point;

	number->negative = take_byte(&at, end, '-');
	number->whole = take_digits(&at, end);
	has_point = take_byte(&at, end, '.');
	number->fraction = take_digits(&at, end);
	number->has_exponent =
		take_byte(&at, end, 'e') || take_byte(&at, end, 'E');
	number->exponent = 0;
	if (number->has_exponent)
	{
		bool negative = !take_byte(&at, end, '+') && take_byte(&at, end, '-');
		JsonlText digits = take_digits(&at, end);

		if (digits.length == 0)
			return false;
		for (size_t i = 0;
			 i < digits.length && number->exponent < GREATEST_EXPONENT / 10;
			 i++)
			number->exponent = number->exponent * 10 + (digits.start[i] - '0');
		if (negative)
			number->exponent = -number->exponent;
	}
	return at == end && number->whole.length > 0 &&
		   (number->whole.length == 1 || *number->whole.start != '0') &&
		   has_point == (number->fraction.length > 0);
}

JsonlRounding
jsonl_scale_number(const JsonlDecimal *number, int scale, int64_t *result)
{
	int64_t count = (int64_t) (number->whole.length + number->fraction.length);
	int64_t point = (int64_t) number->whole.length + number->exponent + scale;
	uint64_t limit = (uint64_t) INT64_MAX + number->negative;
	uint64_t value = 0;
	int first_lost = jsonl_digit_at(number, point);
	bool more_lost = false;

	for (int64_t i = 0; i < point && (i < count || value > 0); i++)
	{
		if (value > limit / 10)
			return JSONL_OVERFLOW;
		value = value * 10 + jsonl_digit_at(number, i);
	}
	for (int64_t i = point < 0 ? 0 : point + 1; i < count && !more_lost; i++)
		more_lost = jsonl_digit_at(number, i) != 0;
	value += first_lost > 5 || (first_lost == 5 && (more_lost || value % 2));
	if (value > limit)
		return JSONL_OVERFLOW;
	*result = (int64_t) (number->negative ? -value : value);
	return first_lost || more_lost ? JSONL_ROUNDED : JSONL_EXACT;
}

static uint64_t
power_of_five(size_t exponent)
{
	size_t part = exponent < 19 ? exponent : 19;

	return (jsonl_powers_of_ten[part] >> part) *
		   (jsonl_powers_of_ten[exponent - part] >> (exponent - part));
}

/* digits / 10^scale, where 10^scale is 5^scale * 2^scale. */
static Binary
divide_exactly(uint64_t digits, size_t scale)
{
	uint64_t divisor = power_of_five(scale);

	/* This leaves a quotient of 62 or 63 bits. */
	int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor);
	Wide dividend = (Wide) (shift < 0 ? digits >> 1 : digits)
					<< (shift < 0 ? 0 : shift);
	uint64_t quotient = (uint64_t) (dividend / divisor);
	bool lost =
		quotient * divisor != (uint64_t) dividend || (shift < 0 && digits % 2);

	return (Binary){(int64_t) (quotient | lost), -shift - (int) scale};
}

static Binary
multiply_exactly(uint64_t digits, size_t power)
{
	Wide product = (Wide) digits * power_of_five(power);
	uint64_t excess = (uint64_t) (product >> 63);
	int shift = excess ? 64 - __builtin_clzll(excess) : 0;
	bool lost = product >> shift << shift != product;

	return (Binary){(int64_t) (product >> shift) | lost, shift + (int) power};
}

static double
power_of_two(int exponent)
{
	uint64_t bits = (uint64_t) (1023 + exponent) << 52;
	double result;

	memcpy(&result, &bits, sizeof(result));
	return result;
}

double
jsonl_long_quotient(uint64_t digits, size_t scale)
{
	Binary value = divide_exactly(digits, scale);

	return (double) value.bits * power_of_two(value.exponent);
}

static bool
number_to_binary(JsonlText text, Binary *value)
{
	JsonlDecimal number;
	uint64_t digits = 0;
	int64_t power;

	if (!jsonl_split_number(text, &number))
		return false;
	for (size_t i = 0; i < number.whole.length + number.fraction.length; i++)
	{
		if (digits >= jsonl_powers_of_ten[18])
			return false;
		digits = digits * 10 + jsonl_digit_at(&number, (int64_t) i);
	}
	power = number.exponent - (int64_t) number.fraction.length;
	if (power < -GREATEST_SCALE || power > GREATEST_SCALE)
		return false;
	*value = power < 0 && digits > 0 ?
				 divide_exactly(digits, -power) :
				 multiply_exactly(digits, power < 0 ? 0 : power);
	return true;
}

bool
jsonl_number_to_double(JsonlText text, double *result)
{
	Binary value;

	if (!number_to_binary(text, &value))
		return false;
	*result = (double) value.bits * power_of_two(value.exponent);
	if (*text.start == '-')
		*result = -*result;
	return true;
}

bool
jsonl_number_to_float(JsonlText text, float *result)
{
	Binary value;
	double rounded;

	if (!number_to_binary(text, &value))
		return false;

	/* Rounding to a double first would round twice. */
	rounded = (double) (float) value.bits * power_of_two(value.exponent);
	if (rounded > __FLT_MAX__)
		return false;
	*result = (float) (*text.start == '-' ? -rounded : rounded);
	return true;
}
