/*
 * generate.c
 *	  Seeded random text for the property tests.
 *
 * Memory lasts until free_all().
 */
#include "generate.h"

#include <stdarg.h>

#define LONGEST_PUT 256

unsigned
random_below(size_t limit)
{
	static unsigned short state[3];
	static bool is_seeded;

	if (!is_seeded && getenv("JSONL_SEED"))
		state[2] = (unsigned short) atoi(getenv("JSONL_SEED"));
	is_seeded = true;
	return (unsigned) (erand48(state) * (double) limit);
}

unsigned
random_choice(void)
{
	return random_below(65536);
}

JsonlText
written(const Writer *writer)
{
	return (JsonlText){writer->length ? writer->buffer.bytes : "",
					   writer->length};
}

void
put(Writer *writer, const char *format, ...)
{
	va_list arguments;

	jsonl_buffer_reserve(&writer->buffer, &test_allocator,
						 writer->length + LONGEST_PUT);
	va_start(arguments, format);
	writer->length += vsnprintf(writer->buffer.bytes + writer->length,
								LONGEST_PUT, format, arguments);
	va_end(arguments);
}

void
put_repeated(Writer *writer, const char *piece, size_t count)
{
	while (count-- > 0)
		put(writer, "%s", piece);
}

void
put_space(Writer *writer)
{
	while (writer->spaces && random_below(3) == 0)
		put(writer, "%c",
			writer->spaces[random_below(strlen(writer->spaces))]);
}

/* Runs of 0 and 9 lead to ties and carries. */
static void
put_digits(Writer *writer)
{
	static const char *const alphabets[] = {"0123456789", "0123456789", "0",
											"9", "05"};
	static const unsigned longest[] = {3, 3, 10, 10, 20, 70};
	const char *alphabet = ONE_OF(alphabets);

	for (int i = random_below(ONE_OF(longest)); i >= 0; i--)
		put(writer, "%c", alphabet[random_below(strlen(alphabet))]);
}

void
put_number(Writer *writer)
{
	static const char *const exponents[] = {"e", "E", "e+", "e-", "E-0"};

	put(writer, "%s", random_below(3) ? "" : "-");
	if (random_below(5) == 0)
		put(writer, "%u", random_below(2) * random_below(10));
	else
	{
		put(writer, "%u", random_below(9) + 1);
		put_digits(writer);
	}
	if (random_below(2))
	{
		put(writer, ".");
		put_digits(writer);
	}
	if (random_below(4) == 0)
	{
		put(writer, "%s", ONE_OF(exponents));
		put(writer, "%u", random_below(40));
	}
}

void
put_string(Writer *writer)
{
	static const char *const pieces[] = {"x",
										 "plain text ",
										 "\\\\",
										 "\\\"",
										 "\\n",
										 "\\/",
										 "\\b\\f\\r\\t",
										 "\\u00e9",
										 "\\u20AC",
										 "\\ud83d\\uDE00",
										 "u0000",
										 "\x7F",
										 "é",
										 "名前",
										 "😀",
										 "\xEF\xBB\xBF",
										 "\xF4\x8F\xBF\xBF",
										 "}",
										 "]",
										 "{[",
										 ",:",
										 "'",
										 "/*"};
	static const char *const rare[] = {"\\u0000", "\\ud83d", "\\udc00",
									   "\\ud876\\udc00"};

	put(writer, "\"");
	for (int i = random_below(6); i > 0; i--)
	{
		const char *piece = random_below(200) ? ONE_OF(pieces) : ONE_OF(rare);

		put_repeated(writer, piece, random_below(12) ? 1 : random_below(70));
	}
	put(writer, "\"");
}

/* Mostly the keys that check_scanner.c wants, and their near misses. */
void
put_key(Writer *writer)
{
	static const char *const keys[] = {
		"a",
		"a",
		"b",
		"b",
		"c",
		"c",
		"",
		"\\u0061",
		"a\\u0000",
		"aa",
		"A",
		"name",
		"Name",
		"NAME",
		"\\u004eame",
		"na_me",
		"Na - Me",
		"na\\u002dme",
		"na____me",
		"_name",
		"name-",
		"i d",
		"id",
		"ID",
		"Id",
		"café",
		"caf\\u00E9",
		"q\\\"\\\\/",
		"q\\\"\\\\\\/",
		"a key that is longer than any one vector",
		"a key that is longer than any one vectoR"};

	if (random_below(10) == 0)
		put_string(writer);
	else
		put(writer, "\"%s\"", ONE_OF(keys));
	put_space(writer);
	put(writer, ":");
}

static void
put_container(Writer *writer, const char *brackets, int depth)
{
	put(writer, "%c", brackets[0]);
	for (int left = random_below(6); left > 0; left--)
	{
		put_space(writer);
		if (brackets[0] == '{')
			put_key(writer);
		put_value(writer, depth - 1);
		put(writer, "%s", left > 1 ? "," : "");
	}
	put_space(writer);
	put(writer, "%c", brackets[1]);
}

void
put_object(Writer *writer, int depth)
{
	put_container(writer, "{}", depth);
}

void
put_value(Writer *writer, int depth)
{
	static const char *const words[] = {"true", "false",	"null",
										"true", "false",	"null",
										"NaN",	"Infinity", "-Infinity"};
	unsigned kind = random_below(depth > 0 ? 6 : 3);

	put_space(writer);
	if (kind == 0)
		put_number(writer);
	else if (kind == 1)
		put_string(writer);
	else if (kind == 2)
		put(writer, "%s", ONE_OF(words));
	else
		put_container(writer, kind == 3 ? "[]" : "{}", depth);
	put_space(writer);
}

void
damage(Writer *writer, size_t start)
{
	static const char likely[] = "\"\"\\\\{}[],:-+.0eEuTZ \t\r\n";

	for (int i = random_below(2); i >= 0 && writer->length > start; i--)
	{
		size_t at = start + random_below(writer->length - start);
		unsigned kind = random_below(7);

		if (kind == 0)
			writer->length = at;
		else if (kind <= 2)
			memmove(writer->buffer.bytes + at, writer->buffer.bytes + at + 1,
					--writer->length - at);
		else if (kind <= 4)
		{
			put(writer, " ");
			memmove(writer->buffer.bytes + at + 1, writer->buffer.bytes + at,
					writer->length - 1 - at);
		}
		if (kind > 2)
			writer->buffer.bytes[at] =
				random_below(3) ? ONE_OF(likely) : (char) random_below(256);
	}
}
