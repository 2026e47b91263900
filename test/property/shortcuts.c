/*
 * shortcuts.c
 *	  The shortcuts for numbers and times agree with the C library.
 */
#include <math.h>

#include "../support/checks.h"
#include "../support/generate.h"

#define ROUNDS 150000

/* Halfway between two floats or two doubles, where rounding twice shows. */
static void
put_near_tie(Writer *writer)
{
	int bits = random_below(2) ? 24 : 53;
	long double odd =
		floorl(ldexpl(1 + random_choice() / 65536.0L, bits - 1)) +
		random_choice() + 0.5L;
	int digits = 14 + (int) random_below(5);

	put(writer, random_below(2) ? "%.*Le" : "%.*Lg", digits,
		ldexpl(odd, (int) random_below(120) - 40 - bits));
}

static void
put_near_limit(Writer *writer)
{
	static const char *const limits[] = {
		"922337203685477580", "-922337203685477580", "1844674407370955161",
		"900719925474099",	  "999999999999999999",	 "9223372036854775"};
	static const char *const tails[] = {"",	   "",	 ".0",	 ".5",
										".49", "e2", "00e-2"};

	put(writer, "%s", ONE_OF(limits));
	put(writer, "%u", random_below(10));
	put(writer, "%s", ONE_OF(tails));
}

static void
put_any_value(Writer *writer)
{
	put_value(writer, 1);
}

static void
put_time(Writer *writer)
{
	static const char *const offsets[] = {
		"",	   "",		 "Z",	  "Z",		" UTC",	  "UTC",	"+00", "-07",
		"+16", "+05:30", "-0330", " +0100", "+15:59", "+01:60", " Z",  "z"};

	put(writer, "%04u",
		random_below(2) ? random_below(10000) : random_below(100) * 100);
	put(writer, "-%02u", random_below(14));
	put(writer, "-%02u",
		random_below(2) ? random_below(33) : 28 + random_below(4));
	if (random_below(5) == 0)
		return;
	put(writer, "%c", "T "[random_below(2)]);
	put(writer, "%02u", random_below(25));
	put(writer, ":%02u", random_below(61));
	if (random_below(5))
		put(writer, ":%02u", random_below(61));
	if (random_below(2))
	{
		put(writer, ".");
		for (int i = random_below(11); i > 0; i--)
			put(writer, "%c", "01234567890599"[random_below(14)]);
	}
	put(writer, "%s", ONE_OF(offsets));
}

/* A shortcut that always declined would pass, so count its uses. */
static void
try_many(void (*generate)(Writer *), bool (*check)(JsonlText, unsigned))
{
	int applied = 0;

	for (int i = 0; i < ROUNDS; i++)
	{
		Writer writer = {0};

		generate(&writer);
		if (i % 5 == 0)
			damage(&writer, 0);
		applied += check(written(&writer), random_choice());
		free_all();
	}
	REQUIRE(applied > ROUNDS / 20, ((JsonlText){"", 0}));
}

int
main(void)
{
	try_many(put_number, check_number);
	try_many(put_near_tie, check_number);
	try_many(put_near_limit, check_number);
	try_many(put_any_value, check_number);
	try_many(put_time, check_time);
	return 0;
}
