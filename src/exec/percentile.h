/*
 * percentile.h
 *	  percentile_disc() and percentile_cont(), without sorting.
 */
#ifndef JSONL_EXEC_PERCENTILE_H
#define JSONL_EXEC_PERCENTILE_H

#include "exec/functions.h"

typedef struct JsonlPercentile JsonlPercentile;

/* Whether it is one of those, at a constant fraction of numbers or times. */
extern bool jsonl_is_plain_percentile(const Aggref *call);

extern JsonlPercentile *jsonl_percentile_create(const Aggref *call);

/* Take the values, as jsonl_aggregate_advance() would. */
extern void jsonl_percentile_add(JsonlPercentile *percentile,
								 const JsonlBatch *batch, JsonlVector vector,
								 JsonlPartial *states, const uint32 *places);

/* Set each state's value to its result, unless "states" is NULL; forget all.
 */
extern void jsonl_percentile_finish(JsonlPercentile *percentile,
									JsonlPartial *states);

#endif
