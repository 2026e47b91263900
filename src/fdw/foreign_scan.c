/*
 * foreign_scan.c
 *	  The planner's and the executor's callbacks for a foreign table.
 *
 * A parallel plan may also run with no call to share its work, and the leader
 * then keeps it to itself.
 */
#include "postgres.h"

#include "access/table.h"
#include "executor/executor.h"
#include "optimizer/planmain.h"
#include "utils/rel.h"

#include "base/roles.h"
#include "fdw/fdw.h"
#include "fdw/plan.h"
#include "fdw/scan.h"
#include "row/columns.h"

static JsonlShape *
shape_of(Oid relid, const JsonlOptions *options)
{
	Relation table = table_open(relid, NoLock);
	JsonlShape *shape = jsonl_shape_of_table(table, options);

	table_close(table, NoLock);
	return shape;
}

bool
jsonl_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel,
					   RangeTblEntry *entry)
{
	JsonlOptions *options = jsonl_table_options(entry->relid);

	return !options->program && jsonl_shape_is_parallel_safe(
									shape_of(entry->relid, options), options);
}

void
jsonl_get_rel_size(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	JsonlOptions *options = jsonl_table_options(relid);

	if (OidIsValid(rel->userid))
		options->user_id = rel->userid;
	jsonl_size_rel(root, rel, options, shape_of(relid, options));
}

void
jsonl_get_paths(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	jsonl_add_scan_paths(root, rel);
}

/* A locked or updated row is tested again, by the served clauses too. */
ForeignScan *
jsonl_get_plan(PlannerInfo *root, RelOptInfo *rel, Oid relid,
			   ForeignPath *path, List *tlist, List *clauses, Plan *outer_plan)
{
	return make_foreignscan(
		tlist, jsonl_unserved_clauses(rel->fdw_private, clauses), rel->relid,
		NIL, path->fdw_private, NIL, jsonl_served_clauses(rel->fdw_private),
		outer_plan);
}

void
jsonl_begin_scan(ForeignScanState *node, int flags)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	Relation table = node->ss.ss_currentRelation;
	JsonlOptions *options = jsonl_table_options(RelationGetRelid(table));
	JsonlScan *scan = jsonl_scan_create(&node->ss, options, plan->fdw_private,
										plan->fdw_recheck_quals);
	Oid user = jsonl_check_as_user(plan, node->ss.ps.state);

	if (OidIsValid(user))
		options->user_id = user;
	node->fdw_state = scan;
	if (flags & EXEC_FLAG_EXPLAIN_ONLY)
		return;
	jsonl_scan_prepare(scan, jsonl_shape_of_table(table, options),
					   jsonl_has_owner_privileges(table));
	jsonl_scan_open(scan);
}

TupleTableSlot *
jsonl_iterate_scan(ForeignScanState *node)
{
	return jsonl_scan_next_row(node->fdw_state);
}

void
jsonl_rescan(ForeignScanState *node)
{
	jsonl_scan_restart(node->fdw_state);
}

void
jsonl_end_scan(ForeignScanState *node)
{
	if (node->fdw_state)
		jsonl_scan_close(node->fdw_state);
}

void
jsonl_explain_scan(ForeignScanState *node, ExplainState *explain)
{
	jsonl_scan_explain(node->fdw_state, explain);
}

Size
jsonl_estimate_shared(ForeignScanState *node, ParallelContext *context)
{
	return jsonl_plan_shared_size(jsonl_scan_plan(node->fdw_state));
}

void
jsonl_initialize_shared(ForeignScanState *node, ParallelContext *context,
						void *shared)
{
	jsonl_plan_share(jsonl_scan_plan(node->fdw_state), shared,
					 node->ss.ps.state->es_query_dsa);
}

void
jsonl_reinitialize_shared(ForeignScanState *node, ParallelContext *context,
						  void *shared)
{
	jsonl_plan_rewind_shared(jsonl_scan_plan(node->fdw_state));
}

void
jsonl_initialize_worker(ForeignScanState *node, shm_toc *toc, void *shared)
{
	jsonl_plan_attach(jsonl_scan_plan(node->fdw_state), shared,
					  node->ss.ps.state->es_query_dsa);
}

void
jsonl_shut_down_scan(ForeignScanState *node)
{
	jsonl_scan_shut_down(node->fdw_state);
}
