/*
 * distinct.c
 *	  count(DISTINCT), by a table of the pairs of group and value seen so far.
 *
 * The pairs are the keys of groups without states.  Once those fill their
 * memory, new pairs wait in temporary files until the input has ended.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"

#include "exec/distinct.h"
#include "exec/groups.h"
#include "exec/terms.h"

enum
{
	PLACE,
	VALUE
};

struct JsonlDistinct
{
	JsonlGroups pairs;
	Datum places[JSONL_BATCH_LINES];
	bool no_nulls[JSONL_BATCH_LINES];
};

JsonlDistinct *
jsonl_distinct_create(Oid type, bool is_padded)
{
	JsonlDistinct *distinct = palloc0(sizeof(JsonlDistinct));
	Var *place = makeVar(1, PLACE + 1, INT8OID, -1, InvalidOid, 0);
	Var *value = makeVar(1, VALUE + 1, type, -1, InvalidOid, 0);
	JsonlBatchSource source = {
		.padded = is_padded ? bms_make_singleton(value->varattno) : NULL};

	jsonl_groups_init(&distinct->pairs,
					  list_make2(jsonl_term_create((Expr *) place, &source),
								 jsonl_term_create((Expr *) value, &source)),
					  0, jsonl_spill_create(list_make2(place, value), NIL));
	return distinct;
}

static void
count_new_pairs(JsonlGroups *pairs, JsonlBatch batch, JsonlPartial *states)
{
	uint32 first_new = pairs->count;
	bool isnull;

	/* Columns never cut a batch short. */
	jsonl_groups_find(pairs, &batch);
	jsonl_groups_spill_strays(pairs, &batch);
	for (uint32 pair = first_new; pair < pairs->count; pair++)
		states[DatumGetInt64(jsonl_group_key(pairs, pair, PLACE, &isnull))]
			.count++;
}

void
jsonl_distinct_add(JsonlDistinct *distinct, const JsonlBatch *batch,
				   JsonlVector vector, JsonlPartial *states,
				   const uint32 *places)
{
	JsonlVector columns[] = {
		[PLACE] = {distinct->places, distinct->no_nulls}, [VALUE] = vector};
	uint16 rows[JSONL_BATCH_LINES];
	JsonlBatch pairs = {0, rows, columns};

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];

		distinct->places[row] = Int64GetDatum(places ? places[row] : 0);
		rows[pairs.count] = (uint16) row;
		pairs.count += !vector.nulls[row];
	}
	count_new_pairs(&distinct->pairs, pairs, states);
}

void
jsonl_distinct_finish(JsonlDistinct *distinct, JsonlPartial *states)
{
	JsonlGroups *pairs = &distinct->pairs;
	const JsonlBatch *batch;

	while (jsonl_spill_next_part(pairs->spill))
	{
		jsonl_groups_reset(pairs);
		while (states &&
			   (batch = jsonl_spill_next_batch(pairs->spill)) != NULL)
		{
			CHECK_FOR_INTERRUPTS();
			count_new_pairs(pairs, *batch, states);
		}
	}
	jsonl_groups_reset(pairs);
}
