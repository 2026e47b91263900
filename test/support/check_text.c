/*
 * check_text.c
 *	  The routines for strings, and the json-c bridge, against the reference.
 *
 * Memory lasts until free_all().
 */
#include <ctype.h>

#include "checks.h"
#include "json/jsonc.h"
#include "json/strings.h"
#include "reference.h"

static void
check_unescaping(JsonlText string)
{
	bool is_bad;
	JsonlText expected = reference_unescape(string, &is_bad);
	char *into = allocate(string.length + JSONL_UNESCAPE_SLACK);

	for (int replace = 0; replace < 2; replace++)
	{
		ptrdiff_t length = jsonl_unescape(into, string, replace);

		REQUIRE((length < 0) == (is_bad && !replace), string);
		REQUIRE(length < 0 || same_text((JsonlText){into, length}, expected),
				string);
	}
}

static bool
contains_in_any_case(JsonlText text, JsonlText part)
{
	for (size_t at = 0; at + part.length <= text.length; at++)
	{
		size_t same = 0;

		while (same < part.length &&
			   tolower((unsigned char) text.start[at + same]) ==
				   tolower((unsigned char) part.start[same]))
			same++;
		if (same == part.length)
			return true;
	}
	return false;
}

static void
check_search(JsonlText text, unsigned choice)
{
	size_t cut = choice % (text.length + 1);
	JsonlText whole = {text.start, cut};
	JsonlText part = {text.start + cut, (choice >> 4) % 5};

	/* The part follows the text, where a search that overruns finds it. */
	if (part.length > text.length - cut)
		part.length = text.length - cut;
	REQUIRE(jsonl_variant->contains(whole, part, false) ==
				(memmem(whole.start, cut, part.start, part.length) != NULL),
			text);
	REQUIRE(jsonl_variant->contains(whole, part, true) ==
				contains_in_any_case(whole, part),
			text);
}

void
check_text(JsonlText text, unsigned choice)
{
	const Value *value;
	size_t characters = 0;
	size_t line_ends = 0;

	text = padded_copy(text, misleading_byte(choice));
	value = reference_parse(text);
	for (size_t i = 0; i < text.length; i++)
	{
		characters += (signed char) text.start[i] >= -64;
		line_ends += text.start[i] == '\n';
	}
	REQUIRE(jsonl_valid_utf8_prefix(text.start, text.length) ==
				reference_utf8_prefix(text),
			text);
	REQUIRE(jsonl_has_escape(text.start, text.length) ==
				(memchr(text.start, '\\', text.length) != NULL),
			text);
	for (const JsonlVariant *const *variant = jsonl_usable_variants();
		 *variant; variant++)
	{
		jsonl_variant = *variant;
		REQUIRE(jsonl_variant->count_characters(text.start, text.length) ==
					characters,
				text);
		REQUIRE(jsonl_variant->count_line_ends(text.start, text.length) ==
					line_ends,
				text);
		check_search(text, choice);
		if (value && *value->text.start == '"')
			check_unescaping(value->text);
	}
}

void
check_json_c(JsonlText line)
{
#ifndef JSONL_WITHOUT_JSON_C
	/* One for all lines, as in a scan: none may leave a trace on the next. */
	static JsonlJsonc jsonc;
	const Value *expected = reference_parse(line);
	char *ended = terminated_copy(line);
	JsonlStatus status;

	ended[line.length] = '\n';
	status = jsonl_jsonc_parse(
		&jsonc, padded_copy((JsonlText){ended, line.length + 1}, '\0'));
	if (status == JSONL_OK)
	{
		const Value *found = reference_parse(jsonl_jsonc_compact(&jsonc));

		REQUIRE(!expected || (found && reference_equal(expected, found)),
				line);
	}
	else
		REQUIRE(!expected || status == JSONL_ALTERED_BY_JSONC, line);
#endif
}
