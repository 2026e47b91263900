/*
 * durations.c
 *	  Any length of time is read back from Go's and .NET's spelling of it.
 */
#include <inttypes.h>

#include "../support/generate.h"
#include "json/duration.h"

#define SECOND INT64_C(1000000000)
#define DAY (86400 * SECOND)

static int64_t
random_nanos(void)
{
	uint64_t bits = 0;

	for (int i = 0; i < 4; i++)
		bits = bits << 16 | random_below(1 << 16);
	return (int64_t) (bits >> (1 + random_below(63)));
}

static int64_t
nearest_micros(int64_t nanos)
{
	int64_t micros = nanos / 1000;

	return micros + (nanos % 1000 == 500 ? micros % 2 : nanos % 1000 > 500);
}

/* After the check, the same text is damaged, which must only not crash. */
static void
check(Writer *writer, int sign, int64_t days, int64_t nanos)
{
	JsonlDuration duration;

	put(writer, "%c", 0);
	REQUIRE(jsonl_read_duration(written(writer).start, &duration) &&
				duration.days == sign * days &&
				duration.micros == sign * nearest_micros(nanos),
			written(writer));
	damage(writer, 0);
	put(writer, "%c", 0);
	if (jsonl_read_duration(written(writer).start, &duration))
		REQUIRE(duration.days == 0 || duration.micros == 0 ||
					(duration.days < 0) == (duration.micros < 0),
				written(writer));
}

static void
try_duration(int sign, int64_t nanos)
{
	const char *minus = sign < 0 ? "-" : "";
	int64_t seconds = nanos / SECOND;
	Writer clock = {0};
	Writer micros = {0};
	Writer span = {0};

	put(&clock, "%s%" PRId64 "h%" PRId64 "m%" PRId64 ".%09" PRId64 "s", minus,
		seconds / 3600, seconds / 60 % 60, seconds % 60, nanos % SECOND);
	check(&clock, sign, 0, nanos);
	put(&micros, "%s%" PRId64 ".%03" PRId64 "\xC2\xB5s", minus, nanos / 1000,
		nanos % 1000);
	check(&micros, sign, 0, nanos);
	put(&span, "%s%" PRId64 ".%02d:%02d:%02d.%07" PRId64, minus, nanos / DAY,
		(int) (seconds / 3600 % 24), (int) (seconds / 60 % 60),
		(int) (seconds % 60), nanos % SECOND / 100);
	check(&span, sign, nanos / DAY, nanos % DAY / 100 * 100);
}

int
main(void)
{
	for (int i = 0; i < 40000; i++)
	{
		try_duration(random_below(2) ? 1 : -1, random_nanos());
		free_all();
	}
	return 0;
}
