/*
 * writer.h
 *	  Seeded random numbers, and a writer of one line of JSON at a time.
 *
 * Included by generate.c alone.  All memory is static.
 */
#ifndef JSONL_BENCH_WRITER_H
#define JSONL_BENCH_WRITER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define lengthof(array) ((int) (sizeof(array) / sizeof((array)[0])))
#define MAX_MEMBERS 1024

/* A member of the line's outermost object, as offsets into the line. */
typedef struct Member
{
	const char *key;
	int start;
	int value;
	int end;
} Member;

static char line[1 << 17];
static int length;
static int depth;
static Member members[MAX_MEMBERS];
static int member_count;

static bool spaced;		/* a space after each colon and comma */
static bool ascii_only; /* \u escapes for everything beyond ASCII */
static uint64_t seed = 1;

/* Sebastiano Vigna's SplitMix64. */
static uint64_t
next_random(uint64_t *state)
{
	uint64_t bits = (*state += 0x9E3779B97F4A7C15);

	bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
	bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
	return bits ^ (bits >> 31);
}

static int
below(int limit)
{
	return (int) (next_random(&seed) % (uint64_t) limit);
}

static int
between(int low, int high)
{
	return low + below(high - low + 1);
}

static bool
percent(int chance)
{
	return below(100) < chance;
}

static double
fraction(void)
{
	return (double) (next_random(&seed) >> 11) / 0x1p53;
}

/* A number below the limit; small ones are far more common, as in life. */
static int
skewed(int limit)
{
	double x = fraction();

	return (int) (x * x * x * limit);
}

static void __attribute__((format(printf, 1, 2))) put(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	length += vsnprintf(line + length, sizeof(line) - length, format, args);
	va_end(args);
}

static void
put_byte(int byte)
{
	line[length++] = (char) byte;
}

/* Writes one character of a string. */
static void
put_char(int code)
{
	if (code == '\n' || code == '\t')
		put("\\%c", code == '\n' ? 'n' : 't');
	else if (code == '"' || code == '\\')
		put("\\%c", code);
	else if (code < 0x80)
		put_byte(code);
	else if (ascii_only && code < 0x10000)
		put("\\u%04x", code);
	else if (ascii_only)
		put("\\u%04x\\u%04x", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
	else
	{
		int more = 1 + (code >= 0x800) + (code >= 0x10000);

		put_byte((0xFF80 >> more) | (code >> (6 * more)));
		while (more-- > 0)
			put_byte(0x80 | ((code >> (6 * more)) & 0x3F));
	}
}

/* Comes before each element of an array. */
static void
separate(void)
{
	if (depth == 1 && member_count > 0)
		members[member_count - 1].end = length;
	if (line[length - 1] != '{' && line[length - 1] != '[')
		put("%s", spaced ? ", " : ",");
}

/* Comes before each value of an object.  The name must outlive the line. */
static void
key(const char *name)
{
	int start;

	separate();
	start = length;
	put("\"%s\":%s", name, spaced ? " " : "");
	if (depth == 1)
		members[member_count++] = (Member){name, start, length, 0};
}

static void
begin(char bracket)
{
	if (depth++ == 0)
		length = member_count = 0;
	put_byte(bracket);
}

static void
end(char bracket)
{
	if (--depth == 0)
		members[member_count - 1].end = length;
	put_byte(bracket);
}

#endif
