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
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/typcache.h"

#include "base/settings.h"
#include "exec/aggregate.h"
#include "fdw/aggregate_node.h"
#include "fdw/clauses.h"
#include "fdw/fdw.h"
#include "fdw/plan.h"

/*
 * Long lines make few rows, so the gain for each row can be less than the
 * planner heeds; yet their text is cheaper to count or measure in batches.
 */
#define SCAN_COST_SHARE 0.9

typedef struct Aggregation
{
	PlannerInfo *root;
	RelOptInfo *input;		   /* the table */
	JsonlUnnesting *unnesting; /* or NULL */
	double rows;			   /* that are aggregated */
	RelOptInfo *output;
	PathTarget *target; /* keys and aggregates */
	List *keys;			/* their positions in it */
	PathTarget *scan_target;
	List *padded; /* attribute numbers */
	Bitmapset *needed;
	Bitmapset *counted;
	bool is_final;
	List *having; /* if it is final */
	double groups;
	Cost row_cost;
} Aggregation;

static Plan *
plan_node(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist,
		  List *clauses, List *children)
{
	CustomScan *node = makeNode(CustomScan);

	node->scan.plan.targetlist = tlist;
	node->custom_private = linitial(path->custom_private);
	node->custom_scan_tlist = lsecond(path->custom_private);
	node->scan.plan.qual = lthird(path->custom_private);
	node->custom_plans = children;
	node->methods = &jsonl_aggregate_methods;
	return &node->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "JsonlAggregate",
											   .PlanCustomPath = plan_node};

static bool
is_group_key(PlannerInfo *root, const PathTarget *target, int position)
{
	Index reference = get_pathtarget_sortgroupref(target, position);

	return reference &&
		   get_sortgroupref_clause_noerr(reference, jsonl_group_clause(root));
}

/* The keys and aggregates that the results need; core's function is private.
 */
static PathTarget *
parts_of(PlannerInfo *root, const PathTarget *final, Node *having,
		 bool is_final)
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
	foreach(cell, target->exprs)
	{
		if (IsA(lfirst(cell), Aggref) && !is_final)
		{
			lfirst(cell) = copyObject(lfirst(cell));
			mark_partial_aggref(lfirst(cell), AGGSPLIT_INITIAL_SERIAL);
		}
	}
	return set_pathtarget_cost_width(root, target);
}

/* Whether it needs more than a table's ordinary columns, and parameters. */
static bool
has_other_inputs(Node *node, void *allow_executor_parameters)
{
	if (!node)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varattno <= 0;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind != PARAM_EXTERN &&
			   !allow_executor_parameters;
	return IsA(node, PlaceHolderVar) || IsA(node, GroupingFunc) ||
		   IsA(node, SubPlan) || IsA(node, AlternativeSubPlan) ||
		   expression_tree_walker(node, has_other_inputs,
								  allow_executor_parameters);
}

/* An element needs the same columns as its array. */
static Node *
over_table(const Aggregation *aggregation, Node *node)
{
	const JsonlUnnesting *unnesting = aggregation->unnesting;

	return unnesting ? jsonl_replace_element(unnesting, node,
											 (Node *) unnesting->array) :
					   node;
}

static void
add_input(Aggregation *aggregation, Node *input, Bitmapset **columns)
{
	QualCost cost;

	cost_qual_eval_node(&cost, input, aggregation->root);
	aggregation->row_cost +=
		cost.per_tuple / 2 + cpu_operator_cost * JSONL_BATCH_COST_SHARE;
	*columns = bms_add_members(
		*columns,
		jsonl_columns_in(((JsonlRel *) aggregation->input->fdw_private)->shape,
						 over_table(aggregation, input)));
}

/* Whether the reader makes this column's values. */
static bool
is_read_column(const Aggregation *aggregation, Expr *expression)
{
	const JsonlRel *table = aggregation->input->fdw_private;

	return jsonl_plain_column(expression, table->shape) != NULL;
}

static void
list_columns(Aggregation *aggregation, List *conditions)
{
	List *columns = pull_var_clause(
		over_table(aggregation, (Node *) aggregation->target->exprs),
		PVC_RECURSE_AGGREGATES);
	ListCell *cell;

	aggregation->scan_target = create_empty_pathtarget();
	add_new_columns_to_pathtarget(aggregation->scan_target, columns);
	set_pathtarget_cost_width(aggregation->root, aggregation->scan_target);
	columns = list_concat(
		columns,
		pull_var_clause(over_table(aggregation, (Node *) conditions), 0));
	foreach(cell, columns)
	{
		if (is_read_column(aggregation, lfirst(cell)))
			aggregation->padded = lappend_int(
				aggregation->padded, lfirst_node(Var, cell)->varattno);
	}
}

static bool
examine_target(Aggregation *aggregation)
{
	Node *outputs = (Node *) aggregation->target->exprs;
	JsonlRel *table = aggregation->input->fdw_private;
	List *conditions = extract_actual_clauses(table->other_clauses, false);
	const JsonlUnnesting *unnesting = aggregation->unnesting;
	List *unnested =
		unnesting ? lcons(unnesting->array, list_copy(unnesting->conditions)) :
					NIL;
	ListCell *cell;

	/* The planner tracks parameters in the scan's clauses, not in ours. */
	if (has_other_inputs((Node *) list_make2(outputs, unnested), NULL) ||
		has_other_inputs((Node *) conditions, table) ||
		contain_volatile_functions(
			(Node *) list_make3(outputs, conditions, unnested)))
		return false;
	if (unnesting)
		add_input(aggregation, (Node *) unnested, &aggregation->needed);
	foreach(cell, aggregation->target->exprs)
	{
		Aggref *call = lfirst(cell);
		const Var *counted;

		if (!IsA(call, Aggref))
		{
			add_input(aggregation, lfirst(cell), &aggregation->needed);
			continue;
		}
		if (!jsonl_can_aggregate(call))
			return false;
		counted = jsonl_counted_column(call);
		add_input(aggregation, (Node *) call->args,
				  counted && !unnesting &&
						  is_read_column(aggregation, (Expr *) counted) ?
					  &aggregation->counted :
					  &aggregation->needed);
		if (call->aggfilter)
			add_input(aggregation, (Node *) call->aggfilter,
					  &aggregation->needed);
	}
	list_columns(aggregation, list_concat(conditions, unnested));
	return true;
}

static Path *
node_path(const Aggregation *aggregation, int workers)
{
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;
	Path *scan = jsonl_scan_path(aggregation->root, aggregation->input,
								 aggregation->scan_target, aggregation->needed,
								 aggregation->counted, workers);
	double rows =
		clamp_row_est(aggregation->rows / jsonl_parallel_divisor(workers));

	scan->total_cost =
		scan->startup_cost +
		(scan->total_cost - scan->startup_cost) * SCAN_COST_SHARE;
	path->pathtype = T_CustomScan;
	path->parent = aggregation->output;
	path->pathtarget = aggregation->target;
	path->parallel_safe = workers > 0;
	path->parallel_workers = workers;
	path->rows = Min(aggregation->groups, rows);
	path->startup_cost = scan->total_cost + rows * aggregation->row_cost;
	path->total_cost = path->startup_cost + path->rows * cpu_tuple_cost;
	custom->custom_paths = list_make1(scan);
	custom->custom_private = list_make3(
		list_make4(aggregation->keys, aggregation->padded,
				   makeInteger(aggregation->is_final),
				   aggregation->unnesting ?
					   jsonl_unnesting_items(aggregation->unnesting,
											 aggregation->target->exprs) :
					   NIL),
		make_tlist_from_pathtarget(aggregation->target), aggregation->having);
	custom->methods = &path_methods;
	return path;
}

/* All processes' partial results. */
static Path *
gathered_path(const Aggregation *aggregation, int workers)
{
	Path *path = node_path(aggregation, workers);
	double rows = path->rows * jsonl_parallel_divisor(workers);

	if (workers == 0)
		return path;
	return (Path *) create_gather_path(aggregation->root, aggregation->output,
									   path, aggregation->target, NULL, &rows);
}

static void
add_finalized_path(const Aggregation *aggregation, int workers, Node *having)
{
	PlannerInfo *root = aggregation->root;
	RelOptInfo *output = aggregation->output;
	Path *path = gathered_path(aggregation, workers);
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

static bool
can_split(PlannerInfo *root, const GroupPathExtraData *grouping)
{
	return (grouping->flags & GROUPING_CAN_PARTIAL_AGG) &&
		   (root->parse->groupClause == NIL ||
			(jsonl_group_clause(root) &&
			 (grouping->flags & GROUPING_CAN_USE_HASH)));
}

static bool
examine_grouping(Aggregation *aggregation, const GroupPathExtraData *grouping)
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
	return examine_target(aggregation);
}

/* Whether the values that the clauses find equal are those with the same
 * bytes. */
static bool
compares_bytes(List *clauses, List *targets)
{
	ListCell *cell;

	foreach(cell, clauses)
	{
		SortGroupClause *clause = lfirst(cell);
		Node *value = get_sortgroupclause_expr(clause, targets);
		Oid type = exprType(value);
		Oid collation = exprCollation(value);
		bool is_plain = jsonl_is_text_type(type) ?
							OidIsValid(collation) &&
								get_collation_isdeterministic(collation) :
							type == UUIDOID || (jsonl_has_order_key(type) &&
												!jsonl_is_float_type(type));

		if (!is_plain ||
			clause->eqop != lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr)
			return false;
	}
	return true;
}

/*
 * One process can give final results, which spares it grouping twice.  Only
 * the executor's own node puts several HAVING clauses in order.
 */
static void
add_whole_path(Aggregation aggregation, const GroupPathExtraData *grouping)
{
	PlannerInfo *root = aggregation.root;
	PathTarget *results = aggregation.output->reltarget;
	List *keys = jsonl_group_clause(root);
	QualCost having;
	Path *path;
	ListCell *cell;

	aggregation.is_final = true;
	aggregation.having = (List *) grouping->havingQual;
	if (root->parse->groupingSets != NIL ||
		list_length(aggregation.having) > 1 ||
		(keys == NIL &&
		 (root->parse->groupClause != NIL || root->numOrderedAggs == 0)) ||
		!compares_bytes(keys, grouping->targetList))
		return;
	aggregation.target = parts_of(root, results, grouping->havingQual, true);
	if (!examine_grouping(&aggregation, grouping))
		return;
	foreach(cell, aggregation.target->exprs)
	{
		const Aggref *call = lfirst(cell);

		if (IsA(call, Aggref) &&
			!compares_bytes(call->aggdistinct, call->args))
			return;
	}

	path = node_path(&aggregation, 0);
	cost_qual_eval(&having, aggregation.having, root);
	path->pathtarget = results;
	path->total_cost +=
		results->cost.startup + having.startup +
		path->rows * (results->cost.per_tuple + having.per_tuple);
	path->rows = clamp_row_est(
		path->rows *
		clauselist_selectivity(root, aggregation.having, 0, JOIN_INNER, NULL));
	add_path(aggregation.output, path);
}

void
jsonl_get_upper_paths(PlannerInfo *root, UpperRelationKind stage,
					  RelOptInfo *input, RelOptInfo *output, void *extra)
{
	const GroupPathExtraData *grouping = extra;
	Aggregation aggregation = {.root = root,
							   .input = input,
							   .rows = input->rows,
							   .output = output,
							   .target = output->reltarget};
	bool is_partial = stage == UPPERREL_PARTIAL_GROUP_AGG;
	int workers;

	if (stage == UPPERREL_GROUP_AGG && IS_JOIN_REL(input) &&
		!IS_DUMMY_REL(input))
		aggregation.unnesting = jsonl_find_unnesting(root, input);
	if (aggregation.unnesting)
		input = aggregation.input = aggregation.unnesting->table;

	/* With partition-wise aggregation, the final step may be the parent's. */
	if (!(stage == UPPERREL_GROUP_AGG ||
		  (is_partial && IS_OTHER_REL(input))) ||
		!can_aggregate_over(root, input))
		return;
	if (!is_partial)
		add_whole_path(aggregation, grouping);
	if (!can_split(root, grouping))
		return;
	if (!is_partial)
		aggregation.target =
			parts_of(root, output->reltarget, grouping->havingQual, false);
	if (!examine_grouping(&aggregation, grouping))
		return;

	workers =
		output->consider_parallel ? jsonl_parallel_workers(root, input) : 0;
	if (is_partial)
		add_path(output, node_path(&aggregation, 0));
	else
		add_finalized_path(&aggregation, 0, grouping->havingQual);
	if (workers > 0 && is_partial)
		add_partial_path(output, node_path(&aggregation, workers));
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
	Aggregation aggregation = {.root = root,
							   .input = rel,
							   .rows = rel->rows,
							   .output = rel,
							   .target = rel->reltarget};
	bool has_distinct =
		root->parse->distinctClause != NIL || root->numOrderedAggs > 0;
	int workers = jsonl_parallel_workers(root, rel);

	if (!has_distinct || !bms_equal(rel->relids, root->all_baserels) ||
		rel->reltarget->exprs == NIL || !can_aggregate_over(root, rel) ||
		!ignores_repeats(root) || !examine_target(&aggregation))
		return;
	for (int i = 0; i < list_length(rel->reltarget->exprs); i++)
		aggregation.keys = lappend_int(aggregation.keys, i);
	aggregation.groups = estimate_num_groups(root, rel->reltarget->exprs,
											 rel->rows, NULL, NULL);
	add_path(rel, node_path(&aggregation, 0));
	if (workers > 0)
		add_path(rel, gathered_path(&aggregation, workers));
}
