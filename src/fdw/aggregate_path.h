/*
 * aggregate_path.h
 *	  Paths with the node that aggregates batches, in the planner's memory.
 */
#ifndef JSONL_AGGREGATE_PATH_H
#define JSONL_AGGREGATE_PATH_H

#include "fdw/aggregate_join.h"
#include "fdw/aggregate_node.h"

typedef struct JsonlGrouping
{
	PlannerInfo *root;
	RelOptInfo *input; /* the table */
	List *joins;	   /* JsonlJoins */
	double rows;	   /* that are aggregated */
	RelOptInfo *output;
	PathTarget *target; /* keys and aggregates */
	List *keys;			/* their positions in it */
	PathTarget *scan_target;
	List *padded; /* attribute numbers */
	Bitmapset *needed;
	Bitmapset *counted;
	bool is_final;
	List *having; /* if it is final */
	double groups;
	Cost row_cost;
} JsonlGrouping;

/* Notes what the target needs of the scan; false if the node cannot do. */
extern bool jsonl_examine_target(JsonlGrouping *aggregation);

/*
 * The node over the scan, in one of so many workers.  With final results they
 * trade rows, which needs keys.
 */
extern Path *jsonl_aggregate_path(const JsonlGrouping *aggregation,
								  int workers);

/* All processes' results. */
extern Path *jsonl_gathered_path(const JsonlGrouping *aggregation, Path *path);

/* The node with final results, over such a path; see aggregate_node.c. */
extern Path *jsonl_combining_path(const JsonlGrouping *aggregation,
								  Path *gathered);

#endif
