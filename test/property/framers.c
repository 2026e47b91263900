/*
 * framers.c
 *	  The framers give the same lines and values under any reads and ranges.
 */
#include "../support/checks.h"
#include "../support/generate.h"

static void
try_lines(void)
{
	/* Around a read, the length that is kept, the limit and the overread. */
	static const size_t lengths[] = {0, 0, 1, 2, 5, 20, 62, 1022, 1098, 2046};
	Writer writer = {0};

	for (int line = random_below(10); line >= 0; line--)
	{
		size_t length = ONE_OF(lengths);

		for (size_t hole = random_below(3) ? 0 : ONE_OF(lengths); hole > 0;
			 hole--)
			put(&writer, "%c", random_below(20) ? 0 : 0x1E);
		for (length += random_below(4); length > 0; length--)
			put(&writer, "%c", 'a' + random_below(26));
		if (line > 0 || random_below(2))
			put(&writer, "\n");
	}
	check_line_framer(written(&writer), random_choice());
}

/* Every range size, with each read size and limit in turn. */
static void
try_every_range(void)
{
	static const char lines[] = "\n\none\r\n\ntwo\n3\n\n\nthe last";

	for (unsigned choice = 0; choice < 5 * sizeof(lines) * 42; choice++)
	{
		check_line_framer((JsonlText){lines, sizeof(lines) - 1 - choice % 11},
						  choice);
		free_all();
	}
}

/* Returns the number of rows that it stands for. */
static long
put_document(Writer *writer)
{
	long count = random_below(8);

	if (random_below(2))
	{
		put_object(writer, 3);
		return 1;
	}
	put(writer, "[");
	for (long i = 0; i < count; i++)
	{
		put_value(writer, 2);
		put(writer, "%s", i + 1 < count ? "," : "");
	}
	put(writer, "]");
	return count;
}

static void
try_documents(void)
{
	Writer writer = {.spaces = " \n\n\r\t"};
	long count = 0;

	put(&writer, "%s", random_below(10) ? "" : "\xEF\xBB\xBF");
	for (int i = random_below(3); i >= 0; i--)
	{
		for (int hole = random_below(3); hole > 0; hole--)
			put(&writer, "%c", random_below(2) ? 0 : 0x1E);
		count += put_document(&writer);
		put_space(&writer);
	}
	REQUIRE(check_document_framer(written(&writer), random_choice()) == count,
			written(&writer));
	damage(&writer, 0);
	check_document_framer(written(&writer), random_choice());
}

/* Few keys, so that roots lead somewhere. */
static void
put_envelope(Writer *writer, int depth)
{
	static const char *const keys[] = {"a", "b", "c", "\\u0061", "aa", "A"};
	bool is_object = random_below(2);
	unsigned first = random_below(LENGTH_OF(keys));

	if (depth == 0 || random_below(6) == 0)
	{
		put_value(writer, 1);
		return;
	}
	put(writer, "%c", is_object ? '{' : '[');
	for (unsigned i = 0, count = random_below(5); i < count; i++)
	{
		put(writer, "%s", i > 0 ? "," : "");
		put_space(writer);
		if (is_object)
			put(writer, "\"%s\" :", keys[(first + i) % LENGTH_OF(keys)]);
		put_envelope(writer, depth - 1);
	}
	put(writer, "%c", is_object ? '}' : ']');
}

static void
try_envelope(void)
{
	Writer writer = {.spaces = " \n"};

	put_envelope(&writer, 3);
	check_document_framer(written(&writer), random_choice());
	damage(&writer, 0);
	check_document_framer(written(&writer), random_choice());
}

static void
require_count(const char *json, long strict_count, long lenient_count)
{
	JsonlText text = {json, strlen(json)};

	for (unsigned choice = 0; choice < 14; choice++)
	{
		REQUIRE(count_under_root(text, "a*", false, choice) == strict_count,
				text);
		REQUIRE(count_under_root(text, "a*", true, choice) == lenient_count,
				text);
	}
}

/* What the reference cannot judge: several values, and the lenient dialect. */
static void
try_dialects(void)
{
	Writer deep = {0};

	require_count("{\"a\":[1,2]}\x1E{\"a\":null} 7 {\"a\":{}}", 3, 3);
	require_count("{'b':'\"]', 'a':[1,'],',],}", -1, 2);
	require_count("{/**]**/\"a\"//]\n:/*,*/[{/*}*/}/*,*/]}", -1, 1);
	require_count("{\"b\":[True,NULL,nan],\"a\":[1]}", -1, 1);
	require_count("{\"a\":Null}", 1, 0);
	require_count("{\"b\":\"\t\",\"a\":[1]}", -1, 1);
	require_count("{\"a\":[1],\"b\":[,]}", -1, -1);
	require_count("{\"a\":[1],\"b\":[1}}", -1, -1);
	require_count("{\"a\":[1],\"b\":tru}", -1, -1);
	require_count("{\"a\":[1],\"b\":/*}", -1, -1);
	require_count("{\"a\":[1],\"\\u0061\":[2]}", -1, -1);

	put_repeated(&deep, "[", JSONL_MAX_DEPTH + 1);
	put_repeated(&deep, "]", JSONL_MAX_DEPTH + 1);
	require_count(terminated_copy(written(&deep)), -1, -1);
}

int
main(void)
{
	try_every_range();
	try_dialects();
	for (int i = 0; i < 2000; i++)
	{
		try_lines();
		try_documents();
		try_envelope();
		try_envelope();
		free_all();
	}
	return 0;
}
