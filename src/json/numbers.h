/*
 * numbers.h
 *	  JSON numbers to integers and floats, exactly or not at all.
 *
 * The inline functions read whole words, so their text must be padded.
 */
#ifndef JSONL_NUMBERS_H
#define JSONL_NUMBERS_H

#include "json/json.h"

/* A number taken apart: whole.fraction times ten to the exponent. */
typedef struct JsonlDecimal
{
	bool negative;
	bool has_exponent;
	JsonlText whole;
	JsonlText fraction;
	int64_t exponent; /* kept within a trillion of zero */
} JsonlDecimal;

typedef enum JsonlRounding
{
	JSONL_EXACT,
	JSONL_ROUNDED, /* to the nearest, and from halfway to the even one */
	JSONL_OVERFLOW
} JsonlRounding;

extern const uint64_t jsonl_powers_of_ten[20];

/* Masks for the last 0 to 8 bytes of a word. */
extern const uint64_t jsonl_last_bytes[9];

/* False unless the whole text is a JSON number. */
extern bool jsonl_split_number(JsonlText text, JsonlDecimal *number);

/* The number times ten to the power "scale", as an integer. */
extern JsonlRounding jsonl_scale_number(const JsonlDecimal *number, int scale,
										int64_t *result);

/*
 * The nearest double or float.  False where this quick method does not apply:
 * past 19 significant digits or a power of ten of 27.
 */
extern bool jsonl_number_to_double(JsonlText text, double *result);
extern bool jsonl_number_to_float(JsonlText text, float *result);

/* The double nearest to digits / 10^scale, for digits > 0 and scale <= 27. */
extern double jsonl_long_quotient(uint64_t digits, size_t scale);

/* The number's digits as one row, with zeros without end on both sides. */
JSONL_INLINE int
jsonl_digit_at(const JsonlDecimal *number, int64_t position)
{
	if ((uint64_t) position < number->whole.length)
		return number->whole.start[position] - '0';
	position -= (int64_t) number->whole.length;
	if ((uint64_t) position < number->fraction.length)
		return number->fraction.start[position] - '0';
	return 0;
}

/* Given a word XORed with '0's, a top bit for each ASCII non-digit. */
JSONL_INLINE uint64_t
jsonl_non_digit_bytes(uint64_t values)
{
	return ((values + JSONL_EACH_BYTE(0x76)) | values) & JSONL_EACH_BYTE(0x80);
}

/* The value of the "count" digits, up to 8, before "end"; faults gather. */
JSONL_INLINE uint64_t
jsonl_read_eight_digits(const char *end, size_t count, uint64_t *faults)
{
	uint64_t values = (jsonl_load_word(end - 8) ^ JSONL_EACH_BYTE('0')) &
					  jsonl_last_bytes[count];

	*faults |= jsonl_non_digit_bytes(values);

	/* Join neighbours three times: pairs, fours, all eight. */
	values = (values * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
	values = (values * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
	return values * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* The same for up to 19 digits. */
JSONL_INLINE uint64_t
jsonl_read_digits(const char *end, size_t count, uint64_t *faults)
{
	uint64_t value;

	if (count <= 8)
		return jsonl_read_eight_digits(end, count, faults);
	if (count <= 16)
		value = jsonl_read_eight_digits(end - 8, count - 8, faults);
	else
		value =
			jsonl_read_eight_digits(end - 16, count - 16, faults) * 100000000 +
			jsonl_read_eight_digits(end - 8, 8, faults);
	return value * 100000000 + jsonl_read_eight_digits(end, 8, faults);
}

/* False unless the text is an optional minus and digits that fit. */
JSONL_INLINE bool
jsonl_read_plain_integer(JsonlText text, int64_t *result)
{
	uint64_t negative = *text.start == '-';
	size_t count = text.length - negative;
	uint64_t faults = 0;
	uint64_t value;

	if (JSONL_UNLIKELY(count - 1 >= 19))
		return false;
	value = jsonl_read_digits(text.start + text.length, count, &faults);
	*result = (int64_t) ((value ^ -negative) + negative);
	return (faults | value >> 63) == 0;
}

/*
 * Read a checked value of the form 123.45 as its digits, 12345, and the count
 * of them after the point.  False for anything else, or past 19 digits.
 */
JSONL_INLINE bool
jsonl_read_plain_decimal(JsonlText text, uint64_t *digits, size_t *scale)
{
	const char *start = text.start + (*text.start == '-');
	const char *end = text.start + text.length;
	size_t length = end - start;
	size_t before = jsonl_first_lane(jsonl_load_lanes(start) == '.');
	uint64_t faults = 0;
	uint64_t fraction;

	/* A point past the first 16 bytes shows up as a fault. */
	if (before >= length || before == sizeof(JsonlLanes))
	{
		*scale = 0;
		if (JSONL_UNLIKELY(length - 1 >= 19))
			return false;
		*digits = jsonl_read_digits(end, length, &faults);
		return faults == 0;
	}
	*scale = length - before - 1;
	if (JSONL_UNLIKELY(before == 0 || length > 20))
		return false;
	fraction = jsonl_read_digits(end, *scale, &faults);
	*digits = jsonl_read_digits(start + before, before, &faults) *
				  jsonl_powers_of_ten[*scale] +
			  fraction;
	return faults == 0;
}

/* jsonl_number_to_double() for a checked value, with the usual case inline. */
JSONL_INLINE bool
jsonl_read_double(JsonlText text, double *result)
{
	static const double signs[] = {1.0, -1.0};
	uint64_t digits;
	size_t scale;

	if (!jsonl_read_plain_decimal(text, &digits, &scale))
		return jsonl_number_to_double(text, result);

	/* With both operands exact, the division rounds correctly. */
	if (digits >> 53 == 0)
		*result = (double) (int64_t) digits /
				  (double) (int64_t) jsonl_powers_of_ten[scale];
	else
		*result = jsonl_long_quotient(digits, scale);
	*result *= signs[*text.start == '-'];
	return true;
}

#endif
