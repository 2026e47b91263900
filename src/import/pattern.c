/*
 * pattern.c
 *	  Writes a pattern that matches just some of a folder's files.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "import/import.h"
#include "store/listing.h"

/* Past this, wildcards are no shorter than the names that they stand for. */
#define MOST_WILDCARDS 20

static char *
escaped(const char *text, size_t length)
{
	StringInfo out = makeStringInfo();

	for (size_t i = 0; i < length; i++)
	{
		if (strchr("*?[]{},\\", text[i]))
			appendStringInfoChar(out, '\\');
		appendStringInfoChar(out, text[i]);
	}
	return out->data;
}

/* A wildcard for files of the same kind: *.jsonl, or part* for part-00007. */
static char *
wildcard_for(const char *path, bool keeps_prefix)
{
	const char *name = last_dir_separator(path) + 1;
	const char *extensions = name + jsonl_stem_length(name);
	size_t prefix =
		Min(strcspn(name, "0123456789"), (size_t) (extensions - name));

	/* Such a name is not hidden from its folder, but would be from a "*". */
	if (!keeps_prefix && *extensions)
		prefix = *name == '.' || *name == '_';
	return psprintf("%s*%s", escaped(name, prefix),
					escaped(extensions, strlen(extensions)));
}

static char *
one_of(List *choices)
{
	StringInfo out = makeStringInfo();
	ListCell *cell;

	if (list_length(choices) == 1)
		return strVal(linitial(choices));
	foreach(cell, choices)
		appendStringInfo(out, "%c%s", out->len > 0 ? ',' : '{',
						 strVal(lfirst(cell)));
	return psprintf("%s}", out->data);
}

static int
compare_paths(const void *a, const void *b)
{
	return strcmp(lfirst((const ListCell *) a), lfirst((const ListCell *) b));
}

static int
compare_cells(const ListCell *a, const ListCell *b)
{
	return compare_paths(a, b);
}

static int
count_among(List *paths, List *sorted)
{
	int count = 0;
	ListCell *cell;

	foreach(cell, paths)
		count +=
			sorted && bsearch(cell, list_head(sorted), list_length(sorted),
							  sizeof(ListCell), compare_paths);
	return count;
}

/* The listing itself is the judge of what a pattern matches. */
static bool
matches_exactly(const char *pattern, List *wanted, List *unwanted)
{
	List *matches;

	if (!pg_verifymbstr(pattern, (int) strlen(pattern), true))
		return false;
	matches = jsonl_list_files(pattern, false);
	list_sort(matches, compare_cells);
	return count_among(wanted, matches) == list_length(wanted) &&
		   count_among(unwanted, matches) == 0;
}

/* Wildcards come first, since they also take the files of tomorrow. */
char *
jsonl_pattern_for(const char *folder, List *wanted, List *unwanted)
{
	const char *base = escaped(folder, strlen(folder));
	List *choices;
	char *pattern;
	ListCell *cell;

	for (int keeps_prefix = 0; keeps_prefix <= 1; keeps_prefix++)
	{
		choices = NIL;
		foreach(cell, wanted)
		{
			if (list_length(choices) <= MOST_WILDCARDS)
				choices = list_append_unique(
					choices,
					makeString(wildcard_for(lfirst(cell), keeps_prefix)));
		}
		pattern = psprintf("%s/**/%s", base, one_of(choices));
		if (matches_exactly(pattern, wanted, unwanted))
			return pattern;
	}

	choices = NIL;
	foreach(cell, wanted)
	{
		const char *below = (char *) lfirst(cell) + strlen(folder) + 1;

		choices = lappend(choices, makeString(escaped(below, strlen(below))));
	}
	pattern = psprintf("%s/%s", base, one_of(choices));
	if (!matches_exactly(pattern, wanted, unwanted))
		ereport(
			ERROR,
			(errcode(ERRCODE_FDW_ERROR),
			 errmsg("no pattern matches just the JSON files in folder \"%s\"",
					folder),
			 errhint("Import it by itself, with the option \"filename\".")));
	ereport(
		NOTICE,
		(errmsg("the JSON files in folder \"%s\" are named one by one",
				folder),
		 errdetail(
			 "No wildcard tells them from the other files, so the table will not read new ones.")));
	return pattern;
}
