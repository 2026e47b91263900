/*
 * judge.c
 *	  Tells from their summaries which of a pack's blocks may hold wanted rows.
 *
 * Whatever is not known lets a block pass.  Memory is the current context's.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "index/condition.h"

typedef struct Judgement
{
	const JsonlPack *pack;
	List *facets; /* the JsonlPackedFacets that have been read */
} Judgement;

static JsonlPackedFacet *
read_facet(Judgement *judgement, const JsonlFacet *facet)
{
	JsonlPackedFacet *packed;
	ListCell *cell;

	foreach(cell, judgement->facets)
	{
		if (((JsonlPackedFacet *) lfirst(cell))->number == facet->number)
			return lfirst(cell);
	}
	packed = jsonl_packed_facet(judgement->pack, facet);
	if (packed)
		judgement->facets = lappend(judgement->facets, packed);
	return packed;
}

/* How a bound compares with a value.  A missing one lies beyond them all. */
static int
compare(JsonlCondition *condition, const JsonlSummary *summary, JsonlSide side,
		int value)
{
	if (!summary->is_bounded[side])
		return side == JSONL_LOWER ? -1 : 1;
	return DatumGetInt32(
		FunctionCall2Coll(&condition->order, condition->facet->collation,
						  summary->bounds[side], condition->values[value]));
}

static bool
may_equal(JsonlCondition *condition, JsonlPackedFacet *packed, int block)
{
	const JsonlSummary *summary = &packed->summaries[block];
	int value = 0;

	for (int end = condition->count; value < end;)
	{
		int middle = value + (end - value) / 2;

		if (compare(condition, summary, JSONL_LOWER, middle) > 0)
			value = middle + 1;
		else
			end = middle;
	}
	for (; value < condition->count &&
		   compare(condition, summary, JSONL_UPPER, value) >= 0;
		 value++)
	{
		if (!condition->hashes ||
			jsonl_summary_may_hold(packed, block, condition->hashes[value]))
			return true;
	}
	return false;
}

static bool
may_start_with(const JsonlSummary *summary, Datum value)
{
	const char *prefix = DatumGetPointer(value);

	for (JsonlSide side = 0; side < JSONL_SIDES; side++)
	{
		const char *bound = DatumGetPointer(summary->bounds[side]);
		int order = !summary->is_bounded[side] ?
						0 :
						memcmp(VARDATA_ANY(bound), VARDATA_ANY(prefix),
							   Min(VARSIZE_ANY_EXHDR(bound),
								   VARSIZE_ANY_EXHDR(prefix)));

		if (side == JSONL_LOWER ? order > 0 : order < 0)
			return false;
	}
	return true;
}

static bool
may_pass(JsonlCondition *condition, JsonlPackedFacet *packed, int block)
{
	const JsonlSummary *summary = &packed->summaries[block];

	if (condition->kind == JSONL_HAS_NULL)
		return summary->has_nulls;
	if (condition->kind == JSONL_HAS_VALUE || !summary->has_values ||
		!condition->is_known)
		return summary->has_values;
	if (condition->count == 0)
		return false;
	if (condition->kind == JSONL_DIFFERS)
		return compare(condition, summary, JSONL_LOWER, 0) != 0 ||
			   compare(condition, summary, JSONL_UPPER, 0) != 0;
	if (condition->kind != JSONL_COMPARES)
		return may_start_with(summary, *condition->values);
	switch (condition->strategy)
	{
		case BTLessStrategyNumber:
			return compare(condition, summary, JSONL_LOWER, 0) < 0;
		case BTLessEqualStrategyNumber:
			return compare(condition, summary, JSONL_LOWER, 0) <= 0;
		case BTGreaterEqualStrategyNumber:
			return compare(condition, summary, JSONL_UPPER, 0) >= 0;
		case BTGreaterStrategyNumber:
			return compare(condition, summary, JSONL_UPPER, 0) > 0;
		default:
			return may_equal(condition, packed, block);
	}
}

static void narrow(Judgement *judgement, JsonlCondition *condition,
				   bool *blocks);

static void
narrow_to_any(Judgement *judgement, List *parts, bool *blocks)
{
	int count = judgement->pack->head.block_count;
	bool *failing = memcpy(palloc(count), blocks, count);
	bool *passing = palloc(count);
	ListCell *cell;

	foreach(cell, parts)
	{
		narrow(judgement, lfirst(cell), memcpy(passing, failing, count));
		for (int i = 0; i < count; i++)
			failing[i] &= !passing[i];
	}
	for (int i = 0; i < count; i++)
		blocks[i] &= !failing[i];
}

/* Clear the flags of the blocks in which no row can meet the condition. */
static void
narrow(Judgement *judgement, JsonlCondition *condition, bool *blocks)
{
	int count = judgement->pack->head.block_count;
	JsonlPackedFacet *packed;
	ListCell *cell;

	check_stack_depth();
	if (!memchr(blocks, true, count))
		return;
	if (condition->kind == JSONL_ANY_PART)
		narrow_to_any(judgement, condition->parts, blocks);
	else if (condition->kind == JSONL_ALL_PARTS)
	{
		foreach(cell, condition->parts)
			narrow(judgement, lfirst(cell), blocks);
	}
	else if ((packed = read_facet(judgement, condition->facet)))
	{
		for (int i = 0; i < count; i++)
		{
			CHECK_FOR_INTERRUPTS();
			blocks[i] = blocks[i] && may_pass(condition, packed, i);
		}
	}
}

void
jsonl_judge_blocks(JsonlCondition *condition, const JsonlPack *pack,
				   JsonlVerdictOnBlock *verdicts)
{
	bool *blocks = palloc(pack->head.block_count);

	for (int i = 0; i < pack->head.block_count; i++)
		blocks[i] = verdicts[i].may_match;
	narrow(&(Judgement){pack}, condition, blocks);
	for (int i = 0; i < pack->head.block_count; i++)
		verdicts[i].may_match = blocks[i];
}

static int64
rank_of_bound(const JsonlTopN *top, const JsonlSummary *summary,
			  JsonlSide side)
{
	Assert(summary->is_bounded[side] == summary->has_values);
	return jsonl_top_rank(
		top, jsonl_sign_extended(top->type, summary->bounds[side]),
		!summary->has_values);
}

void
jsonl_rank_blocks(const JsonlTopN *top, const JsonlFacet *facet,
				  const JsonlPack *pack, JsonlVerdictOnBlock *verdicts)
{
	const JsonlPackedFacet *packed = jsonl_packed_facet(pack, facet);
	JsonlSide best = top->is_descending ? JSONL_UPPER : JSONL_LOWER;

	for (int i = 0; packed && i < pack->head.block_count; i++)
	{
		const JsonlSummary *summary = &packed->summaries[i];

		verdicts[i].rank = summary->has_nulls && top->nulls_first ?
							   jsonl_top_rank(top, 0, true) :
							   rank_of_bound(top, summary, best);
		verdicts[i].worst_rank =
			rank_of_bound(top, summary, JSONL_UPPER - best);
	}
}
