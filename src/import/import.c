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
#include "foreign/foreign.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "base/roles.h"
#include "import/import.h"
#include "infer/proposals.h"

static void
append_option(StringInfo list, const char *name, const char *value)
{
	appendStringInfo(list, "%s%s %s", list->len > 0 ? ", " : "", name,
					 quote_literal_cstr(value));
}

/* The server's options are left to the server, so that they stay defaults. */
static char *
table_options(const JsonlImport *import, List *definitions)
{
	StringInfo list = makeStringInfo();
	ListCell *cell;

	if (import->filename)
		append_option(list, "filename", import->filename);
	if (import->is_document)
		append_option(list, "layout", "document");
	foreach(cell, definitions)
	{
		DefElem *definition = lfirst_node(DefElem, cell);

		if (jsonl_option_fits(definition->defname, JSONL_ON_TABLE))
			append_option(list, definition->defname, defGetString(definition));
	}
	return list->data;
}

static void
name_table_in_messages(void *name)
{
	errcontext("inferring foreign table \"%s\"", (const char *) name);
}

static List *
infer_columns(const JsonlImport *import, JsonlOptions options)
{
	ErrorContextCallback callback = {error_context_stack,
									 name_table_in_messages,
									 unconstify(char *, import->name)};
	List *columns;

	if (import->filename)
		options.filename = unconstify(char *, import->filename);
	if (import->is_document)
		options.layout = JSONL_LAYOUT_DOCUMENT;
	error_context_stack = &callback;
	columns = jsonl_infer_columns(
		jsonl_profile_create(&options, import->paths, false));
	error_context_stack = callback.previous;
	return columns;
}

static char *
create_statement(const JsonlImport *import, const JsonlOptions *options,
				 const ImportForeignSchemaStmt *statement)
{
	StringInfo sql = makeStringInfo();
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw import", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	ListCell *cell;

	appendStringInfo(sql, "CREATE FOREIGN TABLE %s (",
					 quote_identifier(import->name));
	foreach(cell, infer_columns(import, *options))
		appendStringInfo(sql, "%s\n  %s",
						 foreach_current_index(cell) > 0 ? "," : "",
						 jsonl_proposal_definition(lfirst(cell)));
	appendStringInfo(sql, "\n) SERVER %s OPTIONS (%s)",
					 quote_identifier(statement->server_name),
					 table_options(import, statement->options));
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

static bool
sets_layout(List *definitions)
{
	ListCell *cell;

	foreach(cell, definitions)
	{
		if (strcmp(lfirst_node(DefElem, cell)->defname, "layout") == 0)
			return true;
	}
	return false;
}

List *
jsonl_import_schema(ImportForeignSchemaStmt *statement, Oid server_id)
{
	List *defaults = GetForeignServer(server_id)->options;
	JsonlOptions options = jsonl_default_options;
	JsonlImport only = {.name = statement->remote_schema};
	List *imports = NIL;
	List *statements = NIL;
	ListCell *cell;

	jsonl_apply_options(&options, defaults, JSONL_ON_SERVER);
	jsonl_apply_options(&options, statement->options, JSONL_ON_IMPORT);
	jsonl_require_input_role(&options);

	if (!options.filename && !options.program)
		imports = jsonl_folder_imports(
			options.directory ? options.directory :
								folder_of_schema(statement->remote_schema),
			statement,
			!sets_layout(defaults) && !sets_layout(statement->options));
	else if (IsImportableForeignTable(only.name, statement))
		imports = list_make1(&only);
	foreach(cell, imports)
		statements = lappend(
			statements, create_statement(lfirst(cell), &options, statement));
	return statements;
}
