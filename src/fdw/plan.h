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
	Oid relid;
	JsonlOptions *options;
	JsonlEstimate input;

	/* RestrictInfos, by who tests them. */
	List *file_clauses;
	List *pushed_clauses;
	List *other_clauses;

	double pushed_rows; /* that pass the first two kinds */
} JsonlRel;

/* Work on a batch costs about this share of the same in the executor. */
#define JSONL_BATCH_COST_SHARE 0.25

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
