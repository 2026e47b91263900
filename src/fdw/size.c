/*
 * size.c
 *	  Decides who tests a scan's clauses, and estimates its input and rows.
 *
 * All is in the planner's memory.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "base/settings.h"
#include "fdw/clauses.h"
#include "fdw/demand.h"
#include "fdw/plan.h"
#include "fdw/scan.h"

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

	table->quals_may_skip = true;
	foreach(cell, jsonl_in_order_of_testing(root, rel->baserestrictinfo))
	{
		RestrictInfo *clause = lfirst_node(RestrictInfo, cell);
		List **list = &table->other_clauses;

		/* Nothing may see a row or its block before row security has. */
		if (!restriction_is_securely_promotable(clause, rel))
			table->quals_may_skip = false;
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

/* The index knows the rows.  Returns the share of them that will be read. */
static double
use_index(PlannerInfo *root, JsonlRel *table)
{
	JsonlEstimate *input = &table->input;
	List *clauses = extract_actual_clauses(
		list_concat_copy(table->pushed_clauses,
						 table->quals_may_skip ? table->other_clauses : NIL),
		false);
	JsonlIndexEstimate index = {
		clauses, .top = jsonl_make_top(table->top, table->shape)};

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
	if (jsonl_enable_filter_pushdown && table->other_clauses == NIL)
		table->top = jsonl_demanded_top(root, rel, shape);
	undecided = estimate_input(root, table);
	use_statistics(table, rel);
	share_read = use_index(root, table);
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
