/*
 * scan.c
 *	  Runs a scan: a thin layer between the executor and the reader.
 *
 * The state is in the query's memory context.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/roles.h"
#include "fdw/clauses.h"
#include "fdw/fdw.h"
#include "fdw/scan.h"

List *
jsonl_pushed_clauses(const ForeignScan *plan)
{
	return list_copy_tail(plan->fdw_recheck_quals,
						  list_length(plan->fdw_exprs));
}

static Bitmapset *
private_set(const ForeignScan *plan, int item)
{
	Bitmapset *set = NULL;
	ListCell *cell;

	foreach(cell, (List *) list_nth(plan->fdw_private, item))
		set = bms_add_member(set, lfirst_int(cell));
	return set;
}

static void
prepare_filters(ForeignScanState *node, JsonlReaderSpec *spec)
{
	JsonlScan *scan = node->fdw_state;
	List *clauses = jsonl_pushed_clauses((ForeignScan *) node->ss.ps.plan);
	ListCell *cell;

	foreach(cell, clauses)
	{
		JsonlPushedClause *pushed =
			jsonl_push_clause(lfirst(cell), RelationGetRelid(spec->table));

		if (!pushed)
			elog(ERROR,
				 "jsonl_fdw cannot test a clause that was pushed to it");
		pushed->operand_state = ExecInitExpr(pushed->operand, &node->ss.ps);
		scan->pushed = lappend(scan->pushed, pushed);
		spec->filters = lappend(spec->filters, &pushed->filter);
	}
	scan->operand_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw operands", ALLOCSET_SMALL_SIZES);
}

void
jsonl_begin_scan(ForeignScanState *node, int flags)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	Relation table = node->ss.ss_currentRelation;
	JsonlScan *scan = palloc0(sizeof(JsonlScan));
	JsonlReaderSpec spec = {.table = table};

	node->fdw_state = scan;
	spec.options = scan->options =
		jsonl_table_options(RelationGetRelid(table));
	if (flags & EXEC_FLAG_EXPLAIN_ONLY)
		return;

	spec.in_ranges = plan->scan.plan.parallel_aware;
	spec.needed = private_set(plan, JSONL_PRIVATE_NEEDED);
	spec.counted = private_set(plan, JSONL_PRIVATE_COUNTED);
	spec.may_show_text = jsonl_has_owner_privileges(table);
	prepare_filters(node, &spec);
	jsonl_file_filter_init(&scan->file_filter, plan->fdw_exprs, table,
						   &node->ss.ps, &spec);
	scan->reader = jsonl_reader_create(&spec);

	/* The columns that the query does not need stay NULL from here on. */
	ExecClearTuple(ExecStoreAllNullTuple(node->ss.ss_ScanTupleSlot));
}

/* Parameters have their values only once rows are asked for. */
static void
set_operands(ForeignScanState *node)
{
	JsonlScan *scan = node->fdw_state;
	MemoryContext caller = MemoryContextSwitchTo(scan->operand_context);
	ListCell *cell;

	MemoryContextReset(scan->operand_context);
	foreach(cell, scan->pushed)
		jsonl_set_operand(lfirst(cell), node->ss.ps.ps_ExprContext);
	MemoryContextSwitchTo(caller);
	scan->has_operands = true;
}

/* PostgreSQL sums this counter over workers, and leaves it unused here. */
static inline void
count_filtered(ForeignScanState *node)
{
	InstrCountFiltered2(node, jsonl_reader_take_filtered(
								  ((JsonlScan *) node->fdw_state)->reader));
}

TupleTableSlot *
jsonl_iterate_scan(ForeignScanState *node)
{
	JsonlScan *scan = node->fdw_state;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (unlikely(!scan->has_operands))
		set_operands(node);
	if (jsonl_reader_next_row(scan->reader, slot->tts_values,
							  slot->tts_isnull))
		ExecStoreVirtualTuple(slot);
	count_filtered(node);
	return slot;
}

const JsonlBatch *
jsonl_scan_next_batch(ForeignScanState *node)
{
	JsonlScan *scan = node->fdw_state;
	const JsonlBatch *batch;

	if (!scan->has_operands)
		set_operands(node);
	batch = jsonl_reader_next_batch(scan->reader);
	count_filtered(node);
	return batch;
}

void
jsonl_rescan(ForeignScanState *node)
{
	JsonlScan *scan = node->fdw_state;

	scan->has_operands = false;
	jsonl_reader_rescan(scan->reader);
}

void
jsonl_end_scan(ForeignScanState *node)
{
	JsonlScan *scan = node->fdw_state;

	if (scan && scan->reader)
		jsonl_reader_end(scan->reader);
}
