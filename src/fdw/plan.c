/*
 * plan.c
 *	  Sizes, costs and plans for a scan, in the planner's memory.
 *
 * Costs are set so that a unit takes about as long as in a heap scan.  Higher
 * ones would set off JIT compilation, which cannot speed up this work.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"

#include "base/settings.h"
#include "fdw/clauses.h"
#include "fdw/demand.h"
#include "fdw/fdw.h"
#include "fdw/function_scan.h"
#include "fdw/plan.h"

/* In units of seq_page_cost. */
#define SCAN_PAGE_COST 0.5
#define JSONC_PAGE_COST 8.0
#define DECOMPRESS_PAGE_COST 1.0
#define OPEN_FILE_COST 1.0

#define LEAST_ROWS 2

List *
jsonl_in_order_of_testing(PlannerInfo *root, List *clauses)
{
	List *ordered = NIL;
	ListCell *cell;

	cost_qual_eval(&(QualCost){0}, clauses, root);
	foreach(cell, clauses)
	{
		const RestrictInfo *clause = lfirst_node(RestrictInfo, cell);
		int place = list_length(ordered);

		while (place > 0 &&
			   list_nth_node(RestrictInfo, ordered, place - 1)
					   ->eval_cost.per_tuple > clause->eval_cost.per_tuple)
			place--;
		if (!clause->pseudoconstant)
			ordered = list_insert_nth(ordered, place, lfirst(cell));
	}
	return ordered;
}

static bool
has_parameter(Node *expression)
{
	return jsonl_has_parameter(expression, PARAM_EXEC) ||
		   jsonl_has_parameter(expression, PARAM_EXTERN);
}

/*
 * Work on a parameter, as in n = 10 / $1, may raise, and matching may also be
 * slow.  So neither can go ahead of a clause that stays with the executor.
 * Nothing goes ahead of one that has effects.
 */
static bool
push_clause(PlannerInfo *root, JsonlRel *table, Expr *clause)
{
	bytea *bytes = palloc0(VARHDRSZ + sizeof(JsonlPushedClause));
	JsonlPushedClause *pushed = (JsonlPushedClause *) VARDATA(bytes);
	Node *operand;
	QualCost cost;

	if (!jsonl_enable_filter_pushdown ||
		contain_volatile_functions((Node *) table->other_clauses) ||
		!jsonl_push_clause(clause, table->shape, pushed))
		return false;
	operand = (Node *) jsonl_operand_of(clause, pushed);
	cost_qual_eval_node(&cost, operand, root);
	if (table->other_clauses != NIL &&
		(pushed->strategy == JSONL_MATCH_STRATEGY ||
		 (cost.per_tuple > 0 && has_parameter(operand))))
		return false;
	SET_VARSIZE(bytes, VARHDRSZ + sizeof(JsonlPushedClause));
	table->pushed = lappend(table->pushed,
							makeConst(BYTEAOID, -1, InvalidOid, -1,
									  PointerGetDatum(bytes), false, false));
	return true;
}

static void
sort_clauses(PlannerInfo *root, JsonlRel *table, RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, jsonl_in_order_of_testing(root, rel->baserestrictinfo))
	{
		RestrictInfo *clause = lfirst_node(RestrictInfo, cell);
		List **list = &table->other_clauses;

		/* Nothing may see a row before a parent's row security has. */
		if (!restriction_is_securely_promotable(clause, rel))
			list = &table->other_clauses;
		else if (jsonl_is_file_clause(clause->clause, table->shape))
			list = &table->file_clauses;
		else if (push_clause(root, table, clause->clause))
			list = &table->pushed_clauses;
		*list = lappend(*list, clause);
	}
}

/* Privileges are checked only after planning, so a path must not get out. */
static bool
may_test_paths(Node *clause, Oid relid)
{
	return !OidIsValid(relid) || !contain_leaked_vars(clause) ||
		   pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
}

/* Prune by the file clauses whose values are known, and list the others. */
static List *
estimate_input(PlannerInfo *root, JsonlRel *table)
{
	JsonlOptions options = *table->options;
	JsonlReaderSpec spec = {
		.options = &options, .shape = table->shape, .is_quiet = true};
	JsonlReader *reader;
	List *known = NIL;
	List *undecided = NIL;
	ListCell *cell;

	foreach(cell, table->file_clauses)
	{
		Node *clause = estimate_expression_value(
			root, (Node *) lfirst_node(RestrictInfo, cell)->clause);

		if (has_parameter(clause) ||
			!may_test_paths(clause, table->shape->relid) ||
			(undecided != NIL && jsonl_clause_may_raise((Expr *) clause)))
			undecided = lappend(undecided, lfirst(cell));
		else
			known = lappend(known, clause);
	}
	fix_opfuncids((Node *) known);
	options.reject = JSONL_REJECT_RAISE;
	spec.file_test = jsonl_file_test_for(known, table->shape, NULL);
	if (known == NIL)
		spec.shape = &jsonl_no_columns;
	reader = jsonl_reader_create(&spec);
	table->input =
		jsonl_estimate_input(reader, undecided == NIL ? JSONL_LOOK_INTO_FILES :
														JSONL_LOOK_AT_SIZES);
	jsonl_reader_end(reader);
	return table->input.is_guess ? table->file_clauses : undecided;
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

	if (rel->tuples <= 0 || rel->pages == 0)
		return;
	if (input->is_guess)
	{
		input->bytes = table->options->program ?
						   input->bytes * rel->tuples / input->lines :
						   (double) rel->pages * BLCKSZ;
		input->lines = rel->tuples;
	}
	else if (rel->pages > 1)
		input->lines =
			rel->tuples * input->bytes / ((rel->pages - 0.5) * BLCKSZ);
	else if (input->bytes < BLCKSZ && table->file_clauses == NIL)
		input->lines = rel->tuples;
}

/* Nothing may see a row before a parent's row security has, nor its block. */
static bool
quals_may_skip(const JsonlRel *table, RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, table->other_clauses)
	{
		if (!restriction_is_securely_promotable(lfirst(cell), rel))
			return false;
	}
	return true;
}

static List *
pushed_top(PlannerInfo *root, const RelOptInfo *rel)
{
	const JsonlRel *table = rel->fdw_private;

	return jsonl_enable_filter_pushdown && table->other_clauses == NIL ?
			   jsonl_demanded_top(root, rel, table->shape) :
			   NIL;
}

/* The index knows the rows.  Returns the share of them that will be read. */
static double
use_index(PlannerInfo *root, JsonlRel *table, RelOptInfo *rel)
{
	JsonlEstimate *input = &table->input;
	List *clauses = extract_actual_clauses(
		list_concat_copy(table->pushed_clauses, quals_may_skip(table, rel) ?
													table->other_clauses :
													NIL),
		false);
	JsonlIndexEstimate index = {
		clauses, .top = jsonl_make_top(pushed_top(root, rel), table->shape)};

	if (index.top)
		index.selectivity = selectivity_of(root, table->pushed_clauses);
	if ((input->sample == NIL && !input->is_guess) ||
		!jsonl_estimate_by_index(root, table->shape, table->options,
								 input->sample, &index))
		return 1;
	if (input->is_guess)
	{
		input->files = index.files;
		input->bytes = input->stored_bytes = index.bytes;
	}
	input->lines = index.rows_per_byte * input->stored_bytes;
	input->units = index.spans_per_byte * input->stored_bytes;
	return index.share_read;
}

static void
scale_input(JsonlEstimate *input, double share)
{
	input->files *= share;
	input->bytes *= share;
	input->compressed_bytes *= share;
	input->lines *= share;
	input->units *= share;
}

void
jsonl_size_rel(PlannerInfo *root, RelOptInfo *rel, JsonlOptions *options,
			   JsonlShape *shape)
{
	JsonlRel *table = palloc0(sizeof(JsonlRel));
	JsonlEstimate *input = &table->input;
	List *undecided;
	double share_read;

	rel->fdw_private = table;
	table->options = options;
	table->shape = shape;
	sort_clauses(root, table, rel);
	undecided = estimate_input(root, table);
	use_statistics(table, rel);
	share_read = use_index(root, table, rel);
	rel->tuples = clamp_row_est(
		table->file_clauses ? Max(input->lines, rel->tuples) : input->lines);

	scale_input(
		input, Max(selectivity_of(root, undecided), 1 / Max(input->files, 1)));

	table->pushed_rows =
		input->lines * selectivity_of(root, table->pushed_clauses);
	rel->rows =
		table->pushed_rows * selectivity_of(root, table->other_clauses);
	scale_input(input, share_read);
	table->pushed_rows = Min(table->pushed_rows, input->lines);
	rel->rows = clamp_row_est(Min(rel->rows, input->lines));

	/*
	 * Statistics on a folder of logs are always stale.  Told of one row, the
	 * planner would take it that a scan of another table for each is free.
	 */
	rel->rows = Max(rel->rows, Min(LEAST_ROWS, rel->tuples));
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
	private = lappend(private, pushed_top(root, rel));
	private = lappend(
		private, jsonl_enable_filter_pushdown ?
					 jsonl_demanded_members(root, rel, table->shape, needed) :
					 NIL);
	private = lappend(private, makeInteger(quals_may_skip(table, rel)));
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
