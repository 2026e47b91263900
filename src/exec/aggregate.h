/*
 * aggregate.h
 *	  Partial aggregation over a source of batches.
 *
 *	Finalize Aggregate                   PostgreSQL's own
 *	  -> Custom Scan (JsonlAggregate)    this, under fdw/aggregate_node.c
 *		-> a scan                        gives batches, not rows
 *
 * The results are partial, as a parallel worker's are.  So one group may come
 * many times: whenever memory is full, and for keys that are equal but differ
 * in their bytes.  Final functions and HAVING are left to the node above.
 *
 * Each expression is evaluated for just the rows for which the executor would
 * evaluate it, but for many rows in turn.  So none may be volatile.
 */
#ifndef JSONL_AGGREGATE_H
#define JSONL_AGGREGATE_H

#include "exec/source.h"

typedef struct JsonlAggregation JsonlAggregation;

extern bool jsonl_can_aggregate(const Aggref *call);

/* Whether it gives the least or the greatest of its arguments. */
extern bool jsonl_is_extreme(const Aggref *call);

/* Whether it only needs to know which of its arguments are NULL. */
extern bool jsonl_only_counts(const Aggref *call);

/*
 * "keys" has the positions, from 0, of the outputs to group by.  The others
 * are partial Aggrefs, or take their value from the group's first row.
 */
extern JsonlAggregation *
jsonl_aggregation_create(const JsonlBatchSource *source, List *outputs,
						 const Bitmapset *keys);

/*
 * The outputs for the next group.  They last until the next call, or until the
 * current memory context is reset.
 */
extern bool jsonl_aggregation_next(JsonlAggregation *aggregation,
								   Datum *values, bool *nulls);

/* Forget all, for a source that starts again. */
extern void jsonl_aggregation_restart(JsonlAggregation *aggregation);

#endif
