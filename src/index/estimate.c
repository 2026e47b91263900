/*
 * estimate.c
 *	  Tells the planner what the index knows, from a look-up of a few files.
 *
 * All memory is in the look-up's context, which ends with the call.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "index/index.h"
#include "index/look_up.h"

#define MOST_ESTIMATED 32

typedef struct Census
{
	const JsonlDefinition *definition;
	MemoryContext context;
	List *files;
} Census;

static void
list_indexed_files(void *argument, JsonlPack *pack)
{
	Census *census = argument;
	const JsonlPackedBlock *blocks;
	MemoryContext caller;

	if (pack->head.stamp != census->definition->stamp)
		return;
	blocks = jsonl_packed_blocks(pack);
	caller = MemoryContextSwitchTo(census->context);
	for (int i = 0; i < pack->head.block_count; i++)
	{
		if (!blocks[i].block.is_last)
			continue;
		census->files = lappend(census->files, palloc(sizeof(JsonlFile)));
		*(JsonlFile *) llast(census->files) = jsonl_copy_file(&blocks[i].file);
	}
	MemoryContextSwitchTo(caller);
}

static List *
take_census(const JsonlLookUp *index, JsonlIndexEstimate *estimate)
{
	Census census = {index->definition, CurrentMemoryContext};
	JsonlStorage *storage = jsonl_storage_open(
		index->table, index->source, index->snapshot, AccessShareLock);
	ListCell *cell;

	jsonl_visit_packs(storage, list_indexed_files, &census);
	jsonl_storage_close(storage);
	estimate->files = list_length(census.files);
	foreach(cell, census.files)
		estimate->bytes += (double) ((JsonlFile *) lfirst(cell))->state.size;
	return census.files;
}

static int
compare_worst_ranks(const ListCell *left, const ListCell *right)
{
	return jsonl_compare_keys(&((JsonlBlockSpan *) lfirst(left))->worst_rank,
							  &((JsonlBlockSpan *) lfirst(right))->worst_rank);
}

/* A rank that so many of the rows which may match are sure to reach. */
static int64
rank_reached(List *spans, double rows)
{
	ListCell *cell;

	list_sort(spans, compare_worst_ranks);
	foreach(cell, spans)
	{
		const JsonlBlockSpan *span = lfirst(cell);

		if (span->may_match && (rows -= (double) span->rows) <= 0)
			return span->worst_rank;
	}
	return PG_INT64_MAX;
}

static bool
sum_up(const JsonlCoverage *coverage, JsonlIndexEstimate *estimate)
{
	List *spans = NIL;
	int64 worst = PG_INT64_MAX;
	double all = 0;
	double known = 0;
	double skipped = 0;
	double rows = 0;
	ListCell *cell;

	for (int i = 0; i < coverage->count; i++)
	{
		all += (double) coverage->files[i].file.state.size;
		for (int next = 0; next < coverage->files[i].count;)
		{
			spans = lappend(spans, palloc(sizeof(JsonlBlockSpan)));
			*(JsonlBlockSpan *) llast(spans) =
				jsonl_take_span(&coverage->files[i], &next);
		}
	}
	if (estimate->top && estimate->selectivity > 0)
		worst =
			rank_reached(spans, estimate->top->limit / estimate->selectivity);
	foreach(cell, spans)
	{
		const JsonlBlockSpan *span = lfirst(cell);
		double size = (double) (span->unit.stop - span->unit.start);

		known += size;
		rows += (double) span->rows;
		if (span->is_clean && (!span->may_match || span->unit.rank > worst))
			skipped += size;
	}
	if (known == 0)
		return false;
	estimate->rows_per_byte = rows / known;
	estimate->spans_per_byte = list_length(spans) / known;
	estimate->share_read = 1 - skipped / all;
	return true;
}

bool
jsonl_estimate_by_index(PlannerInfo *root, const JsonlShape *shape,
						const JsonlOptions *options, List *files,
						JsonlIndexEstimate *estimate)
{
	JsonlLookUp *index =
		ActiveSnapshotSet() ?
			jsonl_open_index(shape, options, NULL, GetActiveSnapshot()) :
			NULL;
	MemoryContext caller;
	List *chosen = NIL;
	bool is_covered;

	if (!index)
		return false;
	caller = MemoryContextSwitchTo(index->context);
	if (files == NIL)
		files = take_census(index, estimate);
	else if (options->live)
		index->live_store = jsonl_pattern_of(options)->store;
	for (int i = 0; i < list_length(files);
		 i += (list_length(files) - 1) / MOST_ESTIMATED + 1)
		chosen = lappend(chosen, list_nth(files, i));
	index->condition = jsonl_condition_for(
		(List *) estimate_expression_value(root, (Node *) estimate->clauses),
		index->definition, NULL);
	index->expressions = CreateStandaloneExprContext();
	jsonl_ask_for_top(index, estimate->top);
	is_covered = sum_up(jsonl_look_up(index, chosen), estimate);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(index->context);
	return is_covered;
}
