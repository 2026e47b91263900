/*
 * aggregate_node.c
 *	  The executor node that aggregates a scan's batches; see aggregate.h.
 *
 * What a batch needs is in batch_context, and the groups in their own.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/nodeHash.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "optimizer/tlist.h"
#include "utils/memutils.h"

#include "exec/aggregate.h"
#include "fdw/fdw.h"
#include "fdw/scan.h"

/* With this share of a query's cost here, there is nothing left to compile. */
#define DOMINANT_COST_SHARE 0.9

typedef struct AggregateNode
{
	CustomScanState base;
	ForeignScanState *scan;
	MemoryContext batch_context;
	List *conditions;
	List *aggregates;
	JsonlGroups groups;
	uint32 groups_given;
	bool scan_is_done;
	uint16 rows[JSONL_BATCH_LINES];
} AggregateNode;

static void
begin_node(CustomScanState *base, EState *estate, int flags)
{
	AggregateNode *node = (AggregateNode *) base;
	const CustomScan *plan = (CustomScan *) base->ss.ps.plan;
	List *outputs = get_tlist_exprs(plan->custom_scan_tlist, true);
	List *keys = NIL;
	ListCell *cell;

	if (plan->scan.plan.total_cost >
		estate->es_plannedstmt->planTree->total_cost * DOMINANT_COST_SHARE)
		estate->es_jit_flags = PGJIT_NONE;
	base->custom_ps =
		list_make1(ExecInitNode(linitial(plan->custom_plans), estate, flags));
	node->scan = linitial_node(ForeignScanState, base->custom_ps);
	node->batch_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw aggregation", ALLOCSET_DEFAULT_SIZES);

	foreach(cell, node->scan->ss.ps.plan->qual)
		node->conditions = lappend(
			node->conditions, jsonl_term_create(lfirst(cell), node->scan));
	foreach(cell, outputs)
	{
		if (!IsA(lfirst(cell), Aggref))
			keys = lappend(keys, jsonl_term_create(lfirst(cell), node->scan));
	}
	jsonl_groups_init(&node->groups, keys,
					  list_length(outputs) - list_length(keys));
	foreach(cell, outputs)
	{
		if (IsA(lfirst(cell), Aggref))
			node->aggregates = lappend(
				node->aggregates,
				jsonl_aggregate_create(lfirst(cell), outputs, node->scan,
									   node->groups.context));
	}
}

/* Apply the clauses that the reader could not. */
static JsonlBatch
filter_batch(AggregateNode *node, const JsonlBatch *batch)
{
	JsonlBatch kept = *batch;
	ListCell *cell;

	foreach(cell, node->conditions)
		kept = jsonl_term_filter(lfirst(cell), &kept, node->rows);
	InstrCountFiltered1(node->scan, batch->count - kept.count);
	return kept;
}

/* The executor does not run the scan, so we count its rows and time. */
static JsonlBatch
next_batch(AggregateNode *node)
{
	Instrumentation *instrument = node->scan->ss.ps.instrument;
	const JsonlBatch *scanned;
	JsonlBatch batch = {0};

	if (instrument)
		InstrStartNode(instrument);
	scanned = jsonl_scan_next_batch(node->scan);
	node->scan_is_done = scanned == NULL;
	if (scanned)
		batch = filter_batch(node, scanned);
	if (instrument)
		InstrStopNode(instrument, batch.count);
	return batch;
}

/* A table that has just doubled has paid for its room, and may fill it. */
static bool
is_full(const JsonlGroups *groups)
{
	size_t limit = get_hash_memory_limit();
	size_t used = MemoryContextMemAllocated(groups->context, false);
	bool has_room = groups->count + JSONL_BATCH_LINES <= groups->capacity;

	return groups->count > 1 && used / (has_room ? 2 : 1) >= limit;
}

static void
fill_groups(AggregateNode *node)
{
	JsonlGroups *groups = &node->groups;
	MemoryContext caller = MemoryContextSwitchTo(node->batch_context);

	jsonl_groups_reset(groups);
	node->groups_given = 0;
	while (!node->scan_is_done && !is_full(groups))
	{
		JsonlBatch batch = next_batch(node);
		const uint32 *places;
		ListCell *cell;

		if (batch.count == 0)
		{
			MemoryContextReset(node->batch_context);
			continue;
		}
		places = jsonl_groups_find(groups, &batch);
		foreach(cell, node->aggregates)
			jsonl_aggregate_advance(
				lfirst(cell), &batch,
				groups->states + foreach_current_index(cell), places);
		MemoryContextReset(node->batch_context);
	}
	MemoryContextSwitchTo(caller);
}

static void
store_group(AggregateNode *node, uint32 group, TupleTableSlot *slot)
{
	JsonlGroups *groups = &node->groups;
	JsonlPartial *states =
		groups->states + (size_t) group * groups->state_count;
	int key = 0;
	int aggregate = 0;
	ListCell *cell;

	foreach(cell, ((CustomScan *) node->base.ss.ps.plan)->custom_scan_tlist)
	{
		Datum *value = &slot->tts_values[foreach_current_index(cell)];
		bool *isnull = &slot->tts_isnull[foreach_current_index(cell)];

		if (IsA(lfirst_node(TargetEntry, cell)->expr, Aggref))
			*value = jsonl_aggregate_result(
				list_nth(node->aggregates, aggregate++), states++, isnull);
		else
			*value = jsonl_group_key(groups, group, key++, isnull);
	}
	ExecStoreVirtualTuple(slot);
}

static TupleTableSlot *
next_group(CustomScanState *base)
{
	AggregateNode *node = (AggregateNode *) base;
	TupleTableSlot *slot = ExecClearTuple(base->ss.ss_ScanTupleSlot);
	ExprContext *context = base->ss.ps.ps_ExprContext;
	MemoryContext caller;

	if (node->groups_given == node->groups.count)
		fill_groups(node);
	if (node->groups.count == 0)
		return NULL;

	ResetExprContext(context);
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	store_group(node, node->groups_given++, slot);
	MemoryContextSwitchTo(caller);
	context->ecxt_scantuple = slot;
	return base->ss.ps.ps_ProjInfo ? ExecProject(base->ss.ps.ps_ProjInfo) :
									 slot;
}

static void
rescan_node(CustomScanState *base)
{
	AggregateNode *node = (AggregateNode *) base;

	jsonl_groups_reset(&node->groups);
	node->groups_given = 0;
	node->scan_is_done = false;
	if (base->ss.ps.chgParam)
		UpdateChangedParamSet(&node->scan->ss.ps, base->ss.ps.chgParam);
	ExecReScan(&node->scan->ss.ps);
}

static void
end_node(CustomScanState *base)
{
	ExecEndNode(linitial(base->custom_ps));
}

static Node *
create_node(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "JsonlAggregate",
											  .BeginCustomScan = begin_node,
											  .ExecCustomScan = next_group,
											  .EndCustomScan = end_node,
											  .ReScanCustomScan = rescan_node};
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
