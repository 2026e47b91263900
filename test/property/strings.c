/*
 * strings.c
 *	  Vector UTF-8 checking and unescaping agree with the reference.
 */
#include "../support/checks.h"
#include "../support/generate.h"

/* The bytes on each side of every boundary in UTF-8's table. */
static const unsigned char edges[] = {
	0x41, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF,
	0xE0, 0xE1, 0xEC, 0xED, 0xEE, 0xEF, 0xF0, 0xF1, 0xF3, 0xF4, 0xF5, 0xFF};

/* One line a chunk, or another's fault would send it to the scalar check. */
static size_t
try_sequence(const unsigned char bytes[4], size_t position)
{
	Writer writer = {0};
	size_t accepted;

	put(&writer, "\"");
	put_repeated(&writer, "xxxxxxxx", position / 8);
	put(&writer, "%.*s%.4s\"", (int) (position % 8), "xxxxxxx", bytes);
	accepted = check_lines(written(&writer), random_choice());
	free_all();
	return accepted;
}

static void
try_all_edges(void)
{
	const size_t count = LENGTH_OF(edges);

	for (size_t i = 0; i < count * count * count * 3; i++)
	{
		const unsigned char last[] = {0x41, 0x80, 0xBF};
		unsigned char bytes[] = {edges[i % count], edges[i / count % count],
								 edges[i / count / count % count],
								 last[i / count / count / count]};

		/* Near the end of a vector, a block or a stretch. */
		try_sequence(bytes, (16 << random_below(5)) - random_below(6));
	}
}

static void
try_all_positions(void)
{
	static const char *const broken[] = {"\xC3xxx", "\xE2\x82xx",
										 "\xF0\x9F\x98x", "xxx\x80"};

	for (size_t position = 0; position < 600; position++)
	{
		JsonlText input = {"😀", 4};

		REQUIRE(try_sequence((unsigned char *) input.start, position) == 1,
				input);
		for (size_t i = 0; i < LENGTH_OF(broken); i++)
		{
			input.start = broken[i];
			REQUIRE(try_sequence((unsigned char *) input.start, position) == 0,
					input);
		}
	}
}

int
main(void)
{
	try_all_edges();
	try_all_positions();
	for (int i = 0; i < 40000; i++)
	{
		Writer writer = {0};

		put_string(&writer);
		if (i % 4 == 0)
			damage(&writer, 0);
		check_text(written(&writer), random_choice());
		free_all();
	}
	return 0;
}
