/*
 * explain.c
 *	  What EXPLAIN shows of a scan.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/ruleutils.h"

#include "fdw/fdw.h"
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
show_totals(JsonlWork *work, ExplainState *explain)
{
	static const char *const labels[JSONL_TOTAL_COUNT] = {
		[JSONL_FILES_READ] = "Files Read",
		[JSONL_FILES_PRUNED] = "Files Pruned",
		[JSONL_BYTES_READ] = "Bytes Read",
		[JSONL_LINES_REJECTED] = "Lines Rejected"};

	for (int i = 0; i < JSONL_TOTAL_COUNT; i++)
		ExplainPropertyUInteger(labels[i], NULL,
								pg_atomic_read_u64(&work->totals[i]), explain);
	ExplainPropertyText("Scanner", jsonl_variant->name, explain);
}

void
jsonl_explain_scan(ForeignScanState *node, ExplainState *explain)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	const JsonlScan *scan = node->fdw_state;
	const JsonlOptions *options = scan->options;
	JsonlWork *work =
		scan->reader ? jsonl_reader_input(scan->reader)->work : NULL;

	if (options->program)
		ExplainPropertyText("Foreign Program", options->program, explain);
	else
		ExplainPropertyText("Foreign File", options->filename, explain);
	show_clauses("File Filter", plan->fdw_exprs, &plan->scan.plan, explain);
	show_clauses("Pushed Filter", jsonl_pushed_clauses(plan), &plan->scan.plan,
				 explain);
	if (!explain->analyze || !work)
		return;
	if (scan->pushed != NIL && node->ss.ps.instrument)
		ExplainPropertyFloat("Rows Removed by Pushed Filter", NULL,
							 node->ss.ps.instrument->nfiltered2, 0, explain);
	show_totals(work, explain);
}
