/*
 * target.c
 *	  The checks that COPY makes of a table before CopyFrom() fills it.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "commands/copy.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "base/compat.h"
#include "load/insert.h"

/* Sets of columns are shifted, to make room for the system's. */
#define COLUMN_BIT(attnum) ((attnum) -FirstLowInvalidHeapAttributeNumber)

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
analyze_where(const JsonlTarget *target, ParseNamespaceItem *item, Node *raw)
{
	ParseState *parse = target->parse;
	Node *condition;

	addNSItemToQuery(parse, item, false, true, true);
	condition = transformExpr(parse, raw, EXPR_KIND_COPY_WHERE);
	condition = coerce_to_boolean(parse, condition, "WHERE");
	assign_expr_collations(parse, condition);
	refuse_generated_columns(condition, RelationGetDescr(target->table));
	condition = eval_const_expressions(NULL, condition);
	return make_ands_implicit(canonicalize_qual((Expr *) condition, false));
}

static void
check_privileges(const JsonlTarget *target, ParseNamespaceItem *item)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach(cell, target->columns)
		columns = bms_add_member(columns, COLUMN_BIT(lfirst_int(cell)));
	jsonl_permissions_of(item)->insertedCols = columns;
	jsonl_check_permissions(target->parse);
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

JsonlTarget
jsonl_make_target(ParseState *parse, Relation table, List *names, Node *where)
{
	JsonlTarget target = {
		parse, table, .reader_width = RelationGetNumberOfAttributes(table)};
	ParseNamespaceItem *item = addRangeTableEntryForRelation(
		parse, target.table, RowExclusiveLock, NULL, false, false);

	/* The condition then adds SELECT, if it reads any column. */
	jsonl_permissions_of(item)->requiredPerms = ACL_INSERT;
	if (where)
		target.where = analyze_where(&target, item, where);
	target.columns =
		CopyGetAttnums(RelationGetDescr(target.table), target.table, names);
	check_privileges(&target, item);
	check_writing(target.table);
	return target;
}

JsonlTarget
jsonl_open_target(ParseState *parse, const RangeVar *name, List *names,
				  Node *where)
{
	PreventCommandIfParallelMode("COPY");
	PreventCommandDuringRecovery("COPY");
	return jsonl_make_target(parse, table_openrv(name, RowExclusiveLock),
							 names, where);
}
