/*
 * scan.c
 *	  Chooses what a scan reads, by the index.
 *
 * Spans that are not clean are read in every pass, and joined only with their
 * like, so they always make the same units.  Under ORDER BY ... LIMIT,
 * clean ones come last, the best first, and each is judged again in its turn.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/memutils.h"

#include "index/index.h"
#include "index/look_up.h"

struct JsonlIndexScan
{
	JsonlLookUp *index;
	bool is_remote;
	bool needs_places; /* of lines and frames, even if nothing is skipped */
	bool needs_no_column;
	bool only_counts;

	List *ranked; /* JsonlUnits */

	int64 counted_rows; /* that have yet to be handed out */
	JsonlBatch batch;
	uint16 rows[JSONL_BATCH_LINES];
};

static bool
may_join(const JsonlIndexScan *scan, const JsonlPlan *plan,
		 const JsonlBlockSpan *left, const JsonlBlockSpan *right)
{
	uint64 size = scan->is_remote ?
					  right->unit.start - left->unit.start :
					  right->unit.text_offset - left->unit.text_offset;

	return left->unit.stop == right->unit.start &&
		   left->is_clean == right->is_clean &&
		   size < jsonl_plan_range_size(plan);
}

/* Returns whether that has settled what becomes of the span. */
static bool
set_aside(JsonlIndexScan *scan, JsonlTally *tally, const JsonlBlockSpan *span)
{
	if (!span->is_clean ||
		(span->may_match && !scan->only_counts && !scan->index->top))
		return false;

	/* Reading it would have shown that the table fits its input. */
	jsonl_add_to_total(tally, JSONL_KEYS_MATCHED, 1);
	jsonl_add_to_total(tally, JSONL_ROOTS_REACHED, 1);
	if (span->may_match && scan->index->top)
	{
		scan->ranked =
			lappend(scan->ranked, memcpy(palloc(sizeof(JsonlUnit)),
										 &span->unit, sizeof(JsonlUnit)));
		return true;
	}
	jsonl_add_to_total(tally, JSONL_BLOCKS_SKIPPED, 1);
	if (span->may_match)
		scan->counted_rows += span->rows;
	return true;
}

static void
add_units(JsonlIndexScan *scan, JsonlPlan *plan, uint32 file,
		  const JsonlCoveredFile *covered)
{
	JsonlUnit rest = jsonl_uncovered_part(covered);
	JsonlBlockSpan held = {0}; /* none while it has no first line */

	for (int next = 0; next < covered->count;)
	{
		JsonlBlockSpan span = jsonl_take_span(covered, &next);

		span.unit.file = file;
		if (set_aside(scan, jsonl_plan_tally(plan), &span))
			continue;
		if (held.unit.first_line > 0 && may_join(scan, plan, &held, &span))
		{
			held.unit.stop = span.unit.stop;
			continue;
		}
		if (held.unit.first_line > 0)
			jsonl_plan_add_unit(plan, held.unit);
		held = span;
		held.unit.rank = PG_INT64_MIN;
	}
	if (held.unit.first_line > 0)
		jsonl_plan_add_unit(plan, held.unit);
	rest.file = file;
	rest.rank = PG_INT64_MIN;
	if (!covered->is_whole)
		jsonl_plan_add_rest(plan, rest);
}

static int
compare_ranks(const ListCell *left, const ListCell *right)
{
	const JsonlUnit *a = lfirst(left);
	const JsonlUnit *b = lfirst(right);

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return jsonl_compare_places(a, b);
}

static void
choose(void *argument, JsonlPlan *plan, const uint32 *numbers, int count)
{
	JsonlIndexScan *scan = argument;
	MemoryContext caller = MemoryContextSwitchTo(scan->index->context);
	bool is_of_use = scan->index->condition || scan->index->top ||
					 scan->needs_places || scan->only_counts;
	JsonlFile *files =
		palloc_extended(count * sizeof(JsonlFile), MCXT_ALLOC_HUGE);
	List *list = NIL;
	JsonlCoverage *coverage;
	ListCell *cell;

	for (int i = 0; i < count; i++)
	{
		files[i] = jsonl_plan_file(plan, numbers[i]);
		list = lappend(list, &files[i]);
	}
	coverage = is_of_use ?
				   jsonl_look_up(scan->index, list) :
				   jsonl_coverage_create(scan->index->definition, list);
	scan->ranked = NIL;
	for (int i = 0; i < count; i++)
		add_units(scan, plan, numbers[i], &coverage->files[i]);
	list_sort(scan->ranked, compare_ranks);
	foreach(cell, scan->ranked)
		jsonl_plan_add_unit(plan, *(JsonlUnit *) lfirst(cell));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scan->index->context);
}

static bool
is_wanted(void *argument, JsonlPlan *plan, const JsonlUnit *unit)
{
	if (jsonl_top_admits_rank(((JsonlIndexScan *) argument)->index->top,
							  unit->rank))
		return true;
	jsonl_add_to_total(jsonl_plan_tally(plan), JSONL_BLOCKS_SKIPPED, 1);
	return false;
}

static Bitmapset *
used_columns(const JsonlReaderSpec *spec)
{
	Bitmapset *used = bms_union(spec->needed, spec->counted);
	ListCell *cell;

	foreach(cell, spec->filters)
		used = bms_add_member(used, ((JsonlFilter *) lfirst(cell))->column);
	return spec->top ? bms_add_member(used, spec->top->column) : used;
}

JsonlIndexScan *
jsonl_index_scan_create(JsonlReaderSpec *spec, List *clauses, PlanState *node)
{
	Bitmapset *used = used_columns(spec);
	JsonlLookUp *index = jsonl_open_index(
		spec->shape, spec->options, bms_union(used, spec->file_test.columns),
		node->state->es_snapshot);
	JsonlIndexScan *scan;

	if (!index)
		return NULL;
	spec->pattern = jsonl_pattern_of(spec->options);
	index->live_store = spec->options->live ? spec->pattern->store : NULL;
	index->condition = jsonl_condition_for(clauses, index->definition, node);
	index->expressions = CreateExprContext(node->state);
	jsonl_ask_for_top(index, spec->top);

	scan = palloc(sizeof(JsonlIndexScan));
	*scan = (JsonlIndexScan){index, spec->pattern->store->is_remote,
							 .needs_places = spec->in_ranges,
							 .needs_no_column = used == NULL};
	for (int i = 0; i < JSONL_BATCH_LINES; i++)
		scan->rows[i] = (uint16) i;
	spec->chooser =
		(JsonlChooser){choose, index->top ? is_wanted : NULL, scan};
	return scan;
}

/* Rows that are only counted come out of order, which batches allow. */
const JsonlBatch *
jsonl_index_next_batch(JsonlIndexScan *scan, JsonlReader *reader)
{
	const JsonlBatch *batch = NULL;

	scan->only_counts = scan->needs_no_column;
	if (scan->counted_rows == 0)
		batch = jsonl_reader_next_batch(reader);
	if (batch || scan->counted_rows == 0)
		return batch;
	scan->batch = (JsonlBatch){
		(int) Min(scan->counted_rows, JSONL_BATCH_LINES), scan->rows};
	scan->counted_rows -= scan->batch.count;
	return &scan->batch;
}

void
jsonl_index_rescan(JsonlIndexScan *scan)
{
	scan->counted_rows = 0;
	ResetExprContext(scan->index->expressions);
}
