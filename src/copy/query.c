/*
 * query.c
 *	  Plans the query whose rows COPY TO writes.
 *
 * A table is read by a query too, which brings row security with it.  Results
 * are in the current memory context.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "copy/query.h"

/* SELECT columns FROM ONLY table, without looking its name up again. */
static Query *
select_from_table(const JsonlCopy *copy)
{
	Query *query = makeNode(Query);
	RangeTblRef *table = makeNode(RangeTblRef);
	ListCell *cell;

	table->rtindex = 1;
	query->commandType = CMD_SELECT;
	query->canSetTag = true;
	query->rtable = copy->parse->p_rtable;
	jsonl_adopt_permissions(query, copy->parse);
	query->jointree = makeFromExpr(list_make1(table), NULL);
	foreach(cell, copy->columns)
	{
		Form_pg_attribute column =
			TupleDescAttr(RelationGetDescr(copy->table), lfirst_int(cell) - 1);
		Var *value = makeVar(table->rtindex, column->attnum, column->atttypid,
							 column->atttypmod, column->attcollation, 0);
		AttrNumber position = (AttrNumber) (foreach_current_index(cell) + 1);

		query->targetList =
			lappend(query->targetList,
					makeTargetEntry((Expr *) value, position,
									pstrdup(NameStr(column->attname)), false));
	}
	return query;
}

static List *
analyze_and_rewrite(const JsonlCopy *copy)
{
	RawStmt *raw = makeNode(RawStmt);

	raw->stmt = copy->statement->query;
	raw->stmt_location = copy->planned->stmt_location;
	raw->stmt_len = copy->planned->stmt_len;
	return jsonl_analyze_and_rewrite(raw, copy->parse->p_sourcetext);
}

/* The kind of rule that left other than one query. */
static const char *
kind_of_rule(List *queries)
{
	ListCell *cell;

	foreach(cell, queries)
	{
		QuerySource source = lfirst_node(Query, cell)->querySource;

		if (source == QSRC_QUAL_INSTEAD_RULE)
			return "conditional DO INSTEAD";
		if (source == QSRC_NON_INSTEAD_RULE)
			return "DO ALSO";
	}
	return queries ? "multi-statement DO INSTEAD" : "DO INSTEAD NOTHING";
}

/* Why the rewriter's result is not one source of rows, or NULL. */
static const char *
reason_to_refuse(List *queries)
{
	Query *query;

	if (list_length(queries) != 1)
		return psprintf("%s rules are not supported for COPY",
						kind_of_rule(queries));
	query = linitial_node(Query, queries);
	if (query->utilityStmt)
		return IsA(query->utilityStmt, CreateTableAsStmt) ?
				   "COPY (SELECT INTO) is not supported" :
				   "COPY query must not be a utility command";
	if (query->commandType != CMD_SELECT && query->returningList == NIL)
		return "COPY query must have a RETURNING clause";
	return NULL;
}

PlannedStmt *
jsonl_plan_copy_query(const JsonlCopy *copy)
{
	List *queries = copy->table ? QueryRewrite(select_from_table(copy)) :
								  analyze_and_rewrite(copy);
	const char *refusal = reason_to_refuse(queries);

	if (refusal)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("%s", refusal)));

	/* Workers would only shuffle a table's rows, as the leader writes. */
	return pg_plan_query(linitial_node(Query, queries),
						 copy->parse->p_sourcetext,
						 copy->table ? 0 : CURSOR_OPT_PARALLEL_OK, NULL);
}
