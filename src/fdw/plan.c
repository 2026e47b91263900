/*
 * plan.c
 *	  Paths for a scan and their costs, in the planner's memory.
 *
 * Costs are set so that a unit takes about as long as in a heap scan.  Higher
 * ones would set off JIT compilation, which cannot speed up this work.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"

#include "base/settings.h"
#include "fdw/demand.h"
#include "fdw/fdw.h"
#include "fdw/function_scan.h"
#include "fdw/plan.h"

/* In units of seq_page_cost. */
#define SCAN_PAGE_COST 0.5
#define JSONC_PAGE_COST 8.0
#define DECOMPRESS_PAGE_COST 1.0
#define OPEN_FILE_COST 1.0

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

/* A placeholder in the expressions may hold other tables' columns too. */
static Bitmapset *
own_columns(const RelOptInfo *rel, List *expressions)
{
	const JsonlShape *shape = ((JsonlRel *) rel->fdw_private)->shape;
	Bitmapset *attributes = NULL;
	Bitmapset *columns = NULL;

	pull_varattnos((Node *) expressions, rel->relid, &attributes);
	for (int i = -1; (i = bms_next_member(attributes, i)) >= 0;)
	{
		int attnum = i + FirstLowInvalidHeapAttributeNumber;

		if (attnum == InvalidAttrNumber)
			return jsonl_all_columns(shape);
		if (attnum > 0)
			columns = bms_add_member(columns, attnum - 1);
	}
	return columns;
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
						table->pushed_rows * bms_num_members(needed);
	double tests = input->lines * list_length(table->pushed_clauses);

	return seq_page_cost * (input->files * OPEN_FILE_COST +
							(input->bytes * page_cost +
							 input->compressed_bytes * DECOMPRESS_PAGE_COST) /
								BLCKSZ) +
		   JSONL_BATCH_COST_SHARE * (cpu_tuple_cost * input->lines +
									 cpu_operator_cost * (values + tests));
}

static Path *
foreign_path(List *private)
{
	ForeignPath *path = makeNode(ForeignPath);

	path->path.pathtype = T_ForeignScan;
	path->fdw_private = private;
	return &path->path;
}

static Path *
function_path(List *private)
{
	CustomPath *path = makeNode(CustomPath);

	path->path.pathtype = T_CustomScan;
	path->custom_private = private;
	path->methods = &jsonl_function_path_methods;
	return &path->path;
}

Path *
jsonl_scan_path(PlannerInfo *root, RelOptInfo *rel, PathTarget *target,
				Bitmapset *needed, Bitmapset *counted, int workers)
{
	const JsonlRel *table = rel->fdw_private;
	double divisor = jsonl_parallel_divisor(workers);
	List *private;
	Path *path;
	QualCost clauses;
	Cost run_cost;

	needed = bms_union(
		needed,
		own_columns(rel, extract_actual_clauses(table->other_clauses, false)));
	cost_qual_eval(&clauses, table->other_clauses, root);
	run_cost = cost_of_reading(table, rel, needed) +
			   clauses.per_tuple * table->pushed_rows;

	private = list_make4(
		list_of_members(needed), list_of_members(counted),
		makeInteger(root->tuple_fraction >= 1 || root->parse->limitCount),
		table->pushed);
	private = lappend(private, table->top);
	private = lappend(
		private, jsonl_enable_filter_pushdown ?
					 jsonl_demanded_members(root, rel, table->shape, needed) :
					 NIL);
	private = lappend(private, makeInteger(table->quals_may_skip));
	path = table->call ? function_path(private) : foreign_path(private);
	path->parent = rel;
	path->pathtarget = target ? target : rel->reltarget;
	path->param_info =
		get_baserel_parampathinfo(root, rel, rel->lateral_relids);
	path->rows = clamp_row_est(rel->rows / divisor);
	path->startup_cost = clauses.startup;
	path->total_cost =
		clauses.startup + run_cost / Min(divisor, Max(table->input.units, 1));

	/* Each worker would report bad lines again, and might see other files. */
	path->parallel_aware = path->parallel_safe = workers > 0;
	path->parallel_workers = workers;
	return path;
}

static Path *
row_path(PlannerInfo *root, RelOptInfo *rel, int workers)
{
	Path *path = jsonl_scan_path(root, rel, NULL,
								 own_columns(rel, rel->reltarget->exprs), NULL,
								 workers);

	path->startup_cost += rel->reltarget->cost.startup;
	path->total_cost +=
		rel->reltarget->cost.startup +
		path->rows * (cpu_tuple_cost / 2 + rel->reltarget->cost.per_tuple);
	return path;
}

void
jsonl_add_scan_paths(PlannerInfo *root, RelOptInfo *rel)
{
	int workers = jsonl_parallel_workers(root, rel);

	add_path(rel, row_path(root, rel, 0));
	if (workers > 0)
		add_partial_path(rel, row_path(root, rel, workers));
	jsonl_add_distinct_paths(root, rel);
}

List *
jsonl_unserved_clauses(const JsonlRel *table, List *clauses)
{
	return extract_actual_clauses(
		list_difference_ptr(list_difference_ptr(clauses, table->file_clauses),
							table->pushed_clauses),
		false);
}

List *
jsonl_served_clauses(const JsonlRel *table)
{
	return extract_actual_clauses(
		list_concat_copy(table->file_clauses, table->pushed_clauses), false);
}
