/*
 * aggregate_node.c
 *	  The plan node that puts exec/aggregate.h on top of a scan.
 *
 * Its state is in the query's memory context.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/tlist.h"
#include "utils/fmgroids.h"

#include "base/call.h"
#include "exec/aggregate.h"
#include "exec/unnest.h"
#include "fdw/aggregate_node.h"
#include "fdw/fdw.h"
#include "fdw/function_scan.h"

typedef struct AggregateNode
{
	CustomScanState base;
	JsonlAggregation *aggregation;
	void *unnest; /* or NULL */
} AggregateNode;

/*
 * Compiling cannot speed up this node, so let the rest of the query be
 * compiled only as far as its own cost calls for.  The planner's choice is
 * copied to the EState, which is asked as each expression is prepared.
 */
static void
discount_from_jit(const Plan *plan, EState *estate)
{
	Cost rest =
		estate->es_plannedstmt->planTree->total_cost - plan->total_cost;

	Assert((estate->es_jit_flags & ~estate->es_plannedstmt->jitFlags) == 0);
	if (rest <= jit_above_cost)
		estate->es_jit_flags = PGJIT_NONE;
	if (rest <= jit_optimize_above_cost)
		estate->es_jit_flags &= ~PGJIT_OPT3;
	if (rest <= jit_inline_above_cost)
		estate->es_jit_flags &= ~PGJIT_INLINE;
}

static Bitmapset *
private_members(const CustomScan *plan, int item)
{
	Bitmapset *members = NULL;
	ListCell *cell;

	foreach(cell, (List *) list_nth(plan->custom_private, item))
		members = bms_add_member(members, lfirst_int(cell));
	return members;
}

static const JsonlBatch *
next_batch(void *scan)
{
	return jsonl_scan_next_batch(scan);
}

static JsonlBatchSource
source_of_scan(const CustomScan *plan, PlanState *scan)
{
	return (JsonlBatchSource){
		.next = next_batch,
		.argument = jsonl_scan_of(scan),
		.padded = private_members(plan, JSONL_AGGREGATE_PADDED),
		.conditions = scan->plan->qual,
		.estate = scan->state,
		.instrument = scan->instrument};
}

/* Each output is made of the column in its place, from the nodes below. */
static List *
over_partial_results(List *outputs, const Plan *gather)
{
	ListCell *output;
	ListCell *input;

	Assert(list_length(outputs) == list_length(gather->targetlist));
	forboth(output, outputs, input, gather->targetlist)
	{
		Var *column = makeVarFromTargetEntry(OUTER_VAR, lfirst(input));
		Aggref *call = copyObject(lfirst(output));

		lfirst(output) = column;
		if (!IsA(call, Aggref))
			continue;
		call->args =
			list_make1(makeTargetEntry((Expr *) column, 1, NULL, false));
		call->aggfilter = NULL;
		call->aggsplit = AGGSPLIT_FINAL_DESERIAL;
		lfirst(output) = call;
	}
	return outputs;
}

static void
begin_node(CustomScanState *base, EState *estate, int flags)
{
	AggregateNode *node = (AggregateNode *) base;
	const CustomScan *plan = (CustomScan *) base->ss.ps.plan;
	List *outputs = get_tlist_exprs(plan->custom_scan_tlist, true);
	List *items = list_nth(plan->custom_private, JSONL_AGGREGATE_UNNEST);
	JsonlBatchSource source;
	PlanState *below;

	discount_from_jit(&plan->scan.plan, estate);
	below = ExecInitNode(linitial(plan->custom_plans), estate, flags);
	base->custom_ps = list_make1(below);
	if (IsA(below, GatherState))
	{
		source = jsonl_source_of_plan(below);
		outputs = over_partial_results(outputs, below->plan);
	}
	else
		source = source_of_scan(plan, below);
	if (items != NIL)
	{
		jsonl_check_function(F_JSONB_ARRAY_ELEMENTS, OBJECT_FUNCTION);
		source = jsonl_unnest(
			&source, list_nth(items, JSONL_UNNEST_ARRAY),
			list_nth(items, JSONL_UNNEST_KEPT),
			(AttrNumber) intVal(list_nth(items, JSONL_UNNEST_ELEMENT_ATTNO)));
		source.conditions = list_nth(items, JSONL_UNNEST_CONDITIONS);
		outputs = list_nth(items, JSONL_UNNEST_OUTPUTS);
		node->unnest = source.argument;
	}
	if (plan->scan.plan.parallel_aware)
	{
		outputs = list_copy(outputs);
		source = jsonl_project(&source, outputs);
	}
	node->aggregation = jsonl_aggregation_create(
		&source, outputs, private_members(plan, JSONL_AGGREGATE_KEYS),
		intVal(list_nth(plan->custom_private, JSONL_AGGREGATE_IS_FINAL)));
}

static TupleTableSlot *
next_group(CustomScanState *base)
{
	TupleTableSlot *slot = base->ss.ss_ScanTupleSlot;
	ExprContext *context = base->ss.ps.ps_ExprContext;

	for (;;)
	{
		MemoryContext caller =
			MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
		bool has_group;

		CHECK_FOR_INTERRUPTS();
		ResetExprContext(context);
		ExecClearTuple(slot);
		has_group =
			jsonl_aggregation_next(((AggregateNode *) base)->aggregation,
								   slot->tts_values, slot->tts_isnull);
		MemoryContextSwitchTo(caller);
		if (!has_group)
			return NULL;
		context->ecxt_scantuple = ExecStoreVirtualTuple(slot);
		if (ExecQual(base->ss.ps.qual, context))
			return base->ss.ps.ps_ProjInfo ?
					   ExecProject(base->ss.ps.ps_ProjInfo) :
					   slot;
		InstrCountFiltered1(base, 1);
	}
}

static void
rescan_node(CustomScanState *base)
{
	PlanState *scan = linitial(base->custom_ps);

	jsonl_aggregation_restart(((AggregateNode *) base)->aggregation);
	if (((AggregateNode *) base)->unnest)
		jsonl_unnest_restart(((AggregateNode *) base)->unnest);
	if (base->ss.ps.chgParam)
		UpdateChangedParamSet(scan, base->ss.ps.chgParam);
	ExecReScan(scan);
}

static void
end_node(CustomScanState *base)
{
	jsonl_aggregation_restart(((AggregateNode *) base)->aggregation);
	ExecEndNode(linitial(base->custom_ps));
}

static Size
estimate_shared(CustomScanState *base, ParallelContext *context)
{
	return jsonl_exchange_size(context);
}

/* Without a segment there are no workers, and so no one to trade with. */
static void
initialize_shared(CustomScanState *base, ParallelContext *context,
				  void *shared)
{
	if (!context->seg)
		return;
	jsonl_exchange_init(shared, context);
	jsonl_aggregation_share(((AggregateNode *) base)->aggregation, shared);
}

static void
reinitialize_shared(CustomScanState *base, ParallelContext *context,
					void *shared)
{
	if (context->seg)
		jsonl_exchange_reset(shared);
}

static void
initialize_worker(CustomScanState *base, shm_toc *toc, void *shared)
{
	jsonl_exchange_attach(shared);
	jsonl_aggregation_share(((AggregateNode *) base)->aggregation, shared);
}

static void
shut_down_node(CustomScanState *base)
{
	if (base->ss.ps.plan->parallel_aware)
		jsonl_aggregation_share(((AggregateNode *) base)->aggregation, NULL);
}

static void
explain_node(CustomScanState *base, List *ancestors, ExplainState *explain)
{
	if (((AggregateNode *) base)->unnest)
		ExplainPropertyText("Unnests", "jsonb_array_elements", explain);
}

static Node *
create_node(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = "JsonlAggregate",
		.BeginCustomScan = begin_node,
		.ExecCustomScan = next_group,
		.EndCustomScan = end_node,
		.ReScanCustomScan = rescan_node,
		.EstimateDSMCustomScan = estimate_shared,
		.InitializeDSMCustomScan = initialize_shared,
		.ReInitializeDSMCustomScan = reinitialize_shared,
		.InitializeWorkerCustomScan = initialize_worker,
		.ShutdownCustomScan = shut_down_node,
		.ExplainCustomScan = explain_node};
	AggregateNode *node = palloc0(sizeof(AggregateNode));

	NodeSetTag(node, T_CustomScanState);
	node->base.methods = &methods;
	return (Node *) node;
}

const CustomScanMethods jsonl_aggregate_methods = {
	.CustomName = "JsonlAggregate", .CreateCustomScanState = create_node};

void
jsonl_register_aggregate_node(void)
{
	RegisterCustomScanMethods(&jsonl_aggregate_methods);
}
