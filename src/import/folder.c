/*
 * folder.c
 *	  Finds and names the tables in a folder: one per data file or subfolder.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "foreign/fdwapi.h"
#include "miscadmin.h"

#include "base/encoding.h"
#include "import/import.h"
#include "infer/names.h"
#include "store/listing.h"

typedef struct Folder
{
	const JsonlOptions *options;
	JsonlStore *store;
	const char *path; /* with its final slash */
} Folder;

typedef struct Entry
{
	JsonlEntry *listed;
	const char *path;
	const char *natural_name; /* the table's, if no other wants that */
	const char *name;
	bool is_folder;
	JsonlContent content; /* of a file */
} Entry;

static int
compare_paths(const ListCell *a, const ListCell *b)
{
	return strcmp(((JsonlEntry *) lfirst(a))->file.path,
				  ((JsonlEntry *) lfirst(b))->file.path);
}

static Folder
open_folder(const JsonlOptions *options, const char *name)
{
	const char *option = options->is_confined ? "files" : "filename";
	JsonlOptions *own = palloc(sizeof(JsonlOptions));
	JsonlEntry entry = {0};
	JsonlStore *store;
	char *path;

	*own = *options;
	jsonl_set_filename(own, name);
	store = jsonl_open_store(own, &name);
	if (!store->list)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot list a folder over HTTP"),
						errhint("Import one table, with the option \"%s\".",
								option)));
	if (*store->base && (strcmp(name, ".") == 0 || !*name))
		return (Folder){options, store, store->base};

	entry.file.path = path = psprintf("%s%s", store->base, name);
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
	store->examine(store, &entry);
	if (entry.kind != JSONL_ENTRY_FOLDER)
	{
		errno = entry.file.state.error		   ? entry.file.state.error :
				entry.kind == JSONL_ENTRY_NONE ? ENOENT :
												 ENOTDIR;
		ereport(
			ERROR,
			(errcode_for_file_access(),
			 errmsg("could not open directory \"%s\": %m",
					jsonl_printable_name(path)),
			 errhint(
				 "The schema's name is a folder's path.  For one file or a pattern, use the option \"%s\".",
				 option)));
	}
	return (Folder){options, store,
					strcmp(path, "/") == 0 ? path : psprintf("%s/", path)};
}

/* As server text, with escapes for whatever that cannot hold. */
static const char *
name_below(const char *folder, const char *path)
{
	return jsonl_printable_name(path) + strlen(jsonl_printable_name(folder));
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
make_entry(const Folder *folder, JsonlEntry *listed, const char *name)
{
	Entry *entry = palloc0(sizeof(Entry));

	if (!listed->is_examined && listed->kind == JSONL_ENTRY_FILE)
		folder->store->examine(folder->store, listed);
	entry->listed = listed;
	entry->path = listed->file.path;
	entry->is_folder = listed->kind == JSONL_ENTRY_FOLDER;
	entry->natural_name = jsonl_clip_name(
		entry->is_folder ? name : pnstrdup(name, jsonl_stem_length(name)));
	if (listed->kind == JSONL_ENTRY_FILE)
		entry->content =
			jsonl_judge_content(folder->options, folder->store, &listed->file);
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
narrow(JsonlImport *import, const char *folder, List *wanted, List *unwanted)
{
	char *names = jsonl_names_pattern(wanted, unwanted);

	if (names)
		import->filename =
			psprintf("%s/**/%s", jsonl_escape_pattern(folder), names);
	ereport(
		NOTICE,
		(errmsg("table \"%s\" reads \"%s\"", import->name, import->filename),
		 errdetail(
			 "No JSON was found in %s.  Only its extension can keep a file out.",
			 first_of(unwanted))));
}

/* False if the subfolder has no data.  An empty file may soon have some. */
static bool
survey_folder(const Folder *folder, const char *name, JsonlImport *import)
{
	const JsonlOptions *options = folder->options;
	const char *base = folder->store->base;
	const char *below = jsonl_path_for_store(import->filename, base) +
						(options->is_confined ? 0 : strlen(base));
	List *files = jsonl_list_files(jsonl_pattern_create(folder->store, below));
	int step = folder->store->is_remote ?
				   list_length(files) / JSONL_MOST_JUDGED + 1 :
				   1;
	List *wanted = NIL;
	List *unwanted = NIL;
	List *documents = NIL;
	bool has_data = false;
	ListCell *cell;

	foreach(cell, files)
	{
		const JsonlFile *file = lfirst(cell);
		char *path = unconstify(char *, file->path);
		bool is_other_format =
			jsonl_promise_of_name(path) == JSONL_NAMED_OTHER_FORMAT;
		JsonlContent content = JSONL_HOLDS_LINES;

		/* A remote file costs a request.  One that gets none is kept in. */
		if (is_other_format || foreach_current_index(cell) % step == 0)
			content = jsonl_judge_content(options, folder->store, file);
		has_data |= is_data(path, content);
		if (content >= JSONL_HOLDS_ARRAY)
			documents = lappend(documents, path);
		if (content == JSONL_HOLDS_OTHER ||
			(content < JSONL_HOLDS_LINES && is_other_format))
			unwanted = lappend(unwanted, path);
		else
			wanted = lappend(wanted, path);
	}
	if (!has_data)
		return false;
	if (unwanted)
		narrow(import, name, wanted, unwanted);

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
import_for(const Folder *folder, const Entry *entry)
{
	const JsonlOptions *options = folder->options;
	JsonlStore *store = folder->store;
	const char *name = options->is_confined ?
						   name_below(store->base, entry->path) :
						   jsonl_printable_name(entry->path);
	char *escaped = jsonl_escape_pattern(name);
	JsonlImport *import = palloc(sizeof(JsonlImport));

	*import = (JsonlImport){.name = entry->name,
							.filename = name,
							.is_document =
								options->layout == JSONL_LAYOUT_TO_INFER &&
								entry->content >= JSONL_HOLDS_ARRAY};

	/* Only a local path is taken as it is wherever it exists. */
	if (store->is_remote && strcmp(escaped, name) != 0)
		import->filename =
			entry->is_folder ? psprintf("%s/", escaped) : escaped;

	/* The table will name the link outright, and so trust it. */
	if (entry->name && entry->listed->is_link &&
		!entry->listed->file.state.error)
		store->resolve(store, entry->listed, folder->path);
	if (!entry->name ||
		(entry->is_folder && !survey_folder(folder, name, import)))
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
						jsonl_printable_name(entry->path), entry->name,
						entry->natural_name)));
	return import;
}

List *
jsonl_folder_imports(const JsonlOptions *options, const char *path,
					 ImportForeignSchemaStmt *statement)
{
	Folder folder = open_folder(options, path);
	List *listed = folder.store->list(folder.store, folder.path, "", false);
	List *entries = NIL;
	List *imports = NIL;
	ListCell *cell;

	list_sort(listed, compare_paths);
	foreach(cell, listed)
	{
		JsonlEntry *found = lfirst(cell);
		const char *name = name_below(folder.path, found->file.path);

		if (jsonl_is_hidden_name(name))
		{
			if (jsonl_promise_of_name(name) >= JSONL_NAMED_JSON &&
				statement->list_type != FDW_IMPORT_SCHEMA_LIMIT_TO)
				pass_over(found->file.path, "has a hidden name");
		}
		else if (*name == '\0')
			pass_over(found->file.path, "has keys with a slash too many");
		else if (strcmp(jsonl_path_for_store(name, folder.path),
						found->file.path + strlen(folder.path)) == 0)
			entries = lappend(entries, make_entry(&folder, found, name));
		else
			pass_over(found->file.path,
					  "is not a name in the server's encoding");
		CHECK_FOR_INTERRUPTS();
	}
	report_unknown_tables(statement->table_list, name_entries(entries));
	foreach(cell, entries)
	{
		const Entry *entry = lfirst(cell);
		JsonlImport *import;

		if (IsImportableForeignTable(
				entry->name ? entry->name : entry->natural_name, statement) &&
			(import = import_for(&folder, entry)))
			imports = lappend(imports, import);
	}
	return imports;
}
