/*
 * aggregate_plan.c
 *	  Offers the planner aggregation in the scan; see exec/aggregate.h.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "base/settings.h"
#include "exec/aggregate.h"
#include "fdw/aggregate_path.h"
#include "fdw/clauses.h"
#include "fdw/fdw.h"
#include "fdw/plan.h"

#define FEWEST_TRADED_GROUPS 10000

/* The leader alone takes in all parcels, and can keep up with so many. */
#define MOST_PARCELLING_WORKERS 2

static bool
is_group_key(PlannerInfo *root, const PathTarget *target, int position)
{
	Index reference = get_pathtarget_sortgroupref(target, position);

	return reference &&
		   get_sortgroupref_clause_noerr(reference, jsonl_group_clause(root));
}

/* The keys and aggregates that the results need, as core would list them. */
static PathTarget *
parts_of(PlannerInfo *root, const PathTarget *final, Node *having)
{
	PathTarget *target = create_empty_pathtarget();
	List *others = list_make1(having);
	ListCell *cell;

	foreach(cell, final->exprs)
	{
		int position = foreach_current_index(cell);

		if (is_group_key(root, final, position))
			add_column_to_pathtarget(target, lfirst(cell),
									 final->sortgrouprefs[position]);
		else
			others = lappend(others, lfirst(cell));
	}
	add_new_columns_to_pathtarget(
		target,
		pull_var_clause((Node *) others, PVC_INCLUDE_AGGREGATES |
											 PVC_RECURSE_WINDOWFUNCS |
											 PVC_INCLUDE_PLACEHOLDERS));
	return set_pathtarget_cost_width(root, target);
}

static PathTarget *
as_partial(PlannerInfo *root, PathTarget *whole)
{
	PathTarget *target = copy_pathtarget(whole);
	ListCell *cell;

	foreach(cell, target->exprs)
	{
		Aggref *call = lfirst(cell);

		if (!IsA(call, Aggref))
			continue;
		lfirst(cell) = call = copyObject(call);
		mark_partial_aggref(call, AGGSPLIT_INITIAL_SERIAL);
		if (jsonl_needs_all_values(call))
			call->aggtype = BYTEAOID;
	}
	return set_pathtarget_cost_width(root, target);
}

static void
add_finalized_path(const JsonlGrouping *aggregation, int workers, Node *having)
{
	PlannerInfo *root = aggregation->root;
	RelOptInfo *output = aggregation->output;
	Path *path = jsonl_gathered_path(
		aggregation, jsonl_aggregate_path(aggregation, workers));
	AggClauseCosts costs = {0};

	get_agg_clause_costs(root, AGGSPLIT_FINAL_DESERIAL, &costs);
	add_path(output, (Path *) create_agg_path(
						 root, output, path, output->reltarget,
						 jsonl_group_clause(root) ? AGG_HASHED : AGG_PLAIN,
						 AGGSPLIT_FINAL_DESERIAL, jsonl_group_clause(root),
						 (List *) having, &costs, aggregation->groups));
}

static bool
can_aggregate_over(PlannerInfo *root, RelOptInfo *input)
{
	/* A pseudoconstant clause would put a node between ours and the scan. */
	return jsonl_enable_aggregate_pushdown && IS_SIMPLE_REL(input) &&
		   input->fdw_private && !IS_DUMMY_REL(input) &&
		   !input->lateral_relids && !root->hasPseudoConstantQuals &&
		   !root->parse->hasTargetSRFs;
}

/* Each of them reads all of a small table. */
static bool
can_workers_join(const List *joins)
{
	ListCell *cell;

	foreach(cell, jsonl_joined_paths(joins))
	{
		if (!((Path *) lfirst(cell))->parallel_safe)
			return false;
	}
	return true;
}

static bool
can_split(PlannerInfo *root, const GroupPathExtraData *grouping)
{
	return (grouping->flags & GROUPING_CAN_PARTIAL_AGG) &&
		   (root->parse->groupClause == NIL ||
			(jsonl_group_clause(root) &&
			 (grouping->flags & GROUPING_CAN_USE_HASH)));
}

static bool
examine_grouping(JsonlGrouping *aggregation,
				 const GroupPathExtraData *grouping)
{
	PlannerInfo *root = aggregation->root;

	for (int i = 0; i < list_length(aggregation->target->exprs); i++)
	{
		if (is_group_key(root, aggregation->target, i))
			aggregation->keys = lappend_int(aggregation->keys, i);
	}
	aggregation->groups =
		estimate_num_groups(root,
							get_sortgrouplist_exprs(jsonl_group_clause(root),
													grouping->targetList),
							aggregation->rows, NULL, NULL);
	return jsonl_examine_target(aggregation);
}

static bool
compares_bytes(List *clauses, List *targets)
{
	ListCell *cell;

	foreach(cell, clauses)
	{
		SortGroupClause *clause = lfirst(cell);
		Node *value = get_sortgroupclause_expr(clause, targets);

		if (!jsonl_compares_bytes(clause->eqop, exprType(value),
								  exprCollation(value)))
			return false;
	}
	return true;
}

/* Partial results that only our own node can combine. */
static Path *
workers_path(JsonlGrouping part, int workers)
{
	part.is_final = false;
	part.having = NIL;
	part.target = as_partial(part.root, part.target);
	return jsonl_gathered_path(&part, jsonl_aggregate_path(&part, workers));
}

/* add_partial_path() may free a path that a Gather has below it. */
static Path *
copy_of(const Path *path)
{
	return memcpy(palloc(sizeof(CustomPath)), path, sizeof(CustomPath));
}

static void
add_with_results(const JsonlGrouping *whole, Path *path)
{
	PathTarget *results = whole->output->reltarget;
	bool is_traded = path->parallel_aware; /* add_path() may free the others */
	QualCost having;

	cost_qual_eval(&having, whole->having, whole->root);
	path->pathtarget = results;
	path->total_cost +=
		results->cost.startup + having.startup +
		path->rows * (results->cost.per_tuple + having.per_tuple);
	path->rows = clamp_row_est(
		path->rows * clauselist_selectivity(whole->root, whole->having, 0,
											JOIN_INNER, NULL));
	add_path(whole->output, jsonl_gathered_path(whole, path));

	/* Workers can go on to sort their groups, or to aggregate them again. */
	if (is_traded)
		add_partial_path(whole->output, copy_of(path));
}

/*
 * Trading puts all rows in files, which only pays where partial results would
 * be nearly as many.  The planner's guess at that is poor, so it must be high.
 * Even then, little is gained if the leader has to give out every group.
 */
static void
add_parallel_paths(const JsonlGrouping *whole, int workers)
{
	const PlannerInfo *root = whole->root;
	bool has_many_groups = whole->groups >= FEWEST_TRADED_GROUPS &&
						   (root->query_level > 1 || root->parse->limitCount);
	bool outruns_leader = root->numOrderedAggs > 0 && whole->keys != NIL &&
						  workers > MOST_PARCELLING_WORKERS;

	if (!outruns_leader)
		add_with_results(
			whole, jsonl_combining_path(whole, workers_path(*whole, workers)));
	if (outruns_leader || has_many_groups)
		add_with_results(whole, jsonl_aggregate_path(whole, workers));
}

/*
 * The node can give final results itself, where keys compare by their bytes.
 * Only the executor's own node puts several HAVING clauses in order.
 * False if it cannot.
 */
static bool
add_whole_paths(JsonlGrouping aggregation, const GroupPathExtraData *grouping,
				int workers)
{
	PlannerInfo *root = aggregation.root;
	PathTarget *results = aggregation.output->reltarget;
	List *keys = jsonl_group_clause(root);
	ListCell *cell;

	aggregation.is_final = true;
	aggregation.having = (List *) grouping->havingQual;
	if (root->parse->groupingSets != NIL ||
		list_length(aggregation.having) > 1 ||
		(keys == NIL &&
		 (root->parse->groupClause != NIL || root->numOrderedAggs == 0)) ||
		!compares_bytes(keys, grouping->targetList))
		return false;
	aggregation.target = parts_of(root, results, grouping->havingQual);
	if (!examine_grouping(&aggregation, grouping))
		return false;
	foreach(cell, aggregation.target->exprs)
	{
		const Aggref *call = lfirst(cell);

		if (IsA(call, Aggref) &&
			!compares_bytes(call->aggdistinct, call->args))
			return false;
	}

	/* Guesses at the number of values would make sorting them look cheap. */
	if (root->numOrderedAggs > 0)
		aggregation.output->pathlist = NIL;

	add_with_results(&aggregation, jsonl_aggregate_path(&aggregation, 0));
	if (workers > 0)
		add_parallel_paths(&aggregation, workers);
	return true;
}

void
jsonl_get_upper_paths(PlannerInfo *root, UpperRelationKind stage,
					  RelOptInfo *input, RelOptInfo *output, void *extra)
{
	const GroupPathExtraData *grouping = extra;
	JsonlGrouping aggregation = {.root = root,
								 .input = input,
								 .rows = input->rows,
								 .output = output,
								 .target = output->reltarget};
	bool is_partial = stage == UPPERREL_PARTIAL_GROUP_AGG;
	RelOptInfo *table = NULL;
	int workers;

	if (stage == UPPERREL_GROUP_AGG && IS_JOIN_REL(input) &&
		!IS_DUMMY_REL(input))
		aggregation.joins = jsonl_find_joins(root, input, &table);
	if (aggregation.joins != NIL)
		input = aggregation.input = table;

	/* With partition-wise aggregation, the final step may be the parent's. */
	if (!(stage == UPPERREL_GROUP_AGG ||
		  (is_partial && IS_OTHER_REL(input))) ||
		!can_aggregate_over(root, input))
		return;
	workers =
		output->consider_parallel && can_workers_join(aggregation.joins) ?
			jsonl_parallel_workers(root, input) :
			0;
	if ((!is_partial && add_whole_paths(aggregation, grouping, workers)) ||
		!can_split(root, grouping))
		return;
	if (!is_partial)
		aggregation.target = as_partial(
			root, parts_of(root, output->reltarget, grouping->havingQual));
	if (!examine_grouping(&aggregation, grouping))
		return;

	if (is_partial)
		add_path(output, jsonl_aggregate_path(&aggregation, 0));
	else
		add_finalized_path(&aggregation, 0, grouping->havingQual);
	if (workers > 0 && is_partial)
		add_partial_path(output, jsonl_aggregate_path(&aggregation, workers));
	else if (workers > 0)
		add_finalized_path(&aggregation, workers, grouping->havingQual);
}

static bool
has_aggregate_of_repeats(Node *node, void *context)
{
	if (node && IsA(node, Aggref))
		return ((Aggref *) node)->aggdistinct == NIL &&
			   !jsonl_is_extreme((Aggref *) node);
	return node &&
		   expression_tree_walker(node, has_aggregate_of_repeats, context);
}

/* Whether the query's result is the same with repeated rows left out. */
static bool
ignores_repeats(PlannerInfo *root)
{
	const Query *query = root->parse;
	Node *results =
		(Node *) list_make2(root->processed_tlist, query->havingQual);

	if (contain_volatile_functions(results) || contain_subplans(results))
		return false;
	if (query->hasAggs)
		return !has_aggregate_of_repeats(results, NULL);
	return query->distinctClause != NIL && !query->hasWindowFuncs;
}

/*
 * DISTINCT cannot be split in two, but grouping by all columns below it leaves
 * it few rows to sort.
 */
void
jsonl_add_distinct_paths(PlannerInfo *root, RelOptInfo *rel)
{
	JsonlGrouping aggregation = {.root = root,
								 .input = rel,
								 .rows = rel->rows,
								 .output = rel,
								 .target = rel->reltarget};
	bool has_distinct =
		root->parse->distinctClause != NIL || root->numOrderedAggs > 0;
	int workers = jsonl_parallel_workers(root, rel);

	if (!has_distinct || !bms_equal(rel->relids, root->all_baserels) ||
		rel->reltarget->exprs == NIL || !can_aggregate_over(root, rel) ||
		!ignores_repeats(root) || !jsonl_examine_target(&aggregation))
		return;
	for (int i = 0; i < list_length(rel->reltarget->exprs); i++)
		aggregation.keys = lappend_int(aggregation.keys, i);
	aggregation.groups = estimate_num_groups(root, rel->reltarget->exprs,
											 rel->rows, NULL, NULL);
	add_path(rel, jsonl_aggregate_path(&aggregation, 0));
	if (workers > 0)
		add_path(rel, jsonl_gathered_path(
						  &aggregation,
						  jsonl_aggregate_path(&aggregation, workers)));
}
