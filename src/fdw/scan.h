/*
 * scan.h
 *	  What the planner tells the executor, and the state of a running scan.
 */
#ifndef JSONL_SCAN_H
#define JSONL_SCAN_H

#include "nodes/execnodes.h"

#include "row/reader.h"

/*
 * The items of a plan's fdw_private.  Its fdw_exprs are the file filters; its
 * fdw_recheck_quals are those and then the pushed filters.
 */
enum
{
	JSONL_PRIVATE_NEEDED, /* lists of attribute numbers */
	JSONL_PRIVATE_COUNTED
};

/* Decides on files by clauses over their filename and partition columns. */
typedef struct JsonlFileFilter
{
	List *clauses;
	List *states; /* an ExprState for each */
	ExprContext *context;
	Bitmapset *columns;
} JsonlFileFilter;

typedef struct JsonlScan
{
	JsonlOptions *options;
	JsonlReader *reader; /* NULL under EXPLAIN without ANALYZE */
	JsonlFileFilter file_filter;
	List *pushed; /* JsonlPushedClauses */
	bool has_operands;
	MemoryContext operand_context;
} JsonlScan;

extern List *jsonl_pushed_clauses(const ForeignScan *plan);

/* For a node above that takes whole batches.  The plan's quals are its job. */
extern const JsonlBatch *jsonl_scan_next_batch(ForeignScanState *node);

/* file_filter.c; "parent" is NULL while planning */
extern void jsonl_file_filter_init(JsonlFileFilter *filter, List *clauses,
								   Relation table, PlanState *parent,
								   JsonlReaderSpec *spec);

#endif
