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
	JSONL_AGGREGATE_KEYS,	  /* positions in custom_scan_tlist, from 0 */
	JSONL_AGGREGATE_PADDED,	  /* a list of what JsonlBatchSource has */
	JSONL_AGGREGATE_IS_FINAL, /* an Integer */
	JSONL_AGGREGATE_JOINS /* NIL, or the outputs and then a list for each */
};

/*
 * A join's items; see JsonlJoin.  In them and in those outputs, each join's
 * columns follow those before it.  Small tables' plans follow the scan's.
 */
enum
{
	JSONL_JOIN_CONDITIONS,
	JSONL_JOIN_ARRAY,
	JSONL_JOIN_OUTER_KEYS,
	JSONL_JOIN_INNER_KEYS, /* over the small table's plan */
	JSONL_JOIN_TYPE,
	JSONL_JOIN_FIRST_ATTNO
};

extern const CustomScanMethods jsonl_aggregate_methods;

#endif
