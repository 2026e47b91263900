/*
 * aggregate.c
 *	  The loop that takes batches into groups, and gives the groups out.
 *
 *	source -> conditions -> groups of the keys -> each aggregate
 *
 * It runs until the source ends or the groups fill their memory; then they are
 * all given out, and forgotten.  What a batch needs is in batch_context.
 */
#include "postgres.h"

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "exec/aggregate.h"
#include "exec/groups.h"
#include "exec/terms.h"

struct JsonlAggregation
{
	JsonlBatchSource source;
	bool source_is_done;
	List *conditions; /* JsonlTerms */
	List *aggregates; /* for the outputs that are no keys */
	int output_count;
	const Bitmapset *keys;
	JsonlGroups groups;
	uint32 groups_given;

	MemoryContext batch_context;
	JsonlBatch waiting; /* the rows of the batch that are in no group yet */
	int most_rows;		/* to try at once; fewer after large keys */
	uint16 rows[JSONL_BATCH_LINES];
};

JsonlAggregation *
jsonl_aggregation_create(const JsonlBatchSource *source, List *outputs,
						 const Bitmapset *keys)
{
	JsonlAggregation *aggregation = palloc0(sizeof(JsonlAggregation));
	List *terms = NIL;
	ListCell *cell;

	aggregation->source = *source;
	aggregation->output_count = list_length(outputs);
	aggregation->keys = keys;
	aggregation->most_rows = JSONL_BATCH_LINES;
	aggregation->batch_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw aggregation", ALLOCSET_DEFAULT_SIZES);
	foreach(cell, source->conditions)
		aggregation->conditions = lappend(
			aggregation->conditions, jsonl_term_create(lfirst(cell), source));
	for (int key = -1; (key = bms_next_member(keys, key)) >= 0;)
		terms =
			lappend(terms, jsonl_term_create(list_nth(outputs, key), source));
	jsonl_groups_init(&aggregation->groups, terms,
					  list_length(outputs) - list_length(terms));
	foreach(cell, outputs)
	{
		if (!bms_is_member(foreach_current_index(cell), keys))
			aggregation->aggregates =
				lappend(aggregation->aggregates,
						jsonl_aggregate_create(lfirst(cell), outputs, source,
											   aggregation->groups.context));
	}
	return aggregation;
}

/* The executor does not run the scan, so we count its rows and time. */
static void
read_batch(JsonlAggregation *aggregation)
{
	Instrumentation *instrument = aggregation->source.instrument;
	JsonlBatch *waiting = &aggregation->waiting;
	const JsonlBatch *scanned;
	ListCell *cell;

	Assert(waiting->count == 0 && !aggregation->source_is_done);
	if (instrument)
		InstrStartNode(instrument);
	scanned = aggregation->source.next(aggregation->source.argument);
	aggregation->source_is_done = scanned == NULL;
	if (scanned)
	{
		*waiting = *scanned;
		foreach(cell, aggregation->conditions)
			*waiting =
				jsonl_term_filter(lfirst(cell), *waiting, aggregation->rows);
		if (instrument)
			instrument->nfiltered1 += scanned->count - waiting->count;
	}
	if (instrument)
		InstrStopNode(instrument, waiting->count);
}

static void
take_waiting_rows(JsonlAggregation *aggregation)
{
	JsonlGroups *groups = &aggregation->groups;
	JsonlBatch batch = aggregation->waiting;
	int tried = Min(batch.count, aggregation->most_rows);
	const uint32 *places;
	ListCell *cell;

	/* Where one key cuts the batch short, the work on the others is lost. */
	batch.count = tried;
	places = jsonl_groups_find(groups, &batch);
	aggregation->most_rows =
		Min(JSONL_BATCH_LINES,
			2 * (batch.count < tried ? batch.count : aggregation->most_rows));

	foreach(cell, aggregation->aggregates)
		jsonl_aggregate_advance(lfirst(cell), batch,
								groups->states + foreach_current_index(cell),
								places);
	jsonl_drop_first_rows(&aggregation->waiting, batch.count);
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
fill_groups(JsonlAggregation *aggregation)
{
	MemoryContext caller = MemoryContextSwitchTo(aggregation->batch_context);

	jsonl_groups_reset(&aggregation->groups);
	aggregation->groups_given = 0;
	while (!aggregation->source_is_done && !is_full(&aggregation->groups))
	{
		CHECK_FOR_INTERRUPTS();
		if (aggregation->waiting.count == 0)
			read_batch(aggregation);
		if (aggregation->waiting.count > 0)
			take_waiting_rows(aggregation);
		MemoryContextReset(aggregation->batch_context);
	}
	MemoryContextSwitchTo(caller);
}

bool
jsonl_aggregation_next(JsonlAggregation *aggregation, Datum *values,
					   bool *nulls)
{
	JsonlGroups *groups = &aggregation->groups;
	JsonlPartial *states;
	uint32 group;
	int key = 0;

	if (aggregation->groups_given == groups->count)
		fill_groups(aggregation);
	if (groups->count == 0)
		return false;

	group = aggregation->groups_given++;
	states = groups->states + (size_t) group * groups->state_count;
	for (int i = 0; i < aggregation->output_count; i++)
	{
		if (bms_is_member(i, aggregation->keys))
			values[i] = jsonl_group_key(groups, group, key++, &nulls[i]);
		else
			values[i] = jsonl_aggregate_result(
				list_nth(aggregation->aggregates, i - key), &states[i - key],
				&nulls[i]);
	}
	return true;
}

void
jsonl_aggregation_restart(JsonlAggregation *aggregation)
{
	jsonl_groups_reset(&aggregation->groups);
	aggregation->groups_given = 0;
	aggregation->waiting.count = 0;
	aggregation->source_is_done = false;
}
