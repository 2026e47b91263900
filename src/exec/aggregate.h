/*
 * aggregate.h
 *	  Partial aggregation over a scan's batches.
 *
 *	Finalize Aggregate                   PostgreSQL's own
 *	  -> Custom Scan (JsonlAggregate)    aggregate_node.c
 *		-> Foreign Scan                  gives batches, not rows
 *
 * The node's results are partial, as a parallel worker's are.  So it may give
 * one group many times: whenever its memory is full, and for keys that are
 * equal but differ in their bytes.  Final functions and HAVING are left to
 * the node above.
 */
#ifndef JSONL_AGGREGATE_H
#define JSONL_AGGREGATE_H

#include "nodes/extensible.h"

#include "json/scanner.h"
#include "row/reader.h"

extern const CustomScanMethods jsonl_aggregate_methods;

typedef enum JsonlTermKind
{
	JSONL_TERM_COLUMN,
	JSONL_TERM_CHARACTERS, /* length() of a text column */
	JSONL_TERM_BYTES,
	JSONL_TERM_EXPRESSION
} JsonlTermKind;

/* terms.c: an expression's values for a batch. */
typedef struct JsonlTerm
{
	JsonlTermKind kind;
	Oid type;
	int16 length;
	bool by_value;
	bool is_padded; /* its values may be read a word past their end */
	int column;		/* attribute number - 1 */
	ExprState *expression;
	ExprContext *context;
	List *inputs;		   /* the terms that the expression is over */
	FunctionCallInfo call; /* if that is all that the expression is */
	Datum *call_input;
	JsonlVector results;
} JsonlTerm;

extern JsonlTerm *jsonl_term_create(Expr *expression, ForeignScanState *scan);

/* The results last until the current context is reset, or the next call. */
extern JsonlVector jsonl_term_evaluate(JsonlTerm *term,
									   const JsonlBatch *batch);

/* List the rows where the term is true in "rows", which may be the batch's. */
extern JsonlBatch jsonl_term_filter(JsonlTerm *term, const JsonlBatch *batch,
									uint16 *rows);

/* functions.c: one aggregate's state for one group. */
typedef struct JsonlPartial
{
	int64 count; /* of the values taken */
	union
	{
		int64 integer;
		double real;
	} sum;
	Datum value;
	int scale; /* the greatest of the numerics in the sum */
} JsonlPartial;

typedef struct JsonlAggregate JsonlAggregate;

extern bool jsonl_can_aggregate(const Aggref *call);

/* Whether it is PostgreSQL's min() or max(). */
extern bool jsonl_is_extreme(const Aggref *call);

/* Whether it only needs to know which of its arguments are NULL. */
extern bool jsonl_only_counts(const Aggref *call);

/* "outputs" are all of the node's.  States point into "state_context". */
extern JsonlAggregate *jsonl_aggregate_create(Aggref *call, List *outputs,
											  ForeignScanState *scan,
											  MemoryContext state_context);

/* Each row goes to states[places[row]], or to states[0] without "places". */
extern void jsonl_aggregate_advance(JsonlAggregate *aggregate,
									const JsonlBatch *batch,
									JsonlPartial *states,
									const uint32 *places);
extern Datum jsonl_aggregate_result(JsonlAggregate *aggregate,
									JsonlPartial *state, bool *isnull);

/* groups.c: a hash table from keys to zeroed states. */
typedef struct JsonlGroups
{
	MemoryContext context; /* of the groups, and of what they point to */
	List *keys;			   /* JsonlTerms */
	int state_count;	   /* for each group */
	uint32 count;
	uint32 capacity;
	JsonlPartial *states;
	struct JsonlKeyCell *cells;
	Datum *key_values;
	struct JsonlBucket *buckets;

	/* For the batch. */
	JsonlVector *vectors;
	struct JsonlKeyCell *row_cells;
	uint32 places[JSONL_BATCH_LINES];
} JsonlGroups;

extern void jsonl_groups_init(JsonlGroups *groups, List *keys,
							  int state_count);
extern void jsonl_groups_reset(JsonlGroups *groups);

/* Where in "states" each row's group starts; NULL if there are no keys. */
extern const uint32 *jsonl_groups_find(JsonlGroups *groups,
									   const JsonlBatch *batch);
extern Datum jsonl_group_key(const JsonlGroups *groups, uint32 group, int key,
							 bool *isnull);

#endif
