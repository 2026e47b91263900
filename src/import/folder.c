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

static Entry *
make_entry(const char *folder, const char *name)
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
		entry->content = jsonl_guess_content(entry->path);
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

		if (!entry->is_folder && entry->content == JSONL_CONTENT_OTHER)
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
report_passed_over(List *paths, const char *kind)
{
	const char *first = paths ? jsonl_printable_name(linitial(paths)) : NULL;
	int others = list_length(paths) - 1;

	if (others == 0)
		ereport(NOTICE,
				(errmsg("passing over \"%s\", which is not %s", first, kind)));
	else if (others > 0)
		ereport(NOTICE,
				(errmsg("passing over \"%s\" and %d more, which are not %s",
						first, others, kind)));
}

/*
 * A document among files of lines is a manifest or a schema, not data.  But
 * under a name like a.jsonl it is damaged data, which the reader must report.
 */
static void
reclaim_damaged_lines(List **documents, List **lines)
{
	List *others = NIL;
	ListCell *cell;

	foreach(cell, *documents)
	{
		if (jsonl_is_named_as_lines(lfirst(cell)))
			*lines = lappend(*lines, lfirst(cell));
		else
			others = lappend(others, lfirst(cell));
	}
	*documents = others;
}

static bool
choose_files(JsonlImport *import, bool finds_layout)
{
	List *files[JSONL_CONTENT_DOCUMENT + 1] = {NIL};
	List *unwanted;
	ListCell *cell;

	foreach(cell, jsonl_list_files(import->filename, false))
	{
		JsonlContent content = jsonl_guess_content(lfirst(cell));

		if (content == JSONL_CONTENT_DOCUMENT && !finds_layout)
			content = JSONL_CONTENT_LINES;
		files[content] = lappend(files[content], lfirst(cell));
		CHECK_FOR_INTERRUPTS();
	}
	if (files[JSONL_CONTENT_LINES])
		reclaim_damaged_lines(&files[JSONL_CONTENT_DOCUMENT],
							  &files[JSONL_CONTENT_LINES]);
	import->is_document =
		files[JSONL_CONTENT_DOCUMENT] && !files[JSONL_CONTENT_LINES];
	import->paths =
		list_concat_copy(files[import->is_document ? JSONL_CONTENT_DOCUMENT :
													 JSONL_CONTENT_LINES],
						 files[JSONL_CONTENT_EITHER]);
	if (!import->paths)
	{
		ereport(NOTICE,
				(errmsg("passing over \"%s\", which holds no JSON files",
						import->filename)));
		return false;
	}
	list_sort(import->paths, compare_names);

	unwanted = files[JSONL_CONTENT_OTHER];
	report_passed_over(unwanted, "JSON");
	if (!import->is_document)
	{
		report_passed_over(files[JSONL_CONTENT_DOCUMENT], "JSON Lines");
		unwanted = list_concat(unwanted, files[JSONL_CONTENT_DOCUMENT]);
	}
	if (unwanted)
		import->filename =
			jsonl_pattern_for(import->filename, import->paths, unwanted);
	return true;
}

static JsonlImport *
import_for(const Entry *entry, bool finds_layout)
{
	JsonlImport *import = palloc(sizeof(JsonlImport));

	*import =
		(JsonlImport){.name = entry->name,
					  .filename = entry->path,
					  .is_document = finds_layout &&
									 entry->content == JSONL_CONTENT_DOCUMENT};
	if (!entry->name)
	{
		report_passed_over(list_make1(entry->path), "JSON");
		return NULL;
	}
	if (entry->is_folder && !choose_files(import, finds_layout))
		return NULL;
	if (strcmp(entry->name, entry->natural_name) != 0)
		ereport(NOTICE,
				(errmsg("\"%s\" becomes table \"%s\", as \"%s\" is taken",
						entry->path, entry->name, entry->natural_name)));
	return import;
}

List *
jsonl_folder_imports(const char *folder, ImportForeignSchemaStmt *statement,
					 bool finds_layout)
{
	List *entries = NIL;
	List *imports = NIL;
	ListCell *cell;

	foreach(cell, list_names(folder))
	{
		const char *name = lfirst(cell);

		if (pg_verifymbstr(name, (int) strlen(name), true))
			entries = lappend(entries, make_entry(folder, name));
		else
			report_passed_over(list_make1(lfirst(cell)),
							   "a name in the server's encoding");
		CHECK_FOR_INTERRUPTS();
	}
	report_unknown_tables(statement->table_list, name_entries(entries));
	foreach(cell, entries)
	{
		const Entry *entry = lfirst(cell);
		JsonlImport *import;

		if (IsImportableForeignTable(
				entry->name ? entry->name : entry->natural_name, statement) &&
			(import = import_for(entry, finds_layout)))
			imports = lappend(imports, import);
	}
	return imports;
}
