/*
 * import.c
 *	  IMPORT FOREIGN SCHEMA: from files to CREATE FOREIGN TABLE statements.
 *
 * Each table is inferred in a memory context of its own.  The statements are
 * in the caller's.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "foreign/fdwapi.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "base/roles.h"
#include "import/import.h"
#include "store/listing.h"

/* The server's options are left to the server, so that they stay defaults. */
static char *
table_options(const JsonlImport *import, const JsonlInference *inference,
			  List *definitions)
{
	StringInfo list = makeStringInfo();
	ListCell *cell;

	if (import->filename)
		jsonl_append_option(
			list,
			inference->profile->options.is_confined ? "files" : "filename",
			import->filename);
	if (import->is_document)
		jsonl_append_option(list, "layout", "document");
	if (inference->replaces_bad_characters)
		jsonl_append_option(list, "bad_characters", "replace");
	foreach(cell, definitions)
	{
		DefElem *definition = lfirst_node(DefElem, cell);

		if (jsonl_option_fits(definition->defname, JSONL_ON_TABLE))
			jsonl_append_option(list, definition->defname,
								defGetString(definition));
	}
	return list->data;
}

static void
name_table_in_messages(void *name)
{
	errcontext("inferring foreign table \"%s\"", (const char *) name);
}

/* A named file's one-line array stays one row, which a NOTICE explains. */
static bool
has_a_document(const JsonlOptions *options, JsonlStore *store, List *files)
{
	int step = list_length(files) / JSONL_MOST_JUDGED + 1;

	for (int i = 0; i < list_length(files); i += step)
	{
		if (jsonl_judge_content(options, store, list_nth(files, i)) ==
			JSONL_HOLDS_DOCUMENT)
			return true;
	}
	return false;
}

JsonlProfile *
jsonl_begin_import(JsonlImport *import, JsonlOptions options)
{
	JsonlProfile *profile;

	if (import->filename)
		jsonl_set_filename(&options, import->filename);
	profile = jsonl_profile_create(&options, import->name);
	if (options.filename && !import->filename &&
		options.layout == JSONL_LAYOUT_TO_INFER)
		import->is_document =
			has_a_document(&options, profile->pattern->store, profile->files);
	if (import->is_document)
		profile->options.layout = JSONL_LAYOUT_DOCUMENT;
	return profile;
}

static char *
create_statement(JsonlImport *import, const JsonlOptions *options,
				 JsonlOverrides *overrides,
				 const ImportForeignSchemaStmt *statement)
{
	ErrorContextCallback callback = {error_context_stack,
									 name_table_in_messages,
									 unconstify(char *, import->name)};
	StringInfo sql = makeStringInfo();
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw import", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlInference inference;
	ListCell *cell;

	error_context_stack = &callback;
	inference = jsonl_infer(jsonl_begin_import(import, *options), overrides);
	error_context_stack = callback.previous;

	appendStringInfo(sql, "CREATE FOREIGN TABLE %s (",
					 quote_identifier(import->name));
	foreach(cell, inference.columns)
		appendStringInfo(sql, "%s\n  %s",
						 foreach_current_index(cell) > 0 ? "," : "",
						 jsonl_proposal_definition(lfirst(cell)));
	appendStringInfo(sql, "\n) SERVER %s OPTIONS (%s)",
					 quote_identifier(statement->server_name),
					 table_options(import, &inference, statement->options));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return sql->data;
}

/* The parser cuts a long name short, which might name another folder. */
static const char *
folder_of_schema(const char *schema)
{
	if (strlen(schema) + pg_database_encoding_max_length() >= NAMEDATALEN)
		ereport(
			ERROR,
			(errcode(ERRCODE_NAME_TOO_LONG),
			 errmsg("schema name \"%s\" may have been cut short", schema),
			 errhint("Give the folder's path in the option \"directory\".")));
	return schema;
}

List *
jsonl_import_schema(ImportForeignSchemaStmt *statement, Oid server_id)
{
	JsonlOptions options = jsonl_inference_options();
	JsonlOverrides overrides;
	JsonlImport only = {.name = statement->remote_schema};
	List *imports = NIL;
	List *statements = NIL;
	ListCell *cell;

	jsonl_apply_server(&options, server_id);
	jsonl_apply_options(&options, statement->options, JSONL_ON_IMPORT);
	jsonl_require_input_role(&options);
	overrides = jsonl_overrides_of(&options);

	if (!options.filename && !options.program)
		imports = jsonl_folder_imports(
			&options,
			options.directory ? options.directory :
								folder_of_schema(statement->remote_schema),
			statement);
	else if (IsImportableForeignTable(only.name, statement))
		imports = list_make1(&only);
	foreach(cell, imports)
		statements =
			lappend(statements, create_statement(lfirst(cell), &options,
												 &overrides, statement));
	if (imports)
		jsonl_require_overrides_used(&overrides);
	return statements;
}
