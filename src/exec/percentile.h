/*
 * percentile.h
 *	  percentile_disc() and percentile_cont(), without sorting.
 */
#ifndef JSONL_EXEC_PERCENTILE_H
#define JSONL_EXEC_PERCENTILE_H

#include "exec/functions.h"

typedef struct JsonlPercentile JsonlPercentile;

/* Whether it is one of those, at constant fractions of numbers or times. */
extern bool jsonl_is_plain_percentile(const Aggref *call);

extern JsonlPercentile *jsonl_percentile_create(const Aggref *call,
												MemoryContext result_context);

/* Take the values, as jsonl_aggregate_advance() would. */
extern void jsonl_percentile_add(JsonlPercentile *percentile,
								 const JsonlBatch *batch, JsonlVector vector,
								 JsonlPartial *states, const uint32 *places);

/* Set each state's value to its result, if there are states; forget all. */
extern void jsonl_percentile_finish(JsonlPercentile *percentile,
									JsonlPartial *states);

#endif
