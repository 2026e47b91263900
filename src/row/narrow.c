/*
 * narrow.c
 *	  Leaves out of a JSON value the members that a query cannot see.
 *
 * Building jsonb takes several times as long as passing over its text.  The
 * operators give the same results on the narrow value, so they need not know.
 */
#include "postgres.h"

#include "json/strings.h"
#include "json/tokens.h"
#include "row/narrow.h"

static const DefElem *
find_member(const List *members, JsonlText key)
{
	size_t length = key.length - 2;
	ListCell *cell;

	foreach(cell, members)
	{
		const DefElem *member = lfirst(cell);
		size_t same = 0;

		while (same < length && member->defname[same] == key.start[1 + same])
			same++;
		if (same == length && member->defname[same] == '\0')
			return member;
	}
	return NULL;
}

static inline char *
put(char *into, JsonlText text)
{
	memcpy(into, text.start, text.length);
	return into + text.length;
}

char *
jsonl_narrow(char *into, JsonlText json, const Node *seen)
{
	const char *cursor = json.start + 1;
	char *opening = into++;
	JsonlText key;
	JsonlText value;

	if (*json.start != '{' || jsonl_sees_all(seen))
		return put(opening, json);
	*opening = '{';
	while (jsonl_next_item(&cursor, &key) && jsonl_next_item(&cursor, &value))
	{
		/* A key with an escape might be any, and a member too many is no harm.
		 */
		bool is_plain = !jsonl_has_escape(key.start, key.length);
		const DefElem *member =
			is_plain ? find_member((List *) seen, key) : NULL;

		if (is_plain && !member)
			continue;
		if (into > opening + 1)
			*into++ = ',';
		into = put(into, key);
		*into++ = ':';
		into =
			member ? jsonl_narrow(into, value, member->arg) : put(into, value);
	}
	*into++ = '}';
	Assert((size_t) (into - opening) <= json.length);
	return into;
}
