/*
 * functions.h
 *	  The state of one aggregate for one group, and what advances it.
 */
#ifndef JSONL_EXEC_FUNCTIONS_H
#define JSONL_EXEC_FUNCTIONS_H

#include "exec/source.h"

/* Zero is the state of a group without rows. */
typedef struct JsonlPartial
{
	int64 count; /* of the values taken */
	union
	{
		int64 integer;
		double real;
	} sum;
	Datum value;
	int scale;	 /* the greatest of the numerics in the sum */
	bool isnull; /* for a value from the group's first row */
} JsonlPartial;

typedef struct JsonlAggregate JsonlAggregate;

/*
 * For one of the "outputs" that is no key.  States point into "state_context".
 */
extern JsonlAggregate *jsonl_aggregate_create(Expr *output, List *outputs,
											  const JsonlBatchSource *source,
											  MemoryContext state_context);

/* Each row goes to states[places[row]], or to states[0] without "places". */
extern void jsonl_aggregate_advance(JsonlAggregate *aggregate,
									JsonlBatch batch, JsonlPartial *states,
									const uint32 *places);

/* The bytes of values that it has put in parcels since it last finished. */
extern size_t jsonl_aggregate_parcelled(const JsonlAggregate *aggregate);

/* After the last rows and before any result; with no "states", instead. */
extern void jsonl_aggregate_finish(JsonlAggregate *aggregate,
								   JsonlPartial *states);

/* Partial or final, as the Aggref says. */
extern Datum jsonl_aggregate_result(JsonlAggregate *aggregate,
									JsonlPartial *state, bool *isnull);

#endif
