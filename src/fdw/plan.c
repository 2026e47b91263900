/*
 * plan.c
 *	  Sizes, costs and plans for a scan, in the planner's memory.
 *
 * Costs are set so that a unit takes about as long as in a heap scan.  Higher
 * ones would set off JIT compilation, which cannot speed up this work.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"

#include "base/settings.h"
#include "fdw/clauses.h"
#include "fdw/fdw.h"
#include "fdw/plan.h"
#include "fdw/scan.h"
#include "row/columns.h"

/* In units of seq_page_cost. */
#define SCAN_PAGE_COST 0.5
#define JSONC_PAGE_COST 8.0
#define DECOMPRESS_PAGE_COST 1.0
#define OPEN_FILE_COST 1.0

static void
sort_clauses(JsonlRel *table, RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->baserestrictinfo)
	{
		RestrictInfo *clause = lfirst_node(RestrictInfo, cell);
		List **list = &table->other_clauses;

		/* Nothing may see a row before a parent's row security has. */
		if (clause->pseudoconstant)
			continue;
		if (!restriction_is_securely_promotable(clause, rel))
			list = &table->other_clauses;
		else if (jsonl_is_file_clause(clause->clause, table->relid))
			list = &table->file_clauses;
		else if (jsonl_enable_filter_pushdown &&
				 jsonl_push_clause(clause->clause, table->relid))
			list = &table->pushed_clauses;
		*list = lappend(*list, clause);
	}
}

static bool
has_parameter(Node *node, void *context)
{
	return node && (IsA(node, Param) ||
					expression_tree_walker(node, has_parameter, context));
}

/* Privileges are checked only after planning, so a path must not get out. */
static bool
may_test_paths(Node *clause, Oid relid)
{
	return !contain_leaked_vars(clause) ||
		   pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
}

/* Prune by the file clauses whose values are known, and list the others. */
static void
estimate_input(PlannerInfo *root, JsonlRel *table, List **undecided)
{
	JsonlOptions options = *table->options;
	JsonlReaderSpec spec = {.options = &options, .is_quiet = true};
	JsonlReader *pruner = NULL;
	JsonlFileFilter filter;
	List *known = NIL;
	ListCell *cell;

	foreach(cell, table->file_clauses)
	{
		Node *clause = estimate_expression_value(
			root, (Node *) lfirst_node(RestrictInfo, cell)->clause);

		if (has_parameter(clause, NULL) ||
			!may_test_paths(clause, table->relid))
			*undecided = lappend(*undecided, lfirst(cell));
		else
			known = lappend(known, clause);
	}
	if (known != NIL)
	{
		fix_opfuncids((Node *) known);
		options.reject = JSONL_REJECT_RAISE;
		spec.table = table_open(table->relid, NoLock);
		jsonl_file_filter_init(&filter, known, spec.table, NULL, &spec);
		pruner = jsonl_reader_create(&spec);
	}
	table->input = jsonl_estimate_input(&options, pruner, *undecided == NIL);
	if (pruner)
	{
		jsonl_reader_end(pruner);
		table_close(spec.table, NoLock);
	}
}

static double
selectivity_of(PlannerInfo *root, List *clauses)
{
	return clauselist_selectivity(root, clauses, 0, JOIN_INNER, NULL);
}

/* ANALYZE counted the lines; the files may have grown since. */
static void
use_statistics(JsonlRel *table, const RelOptInfo *rel)
{
	JsonlEstimate *input = &table->input;

	if (rel->tuples <= 0 || rel->pages == 0 || input->kept_share == 0)
		return;
	if (table->options->program)
	{
		input->bytes *= rel->tuples / input->lines;
		input->lines = rel->tuples;
	}
	else if (rel->pages > 1 || input->bytes < BLCKSZ)
		input->lines = rel->tuples / rel->pages * input->kept_share *
					   jsonl_pages_of(input->bytes / input->kept_share);
}

void
jsonl_get_rel_size(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	JsonlRel *table = palloc0(sizeof(JsonlRel));
	JsonlEstimate *input = &table->input;
	List *undecided = NIL;
	double share;

	rel->fdw_private = table;
	table->relid = relid;
	table->options = jsonl_table_options(relid);
	sort_clauses(table, rel);
	estimate_input(root, table, &undecided);
	use_statistics(table, rel);
	rel->tuples = clamp_row_est(input->lines / Max(input->kept_share, 1e-6));

	share = Max(selectivity_of(root, undecided), 1 / Max(input->files, 1));
	input->files *= share;
	input->bytes *= share;
	input->compressed_bytes *= share;
	input->lines *= share;
	input->units *= share;

	table->pushed_rows =
		input->lines * selectivity_of(root, table->pushed_clauses);
	rel->rows = clamp_row_est(table->pushed_rows *
							  selectivity_of(root, table->other_clauses));
}

bool
jsonl_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel,
					   RangeTblEntry *entry)
{
	JsonlOptions *options = jsonl_table_options(entry->relid);
	Relation table = table_open(entry->relid, NoLock);
	bool is_safe =
		!options->program && jsonl_table_is_parallel_safe(table, options);

	table_close(table, NoLock);
	return is_safe;
}

int
jsonl_parallel_workers(PlannerInfo *root, RelOptInfo *rel)
{
	const JsonlEstimate *input = &((JsonlRel *) rel->fdw_private)->input;
	int most = max_parallel_workers_per_gather;
	int workers;

	if (!rel->consider_parallel || rel->lateral_relids || most == 0)
		return 0;
	if (input->units - 1 < most)
		most = (int) input->units - 1;
	workers = compute_parallel_worker(rel, jsonl_pages_of(input->bytes), -1,
									  Max(most, 0));

	/* A small table must not keep a larger one out of a parallel join. */
	if (workers == 0 && root->simple_rel_array_size > 2)
		return 1;
	return workers;
}

double
jsonl_parallel_divisor(int workers)
{
	if (workers == 0)
		return 1;
	return workers +
		   (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

static List *
list_of_members(const Bitmapset *set)
{
	List *list = NIL;

	for (int member = -1; (member = bms_next_member(set, member)) >= 0;)
		list = lappend_int(list, member);
	return list;
}

static Cost
cost_of_reading(const JsonlRel *table, const RelOptInfo *rel,
				const Bitmapset *needed)
{
	const JsonlEstimate *input = &table->input;
	double page_cost = table->options->parser == JSONL_PARSER_JSONC ?
						   JSONC_PAGE_COST :
						   SCAN_PAGE_COST;
	double values = table->options->reject != JSONL_REJECT_RAISE ?
						input->lines * rel->max_attr :
						table->pushed_rows * (bms_is_member(0, needed) ?
												  rel->max_attr :
												  bms_num_members(needed));
	double tests = input->lines * list_length(table->pushed_clauses);

	return seq_page_cost * (input->files * OPEN_FILE_COST +
							(input->bytes * page_cost +
							 input->compressed_bytes * DECOMPRESS_PAGE_COST) /
								BLCKSZ) +
		   JSONL_BATCH_COST_SHARE * (cpu_tuple_cost * input->lines +
									 cpu_operator_cost * (values + tests));
}

Path *
jsonl_scan_path(PlannerInfo *root, RelOptInfo *rel, PathTarget *target,
				Bitmapset *needed, Bitmapset *counted, int workers)
{
	const JsonlRel *table = rel->fdw_private;
	double divisor = jsonl_parallel_divisor(workers);
	ForeignPath *path;
	QualCost clauses;
	Cost run_cost;

	needed =
		bms_union(needed, jsonl_columns_in((Node *) extract_actual_clauses(
							  table->other_clauses, false)));
	cost_qual_eval(&clauses, table->other_clauses, root);
	run_cost = cost_of_reading(table, rel, needed) +
			   clauses.per_tuple * table->pushed_rows;

	path = jsonl_create_scan_path(
		root, rel, target, clamp_row_est(rel->rows / divisor), clauses.startup,
		clauses.startup + run_cost / Min(divisor, Max(table->input.units, 1)));
	path->fdw_private =
		list_make2(list_of_members(needed), list_of_members(counted));

	/* Each worker would report bad lines again, and might see other files. */
	path->path.parallel_aware = path->path.parallel_safe = workers > 0;
	path->path.parallel_workers = workers;
	return &path->path;
}

static Path *
row_path(PlannerInfo *root, RelOptInfo *rel, int workers)
{
	Bitmapset *outputs = NULL;
	Bitmapset *needed = NULL;
	Path *path;

	/* The target may hold other tables' columns, within placeholders. */
	pull_varattnos((Node *) rel->reltarget->exprs, rel->relid, &outputs);
	for (int member = -FirstLowInvalidHeapAttributeNumber - 1;
		 (member = bms_next_member(outputs, member)) >= 0;)
		needed = bms_add_member(needed,
								member + FirstLowInvalidHeapAttributeNumber);

	path = jsonl_scan_path(root, rel, NULL, needed, NULL, workers);
	path->startup_cost += rel->reltarget->cost.startup;
	path->total_cost +=
		rel->reltarget->cost.startup +
		path->rows * (cpu_tuple_cost / 2 + rel->reltarget->cost.per_tuple);
	return path;
}

void
jsonl_get_paths(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	int workers = jsonl_parallel_workers(root, rel);

	add_path(rel, row_path(root, rel, 0));
	if (workers > 0)
		add_partial_path(rel, row_path(root, rel, workers));
	jsonl_add_distinct_paths(root, rel);
}

ForeignScan *
jsonl_get_plan(PlannerInfo *root, RelOptInfo *rel, Oid relid,
			   ForeignPath *path, List *tlist, List *clauses, Plan *outer_plan)
{
	const JsonlRel *table = rel->fdw_private;
	List *on_files = NIL;
	List *pushed = NIL;
	List *others = NIL;
	ListCell *cell;

	/* These come sorted by security level and cost. */
	foreach(cell, clauses)
	{
		RestrictInfo *clause = lfirst_node(RestrictInfo, cell);

		if (list_member_ptr(table->file_clauses, clause))
			on_files = lappend(on_files, clause->clause);
		else if (list_member_ptr(table->pushed_clauses, clause))
			pushed = lappend(pushed, clause->clause);
		else if (!clause->pseudoconstant)
			others = lappend(others, clause->clause);
	}
	return make_foreignscan(tlist, others, rel->relid, on_files,
							path->fdw_private, NIL,
							list_concat_copy(on_files, pushed), outer_plan);
}
