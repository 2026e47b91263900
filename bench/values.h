/*
 * values.h
 *	  Random JSON values of each kind, written to the current line.
 *
 * Included by generate.c alone.  All memory is static.  No call has two
 * arguments that draw random numbers: compilers differ in their order.
 */
#ifndef JSONL_BENCH_VALUES_H
#define JSONL_BENCH_VALUES_H

#include <time.h>

#include "writer.h"

#define YEAR_2024_MS 1704067200000LL
#define ONE_OF(...)                                                           \
	one_of((const char *[]){__VA_ARGS__},                                     \
		   lengthof(((const char *[]){__VA_ARGS__})))

typedef struct Script
{
	int first_letter;
	int letters;
} Script;

static const Script latin = {'a', 26};
static const Script other_scripts[] = {
	{0x430, 32},	/* Cyrillic */
	{0x4E00, 3000}, /* Han */
	{0x3041, 83},	/* Hiragana */
	{0xAC00, 2000}, /* Hangul */
	{0x627, 20},	/* Arabic */
	{0x3B1, 24},	/* Greek */
};

/* Earlier choices are more common. */
static void
one_of(const char *const *choices, int count)
{
	put("\"%s\"", choices[skewed(count)]);
}

/* The same number always gives the same word. */
static void
put_word(const Script *script, int number)
{
	uint64_t state = (uint64_t) number;

	for (uint64_t n = 2 + next_random(&state) % 8; n > 0; n--)
		put_char(script->first_letter +
				 (int) (next_random(&state) % (uint64_t) script->letters));
}

static void
put_hex(int digits)
{
	while (digits-- > 0)
		put_byte("0123456789abcdef"[below(16)]);
}

/* A string: the prefix, then the word with this number. */
static void
name(const char *prefix, int number)
{
	put("\"%s", prefix);
	put_word(&latin, number);
	put_byte('"');
}

static void
hex(int digits)
{
	put_byte('"');
	put_hex(digits);
	put_byte('"');
}

static void
phrase(int words)
{
	put_byte('"');
	while (words-- > 0)
	{
		put_word(&latin, skewed(20000));
		put_byte(words > 0 ? ' ' : '"');
	}
}

/* Text with line breaks, quotes, and now and then an accent or an emoji. */
static void
prose(const Script *script, int words)
{
	static const int marks[] = {'\n', '\n', '\n',	'\n', '\n',	  '\n', '"',
								'"',  '"',	'\t',	'\\', ',',	  ',',	',',
								'.',  '.',	0x2019, 0xE9, 0x1F600};

	put_byte('"');
	while (words-- > 0)
	{
		put_word(script, skewed(20000));
		if (percent(20))
			put_char(marks[below(lengthof(marks))]);
		put_byte(words > 0 ? ' ' : '"');
	}
}

static void
put_day(const struct tm *time)
{
	put("%d-%02d-%02d", time->tm_year + 1900, time->tm_mon + 1, time->tm_mday);
}

static void
moment(long long epoch_ms, bool with_ms)
{
	time_t seconds = (time_t) (epoch_ms / 1000);
	const struct tm *time = gmtime(&seconds);

	put_byte('"');
	put_day(time);
	put("T%02d:%02d:%02d", time->tm_hour, time->tm_min, time->tm_sec);
	if (with_ms)
		put(".%03lld", epoch_ms % 1000);
	put("Z\"");
}

static long long
any_epoch_ms(void)
{
	return YEAR_2024_MS + (long long) (fraction() * 1e11);
}

static void
list(void (*element)(void), int count)
{
	begin('[');
	while (count-- > 0)
	{
		separate();
		element();
	}
	end(']');
}

static void
any_integer(void)
{
	put("%d", skewed(100000000));
}

/* With all the digits that a computed number has. */
static void
any_float(void)
{
	put("%.16g", fraction() * 1000);
}

static void
any_price(void)
{
	put("%.2f", skewed(10000000) / 100.0);
}

static void
any_boolean(void)
{
	put("%s", percent(30) ? "true" : "false");
}

static void
any_word(void)
{
	name("", skewed(20000));
}

static void
any_text(void)
{
	phrase(between(1, 6));
}

static void
any_date(void)
{
	time_t seconds = (time_t) (any_epoch_ms() / 1000);

	put_byte('"');
	put_day(gmtime(&seconds));
	put_byte('"');
}

static void
any_timestamp(void)
{
	moment(any_epoch_ms(), true);
}

static void
any_epoch(void)
{
	put("%lld", any_epoch_ms());
}

static void
any_uuid(void)
{
	static const int groups[] = {8, 4, 4, 4, 12};

	for (int i = 0; i < lengthof(groups); i++)
	{
		put_byte(i == 0 ? '"' : '-');
		put_hex(groups[i]);
	}
	put_byte('"');
}

static void
any_address(void)
{
	int bits = below(1 << 24);

	put("\"10.%d.%d.%d\"", bits >> 16, (bits >> 8) & 255, bits & 255);
}

static void
any_integers(void)
{
	list(any_integer, between(1, 8));
}

static void
any_object(void)
{
	begin('{');
	key("id"), any_integer();
	key("label"), any_text();
	key("active"), any_boolean();
	end('}');
}

#endif
