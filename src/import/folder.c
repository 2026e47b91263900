/*
 * folder.c
 *	  Finds and names the tables in a folder: one per data file or subfolder.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include <sys/stat.h>

#include "foreign/fdwapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/fd.h"

#include "base/encoding.h"
#include "import/import.h"
#include "infer/names.h"
#include "store/listing.h"

typedef struct Entry
{
	char *path;
	const char *natural_name; /* the table's, if no other wants that */
	const char *name;
	bool is_folder;
	JsonlContent content; /* of a file */
} Entry;

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

static List *
list_names(const char *folder)
{
	DIR *directory = AllocateDir(folder);
	struct dirent *found;
	List *names = NIL;

	if (!directory)
		ereport(
			ERROR,
			(errcode_for_file_access(),
			 errmsg("could not open directory \"%s\": %m", folder),
			 errhint(
				 "The schema's name is a folder's path.  For one file or a pattern, use the option \"filename\".")));
	while ((found = ReadDir(directory, folder)))
	{
		if (!jsonl_is_hidden_name(found->d_name))
			names = lappend(names, pstrdup(found->d_name));
		CHECK_FOR_INTERRUPTS();
	}
	FreeDir(directory);
	list_sort(names, compare_names);
	return names;
}

/* A damaged data file must be reported by the reader, not left out. */
static bool
is_data(const char *path, JsonlContent content)
{
	if (content == JSONL_HOLDS_UNKNOWN)
		return jsonl_promise_of_name(path) >= JSONL_NAMED_COMPRESSED;
	if (content == JSONL_HOLDS_NOTHING)
		return jsonl_promise_of_name(path) >= JSONL_NAMED_JSON;
	return content != JSONL_HOLDS_OTHER;
}

static Entry *
make_entry(const JsonlOptions *options, const char *folder, const char *name)
{
	Entry *entry = palloc0(sizeof(Entry));
	struct stat status;
	bool exists;

	entry->path = psprintf("%s%s%s", folder,
						   folder[strlen(folder) - 1] == '/' ? "" : "/", name);
	exists = stat(entry->path, &status) == 0;
	entry->is_folder = exists && S_ISDIR(status.st_mode);
	entry->natural_name = jsonl_clip_name(
		entry->is_folder ? name : pnstrdup(name, jsonl_stem_length(name)));
	if (exists && S_ISREG(status.st_mode))
		entry->content = jsonl_judge_content(options, entry->path);
	return entry;
}

/* A numbered name never takes that of another file.  Returns all the names. */
static HTAB *
name_entries(List *entries)
{
	HTAB *names = jsonl_names_create();
	List *clashing = NIL;
	ListCell *cell;

	foreach(cell, entries)
	{
		Entry *entry = lfirst(cell);

		if (!entry->is_folder && !is_data(entry->path, entry->content))
			continue;
		if (jsonl_claim_name(names, entry->natural_name))
			entry->name = entry->natural_name;
		else
			clashing = lappend(clashing, entry);
	}
	foreach(cell, clashing)
	{
		Entry *entry = lfirst(cell);

		entry->name = jsonl_claim_similar_name(names, entry->natural_name);
	}
	return names;
}

/* Without quotes, LIMIT TO (Sales) would silently miss Sales.jsonl. */
static void
report_unknown_tables(List *listed, HTAB *names)
{
	ListCell *cell;

	foreach(cell, listed)
	{
		const char *name = lfirst_node(RangeVar, cell)->relname;

		if (!hash_search(names, name, HASH_FIND, NULL))
			ereport(
				NOTICE,
				(errmsg("no data file or subfolder gives a table named \"%s\"",
						name),
				 errhint(
					 "Write its name without extensions, in double quotes.")));
	}
}

static void
pass_over(const char *path, const char *reason)
{
	ereport(NOTICE, (errmsg("passing over \"%s\", which %s",
							jsonl_printable_name(path), reason)));
}

static char *
first_of(List *paths)
{
	const char *first = jsonl_printable_name(linitial(paths));

	return list_length(paths) == 1 ?
			   psprintf("\"%s\"", first) :
			   psprintf("\"%s\" and %d more", first, list_length(paths) - 1);
}

static void
narrow(JsonlImport *import, List *wanted, List *unwanted)
{
	char *names = jsonl_names_pattern(wanted, unwanted);

	if (names)
		import->filename = psprintf(
			"%s/**/%s", jsonl_escape_pattern(import->filename), names);
	ereport(
		NOTICE,
		(errmsg("table \"%s\" reads \"%s\"", import->name, import->filename),
		 errdetail(
			 "No JSON was found in %s.  Only its extension can keep a file out.",
			 first_of(unwanted))));
}

/* False if the subfolder has no data.  An empty file may soon have some. */
static bool
survey_folder(const JsonlOptions *options, JsonlImport *import)
{
	List *wanted = NIL;
	List *unwanted = NIL;
	List *documents = NIL;
	bool has_data = false;
	ListCell *cell;

	foreach(cell, jsonl_list_files(import->filename, false))
	{
		char *path = lfirst(cell);
		JsonlContent content = jsonl_judge_content(options, path);

		has_data |= is_data(path, content);
		if (content >= JSONL_HOLDS_ARRAY)
			documents = lappend(documents, path);
		if (content == JSONL_HOLDS_OTHER ||
			(content < JSONL_HOLDS_LINES &&
			 jsonl_promise_of_name(path) == JSONL_NAMED_OTHER_FORMAT))
			unwanted = lappend(unwanted, path);
		else
			wanted = lappend(wanted, path);
	}
	if (!has_data)
		return false;
	if (unwanted)
		narrow(import, wanted, unwanted);

	/* That layout reads lines too, whereas lines would lose a document. */
	import->is_document =
		options->layout == JSONL_LAYOUT_TO_INFER && documents;
	if (import->is_document && list_length(documents) < list_length(wanted))
		ereport(
			NOTICE,
			(errmsg("table \"%s\" gets layout 'document' for the sake of %s",
					import->name, first_of(documents))));
	return true;
}

static JsonlImport *
import_for(const JsonlOptions *options, const Entry *entry)
{
	JsonlImport *import = palloc(sizeof(JsonlImport));

	*import = (JsonlImport){.name = entry->name,
							.filename = entry->path,
							.is_document =
								options->layout == JSONL_LAYOUT_TO_INFER &&
								entry->content >= JSONL_HOLDS_ARRAY};
	if (!entry->name || (entry->is_folder && !survey_folder(options, import)))
	{
		pass_over(entry->path, entry->is_folder ? "holds no JSON files" :
							   entry->content == JSONL_HOLDS_UNKNOWN ?
												  "cannot be read" :
												  "is not JSON");
		return NULL;
	}
	if (strcmp(entry->name, entry->natural_name) != 0)
		ereport(NOTICE,
				(errmsg("\"%s\" becomes table \"%s\", as \"%s\" is taken",
						entry->path, entry->name, entry->natural_name)));
	return import;
}

List *
jsonl_folder_imports(const JsonlOptions *options, const char *folder,
					 ImportForeignSchemaStmt *statement)
{

	List *entries = NIL;
	List *imports = NIL;
	ListCell *cell;

	foreach(cell, list_names(folder))
	{
		const char *name = lfirst(cell);

		if (pg_verifymbstr(name, (int) strlen(name), true))
			entries = lappend(entries, make_entry(options, folder, name));
		else
			pass_over(name, "is not a name in the server's encoding");
		CHECK_FOR_INTERRUPTS();
	}
	report_unknown_tables(statement->table_list, name_entries(entries));
	foreach(cell, entries)
	{
		const Entry *entry = lfirst(cell);
		JsonlImport *import;

		if (IsImportableForeignTable(
				entry->name ? entry->name : entry->natural_name, statement) &&
			(import = import_for(options, entry)))
			imports = lappend(imports, import);
	}
	return imports;
}
