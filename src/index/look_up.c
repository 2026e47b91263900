/*
 * look_up.c
 *	  Opens a table's index, and asks it about files.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/catalog.h"
#include "base/settings.h"
#include "index/look_up.h"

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

JsonlLookUp *
jsonl_open_index(const JsonlShape *shape, const JsonlOptions *options,
				 const Bitmapset *used, Snapshot snapshot)
{
	JsonlLookUp *index;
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
	index = palloc(sizeof(JsonlLookUp));
	*index = (JsonlLookUp){
		table, shape->relid, snapshot, definition,
		.context = AllocSetContextCreate(
			CurrentMemoryContext, "jsonl_fdw index", ALLOCSET_DEFAULT_SIZES)};
	return index;
}

void
jsonl_ask_for_top(JsonlLookUp *index, const JsonlTopN *top)
{
	if (top)
		index->top_facet =
			jsonl_find_facet(index->definition, top->column, InvalidOid);
	index->top = index->top_facet ? top : NULL;
}

static void
judge_pack(void *argument, const JsonlPack *pack,
		   JsonlVerdictOnBlock *verdicts)
{
	JsonlLookUp *index = argument;

	if (index->condition && !index->has_operands)
	{
		MemoryContext caller = MemoryContextSwitchTo(index->context);

		index->operands_failed =
			!jsonl_evaluate_operands(index->condition, index->expressions);
		index->has_operands = true;
		MemoryContextSwitchTo(caller);
	}
	if (index->condition && !index->operands_failed)
		jsonl_judge_blocks(index->condition, pack, verdicts);
	if (index->top)
		jsonl_rank_blocks(index->top, index->top_facet, pack, verdicts);
}

JsonlCoverage *
jsonl_look_up(JsonlLookUp *index, List *files)
{
	JsonlCoverage *coverage = jsonl_coverage_create(index->definition, files);
	JsonlStorage *storage = jsonl_storage_open(
		index->table, index->source, index->snapshot, AccessShareLock);

	coverage->store = index->live_store;
	coverage->judge = judge_pack;
	coverage->argument = index;
	index->has_operands = false;
	jsonl_find_coverage(coverage, storage);
	jsonl_storage_close(storage);
	return coverage;
}

JsonlBlockSpan
jsonl_take_span(const JsonlCoveredFile *covered, int *next)
{
	JsonlBlockSpan span = {jsonl_unit_at(&covered->blocks[*next].block),
						   .is_clean = true};

	span.unit.rank = PG_INT64_MAX;
	span.worst_rank = PG_INT64_MIN;
	do
	{
		const JsonlKnownBlock *known = &covered->blocks[(*next)++];

		span.rows += known->block.rows;
		span.worst_rank = Max(span.worst_rank, known->verdict.worst_rank);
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
