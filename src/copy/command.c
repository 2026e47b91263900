/*
 * command.c
 *	  The checks that standard_ProcessUtility() and DoCopy() would have made.
 *
 * Taking a statement in the hook bypasses both, so whatever they refuse must
 * be refused here.  Results are in the current memory context.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/pg_authid.h"
#include "commands/copy.h"
#include "commands/progress.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "tcop/tcopprot.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "base/compat.h"
#include "base/roles.h"
#include "copy/command.h"

/* Sets of columns are shifted, to make room for the system's. */
#define COLUMN_BIT(attnum) ((attnum) -FirstLowInvalidHeapAttributeNumber)

static void
check_endpoint(const CopyStmt *statement)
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
	else if (statement->is_from)
		jsonl_require_role(ROLE_PG_READ_SERVER_FILES, "COPY from a file");
	else
		jsonl_require_role(ROLE_PG_WRITE_SERVER_FILES, "COPY to a file");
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
	jsonl_apply_options(&copy->options, others,
						copy->statement->is_from ? JSONL_ON_COPY_FROM :
												   JSONL_ON_COPY_TO);
}

/* They are computed only after the condition has been tested. */
static void
refuse_generated_columns(Node *condition, TupleDesc columns)
{
	Bitmapset *used = NULL;

	pull_varattnos(condition, 1, &used);
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		if (column->attgenerated && !column->attisdropped &&
			(bms_is_member(COLUMN_BIT(column->attnum), used) ||
			 bms_is_member(COLUMN_BIT(InvalidAttrNumber), used)))
			ereport(
				ERROR,
				(errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
				 errmsg(
					 "generated columns are not supported in COPY FROM WHERE conditions"),
				 errdetail("Column \"%s\" is a generated column.",
						   NameStr(column->attname))));
	}
}

static List *
analyze_where(JsonlCopy *copy, ParseNamespaceItem *item)
{
	ParseState *parse = copy->parse;
	Node *condition;

	addNSItemToQuery(parse, item, false, true, true);
	condition = transformExpr(parse, copy->statement->whereClause,
							  EXPR_KIND_COPY_WHERE);
	condition = coerce_to_boolean(parse, condition, "WHERE");
	assign_expr_collations(parse, condition);
	refuse_generated_columns(condition, RelationGetDescr(copy->table));
	condition = eval_const_expressions(NULL, condition);
	return make_ands_implicit(canonicalize_qual((Expr *) condition, false));
}

static void
check_privileges(JsonlCopy *copy, ParseNamespaceItem *item)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach(cell, copy->columns)
		columns = bms_add_member(columns, COLUMN_BIT(lfirst_int(cell)));
	if (copy->statement->is_from)
	{
		jsonl_permissions_of(item)->requiredPerms = ACL_INSERT;
		jsonl_permissions_of(item)->insertedCols = columns;
	}
	else
	{
		jsonl_permissions_of(item)->requiredPerms = ACL_SELECT;
		jsonl_permissions_of(item)->selectedCols = columns;
	}
	jsonl_check_permissions(copy->parse);
}

static void
open_table(JsonlCopy *copy)
{
	CopyStmt *statement = copy->statement;
	LOCKMODE lock = statement->is_from ? RowExclusiveLock : AccessShareLock;
	ParseNamespaceItem *item;

	copy->table = table_openrv(statement->relation, lock);
	item = addRangeTableEntryForRelation(copy->parse, copy->table, lock, NULL,
										 false, false);
	if (statement->whereClause)
		copy->where = analyze_where(copy, item);
	copy->columns = CopyGetAttnums(RelationGetDescr(copy->table), copy->table,
								   statement->attlist);
	check_privileges(copy, item);
}

/* CopyFrom() itself refuses the kinds of relation that it cannot fill. */
static void
check_writing(Relation table)
{
	if (check_enable_rls(RelationGetRelid(table), InvalidOid, false) ==
		RLS_ENABLED)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("COPY FROM not supported with row-level security"),
				 errhint("Use INSERT statements instead.")));
	if (!table->rd_islocaltemp)
		PreventCommandIfReadOnly("COPY FROM");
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

	if (statement->is_from)
	{
		PreventCommandIfParallelMode("COPY");
		PreventCommandDuringRecovery("COPY");
	}
	check_endpoint(statement);
	if (statement->relation)
	{
		open_table(copy);
		if (statement->is_from)
			check_writing(copy->table);
		else
			check_reading(copy->table);
	}
	read_options(copy);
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
