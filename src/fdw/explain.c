/*
 * explain.c
 *	  What EXPLAIN shows of a scan.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/ruleutils.h"

#include "fdw/scan.h"
#include "json/variant.h"

/* We are not told the nodes above, which could name an executor parameter. */
static bool
make_parameters_plain(Node *node, void *context)
{
	if (!node)
		return false;
	if (IsA(node, Param))
		((Param *) node)->paramkind = PARAM_EXTERN;
	return expression_tree_walker(node, make_parameters_plain, context);
}

static void
show_clauses(const char *label, List *clauses, Plan *plan,
			 ExplainState *explain)
{
	Node *clause;

	if (clauses == NIL)
		return;
	clause = (Node *) make_ands_explicit(copyObject(clauses));
	make_parameters_plain(clause, NULL);
	ExplainPropertyText(
		label,
		deparse_expression(
			clause, set_deparse_context_plan(explain->deparse_cxt, plan, NIL),
			explain->verbose, false),
		explain);
}

static void
show_demand(const JsonlScan *scan, ExplainState *explain)
{
	const List *top = list_nth(scan->private, JSONL_PRIVATE_TOP);
	List *names = NIL;
	ListCell *cell;

	if (top != NIL)
		ExplainPropertyInteger("Pushed Limit", NULL, llast_int(top), explain);
	foreach(cell, (List *) list_nth(scan->private, JSONL_PRIVATE_NARROWED))
		names = lappend(names, strVal(lsecond(lfirst(cell))));
	if (names != NIL)
		ExplainPropertyList("Built in Part", names, explain);
}

static void
show_totals(JsonlTally *tally, ExplainState *explain)
{
	static const char *const labels[] = {
		[JSONL_FILES_READ] = "Files Read",
		[JSONL_FILES_PRUNED] = "Files Pruned",
		[JSONL_FOLDERS_PRUNED] = "Folders Pruned",
		[JSONL_BYTES_READ] = "Bytes Read",
		[JSONL_LINES_REJECTED] = "Lines Rejected",
		[JSONL_BLOCKS_SKIPPED] = "Blocks Skipped"};

	for (JsonlTotal total = 0; total < lengthof(labels); total++)
		ExplainPropertyInteger(labels[total], NULL, jsonl_total(tally, total),
							   explain);
	ExplainPropertyText("Scanner", jsonl_variant->name, explain);
}

void
jsonl_scan_explain(JsonlScan *scan, ExplainState *explain)
{
	const PlanState *node = &scan->node->ps;
	const JsonlOptions *options = scan->spec.options;

	if (options->program)
		ExplainPropertyText("Foreign Program", options->program, explain);
	else if (options->filename)
		ExplainPropertyText("Foreign File", options->filename, explain);
	show_clauses("File Filter", scan->file_clauses, node->plan, explain);
	show_clauses("Pushed Filter", scan->pushed_clauses, node->plan, explain);
	show_demand(scan, explain);
	if (!explain->analyze || !scan->reader)
		return;
	if ((scan->spec.filters != NIL || scan->spec.top) && node->instrument)
		ExplainPropertyFloat("Rows Removed by Pushed Filter", NULL,
							 node->instrument->nfiltered2, 0, explain);
	show_totals(jsonl_plan_tally(jsonl_scan_plan(scan)), explain);
}
