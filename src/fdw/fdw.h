/*
 * fdw.h
 *	  The wrapper's callbacks, for the handler's table.
 */
#ifndef JSONL_FDW_H
#define JSONL_FDW_H

#include "foreign/fdwapi.h"

#include "base/compat.h"

/* foreign_scan.c */
extern void jsonl_get_rel_size(PlannerInfo *root, RelOptInfo *rel, Oid relid);
extern void jsonl_get_paths(PlannerInfo *root, RelOptInfo *rel, Oid relid);
extern ForeignScan *jsonl_get_plan(PlannerInfo *root, RelOptInfo *rel,
								   Oid relid, ForeignPath *path, List *tlist,
								   List *clauses, Plan *outer_plan);
extern bool jsonl_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel,
								   RangeTblEntry *entry);

/* aggregate_plan.c */
extern void jsonl_get_upper_paths(PlannerInfo *root, UpperRelationKind stage,
								  RelOptInfo *input, RelOptInfo *output,
								  void *extra);

extern void jsonl_add_distinct_paths(PlannerInfo *root, RelOptInfo *rel);

/* aggregate_node.c */
extern void jsonl_register_aggregate_node(void);

/* aggregate_join.c */
extern void jsonl_install_join_hook(void);

/* foreign_scan.c, at execution */
extern void jsonl_begin_scan(ForeignScanState *node, int flags);
extern TupleTableSlot *jsonl_iterate_scan(ForeignScanState *node);
extern void jsonl_rescan(ForeignScanState *node);
extern void jsonl_end_scan(ForeignScanState *node);

extern Size jsonl_estimate_shared(ForeignScanState *node,
								  ParallelContext *context);
extern void jsonl_initialize_shared(ForeignScanState *node,
									ParallelContext *context, void *shared);
extern void jsonl_reinitialize_shared(ForeignScanState *node,
									  ParallelContext *context, void *shared);
extern void jsonl_initialize_worker(ForeignScanState *node, shm_toc *toc,
									void *shared);
extern void jsonl_shut_down_scan(ForeignScanState *node);

extern void jsonl_explain_scan(ForeignScanState *node, ExplainState *explain);

/* analyze.c */
extern bool jsonl_analyze_table(Relation table, AcquireSampleRowsFunc *sampler,
								BlockNumber *pages);

#endif
