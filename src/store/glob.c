/*
 * glob.c
 *	  Matches one name against wildcards, and finds the text of each ${name}.
 *
 * fnmatch() would take characters from the locale: under C it splits them, and
 * under others it may.  Results are in the current memory context.
 */
#include "postgres.h"

#include <fnmatch.h>

#include "mb/pg_wchar.h"

#include "json/json.h"
#include "store/pattern.h"

/* A byte that starts no valid character counts as one. */
static JsonlText
take_character(int encoding, const char **at)
{
	int room = (int) strnlen(*at, MAX_MULTIBYTE_CHAR_LEN);
	int length = IS_HIGHBIT_SET(**at) ?
					 pg_encoding_verifymbchar(encoding, *at, room) :
					 1;
	JsonlText character = {*at, Max(length, 1)};

	*at += character.length;
	return character;
}

static JsonlText
take_escaped(int encoding, const char **at)
{
	*at += (*at)[0] == '\\' && (*at)[1];
	return take_character(encoding, at);
}

/* Passes a class such as [:digit:], a range or a character of a set. */
static bool
is_member(int encoding, const char **at, JsonlText character)
{
	const char *class_end =
		strncmp(*at, "[:", 2) ? NULL : strstr(*at + 2, ":]");
	JsonlText low;
	JsonlText high;

	if (class_end)
	{
		char *class = psprintf("[%.*s:]]", (int) (class_end - *at), *at);

		*at = class_end + 2;
		return fnmatch(class, pnstrdup(character.start, character.length),
					   0) == 0;
	}
	low = high = take_escaped(encoding, at);
	if ((*at)[0] == '-' && (*at)[1] && (*at)[1] != ']')
	{
		++*at;
		high = take_escaped(encoding, at);
	}
	return jsonl_order_texts(low, character) <= 0 &&
		   jsonl_order_texts(character, high) <= 0;
}

/* Passes a ?, a set or a character.  A [ that is never closed is itself. */
static bool
takes(int encoding, const char **at, JsonlText character)
{
	if (**at == '[')
	{
		bool is_negated = (*at)[1] == '!' || (*at)[1] == '^';
		const char *first = *at + 1 + is_negated;
		const char *next = first;
		bool found = false;

		while (*next && (*next != ']' || next == first))
			found |= is_member(encoding, &next, character);
		if (*next)
		{
			*at = next + 1;
			return found != is_negated;
		}
	}
	if (**at != '?')
		return jsonl_same_bytes(take_escaped(encoding, at), character);
	++*at;
	return true;
}

/* Match the text up to its next * or ${name}, and pass both if they agree. */
static bool
pass_run(int encoding, const char **text, const char **name)
{
	const char *at = *text;
	const char *rest = *name;

	while (*at && *at != '*' && jsonl_capture_length(at) == 0)
	{
		if (!*rest || !takes(encoding, &at, take_character(encoding, &rest)))
			return false;
	}
	if (!*at && *rest)
		return false;
	*text = at;
	*name = rest;
	return true;
}

/* Each wildcard takes as little as it can, which never spoils a later one. */
bool
jsonl_glob_matches(const char *text, const char *name, List **captures)
{
	int length = (int) strlen(name);

	/* A local file may also be named in the server's encoding. */
	int encoding = pg_encoding_verifymbstr(PG_UTF8, name, length) == length ?
					   PG_UTF8 :
					   GetDatabaseEncoding();

	if (!pass_run(encoding, &text, &name))
		return false;
	while (*text)
	{
		const char *wildcard = text;
		size_t size = jsonl_capture_length(wildcard);
		const char *start = name;
		const char *end = name;
		JsonlPathValue *capture;

		text += Max(size, 1);
		for (; !pass_run(encoding, &text, &name); end = name)
		{
			if (!*name)
				return false;
			take_character(encoding, &name);
		}
		if (size == 0 || !captures)
			continue;
		capture = palloc(sizeof(JsonlPathValue));
		capture->name = pnstrdup(wildcard + 2, size - 3);
		capture->value = pnstrdup(start, end - start);
		*captures = lappend(list_copy(*captures), capture);
	}
	return true;
}
