/*
 * arrays.c
 *	  Finds the arrays of objects that a root could open, and their keys.
 *
 * This is advice, so it looks at little and keeps little.  What it keeps is in
 * the profile's context; garbage is left in the current one.
 */
#include "postgres.h"

#include "nodes/value.h"

#include "base/encoding.h"
#include "convert/wrapper.h"
#include "infer/names.h"
#include "infer/profile.h"
#include "json/strings.h"
#include "json/tokens.h"

#define MOST_ARRAYS 100
#define MOST_LEVELS 4
#define MOST_ITEMS 1000
#define MOST_KEYS 12
#define LONGEST_KEY 200

/* In the server's encoding; NULL if no path should name it. */
static char *
key_name(JsonlText literal)
{
	char unescaped[LONGEST_KEY + JSONL_UNESCAPE_SLACK];
	ptrdiff_t length = literal.length <= LONGEST_KEY ?
						   jsonl_unescape(unescaped, literal, false) :
						   -1;
	JsonlText name = {unescaped, length};

	return length >= 0 && jsonl_to_server(&name) ?
			   pnstrdup(name.start, name.length) :
			   NULL;
}

static JsonlObjectArray *
find_or_add_array(JsonlProfile *profile, const char *path)
{
	JsonlObjectArray *array;
	MemoryContext caller;
	ListCell *cell;

	foreach(cell, profile->arrays)
	{
		array = lfirst(cell);
		if (strcmp(array->path, path) == 0)
			return array;
	}
	if (list_length(profile->arrays) == MOST_ARRAYS)
		return NULL;
	caller = MemoryContextSwitchTo(profile->context);
	array = palloc0(sizeof(JsonlObjectArray));
	array->path = pstrdup(path);
	profile->arrays = lappend(profile->arrays, array);
	MemoryContextSwitchTo(caller);
	return array;
}

static void
add_keys(JsonlProfile *profile, JsonlObjectArray *array, const char *object)
{
	const char *cursor = object + 1;
	JsonlText key;
	JsonlText value;

	while (!array->has_more_keys && jsonl_next_item(&cursor, &key) &&
		   jsonl_next_item(&cursor, &value))
	{
		char *name = key_name(key);
		MemoryContext caller;

		if (!name || list_member(array->keys, makeString(name)))
			continue;
		array->has_more_keys = list_length(array->keys) == MOST_KEYS;
		caller = MemoryContextSwitchTo(profile->context);
		if (!array->has_more_keys)
			array->keys = lappend(array->keys, makeString(pstrdup(name)));
		MemoryContextSwitchTo(caller);
	}
}

static void
look_in(JsonlProfile *profile, const char *container, const char *path,
		int level)
{
	const char *cursor = container + 1;
	JsonlObjectArray *array = NULL;
	JsonlText item;

	Assert(jsonl_is_opening(*container));
	for (int i = 0; i < MOST_ITEMS && jsonl_next_item(&cursor, &item); i++)
	{
		JsonlText value;
		const char *name;

		if (*container == '{')
		{
			if (jsonl_next_item(&cursor, &value) && level < MOST_LEVELS &&
				jsonl_is_opening(*value.start) && (name = key_name(item)))
				look_in(profile, value.start, jsonl_member_path(path, name),
						level + 1);
		}
		else if (*item.start == '{' && !jsonl_unwrap(&item) &&
				 (array || (array = find_or_add_array(profile, path))))
			add_keys(profile, array, item.start);
	}
}

void
jsonl_profile_arrays(JsonlProfile *profile, const char *row)
{
	if (jsonl_is_opening(*row))
		look_in(profile, row, profile->root->path, 0);
}
