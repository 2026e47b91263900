/*
 * command.c
 *	  The checks that standard_ProcessUtility() and DoCopy() would have made.
 *
 * Taking a statement in the hook bypasses both, so whatever they refuse must
 * be refused here or, for a table to fill, in load/target.c.  Results are in
 * the current memory context.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_authid.h"
#include "commands/copy.h"
#include "commands/progress.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
#include "tcop/tcopprot.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "base/roles.h"
#include "copy/command.h"

static void
check_endpoint(const CopyStmt *statement, const JsonlOptions *options)
{
	if (!statement->filename)
	{
		if (whereToSendOutput != DestRemote)
			ereport(
				ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg(
					 "COPY in format jsonl needs a client connection for STDIN and STDOUT")));
	}
	else if (statement->is_program)
		jsonl_require_role(ROLE_PG_EXECUTE_SERVER_PROGRAM,
						   "COPY to or from an external program");
	else if (!statement->is_from)
		jsonl_require_output_role(options, "COPY to a file");
	else if (!options->is_confined)
		jsonl_require_role(ROLE_PG_READ_SERVER_FILES, "COPY from a file");
}

static void
read_options(JsonlCopy *copy)
{
	List *others = NIL;
	bool has_format = false;
	ListCell *cell;

	foreach(cell, copy->statement->options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (strcmp(option->defname, "format") != 0)
			others = lappend(others, option);
		else if (has_format)
			ereport(ERROR,
					(errcode(ERRCODE_SYNTAX_ERROR),
					 errmsg("conflicting or redundant options"),
					 parser_errposition(copy->parse, option->location)));
		else
			has_format = true;
	}
	copy->options = jsonl_default_options;
	jsonl_apply_call_options(&copy->options, others,
							 copy->statement->is_from ? JSONL_ON_COPY_FROM :
														JSONL_ON_COPY_TO);
	if (copy->statement->is_program)
		copy->options.program = copy->statement->filename;
	else if (copy->statement->filename)
		jsonl_set_filename(&copy->options, copy->statement->filename);
}

static const char *
unreadable_kind(Relation table)
{
	switch (table->rd_rel->relkind)
	{
		case RELKIND_RELATION:
			return NULL;
		case RELKIND_MATVIEW:
			return JSONL_COPY_READS_MATERIALIZED_VIEWS ? NULL :
														 "materialized view";
		case RELKIND_VIEW:
			return "view";
		case RELKIND_FOREIGN_TABLE:
			return "foreign table";
		case RELKIND_PARTITIONED_TABLE:
			return "partitioned table";
		case RELKIND_SEQUENCE:
			return "sequence";
		default:
			return "non-table relation";
	}
}

/* Row security is left to the rewriter, as the table is read by a query. */
static void
check_reading(Relation table)
{
	const char *kind = unreadable_kind(table);

	if (kind)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("cannot copy from %s \"%s\"", kind,
							   RelationGetRelationName(table)),
						errhint("Try the COPY (SELECT ...) TO variant.")));
	if (!RelationIsPopulated(table))
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("cannot copy from unpopulated materialized view \"%s\"",
					RelationGetRelationName(table)),
			 errhint("Use the REFRESH MATERIALIZED VIEW command.")));
}

static void
open_source(JsonlCopy *copy)
{
	ParseNamespaceItem *item;
	ListCell *cell;

	copy->table = table_openrv(copy->statement->relation, AccessShareLock);
	item = addRangeTableEntryForRelation(copy->parse, copy->table,
										 AccessShareLock, NULL, false, false);
	copy->columns = CopyGetAttnums(RelationGetDescr(copy->table), copy->table,
								   copy->statement->attlist);
	foreach(cell, copy->columns)
		markVarForSelectPriv(copy->parse,
							 makeVar(item->p_rtindex,
									 (AttrNumber) lfirst_int(cell), InvalidOid,
									 -1, InvalidOid, 0));
	jsonl_check_permissions(copy->parse);
	check_reading(copy->table);
}

void
jsonl_begin_copy(JsonlCopy *copy, PlannedStmt *planned, const char *source,
				 QueryEnvironment *tables)
{
	/* Analysis writes on the tree, which may belong to a cached plan. */
	CopyStmt *statement = copyObject(castNode(CopyStmt, planned->utilityStmt));

	*copy = (JsonlCopy){.planned = planned,
						.statement = statement,
						.parse = make_parsestate(NULL)};
	copy->parse->p_sourcetext = source;
	copy->parse->p_queryEnv = tables;

	read_options(copy);
	check_endpoint(statement, &copy->options);
	if (statement->is_from)
	{
		copy->target =
			jsonl_open_target(copy->parse, statement->relation,
							  statement->attlist, statement->whereClause);
		copy->table = copy->target.table;
	}
	else if (statement->relation)
		open_source(copy);
}

void
jsonl_end_copy(JsonlCopy *copy)
{
	if (copy->table)
		table_close(copy->table, NoLock);
}

int
jsonl_copy_progress_type(const JsonlCopy *copy)
{
	if (!copy->statement->filename)
		return PROGRESS_COPY_TYPE_PIPE;
	return copy->statement->is_program ? PROGRESS_COPY_TYPE_PROGRAM :
										 PROGRESS_COPY_TYPE_FILE;
}
