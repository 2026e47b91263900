/*
 * scanner.c
 *	  Every variant, json-c and the reference agree on generated lines.
 */
#include "../support/checks.h"
#include "../support/generate.h"

#define ANY_NUMBER SIZE_MAX

static const char *const spacings[] = {NULL, NULL, " ", " \t\r"};

static void
end_line(Writer *writer, size_t start)
{
	check_json_c(
		(JsonlText){written(writer).start + start, writer->length - start});
	put(writer, "\n");
}

static void
require_accepted(Writer *writer, size_t count)
{
	size_t accepted = check_lines(written(writer), random_choice());

	REQUIRE(accepted == count || count == ANY_NUMBER, written(writer));
	free_all();
}

static void
try_random_lines(bool is_damaged)
{
	Writer writer = {.spaces = ONE_OF(spacings)};
	size_t count = random_below(60) + 1;

	for (size_t line = 0; line < count; line++)
	{
		size_t start = writer.length;

		while (random_below(10) == 0)
			put(&writer, "%c", random_below(2) ? 0 : 0x1E);
		if (random_below(5))
			put_object(&writer, 3);
		else
			put_value(&writer, 3);
		if (is_damaged && random_below(2))
			damage(&writer, start);
		end_line(&writer, start);
	}
	require_accepted(&writer, is_damaged ? ANY_NUMBER : count);
}

/* Real lines repeat their keys, which the scanner learns and then guesses. */
static void
try_regular_lines(bool is_damaged)
{
	Writer writer = {0};
	Writer keys[8];
	unsigned steadiness = 2U << random_below(7);
	size_t count = 700;

	for (size_t i = 0; i < LENGTH_OF(keys); i++)
	{
		keys[i] = (Writer){.spaces = ONE_OF(spacings)};
		put_key(&keys[i]);
	}
	for (size_t line = 0; line < count; line++)
	{
		size_t start = writer.length;

		put(&writer, "{\"n\":%zu", line);
		for (size_t i = 0; i < LENGTH_OF(keys); i++)
		{
			Writer *key = random_below(steadiness) ? &keys[i] : &ONE_OF(keys);

			if (random_below(steadiness) == 0 || key->length > 200)
				continue;
			put(&writer, ",%s", key->buffer.bytes);
			put_value(&writer, i == 3);
		}
		put(&writer, "}");
		if (is_damaged && random_below(4) == 0)
			damage(&writer, start);
		end_line(&writer, start);
	}
	require_accepted(&writer, is_damaged ? ANY_NUMBER : count);
}

/* More distinct keys than the scanner will learn, at each level. */
static void
try_many_keys(const char *opening, const char *closing)
{
	Writer writer = {0};
	size_t count = 1500;

	for (size_t line = 0; line < count; line++)
	{
		put(&writer, "%s{", opening);
		for (int i = 0; i < 8; i++)
			put(&writer, "\"k%u\":{\"x%d\":[1]},", random_below(100000), i);
		put_key(&writer);
		put_value(&writer, 2);
		put(&writer, "}%s\n", closing);
	}
	require_accepted(&writer, count);
}

static void
try_nesting(size_t depth, const char *opening, const char *closing)
{
	Writer writer = {0};

	put_repeated(&writer, opening, depth);
	put(&writer, "1");
	put_repeated(&writer, closing, depth);
	end_line(&writer, 0);
	put(&writer, "{\"a\":1}");
	require_accepted(&writer, 1 + (depth <= JSONL_MAX_DEPTH));
}

/* Backslashes and quotes at every place in a vector, and across its ends. */
static void
try_alignments(void)
{
	for (size_t backslashes = 0; backslashes <= 66; backslashes++)
	{
		Writer writer = {0};

		for (size_t shift = 0; shift < 64; shift++)
		{
			put_repeated(&writer, " ", (64 - writer.length % 64) % 64);
			put(&writer, "{\"a\":\"");
			put_repeated(&writer, "x", shift);
			put_repeated(&writer, "\\", backslashes);
			put(&writer, "\",\"b\":1}\n");
		}
		require_accepted(&writer, backslashes % 2 ? 0 : 64);
	}
}

int
main(void)
{
	for (int i = 0; i < 1200; i++)
		try_random_lines(i % 2);
	for (int i = 0; i < 30; i++)
		try_regular_lines(i % 2);
	try_many_keys("", "");
	try_many_keys("{\"a\":", "}");
	try_many_keys("{\"b\":[", "]}");
	for (size_t depth = JSONL_MAX_DEPTH - 1; depth <= JSONL_MAX_DEPTH + 2;
		 depth++)
	{
		try_nesting(depth, "[", "]");
		try_nesting(depth, "{\"c\":", "}");
	}
	try_alignments();
	return 0;
}
