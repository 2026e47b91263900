/*
 * scan.c
 *	  Chooses what a scan reads, by the index.
 *
 * A span is a block at a border, with those after it that are not.  Spans that
 * are not clean are read in every pass, and joined only with their like, so
 * they always make the same units.  Under ORDER BY ... LIMIT the clean ones
 * come last, the best first, and each is judged again when its turn comes.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/catalog.h"
#include "base/settings.h"
#include "index/condition.h"
#include "index/index.h"
#include "row/top.h"

/* An estimate looks no more files up than this. */
#define MOST_ESTIMATED 32

struct JsonlIndexScan
{
	Oid table; /* of summaries */
	Oid source;
	Snapshot snapshot;
	const JsonlDefinition *definition;
	JsonlStore *live_store;
	bool is_remote;

	JsonlCondition *condition; /* or NULL */
	const JsonlTopN *top;	   /* or NULL */
	const JsonlFacet *top_facet;
	bool needs_places; /* of lines and frames, even if nothing is skipped */
	bool needs_no_column;
	bool only_counts;

	ExprContext *expressions;
	MemoryContext context; /* for one choice */
	bool has_operands;
	bool operands_failed;
	List *ranked; /* JsonlUnits */

	int64 counted_rows; /* that have yet to be handed out */
	JsonlBatch batch;
	uint16 rows[JSONL_BATCH_LINES];
};

typedef struct Span
{
	JsonlUnit unit;
	int64 rows;
	bool is_clean;
	bool may_match;
} Span;

static void
judge_pack(void *argument, const JsonlPack *pack,
		   JsonlVerdictOnBlock *verdicts)
{
	JsonlIndexScan *scan = argument;

	if (scan->condition && !scan->has_operands)
	{
		MemoryContext caller = MemoryContextSwitchTo(scan->context);

		scan->operands_failed =
			!jsonl_evaluate_operands(scan->condition, scan->expressions);
		scan->has_operands = true;
		MemoryContextSwitchTo(caller);
	}
	if (scan->condition && !scan->operands_failed)
		jsonl_judge_blocks(scan->condition, pack, verdicts);
	if (scan->top)
		jsonl_rank_blocks(scan->top, scan->top_facet, pack, verdicts);
}

static JsonlCoverage *
look_up(JsonlIndexScan *scan, List *files)
{
	JsonlCoverage *coverage = jsonl_coverage_create(scan->definition, files);
	JsonlStorage *storage = jsonl_storage_open(
		scan->table, scan->source, scan->snapshot, AccessShareLock);

	coverage->store = scan->live_store;
	coverage->judge = judge_pack;
	coverage->argument = scan;
	scan->has_operands = false;
	jsonl_find_coverage(coverage, storage);
	jsonl_storage_close(storage);
	return coverage;
}

/* The span at the block *next, which then goes on to the following border. */
static Span
take_span(const JsonlCoveredFile *covered, int *next)
{
	Span span = {jsonl_unit_at(&covered->blocks[*next].block),
				 .is_clean = true};

	span.unit.rank = PG_INT64_MAX;
	do
	{
		const JsonlKnownBlock *known = &covered->blocks[(*next)++];

		span.rows += known->block.rows;
		span.is_clean &= known->block.is_clean;
		span.may_match |= known->verdict.may_match;
		if (known->verdict.may_match)
			span.unit.rank = Min(span.unit.rank, known->verdict.rank);
	} while (*next < covered->count &&
			 !covered->blocks[*next].block.is_border);
	span.unit.stop = *next == covered->count && covered->is_whole ?
						 covered->file.state.size :
						 covered->blocks[*next].block.start;
	return span;
}

static bool
may_join(const JsonlIndexScan *scan, const JsonlPlan *plan, const Span *left,
		 const Span *right)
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
set_aside(JsonlIndexScan *scan, JsonlTally *tally, const Span *span)
{
	if (!span->is_clean ||
		(span->may_match && !scan->only_counts && !scan->top))
		return false;

	/* Reading it would have shown that the table fits its input. */
	jsonl_add_to_total(tally, JSONL_KEYS_MATCHED, 1);
	jsonl_add_to_total(tally, JSONL_ROOTS_REACHED, 1);
	if (span->may_match && scan->top)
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
	Span held = {0}; /* none while it has no first line */

	for (int next = 0; next < covered->count;)
	{
		Span span = take_span(covered, &next);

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
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	bool is_of_use = scan->condition || scan->top || scan->needs_places ||
					 scan->only_counts;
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
	coverage = is_of_use ? look_up(scan, list) :
						   jsonl_coverage_create(scan->definition, list);
	scan->ranked = NIL;
	for (int i = 0; i < count; i++)
		add_units(scan, plan, numbers[i], &coverage->files[i]);
	list_sort(scan->ranked, compare_ranks);
	foreach(cell, scan->ranked)
		jsonl_plan_add_unit(plan, *(JsonlUnit *) lfirst(cell));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scan->context);
}

static bool
is_wanted(void *argument, JsonlPlan *plan, const JsonlUnit *unit)
{
	if (jsonl_top_admits_rank(((JsonlIndexScan *) argument)->top, unit->rank))
		return true;
	jsonl_add_to_total(jsonl_plan_tally(plan), JSONL_BLOCKS_SKIPPED, 1);
	return false;
}

static bool
has_packs(Oid table, Oid source, Snapshot snapshot)
{
	JsonlStorage *storage =
		jsonl_storage_open(table, source, snapshot, AccessShareLock);
	SysScanDesc rows = jsonl_scan_directories(storage);
	bool is_found = jsonl_next_stored_row(rows, &(JsonlStoredRow){0});

	systable_endscan(rows);
	jsonl_storage_close(storage);
	return is_found;
}

/* NULL if there is no index, or if it cannot vouch for the used columns. */
static JsonlIndexScan *
open_index(const JsonlShape *shape, const JsonlOptions *options,
		   const Bitmapset *used, Snapshot snapshot)
{
	JsonlIndexScan *scan;
	JsonlDefinition *definition;
	Oid table;

	if (!jsonl_enable_index || !OidIsValid(shape->relid) || options->program)
		return NULL;
	table = jsonl_extension_table(JSONL_SUMMARIES);
	if (!OidIsValid(table) || !has_packs(table, shape->relid, snapshot))
		return NULL;
	definition = jsonl_define_index(shape);
	if (options->reject == JSONL_REJECT_RAISE ?
			bms_overlap(definition->unsteady, used) :
			definition->unsteady != NULL)
		return NULL;
	scan = palloc(sizeof(JsonlIndexScan));
	*scan = (JsonlIndexScan){
		table, shape->relid, snapshot, definition,
		.context = AllocSetContextCreate(
			CurrentMemoryContext, "jsonl_fdw index", ALLOCSET_DEFAULT_SIZES)};
	return scan;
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
	JsonlIndexScan *scan = open_index(spec->shape, spec->options,
									  bms_union(used, spec->file_test.columns),
									  node->state->es_snapshot);

	if (!scan)
		return NULL;
	spec->pattern = jsonl_pattern_of(spec->options);
	scan->live_store = spec->options->live ? spec->pattern->store : NULL;
	scan->is_remote = spec->pattern->store->is_remote;
	scan->condition = jsonl_condition_for(clauses, scan->definition, node);
	if (spec->top)
		scan->top_facet =
			jsonl_find_facet(scan->definition, spec->top->column, InvalidOid);
	scan->top = scan->top_facet ? spec->top : NULL;
	scan->needs_places = spec->in_ranges;
	scan->needs_no_column = used == NULL;
	scan->expressions = CreateExprContext(node->state);
	for (int i = 0; i < JSONL_BATCH_LINES; i++)
		scan->rows[i] = (uint16) i;
	spec->chooser = (JsonlChooser){choose, scan->top ? is_wanted : NULL, scan};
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
	ResetExprContext(scan->expressions);
}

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
take_census(const JsonlIndexScan *scan, JsonlIndexEstimate *estimate)
{
	Census census = {scan->definition, CurrentMemoryContext};
	JsonlStorage *storage = jsonl_storage_open(
		scan->table, scan->source, scan->snapshot, AccessShareLock);
	ListCell *cell;

	jsonl_visit_packs(storage, list_indexed_files, &census);
	jsonl_storage_close(storage);
	estimate->files = list_length(census.files);
	foreach(cell, census.files)
		estimate->bytes += (double) ((JsonlFile *) lfirst(cell))->state.size;
	return census.files;
}

static bool
sum_up(const JsonlCoverage *coverage, JsonlIndexEstimate *estimate)
{
	double all = 0;
	double known = 0;
	double skipped = 0;
	double rows = 0;
	double spans = 0;

	for (int i = 0; i < coverage->count; i++)
	{
		const JsonlCoveredFile *covered = &coverage->files[i];

		all += (double) covered->file.state.size;
		for (int next = 0; next < covered->count;)
		{
			Span span = take_span(covered, &next);
			double size = (double) (span.unit.stop - span.unit.start);

			known += size;
			spans++;
			rows += (double) span.rows;
			skipped += span.is_clean && !span.may_match ? size : 0;
		}
	}
	if (known == 0)
		return false;
	estimate->rows_per_byte = rows / known;
	estimate->spans_per_byte = spans / known;
	estimate->share_read = 1 - skipped / all;
	return true;
}

bool
jsonl_estimate_by_index(PlannerInfo *root, const JsonlShape *shape,
						const JsonlOptions *options, List *clauses,
						List *files, JsonlIndexEstimate *estimate)
{
	JsonlIndexScan *scan =
		ActiveSnapshotSet() ?
			open_index(shape, options, NULL, GetActiveSnapshot()) :
			NULL;
	MemoryContext caller;
	List *chosen = NIL;
	bool is_covered;

	if (!scan)
		return false;
	caller = MemoryContextSwitchTo(scan->context);
	*estimate = (JsonlIndexEstimate){0};
	if (files == NIL)
		files = take_census(scan, estimate);
	else if (options->live)
		scan->live_store = jsonl_pattern_of(options)->store;
	for (int i = 0; i < list_length(files);
		 i += (list_length(files) - 1) / MOST_ESTIMATED + 1)
		chosen = lappend(chosen, list_nth(files, i));
	scan->condition = jsonl_condition_for(
		(List *) estimate_expression_value(root, (Node *) clauses),
		scan->definition, NULL);
	scan->expressions = CreateStandaloneExprContext();
	is_covered = sum_up(look_up(scan, chosen), estimate);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scan->context);
	return is_covered;
}
