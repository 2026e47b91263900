/*
 * lookup.c
 *	  A source that joins each row with those of a small table, by hashing.
 *
 * The inner rows are grouped by their keys, in the groups' context.  An outer
 * batch is given with each row's first match, then those rows that have a
 * second with that, and so on.  So outer values are never copied.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/datum.h"

#include "exec/groups.h"
#include "exec/lookup.h"
#include "exec/terms.h"
#include "row/narrow.h"

/* All of a batch's rows may have the same match, and terms copy from each. */
#define MOST_MATCHED_BYTES ((size_t) 1024 * 1024)

/* A group's state has the first in its "value". */
typedef struct Match
{
	const struct Match *next;
	NullableDatum columns[FLEXIBLE_ARRAY_MEMBER];
} Match;

typedef struct Lookup
{
	JoinType type;
	TupleDesc inner_type;
	JsonlIntake *inner;
	JsonlIntake *outer;
	List *inner_keys; /* JsonlTerms, which take turns as the groups' keys */
	List *outer_keys;
	JsonlGroups groups;
	Match *no_match; /* all NULL */
	size_t widest;	 /* the bytes of the largest inner row */

	JsonlBatch waiting; /* the outer rows that are yet to be looked up */
	int outer_width;
	JsonlVector *columns;
	JsonlBatch batch;
	uint16 rows[JSONL_BATCH_LINES];
	const Match *matches[JSONL_BATCH_LINES]; /* of the batch's rows */
} Lookup;

static Match *
make_match(const Lookup *lookup)
{
	return palloc(offsetof(Match, columns) +
				  lookup->inner_type->natts * sizeof(NullableDatum));
}

static void
keep_inner_row(Lookup *lookup, const JsonlBatch *batch, int row,
			   JsonlPartial *state)
{
	MemoryContext caller = MemoryContextSwitchTo(lookup->groups.context);
	Match *match = make_match(lookup);
	size_t width = 0;

	for (int i = 0; i < lookup->inner_type->natts; i++)
	{
		const FormData_pg_attribute *type =
			TupleDescAttr(lookup->inner_type, i);
		JsonlVector vector = batch->columns[i];

		match->columns[i] = (NullableDatum){0, vector.nulls[row]};
		if (vector.nulls[row])
			continue;
		match->columns[i].value =
			datumCopy(vector.values[row], type->attbyval, type->attlen);
		width +=
			datumGetSize(vector.values[row], type->attbyval, type->attlen);
	}
	lookup->widest = Max(lookup->widest, width);
	match->next = (Match *) DatumGetPointer(state->value);
	state->value = PointerGetDatum(match);
	MemoryContextSwitchTo(caller);
}

static void
read_inner_rows(Lookup *lookup)
{
	JsonlGroups *groups = &lookup->groups;
	JsonlBatch waiting = {0};

	groups->keys = lookup->inner_keys;
	while (waiting.count > 0 || jsonl_intake_next(lookup->inner, &waiting))
	{
		JsonlBatch batch = waiting;
		const uint32 *places;

		CHECK_FOR_INTERRUPTS();
		if (batch.count == 0)
			continue;
		places = jsonl_groups_find(groups, &batch);
		for (int i = 0; i < batch.count; i++)
			keep_inner_row(lookup, &batch, batch.rows[i],
						   &groups->states[places[batch.rows[i]]]);
		jsonl_drop_first_rows(&waiting, batch.count);
	}
	groups->keys = lookup->outer_keys;
	groups->is_closed = true;
}

static void
find_first_matches(Lookup *lookup)
{
	JsonlBatch outer = lookup->waiting;
	int most_rows = (int) (MOST_MATCHED_BYTES / (lookup->widest + 1)) + 1;
	const uint32 *places;
	bool keeps_unmatched = IS_OUTER_JOIN(lookup->type);
	bool keeps_matched = lookup->type != JOIN_ANTI;
	int count = 0;

	outer.count = Min(outer.count, most_rows);
	places = jsonl_groups_find(&lookup->groups, &outer);
	jsonl_drop_first_rows(&lookup->waiting, outer.count);
	memcpy(lookup->columns, outer.columns,
		   lookup->outer_width * sizeof(JsonlVector));
	for (int i = 0; i < outer.count; i++)
	{
		uint32 place = places[outer.rows[i]];
		bool is_matched = place != JSONL_NO_PLACE;

		lookup->rows[count] = outer.rows[i];
		lookup->matches[count] =
			is_matched ?
				(Match *) DatumGetPointer(lookup->groups.states[place].value) :
				lookup->no_match;
		count += is_matched ? keeps_matched : keeps_unmatched;
	}
	lookup->batch.count = count;
}

static void
find_further_matches(Lookup *lookup)
{
	int count = 0;

	for (int i = 0; i < lookup->batch.count && lookup->type != JOIN_SEMI; i++)
	{
		lookup->rows[count] = lookup->rows[i];
		lookup->matches[count] = lookup->matches[i]->next;
		count += lookup->matches[count] != NULL;
	}
	lookup->batch.count = count;

	/* Each reading of an unbuilt value's member takes the reader's memory. */
	for (int i = 0; i < lookup->outer_width; i++)
		jsonl_build_values(lookup->columns[i], lookup->rows, count);
}

static const JsonlBatch *
next_batch(void *argument)
{
	Lookup *lookup = argument;
	JsonlBatch *batch = &lookup->batch;

	if (!lookup->groups.is_closed)
		read_inner_rows(lookup);
	find_further_matches(lookup);
	if (batch->count == 0 && lookup->waiting.count == 0 &&
		((lookup->groups.count == 0 && !IS_OUTER_JOIN(lookup->type)) ||
		 !jsonl_intake_next(lookup->outer, &lookup->waiting)))
		return NULL;
	if (batch->count == 0 && lookup->waiting.count > 0)
		find_first_matches(lookup);
	for (int column = 0; column < lookup->inner_type->natts; column++)
	{
		JsonlVector vector = lookup->columns[lookup->outer_width + column];

		for (int i = 0; i < batch->count; i++)
		{
			NullableDatum found = lookup->matches[i]->columns[column];

			vector.values[lookup->rows[i]] = found.value;
			vector.nulls[lookup->rows[i]] = found.isnull;
		}
	}
	return batch;
}

static void
restart(void *argument)
{
	Lookup *lookup = argument;

	jsonl_groups_reset(&lookup->groups);
	lookup->waiting.count = lookup->batch.count = 0;
}

/* With no group for a NULL key, none finds a match. */
static void
prepare_keys(Lookup *lookup, const JsonlLookupSpec *spec,
			 const JsonlBatchSource *outer)
{
	JsonlBatchSource inner = jsonl_source_of_plan(spec->inner);
	ListCell *outer_key;
	ListCell *inner_key;

	forboth(outer_key, spec->outer_keys, inner_key, spec->inner_keys)
	{
		NullTest *test = makeNode(NullTest);

		test->arg = lfirst(inner_key);
		test->nulltesttype = IS_NOT_NULL;
		inner.conditions = lappend(inner.conditions, test);
		lookup->inner_keys = lappend(
			lookup->inner_keys, jsonl_term_create(lfirst(inner_key), &inner));
		lookup->outer_keys = lappend(
			lookup->outer_keys, jsonl_term_create(lfirst(outer_key), outer));
	}
	lookup->inner = jsonl_intake_create(&inner);
	jsonl_groups_init(&lookup->groups, lookup->inner_keys, 1, NULL);
}

JsonlBatchSource
jsonl_lookup(const JsonlBatchSource *outer, const JsonlLookupSpec *spec)
{
	Lookup *lookup = palloc0(sizeof(Lookup));
	int outer_width = spec->first_attno - 1;

	lookup->type = spec->type;
	lookup->inner_type = ExecGetResultType(spec->inner);
	lookup->outer = jsonl_intake_create(outer);
	lookup->outer_width = outer_width;
	prepare_keys(lookup, spec, outer);
	lookup->no_match = make_match(lookup);
	lookup->no_match->next = NULL;
	lookup->columns = palloc0((outer_width + lookup->inner_type->natts) *
							  sizeof(JsonlVector));
	for (int i = 0; i < lookup->inner_type->natts; i++)
	{
		lookup->no_match->columns[i] = (NullableDatum){0, true};
		lookup->columns[outer_width + i] = jsonl_make_vector();
	}
	lookup->batch = (JsonlBatch){0, lookup->rows, lookup->columns};
	return (JsonlBatchSource){.next = next_batch,
							  .restart = restart,
							  .argument = lookup,
							  .padded = outer->padded,
							  .estate = outer->estate};
}
