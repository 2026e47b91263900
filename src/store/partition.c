/*
 * partition.c
 *	  The NAME=value folders in a file's path, as Hive and Spark write them.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "base/address.h"
#include "store/pattern.h"

static char *
decode(const char *start, const char *end)
{
	return jsonl_percent_decode(pnstrdup(start, end - start));
}

const JsonlPathValue *
jsonl_find_path_value(List *values, const char *name)
{
	ListCell *cell;

	foreach(cell, values)
	{
		if (strcmp(((JsonlPathValue *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	}
	return NULL;
}

/* Outer folders get the plain names, so a name is settled on the way down. */
static List *
add_folder(List *values, const char *name, const char *value)
{
	JsonlPathValue *folder = palloc(sizeof(JsonlPathValue));

	folder->name = name;
	for (int number = 2; jsonl_find_path_value(values, folder->name); number++)
		folder->name = psprintf("%s_%d", name, number);
	folder->value =
		strcmp(value, "__HIVE_DEFAULT_PARTITION__") == 0 ? NULL : value;
	return lappend(values, folder);
}

List *
jsonl_path_values(JsonlPattern *pattern, const char *path)
{
	List *values = NIL;
	ListCell *cell;

	for (const char *at = path, *slash; (slash = strchr(at, '/')) != NULL;
		 at = slash + 1)
	{
		const char *equals = memchr(at, '=', slash - at);

		if (equals && equals > at)
			values = add_folder(values, decode(at, equals),
								decode(equals + 1, slash));
	}

	/* A ${name} was asked for, and so takes the place of a folder's value. */
	foreach(cell, values)
	{
		if (jsonl_pattern_may_capture(pattern,
									  ((JsonlPathValue *) lfirst(cell))->name))
			values = foreach_delete_current(values, cell);
	}
	foreach(cell, jsonl_pattern_captures(pattern, path))
	{
		JsonlPathValue *capture = palloc(sizeof(JsonlPathValue));

		*capture = *(JsonlPathValue *) lfirst(cell);
		capture->name = jsonl_pattern_utf8(pattern, capture->name);
		if (!jsonl_find_path_value(values, capture->name))
			values = lappend(values, capture);
	}
	return values;
}
