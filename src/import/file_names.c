/*
 * file_names.c
 *	  What files' extensions say, and a pattern that tells files apart by them.
 *
 * A pattern never rests on the rest of a name, which tomorrow's files may not
 * share.  Results are in the current memory context.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "nodes/value.h"

#include "import/import.h"
#include "input/live_names.h"
#include "json/json.h"

#define LONGEST_EXTENSION 10

/* With more than this, they are just the ends of names. */
#define MOST_EXTENSIONS 16

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const char *const json_extensions[] = {
	"json", "jsonl", "ndjson", "ldjson", "jsonlines", "jl", NULL};
static const char *const plain_json[] = {"json", NULL};
static const char *const read_codecs[] = {"gz", "gzip", "zst", "zstd", NULL};
static const char *const unread_codecs[] = {"xz", "bz2", "lz4", "zip", NULL};

/* Other formats, which may well quote an object on a line of its own. */
static const char *const other_formats[] = {
	"md",	"rst",	   "html", "xml", "pdf", "csv", "tsv", "yaml", "yml",
	"toml", "conf",	   "ini",  "sql", "sh",	 "py",	"js",  "ts",   "avro",
	"orc",	"parquet", "tar",  "tgz", "zip", "7z",	NULL};

/*
 * The length of a name without its last extension, if that is one of
 * "choices".  NULL choices take any that is not a number, as in app.log.1.
 */
static size_t
without_extension(const char *name, size_t length, const char *const *choices)
{
	const char *copy = pnstrdup(name, length);
	const char *dot = strrchr(copy, '.');
	bool fits = dot && !choices && dot[1] && !jsonl_is_digit(dot[1]) &&
				strlen(dot + 1) <= LONGEST_EXTENSION;

	for (; dot && choices && *choices; choices++)
		fits |= pg_strcasecmp(dot + 1, *choices) == 0;
	return fits && dot > copy ? (size_t) (dot - copy) : length;
}

static size_t
without_codec(const char *name)
{
	return without_extension(
		name, without_extension(name, strlen(name), read_codecs),
		unread_codecs);
}

size_t
jsonl_stem_length(const char *name)
{
	return without_extension(
		name, without_extension(name, without_codec(name), NULL),
		json_extensions);
}

JsonlPromise
jsonl_promise_of_name(const char *path)
{
	size_t length = without_codec(path);

	if (without_extension(path, length, plain_json) < length)
		return JSONL_NAMED_JSON;
	if (without_extension(path, length, json_extensions) < length)
		return JSONL_NAMED_JSON_LINES;
	if (without_extension(path, length, other_formats) < length ||
		without_extension(path, strlen(path), other_formats) < strlen(path))
		return JSONL_NAMED_OTHER_FORMAT;
	return without_extension(path, strlen(path), read_codecs) < strlen(path) ?
			   JSONL_NAMED_COMPRESSED :
			   JSONL_NAMED_ANYTHING;
}

char *
jsonl_escape_pattern(const char *text)
{
	StringInfo out = makeStringInfo();

	for (; *text; text++)
	{
		if (strchr("*?[]{},\\", *text))
			appendStringInfoChar(out, '\\');
		appendStringInfoChar(out, *text);
	}
	return out->data;
}

/* The dot of ".log" in app.log, app.log.2.gz and app.log-2031; or NULL. */
static const char *
find_extension(const char *name)
{
	size_t length = without_codec(name);

	for (const char *dot = name + length - 1; dot > name; dot--)
	{
		size_t letters = strspn(dot + 1, LETTERS);

		if (*dot == '.' && letters > 0 && letters <= LONGEST_EXTENSION)
			return dot;
	}
	return name[length] ? name + length : NULL;
}

static int
count_matches(List *paths, const char *text, bool at_end)
{
	int count = 0;
	ListCell *cell;

	foreach(cell, paths)
	{
		const char *name = jsonl_base_name(lfirst(cell));
		size_t extra = strlen(name) - Min(strlen(text), strlen(name));

		count += strstr(name + (at_end ? extra : 0), text) != NULL;
	}
	return count;
}

/* *.{log,jsonl}*, which also takes what rotation will make of such files. */
static char *
names_with_extensions(List *wanted, List *unwanted, int *mistaken)
{
	StringInfo choices = makeStringInfo();
	List *extensions = NIL;
	ListCell *cell;

	*mistaken = 0;
	foreach(cell, wanted)
	{
		const char *dot = find_extension(jsonl_base_name(lfirst(cell)));

		if (!dot || list_length(extensions) == MOST_EXTENSIONS)
			return NULL;
		extensions = list_append_unique(
			extensions,
			makeString(pnstrdup(dot, 1 + strspn(dot + 1, LETTERS))));
	}
	foreach(cell, extensions)
	{
		appendStringInfo(choices, ",%s", strVal(lfirst(cell)) + 1);
		*mistaken += count_matches(unwanted, strVal(lfirst(cell)), false);
	}
	return psprintf(list_length(extensions) > 1 ? "*.{%s}*" : "*.%s*",
					choices->data + 1);
}

/*
 * Patterns have no "not", so spell out the names that end in "tail" but in
 * none of the endings, by the letter where they part from those.
 */
static void
add_other_names(StringInfo choices, List *endings, const char *tail)
{
	StringInfo letters = makeStringInfo();
	ListCell *cell;

	foreach(cell, endings)
	{
		const char *ending = strVal(lfirst(cell));
		int extra = (int) strlen(ending) - (int) strlen(tail);

		if (extra < 0 || strcmp(ending + extra, tail) != 0)
			continue;
		if (extra == 0)
			return;
		if (!strchr(letters->data, ending[extra - 1]))
			appendStringInfoChar(letters, ending[extra - 1]);
	}
	appendStringInfo(choices, *tail ? ",{,*[!%s]}%s" : ",*[!%s]%s",
					 letters->data, tail);
	for (const char *letter = letters->data; *letter; letter++)
		add_other_names(choices, endings, psprintf("%c%s", *letter, tail));
}

/* All names but those with an extension that only unwanted files have. */
static char *
names_without_extensions(List *wanted, List *unwanted, int *mistaken)
{
	StringInfo choices = makeStringInfo();
	List *endings = NIL;
	List *tried = NIL;
	ListCell *cell;

	*mistaken = list_length(unwanted);
	foreach(cell, unwanted)
	{
		const char *name = jsonl_base_name(lfirst(cell));
		size_t length = without_extension(name, without_codec(name), NULL);
		char *ending = pstrdup(name + length);

		if (!*ending || ending[strspn(ending, LETTERS "0123456789.")] ||
			list_length(tried) == MOST_EXTENSIONS ||
			list_member(tried, makeString(ending)))
			continue;
		tried = lappend(tried, makeString(ending));
		if (count_matches(wanted, ending, true) == 0)
		{
			endings = lappend(endings, llast(tried));
			*mistaken -= count_matches(unwanted, ending, true);
		}
	}
	if (!endings)
		return NULL;
	add_other_names(choices, endings, "");
	return psprintf("{%s}", choices->data + 1);
}

char *
jsonl_names_pattern(List *wanted, List *unwanted)
{
	int with_mistakes;
	int without_mistakes;
	char *with = names_with_extensions(wanted, unwanted, &with_mistakes);
	char *without =
		names_without_extensions(wanted, unwanted, &without_mistakes);

	Assert(wanted != NIL);
	return with && with_mistakes < list_length(unwanted) &&
				   with_mistakes <= without_mistakes ?
			   with :
			   without;
}
