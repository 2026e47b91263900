/*
 * aggregate.c
 *	  The loop that takes batches into groups, and gives the groups out.
 *
 *	source -> conditions -> groups of the keys -> each aggregate
 *
 * It runs until the input ends; then the groups are given out, and forgotten.
 * If they fill their memory first, partial ones are given out at once.  Final
 * ones go on, and the rows of other groups become further inputs, by way of a
 * spill.  Processes that share their groups put every row in the spill first.
 * What a batch needs is in batch_context.
 */
#include "postgres.h"

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "exec/aggregate.h"
#include "exec/groups.h"
#include "exec/terms.h"

/* A worker whose queue is full must wait, and that holds 64 kB. */
#define PARCEL_BYTES 16384
#define PARCEL_BYTES_PER_GROUP 64

struct JsonlAggregation
{
	JsonlIntake *intake;
	JsonlExchange *exchange; /* or NULL */
	bool input_is_done;
	bool reads_spill; /* since the source has ended */
	List *aggregates; /* for the outputs that are no keys */
	int output_count;
	const Bitmapset *keys;
	JsonlGroups groups;
	uint32 groups_given;

	MemoryContext batch_context;
	JsonlBatch waiting; /* the rows of the batch that are in no group yet */
	int most_rows;		/* to try at once; fewer after large keys */
};

/* A source need not give the values of a column that is only counted. */
static JsonlSpill *
spill_for(List *outputs)
{
	List *valued = NIL;
	List *counted = NIL;
	ListCell *cell;

	foreach(cell, outputs)
	{
		Aggref *call = lfirst(cell);
		const Var *column =
			IsA(call, Aggref) ? jsonl_counted_column(call) : NULL;

		if (column)
		{
			counted = lappend(counted, (Var *) column);
			valued = lappend(valued, call->aggfilter);
		}
		else
			valued = lappend(valued, call);
	}
	return jsonl_spill_create(
		pull_var_clause((Node *) valued, PVC_RECURSE_AGGREGATES), counted);
}

JsonlAggregation *
jsonl_aggregation_create(const JsonlBatchSource *source, List *outputs,
						 const Bitmapset *keys, bool is_final)
{
	JsonlAggregation *aggregation = palloc0(sizeof(JsonlAggregation));
	List *terms = NIL;
	ListCell *cell;

	aggregation->intake = jsonl_intake_create(source);
	aggregation->output_count = list_length(outputs);
	aggregation->keys = keys;
	aggregation->most_rows = JSONL_BATCH_LINES;
	aggregation->batch_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw aggregation", ALLOCSET_DEFAULT_SIZES);
	for (int key = -1; (key = bms_next_member(keys, key)) >= 0;)
		terms =
			lappend(terms, jsonl_term_create(list_nth(outputs, key), source));
	jsonl_groups_init(&aggregation->groups, terms,
					  list_length(outputs) - list_length(terms),
					  is_final ? spill_for(outputs) : NULL);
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

void
jsonl_aggregation_share(JsonlAggregation *aggregation, JsonlExchange *exchange)
{
	Assert(aggregation->groups.spill && aggregation->groups.keys != NIL);
	aggregation->exchange = exchange;
}

static void
read_spill(JsonlAggregation *aggregation)
{
	const JsonlBatch *batch =
		jsonl_spill_next_batch(aggregation->groups.spill);

	aggregation->input_is_done = batch == NULL;
	if (batch)
		aggregation->waiting = *batch;
}

static void
take_waiting_rows(JsonlAggregation *aggregation)
{
	JsonlGroups *groups = &aggregation->groups;
	JsonlBatch batch = aggregation->waiting;
	int tried = Min(batch.count, aggregation->most_rows);
	const uint32 *places;
	ListCell *cell;

	batch.count = tried;
	places = jsonl_groups_find(groups, &batch);
	aggregation->most_rows =
		jsonl_rows_to_try(aggregation->most_rows, tried, batch.count);

	jsonl_drop_first_rows(&aggregation->waiting, batch.count);

	jsonl_groups_spill_unplaced(groups, &batch);
	foreach(cell, aggregation->aggregates)
		jsonl_aggregate_advance(lfirst(cell), batch,
								groups->states + foreach_current_index(cell),
								places);
}

/* Returns false if there is no input left. */
static bool
turn_to_input(JsonlAggregation *aggregation)
{
	JsonlSpill *spill = aggregation->groups.spill;

	if (aggregation->exchange && !aggregation->input_is_done)
	{
		aggregation->input_is_done =
			!jsonl_spill_share(spill, aggregation->exchange);
		aggregation->groups.is_closed = !aggregation->input_is_done;
	}
	if (aggregation->input_is_done && spill && jsonl_spill_next_part(spill))
	{
		aggregation->reads_spill = true;
		aggregation->input_is_done = false;
	}
	return !aggregation->input_is_done;
}

/* Parcels go out early, so that the leader takes them while workers scan. */
static bool
should_give_out(const JsonlAggregation *aggregation)
{
	const JsonlGroups *groups = &aggregation->groups;
	size_t parcelled = 0;
	ListCell *cell;

	if (groups->spill)
		return false;
	foreach(cell, aggregation->aggregates)
		parcelled += jsonl_aggregate_parcelled(lfirst(cell));
	return jsonl_groups_are_full(groups) ||
		   parcelled >= Min(Max(PARCEL_BYTES, (size_t) groups->count *
												  PARCEL_BYTES_PER_GROUP),
							get_hash_memory_limit());
}

/* Returns false if there was no input left. */
static bool
fill_groups(JsonlAggregation *aggregation)
{
	JsonlGroups *groups = &aggregation->groups;
	MemoryContext caller;
	ListCell *cell;

	jsonl_groups_reset(groups);
	aggregation->groups_given = 0;
	if (!turn_to_input(aggregation))
		return false;
	caller = MemoryContextSwitchTo(aggregation->batch_context);

	/* Without keys, the one final group is there even if it has no rows. */
	if (groups->spill && groups->keys == NIL)
		jsonl_groups_find(groups, &aggregation->waiting);
	while (!aggregation->input_is_done && !should_give_out(aggregation))
	{
		CHECK_FOR_INTERRUPTS();
		if (aggregation->waiting.count > 0)
			take_waiting_rows(aggregation);
		else if (aggregation->reads_spill)
			read_spill(aggregation);
		else
			aggregation->input_is_done =
				!jsonl_intake_next(aggregation->intake, &aggregation->waiting);
		MemoryContextReset(aggregation->batch_context);
	}
	foreach(cell, aggregation->aggregates)
		jsonl_aggregate_finish(
			lfirst(cell), groups->count > 0 ?
							  groups->states + foreach_current_index(cell) :
							  NULL);
	MemoryContextSwitchTo(caller);
	return true;
}

bool
jsonl_aggregation_next(JsonlAggregation *aggregation, Datum *values,
					   bool *nulls)
{
	JsonlGroups *groups = &aggregation->groups;
	JsonlPartial *states;
	uint32 group;
	int key = 0;

	while (aggregation->groups_given == groups->count)
	{
		if (!fill_groups(aggregation))
			return false;
	}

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
	ListCell *cell;

	foreach(cell, aggregation->aggregates)
		jsonl_aggregate_finish(lfirst(cell), NULL);
	if (aggregation->groups.spill)
		jsonl_spill_reset(aggregation->groups.spill);
	jsonl_groups_reset(&aggregation->groups);
	aggregation->groups_given = 0;
	aggregation->reads_spill = false;
	aggregation->waiting.count = 0;
	aggregation->input_is_done = false;
}
