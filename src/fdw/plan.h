/*
 * plan.h
 *	  What the planner knows of a table, for scans and aggregates.
 */
#ifndef JSONL_PLAN_H
#define JSONL_PLAN_H

#include "nodes/pathnodes.h"

#include "fdw/estimate.h"

/* A RelOptInfo's fdw_private. */
typedef struct JsonlRel
{
	JsonlOptions *options;
	JsonlShape *shape;
	FuncExpr *call; /* of jsonl_read(), or NULL for a foreign table */
	JsonlEstimate input;

	/* RestrictInfos, by who tests them, in the order in which they do. */
	List *file_clauses;
	List *pushed_clauses;
	List *other_clauses;

	/* For the JSONL_PRIVATE_ items of these names. */
	List *pushed;
	List *top;
	bool quals_may_skip;

	double pushed_rows; /* that pass the first two kinds */
} JsonlRel;

/* Work on a batch costs about this share of the same in the executor. */
#define JSONL_BATCH_COST_SHARE 0.25

/* size.c: sort the clauses and estimate the rows, for any scan of it. */
extern void jsonl_size_rel(PlannerInfo *root, RelOptInfo *rel,
						   JsonlOptions *options, JsonlShape *shape);

/* RestrictInfos as the executor would have them, so one can guard another. */
extern List *jsonl_in_order_of_testing(PlannerInfo *root, List *clauses);

/* plan.c: add the paths that give its rows. */
extern void jsonl_add_scan_paths(PlannerInfo *root, RelOptInfo *rel);

/* The RestrictInfos that the scan does not serve, as a plan's qual. */
extern List *jsonl_unserved_clauses(const JsonlRel *table, List *clauses);
extern List *jsonl_served_clauses(const JsonlRel *table);

/* How many workers a parallel scan should have, or 0. */
extern int jsonl_parallel_workers(PlannerInfo *root, RelOptInfo *rel);

/* How many processes' worth of work they and the leader do. */
extern double jsonl_parallel_divisor(int workers);

/*
 * A scan that converts the "needed" columns, finds the NULLs of the "counted"
 * ones, and serves the clauses.  The cost of passing rows on is left out.
 */
extern Path *jsonl_scan_path(PlannerInfo *root, RelOptInfo *rel,
							 PathTarget *target, Bitmapset *needed,
							 Bitmapset *counted, int workers);

#endif
