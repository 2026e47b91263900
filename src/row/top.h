/*
 * top.h
 *	  Drops the rows that cannot be among the first of ORDER BY ... LIMIT.
 *
 * Only the first sort key is known here, so ties are kept.
 */
#ifndef JSONL_TOP_H
#define JSONL_TOP_H

#include "json/scanner.h"
#include "row/filter.h"

typedef struct JsonlTopN
{
	int column;
	Oid type; /* one with an order key */
	bool is_descending;
	bool nulls_first;
	int limit;

	/* The best ranks of the rows handed out: a heap, the worst on top. */
	int count;
	int64 *ranks;
	bool is_entered[JSONL_BATCH_LINES]; /* by row of the batch */
} JsonlTopN;

/* Less is earlier.  A NULL may tie with a value, which only keeps more. */
static inline int64
jsonl_top_rank(const JsonlTopN *top, Datum value, bool isnull)
{
	if (isnull)
		return top->nulls_first ? PG_INT64_MIN : PG_INT64_MAX;
	return jsonl_order_key(top->type, value) ^ -(int64) top->is_descending;
}

/* Whether a row with this rank could still be among the first. */
static inline bool
jsonl_top_admits_rank(const JsonlTopN *top, int64 rank)
{
	return top->count < top->limit || rank <= top->ranks[0];
}

static inline bool
jsonl_top_admits(const JsonlTopN *top, Datum value, bool isnull)
{
	return jsonl_top_admits_rank(top, jsonl_top_rank(top, value, isnull));
}

/* For rows that have passed all filters; returns how many are left. */
extern int jsonl_top_filter(JsonlTopN *top, struct JsonlColumns *columns,
							uint16 *rows, int count);

/* For rows that are handed out. */
extern void jsonl_top_enter(JsonlTopN *top, const struct JsonlColumns *columns,
							const uint16 *rows, int count);

#endif
