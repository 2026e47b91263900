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
	JSONL_AGGREGATE_IS_FINAL /* an Integer */
};

extern const CustomScanMethods jsonl_aggregate_methods;

#endif
