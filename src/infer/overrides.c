/*
 * overrides.c
 *	  The option "columns", laid over what inference proposes.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "parser/parse_type.h"
#include "parser/parser.h"

#include "infer/inference.h"
#include "infer/names.h"

static void
name_column_in_errors(void *name)
{
	errcontext("type of column \"%s\" in option \"columns\"", (char *) name);
}

/* The text is only ever parsed as a type's name, and never becomes SQL. */
static void
parse_type(const JsonlNamedColumn *column, Oid *type, int32 *typmod)
{
	ErrorContextCallback callback = {error_context_stack,
									 name_column_in_errors, column->name};
	TypeName *name;

	error_context_stack = &callback;
	name = linitial_node(
		TypeName, raw_parser(column->options.type, RAW_PARSE_TYPE_NAME));
	if (name->setof)
		ereport(ERROR, (errcode(ERRCODE_SYNTAX_ERROR),
						errmsg("a column cannot be declared SETOF")));
	typenameTypeIdAndMod(NULL, name, type, typmod);
	error_context_stack = callback.previous;
}

JsonlOverrides
jsonl_overrides_of(const JsonlOptions *options)
{
	List *all = jsonl_named_column_options(options);
	ListCell *cell;

	/* A mistake should not wait until a gigabyte has been read. */
	foreach(cell, all)
	{
		const JsonlNamedColumn *column = lfirst(cell);
		Oid type;
		int32 typmod;

		if (!*column->name || strlen(column->name) >= NAMEDATALEN)
			ereport(ERROR,
					(errcode(ERRCODE_INVALID_NAME),
					 errmsg("invalid column name \"%s\" in option \"columns\"",
							column->name),
					 errdetail("A name has from 1 to %d bytes.",
							   NAMEDATALEN - 1)));
		if (column->options.type)
			parse_type(column, &type, &typmod);
	}
	return (JsonlOverrides){all, list_copy(all)};
}

/* The one of key, path, meta and partition that it has, or NULL. */
static DefElem *
find_origin(const JsonlNamedColumn *column)
{
	ListCell *cell;

	foreach(cell, column->definitions)
	{
		DefElem *definition = lfirst_node(DefElem, cell);
		const char *name = definition->defname;

		if (strcmp(name, "key") == 0 || strcmp(name, "path") == 0 ||
			strcmp(name, "meta") == 0 || strcmp(name, "partition") == 0)
			return definition;
	}
	return NULL;
}

/* A type that holds whatever such a column may read. */
static Oid
type_for_origin(const JsonlColumnOptions *options)
{
	switch (options->meta)
	{
		case JSONL_META_FILENAME:
			return TEXTOID;
		case JSONL_META_LINE:
		case JSONL_META_OFFSET:
		case JSONL_META_INDEX:
			return INT8OID;
		case JSONL_META_MODIFIED:
			return TIMESTAMPTZOID;
		default:
			return options->partition ? TEXTOID : JSONBOID;
	}
}

static void
apply(JsonlOverrides *overrides, JsonlNamedColumn *column,
	  JsonlProposal *proposal)
{
	DefElem *origin = find_origin(column);
	ListCell *cell;

	/* What was learned of one key says nothing of another. */
	if (origin &&
		(!proposal->option || strcmp(proposal->option, origin->defname) != 0 ||
		 strcmp(proposal->option_value, defGetString(origin)) != 0))
		*proposal = (JsonlProposal){.purpose = JSONL_FOR_REQUEST,
									.name = column->name,
									.natural_name = column->name,
									.type = type_for_origin(&column->options),
									.typmod = -1,
									.option = origin->defname,
									.option_value = defGetString(origin)};
	if (column->options.type)
		parse_type(column, &proposal->type, &proposal->typmod);
	else if (column->options.datetime_format)
		proposal->type = TIMESTAMPTZOID;
	else if (column->options.binary_format != JSONL_BINARY_HEX)
		proposal->type = BYTEAOID;
	foreach(cell, column->definitions)
	{
		DefElem *definition = lfirst_node(DefElem, cell);

		if (definition != origin && strcmp(definition->defname, "type") != 0)
			proposal->more_options =
				lappend(proposal->more_options, definition);
	}
	proposal->is_overridden = true;
	overrides->unused = list_delete_ptr(overrides->unused, column);
}

void
jsonl_override(JsonlOverrides *overrides, JsonlProposal *proposal)
{
	ListCell *cell;

	Assert(proposal->name && !proposal->is_overridden);
	foreach(cell, overrides->all)
	{
		JsonlNamedColumn *column = lfirst(cell);

		if (strcmp(column->name, proposal->name) == 0)
			apply(overrides, column, proposal);
	}
}

List *
jsonl_requested_columns(JsonlOverrides *overrides, HTAB *names)
{
	List *proposals = NIL;
	ListCell *cell;

	foreach(cell, overrides->all)
	{
		JsonlNamedColumn *column = lfirst(cell);

		if (find_origin(column) && jsonl_claim_name(names, column->name))
		{
			proposals = lappend(proposals, palloc0(sizeof(JsonlProposal)));
			apply(overrides, column, llast(proposals));
		}
	}
	return proposals;
}

void
jsonl_require_overrides_used(const JsonlOverrides *overrides)
{
	if (overrides->unused)
		ereport(
			ERROR,
			(errcode(ERRCODE_UNDEFINED_COLUMN),
			 errmsg("column \"%s\" of option \"columns\" was not inferred",
					((JsonlNamedColumn *) linitial(overrides->unused))->name),
			 errhint(
				 "Use a name that jsonl_describe() shows, or add the column by giving it a key, path, meta or partition.")));
}
