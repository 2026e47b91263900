/*
 * function_scan.c
 *	  The executor's callbacks for a call of jsonl_read().
 *
 * The arguments are evaluated at the first row, and again whenever their
 * parameters may have changed.  What depends on them has its own context.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/parallel.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/arguments.h"
#include "base/call.h"
#include "fdw/clauses.h"
#include "fdw/function_scan.h"
#include "row/columns.h"

typedef struct FunctionNode
{
	CustomScanState base;
	JsonlScan *scan;
	const FuncExpr *call;
	List *arguments; /* ExprStates */
	bool arguments_vary;
	bool was_opened;
	MemoryContext call_context;
	JsonlOptions options;
	TupleDesc record;
	bool has_whole_row; /* at the end of the scan tuple */
} FunctionNode;

JsonlScan *
jsonl_scan_of(PlanState *node)
{
	if (IsA(node, ForeignScanState))
		return ((ForeignScanState *) node)->fdw_state;
	Assert(((CustomScan *) node->plan)->methods ==
		   &jsonl_function_scan_methods);
	return ((FunctionNode *) node)->scan;
}

JsonlOptions
jsonl_constant_options(Oid function, List *arguments)
{
	NullableDatum values[FUNC_MAX_ARGS];
	ListCell *cell;

	foreach(cell, arguments)
	{
		const Const *argument = lfirst(cell);

		values[foreach_current_index(cell)] =
			IsA(argument, Const) ?
				(NullableDatum){argument->constvalue, argument->constisnull} :
				(NullableDatum){0, true};
	}
	return jsonl_argument_options(jsonl_default_options, function, values,
								  JSONL_ON_READ);
}

static void
open_call(void *argument)
{
	FunctionNode *node = argument;
	MemoryContext caller = MemoryContextSwitchTo(node->call_context);
	NullableDatum values[FUNC_MAX_ARGS];
	ListCell *cell;

	MemoryContextReset(node->call_context);
	foreach(cell, node->arguments)
	{
		NullableDatum *value = &values[foreach_current_index(cell)];

		value->value = ExecEvalExpr(
			lfirst(cell), node->base.ss.ps.ps_ExprContext, &value->isnull);
	}
	node->options = jsonl_argument_options(
		jsonl_default_options, node->call->funcid, values, JSONL_ON_READ);
	jsonl_require_call_input(&node->options);
	if (!node->was_opened && !IsParallelWorker())
		jsonl_note_idle_limit(&node->options);
	node->was_opened = true;

	/* The columns' defaults depend on the argument "missing". */
	node->scan->spec.shape =
		jsonl_shape_of_record(node->record, &node->options);
	jsonl_scan_open(node->scan);
	MemoryContextSwitchTo(caller);
}

static TupleDesc
describe_record(const CustomScan *plan)
{
	List *columns = plan->custom_scan_tlist;

	if (((Var *) llast_node(TargetEntry, columns)->expr)->varattno ==
		InvalidAttrNumber)
		columns = list_truncate(list_copy(columns), list_length(columns) - 1);
	return ExecTypeFromTL(columns);
}

static bool
is_constant(const FuncExpr *call, const char *argument)
{
	return IsA(
		list_nth(call->args, jsonl_argument_number(call->funcid, argument)),
		Const);
}

/* This is asked before the arguments are evaluated, so assume the worst. */
static bool
may_run_in_parallel_mode(const FunctionNode *node)
{
	JsonlOptions options = node->options;
	bool knows_server = is_constant(node->call, "server");

	if (!knows_server || !is_constant(node->call, "reject"))
		options.reject = JSONL_REJECT_SKIP;
	if (!knows_server || !is_constant(node->call, "missing"))
		options.missing = JSONL_MISSING_DEFAULT;
	return jsonl_shape_is_parallel_safe(
		jsonl_shape_of_record(node->record, &options), &options);
}

static void
begin_node(CustomScanState *base, EState *estate, int flags)
{
	FunctionNode *node = (FunctionNode *) base;
	const CustomScan *plan = (CustomScan *) base->ss.ps.plan;

	node->call = linitial_node(FuncExpr, plan->custom_exprs);
	jsonl_check_function(node->call->funcid, OBJECT_FUNCTION);
	node->arguments = ExecInitExprList(node->call->args, &base->ss.ps);
	node->arguments_vary =
		contain_subplans((Node *) node->call->args) ||
		jsonl_has_parameter((Node *) node->call->args, PARAM_EXEC);
	node->options =
		jsonl_constant_options(node->call->funcid, node->call->args);
	node->call_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_read", ALLOCSET_SMALL_SIZES);
	node->record = describe_record(plan);
	node->has_whole_row =
		node->record->natts < list_length(plan->custom_scan_tlist);
	if (node->has_whole_row)
		BlessTupleDesc(node->record);
	node->scan =
		jsonl_scan_create(&base->ss, &node->options, plan->custom_private,
						  list_copy_tail(plan->custom_exprs, 1));
	node->scan->open = open_call;
	if (flags & EXEC_FLAG_EXPLAIN_ONLY)
		return;
	jsonl_scan_prepare(
		node->scan, jsonl_shape_of_record(node->record, &node->options), true);
	if (estate->es_plannedstmt->parallelModeNeeded &&
		!may_run_in_parallel_mode(node))
		jsonl_leave_parallel_mode(estate);
}

static TupleTableSlot *
next_row(ScanState *base)
{
	FunctionNode *node = (FunctionNode *) base;
	TupleTableSlot *slot = base->ss_ScanTupleSlot;
	MemoryContext caller;

	if (!node->has_whole_row)
		return jsonl_scan_next_row(node->scan);

	/* The last whole row has been freed, and must not be spooled. */
	slot->tts_isnull[node->record->natts] = true;
	if (TTS_EMPTY(jsonl_scan_next_row(node->scan)))
		return slot;
	caller =
		MemoryContextSwitchTo(base->ps.ps_ExprContext->ecxt_per_tuple_memory);
	slot->tts_values[node->record->natts] = HeapTupleGetDatum(
		heap_form_tuple(node->record, slot->tts_values, slot->tts_isnull));
	slot->tts_isnull[node->record->natts] = false;
	MemoryContextSwitchTo(caller);
	return slot;
}

static bool
recheck_row(ScanState *base, TupleTableSlot *slot)
{
	elog(ERROR, "a scan of jsonl_read() has no row to recheck");
	return false;
}

static TupleTableSlot *
run_node(CustomScanState *base)
{
	return ExecScan(&base->ss, next_row, recheck_row);
}

static void
rescan_node(CustomScanState *base)
{
	FunctionNode *node = (FunctionNode *) base;

	if (base->ss.ps.chgParam && node->arguments_vary &&
		!base->ss.ps.plan->parallel_aware)
		jsonl_scan_close(node->scan);
	jsonl_scan_restart(node->scan);
}

static void
end_node(CustomScanState *base)
{
	jsonl_scan_close(((FunctionNode *) base)->scan);
}

static void
explain_node(CustomScanState *base, List *ancestors, ExplainState *explain)
{
	jsonl_scan_explain(((FunctionNode *) base)->scan, explain);
}

static JsonlPlan *
plan_of(CustomScanState *base)
{
	return jsonl_scan_plan(((FunctionNode *) base)->scan);
}

static Size
estimate_shared(CustomScanState *base, ParallelContext *context)
{
	return jsonl_plan_shared_size(plan_of(base));
}

static void
initialize_shared(CustomScanState *base, ParallelContext *context,
				  void *shared)
{
	jsonl_plan_share(plan_of(base), shared, base->ss.ps.state->es_query_dsa);
}

static void
reinitialize_shared(CustomScanState *base, ParallelContext *context,
					void *shared)
{
	jsonl_plan_rewind_shared(plan_of(base));
}

static void
initialize_worker(CustomScanState *base, shm_toc *toc, void *shared)
{
	jsonl_plan_attach(plan_of(base), shared, base->ss.ps.state->es_query_dsa);
}

static void
shut_down_node(CustomScanState *base)
{
	jsonl_scan_shut_down(((FunctionNode *) base)->scan);
}

static Node *
create_node(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = "JsonlRead",
		.BeginCustomScan = begin_node,
		.ExecCustomScan = run_node,
		.EndCustomScan = end_node,
		.ReScanCustomScan = rescan_node,
		.EstimateDSMCustomScan = estimate_shared,
		.InitializeDSMCustomScan = initialize_shared,
		.ReInitializeDSMCustomScan = reinitialize_shared,
		.InitializeWorkerCustomScan = initialize_worker,
		.ShutdownCustomScan = shut_down_node,
		.ExplainCustomScan = explain_node};
	FunctionNode *node = palloc0(sizeof(FunctionNode));

	NodeSetTag(node, T_CustomScanState);
	node->base.methods = &methods;
	return (Node *) node;
}

const CustomScanMethods jsonl_function_scan_methods = {
	.CustomName = "JsonlRead", .CreateCustomScanState = create_node};
