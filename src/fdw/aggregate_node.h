/*
 * aggregate_node.h
 *	  What the planner tells the node that aggregates a scan's batches.
 */
#ifndef JSONL_AGGREGATE_NODE_H
#define JSONL_AGGREGATE_NODE_H

#include "nodes/extensible.h"

/* The items of the plan's custom_private. */
enum
{
	JSONL_AGGREGATE_KEYS,	/* a list of positions in custom_scan_tlist, from 0
							 */
	JSONL_AGGREGATE_PADDED, /* a list of what JsonlBatchSource has */
	JSONL_AGGREGATE_IS_FINAL, /* an Integer */
	JSONL_AGGREGATE_UNNEST	  /* NIL, or the items below */
};

/* In these, the element is one more column of the table; see exec/unnest.h. */
enum
{
	JSONL_UNNEST_OUTPUTS, /* in place of custom_scan_tlist */
	JSONL_UNNEST_CONDITIONS,
	JSONL_UNNEST_ARRAY,
	JSONL_UNNEST_KEPT,
	JSONL_UNNEST_ELEMENT_ATTNO
};

/* A join of a table with the elements of an array in each of its rows. */
typedef struct JsonlUnnesting
{
	RelOptInfo *table;
	int varno; /* of the elements */
	Expr *array;
	List *conditions;
} JsonlUnnesting;

/* aggregate_unnest.c; NULL if the join is anything else */
extern JsonlUnnesting *jsonl_find_unnesting(PlannerInfo *root,
											const RelOptInfo *join);
extern Node *jsonl_replace_element(const JsonlUnnesting *unnesting, Node *node,
								   Node *by);
extern List *jsonl_unnesting_items(const JsonlUnnesting *unnesting,
								   List *outputs);

extern const CustomScanMethods jsonl_aggregate_methods;

#endif
