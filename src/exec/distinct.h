/*
 * distinct.h
 *	  count(DISTINCT), by a set of the pairs of group and value seen so far.
 */
#ifndef JSONL_EXEC_DISTINCT_H
#define JSONL_EXEC_DISTINCT_H

#include "exec/functions.h"

typedef struct JsonlDistinct JsonlDistinct;

extern JsonlDistinct *jsonl_distinct_create(Oid type);

/* Count each new value in its state, as jsonl_aggregate_advance() would. */
extern void jsonl_distinct_add(JsonlDistinct *distinct,
							   const JsonlBatch *batch, JsonlVector vector,
							   JsonlPartial *states, const uint32 *places);

/* Count those that had to wait, unless "states" is NULL, and forget all. */
extern void jsonl_distinct_finish(JsonlDistinct *distinct,
								  JsonlPartial *states);

#endif
