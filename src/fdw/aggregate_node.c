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
#include "exec/lookup.h"
#include "exec/unnest.h"
#include "fdw/aggregate_node.h"
#include "fdw/fdw.h"
#include "fdw/function_scan.h"

typedef struct AggregateNode
{
	CustomScanState base;
	JsonlAggregation *aggregation;
	List *joins; /* JsonlBatchSources */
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
		.padded =
			jsonl_private_set(plan->custom_private, JSONL_AGGREGATE_PADDED),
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

static JsonlBatchSource
begin_join(AggregateNode *node, const JsonlBatchSource *outer, List *outputs,
		   const List *items, int flags)
{
	CustomScanState *base = &node->base;
	List *conditions = list_nth(items, JSONL_JOIN_CONDITIONS);
	Expr *array = list_nth(items, JSONL_JOIN_ARRAY);
	JsonlLookupSpec spec = {
		.type = (JoinType) intVal(list_nth(items, JSONL_JOIN_TYPE)),
		.outer_keys = list_nth(items, JSONL_JOIN_OUTER_KEYS),
		.inner_keys = list_nth(items, JSONL_JOIN_INNER_KEYS),
		.first_attno =
			(AttrNumber) intVal(list_nth(items, JSONL_JOIN_FIRST_ATTNO))};
	JsonlBatchSource *source = palloc(sizeof(JsonlBatchSource));

	if (array)
	{
		jsonl_check_function(F_JSONB_ARRAY_ELEMENTS, OBJECT_FUNCTION);
		*source = jsonl_unnest(outer, array, list_make2(outputs, conditions),
							   spec.first_attno);
	}
	else
	{
		spec.inner = ExecInitNode(
			list_nth(((CustomScan *) base->ss.ps.plan)->custom_plans,
					 list_length(base->custom_ps)),
			base->ss.ps.state, flags);
		base->custom_ps = lappend(base->custom_ps, spec.inner);
		*source = jsonl_lookup(outer, &spec);
	}
	source->conditions = conditions;
	node->joins = lappend(node->joins, source);
	return *source;
}

static void
begin_node(CustomScanState *base, EState *estate, int flags)
{
	AggregateNode *node = (AggregateNode *) base;
	const CustomScan *plan = (CustomScan *) base->ss.ps.plan;
	List *outputs = get_tlist_exprs(plan->custom_scan_tlist, true);
	List *joins = list_nth(plan->custom_private, JSONL_AGGREGATE_JOINS);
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
	if (joins != NIL)
		outputs = linitial(joins);
	for (int i = 1; i < list_length(joins); i++)
		source = begin_join(node, &source, outputs, list_nth(joins, i), flags);
	if (plan->scan.plan.parallel_aware)
	{
		outputs = list_copy(outputs);
		source = jsonl_project(&source, outputs);
	}
	node->aggregation = jsonl_aggregation_create(
		&source, outputs,
		jsonl_private_set(plan->custom_private, JSONL_AGGREGATE_KEYS),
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
	AggregateNode *node = (AggregateNode *) base;
	ListCell *cell;

	jsonl_aggregation_restart(node->aggregation);
	foreach(cell, node->joins)
	{
		const JsonlBatchSource *join = lfirst(cell);

		join->restart(join->argument);
	}
	foreach(cell, base->custom_ps)
	{
		if (base->ss.ps.chgParam)
			UpdateChangedParamSet(lfirst(cell), base->ss.ps.chgParam);
		ExecReScan(lfirst(cell));
	}
}

static void
end_node(CustomScanState *base)
{
	ListCell *cell;

	jsonl_aggregation_restart(((AggregateNode *) base)->aggregation);
	foreach(cell, base->custom_ps)
		ExecEndNode(lfirst(cell));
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
	int tables = list_length(base->custom_ps) - 1;

	if (tables > 0)
		ExplainPropertyInteger("Tables Joined", NULL, tables, explain);
	else if (((AggregateNode *) base)->joins != NIL)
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
