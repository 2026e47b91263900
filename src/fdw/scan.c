/*
 * scan.c
 *	  Runs a scan: a thin layer between an executor node and the reader.
 *
 * The state is in the query's memory context.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/settings.h"
#include "exec/screen.h"
#include "fdw/clauses.h"
#include "fdw/scan.h"
#include "row/top.h"

JsonlScan *
jsonl_scan_create(ScanState *node, const JsonlOptions *options, List *private,
				  List *clauses)
{
	JsonlScan *scan = palloc0(sizeof(JsonlScan));
	int on_files = list_length(clauses) -
				   list_length(list_nth(private, JSONL_PRIVATE_PUSHED));

	scan->node = node;
	scan->private = private;
	scan->spec.options = options;
	scan->file_clauses = list_truncate(list_copy(clauses), on_files);
	scan->pushed_clauses = list_copy_tail(clauses, on_files);
	scan->operand_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw operands", ALLOCSET_SMALL_SIZES);
	return scan;
}

Bitmapset *
jsonl_private_set(const List *private, int item)
{
	Bitmapset *set = NULL;
	ListCell *cell;

	foreach(cell, (List *) list_nth(private, item))
		set = bms_add_member(set, lfirst_int(cell));
	return set;
}

static List *
make_filters(JsonlScan *scan)
{
	List *filters = NIL;
	ListCell *clause;
	ListCell *bytes;

	forboth(clause, scan->pushed_clauses, bytes,
			(List *) list_nth(scan->private, JSONL_PRIVATE_PUSHED))
		filters = lappend(
			filters,
			jsonl_filter_for(lfirst(clause),
							 (JsonlPushedClause *) VARDATA(DatumGetPointer(
								 lfirst_node(Const, bytes)->constvalue)),
							 &scan->node->ps, scan->operand_context));
	return filters;
}

JsonlTopN *
jsonl_make_top(const List *items, const JsonlShape *shape)
{
	JsonlTopN *top;

	if (items == NIL)
		return NULL;
	top = palloc(sizeof(JsonlTopN));
	*top = (JsonlTopN){.column = linitial_int(items),
					   .type = shape->columns[linitial_int(items)].type,
					   .is_descending = lsecond_int(items),
					   .nulls_first = lthird_int(items),
					   .limit = lfourth_int(items),
					   .ranks = palloc(lfourth_int(items) * sizeof(int64))};
	return top;
}

static Node **
list_seen(const JsonlScan *scan, const JsonlShape *shape)
{
	Node **seen = palloc(shape->count * sizeof(Node *));
	Node *all = (Node *) makeString("*");
	ListCell *cell;

	for (int i = 0; i < shape->count; i++)
		seen[i] = all;
	foreach(cell, (List *) list_nth(scan->private, JSONL_PRIVATE_NARROWED))
		seen[intVal(linitial(lfirst(cell)))] = lthird(lfirst(cell));
	return seen;
}

/*
 * Another table can make the query parallel, and a domain can change under a
 * cached plan.  A wrapper has no say in either, but ExecutorRun() is yet to
 * read this flag, and without it each Gather runs its plan in the leader.  A
 * cached plan stays so, as it would have to.
 */
void
jsonl_leave_parallel_mode(EState *estate)
{
	if (IsInParallelMode())
		return;
	Assert(!estate->es_use_parallel_mode);
	estate->es_plannedstmt->parallelModeNeeded = false;
}

void
jsonl_scan_prepare(JsonlScan *scan, const JsonlShape *shape,
				   bool may_show_text)
{
	PlanState *node = &scan->node->ps;

	scan->spec = (JsonlReaderSpec){
		.options = scan->spec.options,
		.shape = shape,
		.in_ranges = node->plan->parallel_aware,
		.is_lazy = intVal(list_nth(scan->private, JSONL_PRIVATE_IS_LAZY)),
		.needed = jsonl_private_set(scan->private, JSONL_PRIVATE_NEEDED),
		.counted = jsonl_private_set(scan->private, JSONL_PRIVATE_COUNTED),
		.file_test =
			jsonl_file_test_for(scan->file_clauses, shape, node->state),
		.filters = make_filters(scan),
		.top =
			jsonl_make_top(list_nth(scan->private, JSONL_PRIVATE_TOP), shape),
		.seen = list_seen(scan, shape),
		.may_show_text = may_show_text};
	if (jsonl_enable_filter_pushdown &&
		intVal(list_nth(scan->private, JSONL_PRIVATE_QUALS_MAY_SKIP)))
		jsonl_add_screen(&scan->spec, node);

	/* The columns that the query does not need stay NULL from here on. */
	ExecClearTuple(ExecStoreAllNullTuple(scan->node->ss_ScanTupleSlot));
}

void
jsonl_scan_open(JsonlScan *scan)
{
	PlanState *node = &scan->node->ps;
	bool quals_may_skip =
		intVal(list_nth(scan->private, JSONL_PRIVATE_QUALS_MAY_SKIP));

	scan->index = jsonl_index_scan_create(
		&scan->spec,
		list_concat_copy(scan->pushed_clauses,
						 quals_may_skip ? node->plan->qual : NIL),
		node);

	scan->reader = jsonl_reader_create(&scan->spec);
	if (!jsonl_reader_is_parallel_safe(scan->reader))
		jsonl_leave_parallel_mode(node->state);
}

static inline JsonlReader *
reader_of(JsonlScan *scan)
{
	if (unlikely(!scan->reader))
		scan->open(scan->node);
	return scan->reader;
}

JsonlPlan *
jsonl_scan_plan(JsonlScan *scan)
{
	return jsonl_input_plan(jsonl_reader_input(reader_of(scan)));
}

void
jsonl_scan_shut_down(JsonlScan *scan)
{
	if (scan->reader && !IsParallelWorker())
		jsonl_plan_withdraw(jsonl_scan_plan(scan));
}

/* PostgreSQL sums this counter over workers, and leaves it unused here. */
static inline void
count_filtered(JsonlScan *scan)
{
	InstrCountFiltered2(scan->node, jsonl_reader_take_filtered(scan->reader));
}

/* The slot frees a row that came from a file, so no reset may do so first. */
static bool
read_spool(JsonlScan *scan, TupleTableSlot *slot)
{
	TupleTableSlot *spooled = scan->spooled;
	MemoryContext caller = MemoryContextSwitchTo(spooled->tts_mcxt);
	bool has_row = !tuplestore_ateof(scan->spool) &&
				   tuplestore_gettupleslot(scan->spool, true, false, spooled);

	MemoryContextSwitchTo(caller);
	if (!has_row)
		return false;
	slot_getallattrs(spooled);
	memcpy(slot->tts_values, spooled->tts_values,
		   spooled->tts_nvalid * sizeof(Datum));
	memcpy(slot->tts_isnull, spooled->tts_isnull,
		   spooled->tts_nvalid * sizeof(bool));
	return true;
}

TupleTableSlot *
jsonl_scan_next_row(JsonlScan *scan)
{
	TupleTableSlot *slot = ExecClearTuple(scan->node->ss_ScanTupleSlot);

	scan->has_run = true;
	if (unlikely(scan->spool) && read_spool(scan, slot))
		return ExecStoreVirtualTuple(slot);
	if (jsonl_reader_next_row(reader_of(scan), slot->tts_values,
							  slot->tts_isnull))
		ExecStoreVirtualTuple(slot);
	if (unlikely(scan->spool) && !TTS_EMPTY(slot))
		tuplestore_puttupleslot(scan->spool, slot);
	count_filtered(scan);
	return slot;
}

const JsonlBatch *
jsonl_scan_next_batch(JsonlScan *scan)
{
	JsonlReader *reader = reader_of(scan);
	const JsonlBatch *batch = scan->index ?
								  jsonl_index_next_batch(scan->index, reader) :
								  jsonl_reader_next_batch(reader);

	count_filtered(scan);
	return batch;
}

static void
begin_spool(JsonlScan *scan)
{
	EState *estate = scan->node->ps.state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);

	scan->spool = tuplestore_begin_heap(false, false, work_mem);
	if (!scan->spooled)
		scan->spooled = ExecInitExtraTupleSlot(
			estate, scan->node->ss_ScanTupleSlot->tts_tupleDescriptor,
			&TTSOpsMinimalTuple);
	MemoryContextSwitchTo(caller);
}

/*
 * The planner puts no Materialize over a scan that it expects to run once, and
 * on files it is often wrong.  So a scan of files that is repeated keeps its
 * rows.
 */
void
jsonl_scan_restart(JsonlScan *scan)
{
	PlanState *node = &scan->node->ps;
	bool is_same = !node->chgParam && !node->plan->parallel_aware;
	ListCell *cell;

	if (is_same && scan->spool)
	{
		tuplestore_rescan(scan->spool);
		return;
	}
	if (scan->spool)
		tuplestore_end(scan->spool);
	scan->spool = NULL;
	if (is_same && scan->has_run && !scan->spec.options->program)
		begin_spool(scan);
	foreach(cell, scan->spec.filters)
		((JsonlFilter *) lfirst(cell))->has_operands = false;
	MemoryContextReset(scan->operand_context);
	if (scan->index)
		jsonl_index_rescan(scan->index);
	if (scan->reader)
		jsonl_reader_rescan(scan->reader);
}

void
jsonl_scan_close(JsonlScan *scan)
{
	if (scan->spool)
		tuplestore_end(scan->spool);
	if (scan->reader)
		jsonl_reader_end(scan->reader);
	scan->spool = NULL;
	scan->reader = NULL;
}
