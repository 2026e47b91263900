/*
 * numeric.c
 *	  Writes and reads small values in numeric's stored form.
 *
 * Nothing here allocates.
 */
#include "postgres.h"

#include "base/compat.h"
#include "json/numbers.h"
#include "convert/numeric.h"

/*
 * numeric's short form: a header, then groups of four decimal digits.  It is
 * stored on disk, so it cannot change, but numeric.c keeps it private.
 */
#define SHORT_FORM 0x8000
#define FORM_MASK 0xC000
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

bool
jsonl_numeric_to_fixed(Datum numeric, int64 *fixed, int *greatest_scale)
{
	const char *stored = DatumGetPointer(numeric);
	const uint16 *header = (const uint16 *) (stored + VARHDRSZ);
	int count;
	int scale;
	int place; /* of the first group, counted in groups from the fixed end */
	int64 value = 0;

	if (!VARATT_IS_4B_U(stored) || (*header & FORM_MASK) != SHORT_FORM)
		return false;
	count = (int) ((VARSIZE(stored) - VARHDRSZ) / sizeof(uint16)) - 1;
	scale = *header >> SHORT_SCALE_SHIFT & SHORT_SCALE_MAX;
	place = (*header + JSONL_FIXED_SCALE / GROUP_DIGITS) & SHORT_WEIGHT_MASK;
	if (scale > JSONL_FIXED_SCALE || place > 3 || count > place + 1)
		return false;
	for (int i = 0; i < count; i++)
		value = value * GROUP_BASE + header[1 + i];
	value *= (int64)
		jsonl_powers_of_ten[(size_t) (place + 1 - count) * GROUP_DIGITS];
	*fixed = *header & SHORT_NEGATIVE ? -value : value;
	*greatest_scale = Max(*greatest_scale, scale);
	return true;
}
