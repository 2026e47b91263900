/*
 * scan.h
 *	  What the planner tells the executor, and the state of a running scan.
 */
#ifndef JSONL_SCAN_H
#define JSONL_SCAN_H

#include "nodes/execnodes.h"

#include "base/compat.h"
#include "index/index.h"

/*
 * The items of a plan's private list.  The clauses that the scan serves come
 * apart from it: the file filters, and then the pushed ones.
 */
enum
{
	JSONL_PRIVATE_NEEDED, /* lists of column numbers */
	JSONL_PRIVATE_COUNTED,
	JSONL_PRIVATE_IS_LAZY, /* an Integer */
	JSONL_PRIVATE_PUSHED,  /* a bytea Const for each JsonlPushedClause */
	JSONL_PRIVATE_TOP,	   /* NIL, or what jsonl_make_top() takes */

	/* Lists of a column's number, name, and what shows. */
	JSONL_PRIVATE_NARROWED,

	/* An Integer: whether row security lets the plan's quals skip blocks. */
	JSONL_PRIVATE_QUALS_MAY_SKIP
};

/* An item that is a list of integers. */
extern Bitmapset *jsonl_private_set(const List *private, int item);

typedef struct JsonlScan
{
	ScanState *node;
	List *private;
	List *file_clauses;
	List *pushed_clauses;

	JsonlReaderSpec spec;
	JsonlReader *reader; /* NULL until it is opened, as under mere EXPLAIN */
	void (*open)(void *node); /* opens it when it is needed; or NULL */
	JsonlIndexScan *index;	  /* or NULL */
	MemoryContext operand_context;

	/* The rows so far, once the scan has been repeated for no new reason. */
	bool has_run;
	Tuplestorestate *spool;
	TupleTableSlot *spooled;
} JsonlScan;

/* scan.c */
extern JsonlScan *jsonl_scan_create(ScanState *node,
									const JsonlOptions *options, List *private,
									List *clauses);
extern void jsonl_scan_prepare(JsonlScan *scan, const JsonlShape *shape,
							   bool may_show_text);

/* From column, is_descending, nulls_first and limit; NULL for NIL. */
extern struct JsonlTopN *jsonl_make_top(const List *items,
										const JsonlShape *shape);

/* Have the query run without workers, unless it is running already. */
extern void jsonl_leave_parallel_mode(EState *estate);

/* In the current context, with the options as they are now. */
extern void jsonl_scan_open(JsonlScan *scan);
extern TupleTableSlot *jsonl_scan_next_row(JsonlScan *scan);
extern void jsonl_scan_restart(JsonlScan *scan);
extern void jsonl_scan_close(JsonlScan *scan);

/* For a node above that takes whole batches.  The plan's quals are its job. */
extern const JsonlBatch *jsonl_scan_next_batch(JsonlScan *scan);

/* For the parallel callbacks. */
extern JsonlPlan *jsonl_scan_plan(JsonlScan *scan);
extern void jsonl_scan_shut_down(JsonlScan *scan);

/* explain.c */
extern void jsonl_scan_explain(JsonlScan *scan, ExplainState *explain);

/* file_filter.c; "estate" is NULL while planning */
extern JsonlFileTest
jsonl_file_test_for(List *clauses, const JsonlShape *shape, EState *estate);

#endif
