/*
 * aggregate.h
 *	  Aggregation over a source of batches, either partial or final.
 *
 *	JsonlAggregate, or PostgreSQL's own  to combine partial results
 *	  -> Gather                          if there are workers
 *		-> JsonlAggregate                this, under fdw/aggregate_node.c
 *		  -> a scan                      gives batches, not rows
 *
 * Or the node below the Gather is parallel-aware and the only one: processes
 * trade rows by their keys, and each finishes some of the groups.
 *
 * Partial results are as a parallel worker's.  One group may come many times:
 * whenever memory or its parcels are full, and for keys that are equal but
 * differ in their bytes.  With final results each comes once, so keys, and the
 * arguments of count(DISTINCT), must be equal only where their bytes are.
 *
 * Each expression is evaluated for just the rows for which the executor would
 * evaluate it, but for many rows in turn.  So none may be volatile.
 */
#ifndef JSONL_AGGREGATE_H
#define JSONL_AGGREGATE_H

#include "exec/exchange.h"
#include "exec/source.h"

typedef struct JsonlAggregation JsonlAggregation;

extern bool jsonl_can_aggregate(const Aggref *call);

/* Whether its partial result is a parcel, which only we can combine. */
static inline bool
jsonl_needs_all_values(const Aggref *call)
{
	return call->aggdistinct != NIL || call->aggorder != NIL;
}

/* Whether the operator finds just the values with the same bytes equal. */
extern bool jsonl_compares_bytes(Oid equality, Oid type, Oid collation);

/* Whether it gives the least or the greatest of its arguments. */
extern bool jsonl_is_extreme(const Aggref *call);

/* For count(column), that column: only its NULLs matter. */
extern const Var *jsonl_counted_column(const Aggref *call);

/*
 * "keys" has the positions, from 0, of the outputs to group by.  The others
 * are Aggrefs, or take their value from the group's first row.
 */
extern JsonlAggregation *
jsonl_aggregation_create(const JsonlBatchSource *source, List *outputs,
						 const Bitmapset *keys, bool is_final);

/*
 * With final results and keys: trade rows with the other processes that read
 * the source, so that each group is given by one of them.  NULL ends that.
 */
extern void jsonl_aggregation_share(JsonlAggregation *aggregation,
									JsonlExchange *exchange);

/*
 * The outputs for the next group.  They last until the next call, or until the
 * current memory context is reset.
 */
extern bool jsonl_aggregation_next(JsonlAggregation *aggregation,
								   Datum *values, bool *nulls);

/* Forget all and close its files: at the end, or for another pass. */
extern void jsonl_aggregation_restart(JsonlAggregation *aggregation);

#endif
