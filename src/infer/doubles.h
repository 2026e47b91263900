/*
 * doubles.h
 *	  Whether a double precision column would print a number back equal.
 *
 * Programs write most doubles with 16 or 17 digits, so this is a hot question.
 * Nothing here allocates.
 */
#ifndef JSONL_DOUBLES_H
#define JSONL_DOUBLES_H

#include <float.h>

#include "json/numbers.h"

/* The last power of ten that a double holds exactly. */
#define JSONL_EXACT_POWERS 22

/* No double needs more digits than this. */
#define JSONL_MOST_DOUBLE_DIGITS 17

/* The full answer, for a checked and padded number and its parts. */
extern bool jsonl_prints_back(JsonlText text, const JsonlDecimal *number);

/*
 * A double prints as the shortest decimal that rounds to it, and of those the
 * nearest.  Test both for digits / 10^scale, without printing.  Distances are
 * scaled so that they are whole numbers, and small enough that the overflow in
 * working them out cancels.
 */
JSONL_INLINE bool
jsonl_is_shortest_decimal(uint64 digits, size_t scale)
{
	const uint64 one = UINT64CONST(1) << (DBL_MANT_DIG - 1);
	size_t half = scale / 2;
	int64 spacing =
		(int64) ((jsonl_powers_of_ten[half] >> half) *
				 (jsonl_powers_of_ten[scale - half] >> (scale - half)));
	double guess = (double) (int64) digits / (double) spacing;
	int64 last_digit = (int64) (digits % 10);
	uint64 bits;
	uint64 shift;
	int64 unit;
	int64 error;

	memcpy(&bits, &guess, sizeof(bits));
	shift = DBL_MAX_EXP + DBL_MANT_DIG - 2 - bits / one;

	/* The spacing of doubles changes at a power of two. */
	if (unlikely(shift > 58 || (bits + 4) % one < 8))
		return false;
	unit = INT64CONST(1) << shift;
	error = (int64) ((digits << shift) - (bits % one + one) * spacing);

	/* The guess was rounded twice, and may be a neighbour of the nearest. */
	error += spacing * ((2 * error < -spacing) - (2 * error > spacing));
	return (2 * Max(error, -error) < Min(unit, spacing)) &
		   (2 * (last_digit * unit - error) > spacing) &
		   (2 * ((10 - last_digit) * unit + error) > spacing);
}

/*
 * A quick yes for most unsigned numbers like 12.34; a no means nothing.  Their
 * lengths vary at random, so these decide no branch.
 */
JSONL_INLINE bool
jsonl_surely_prints_back(const char *start, const char *point, const char *end)
{
	size_t whole_count = (point - start) * (*start != '0');
	uint64 faults = 0;
	uint64 digits = 0;
	size_t scale;

	while (unlikely(end[-1] == '0'))
		end--;
	scale = end - point - 1;
	if (unlikely(scale == 0))
		return whole_count <= DBL_DIG;
	if (unlikely(whole_count > 0 ?
					 whole_count + scale > JSONL_MOST_DOUBLE_DIGITS :
					 scale > JSONL_EXACT_POWERS))
		return false;
#pragma GCC unroll 3
	for (int skipped = 16; skipped >= 0; skipped -= 8)
	{
		int count = Max(Min((int) scale - skipped, 8), 0);

		digits = digits * 100000000 +
				 jsonl_read_eight_digits(end - skipped, count, &faults);
		if (unlikely(skipped == 16 && digits > 9))
			return false;
	}
	if (whole_count > 0)
		digits += jsonl_read_digits(point, whole_count, &faults) *
				  jsonl_powers_of_ten[scale];
	return (digits < jsonl_powers_of_ten[DBL_DIG]) |
		   jsonl_is_shortest_decimal(digits, scale);
}

#endif
