/*
 * tuples.c
 *	  A source that makes batches of any plan's rows.
 *
 * A batch's values are copied to a context of its own.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "exec/source.h"
#include "row/filter.h"

/* While a batch is worked on, no one empties the workers' queues. */
#define MOST_BATCH_BYTES ((size_t) 32 * 1024)

typedef struct Tuples
{
	PlanState *plan;
	bool has_ended; /* which is yet to be told */
	MemoryContext context;
	JsonlBatch batch;
} Tuples;

static void
copy_row(Tuples *tuples, TupleTableSlot *slot, int row)
{
	MemoryContext caller = MemoryContextSwitchTo(tuples->context);

	slot_getallattrs(slot);
	for (int i = 0; i < slot->tts_nvalid; i++)
	{
		const FormData_pg_attribute *type =
			TupleDescAttr(slot->tts_tupleDescriptor, i);
		JsonlVector vector = tuples->batch.columns[i];
		Datum value = slot->tts_values[i];

		vector.nulls[row] = slot->tts_isnull[i];
		if (vector.nulls[row])
			continue;
		if (type->attbyval)
			vector.values[row] = jsonl_sign_extended(type->atttypid, value);
		else if (type->attlen == -1)
			vector.values[row] = PointerGetDatum(PG_DETOAST_DATUM_COPY(value));
		else
			vector.values[row] = datumCopy(value, false, type->attlen);
	}
	MemoryContextSwitchTo(caller);
}

static const JsonlBatch *
next_batch(void *argument)
{
	Tuples *tuples = argument;
	MemoryContext caller;
	int count = 0;

	MemoryContextReset(tuples->context);
	caller = MemoryContextSwitchTo(tuples->plan->state->es_query_cxt);
	while (!tuples->has_ended && count < JSONL_BATCH_LINES &&
		   MemoryContextMemAllocated(tuples->context, false) <
			   MOST_BATCH_BYTES)
	{
		TupleTableSlot *slot = ExecProcNode(tuples->plan);

		tuples->has_ended = TupIsNull(slot);
		if (!tuples->has_ended)
			copy_row(tuples, slot, count++);
	}
	MemoryContextSwitchTo(caller);
	tuples->batch.count = count;
	tuples->has_ended &= count > 0;
	return count > 0 ? &tuples->batch : NULL;
}

JsonlBatchSource
jsonl_source_of_plan(PlanState *plan)
{
	Tuples *tuples = palloc0(sizeof(Tuples));
	int width = ExecGetResultType(plan)->natts;
	JsonlVector *columns = palloc(width * sizeof(JsonlVector));

	for (int i = 0; i < width; i++)
		columns[i] = jsonl_make_vector();
	tuples->plan = plan;
	tuples->context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw tuples", ALLOCSET_DEFAULT_SIZES);
	tuples->batch = jsonl_make_batch(columns);
	return (JsonlBatchSource){
		.next = next_batch, .argument = tuples, .estate = plan->state};
}
