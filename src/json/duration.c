/*
 * duration.c
 *	  Lengths of time as Go and .NET write them, and as counts of days.
 *
 * Sums are kept in a unit far below the microsecond, and are rounded once.
 */
#include "json/duration.h"

#define DIGITS "0123456789"
#define MOST_DIGITS 19

/* The places of a fraction that count, which make the unit of sums. */
#define PLACES 12
#define ONE UINT64_C(1000000000000)
#define NANOS_PER_SECOND UINT64_C(1000000000)

__extension__ typedef unsigned __int128 Wide;

/* In nanoseconds, times ONE. */
#define GREATEST_SUM ((Wide) INT64_MAX * 1000 * ONE)

static const struct
{
	const char *name;
	uint64_t nanos;
} go_units[] = {{"ns", 1},
				{"us", 1000},
				{"\xC2\xB5s", 1000}, /* the micro sign */
				{"\xCE\xBCs", 1000}, /* Greek mu */
				{"ms", 1000000},
				{"s", NANOS_PER_SECOND},
				{"m", 60 * NANOS_PER_SECOND},
				{"h", 3600 * NANOS_PER_SECOND}};

/* To the nearest, and from halfway to the even one. */
static Wide
divide_rounding(Wide dividend, Wide divisor)
{
	Wide quotient = dividend / divisor;

	return quotient + (dividend % divisor * 2 + quotient % 2 > divisor);
}

static bool
read_whole(const char **at, uint64_t *whole)
{
	size_t count = strspn(*at, DIGITS);

	*whole = 0;
	if (count == 0 || count > MOST_DIGITS)
		return false;
	while (count-- > 0)
		*whole = *whole * 10 + (uint64_t) (*(*at)++ - '0');
	return true;
}

/* A point and its digits, if they come next, times ONE. */
static uint64_t
read_fraction(const char **at)
{
	uint64_t fraction = 0;

	if (**at != '.' || !jsonl_is_digit((*at)[1]))
		return 0;
	++*at;
	for (uint64_t weight = ONE / 10; jsonl_is_digit(**at); weight /= 10)
		fraction += weight * (uint64_t) (*(*at)++ - '0');
	return fraction;
}

/* In nanoseconds, or 0. */
static uint64_t
read_go_unit(const char **at)
{
	for (size_t i = 0; i < sizeof(go_units) / sizeof(*go_units); i++)
	{
		size_t length = strlen(go_units[i].name);

		if (strncmp(*at, go_units[i].name, length) == 0)
		{
			*at += length;
			return go_units[i].nanos;
		}
	}
	return 0;
}

static bool
read_go(const char *at, Wide *sum)
{
	*sum = 0;
	do
	{
		uint64_t whole = 0;
		uint64_t unit;
		Wide count;

		if (!(*at == '.' && jsonl_is_digit(at[1])) && !read_whole(&at, &whole))
			return false;
		count = (Wide) whole * ONE + read_fraction(&at);
		unit = read_go_unit(&at);
		if (unit == 0 || count > (GREATEST_SUM - *sum) / unit)
			return false;
		*sum += count * unit;
	} while (*at);
	return true;
}

/* A TimeSpan with days: d.hh:mm:ss.fffffff, or with a colon after them. */
static bool
read_time_span(const char *at, uint64_t *days, Wide *sum)
{
	static const uint64_t limits[] = {24, 60, 60};
	uint64_t seconds = 0;

	if (!read_whole(&at, days) || *days > INT32_MAX)
		return false;
	for (size_t i = 0; i < sizeof(limits) / sizeof(*limits); i++)
	{
		uint64_t field;

		if (*at != ':' && !(i == 0 && *at == '.'))
			return false;
		at++;
		if (!read_whole(&at, &field) || field >= limits[i])
			return false;
		seconds = seconds * 60 + field;
	}
	*sum = ((Wide) seconds * ONE + read_fraction(&at)) * NANOS_PER_SECOND;
	return *at == '\0';
}

bool
jsonl_read_duration(const char *text, JsonlDuration *duration)
{
	int sign = *text == '-' ? -1 : 1;
	uint64_t days = 0;
	Wide sum;

	text += *text == '-' || *text == '+';
	if (!read_go(text, &sum) && !read_time_span(text, &days, &sum))
		return false;
	duration->days = sign * (int32_t) days;
	duration->micros =
		sign * (int64_t) divide_rounding(sum, (Wide) 1000 * ONE);
	return true;
}

bool
jsonl_days_to_micros(const JsonlDecimal *days, int64_t *micros)
{
	/* A day is 864 times ten to this power, in microseconds. */
	const int scale = 8;
	int64_t point = (int64_t) days->whole.length + days->exponent + scale;
	Wide count = 0;

	if (jsonl_scale_number(days, scale, micros) == JSONL_OVERFLOW)
		return false;
	for (int64_t i = point - MOST_DIGITS; i < point + PLACES; i++)
		count = count * 10 + (unsigned) jsonl_digit_at(days, i);
	count = divide_rounding(count * 864, ONE);
	if (count > INT64_MAX)
		return false;
	*micros = days->negative ? -(int64_t) count : (int64_t) count;
	return true;
}
