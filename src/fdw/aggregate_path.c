/*
 * aggregate_path.c
 *	  Paths with the node that aggregates batches, in the planner's memory.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"

#include "exec/aggregate.h"
#include "fdw/aggregate_path.h"
#include "fdw/clauses.h"
#include "fdw/plan.h"

/*
 * Long lines make few rows, so the gain for each row can be less than the
 * planner heeds; yet their text is cheaper to count or measure in batches.
 */
#define SCAN_COST_SHARE 0.9

/*
 * Without statistics two keys are taken to make 40,000 groups, whose full
 * price would keep most such queries from using workers.
 */
#define GATHER_COST_SHARE 0.2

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

	/* A joined table may grow too large, which invalidates no stored plan. */
	root->glob->transientPlan |= list_length(children) > 1;
	return &node->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "JsonlAggregate",
											   .PlanCustomPath = plan_node};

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

static void
add_input(JsonlGrouping *aggregation, Node *input, Bitmapset **columns)
{
	QualCost cost;

	cost_qual_eval_node(&cost, input, aggregation->root);
	aggregation->row_cost +=
		cost.per_tuple / 2 + cpu_operator_cost * JSONL_BATCH_COST_SHARE;
	*columns = bms_add_members(
		*columns,
		jsonl_columns_in(((JsonlRel *) aggregation->input->fdw_private)->shape,
						 jsonl_over_table(aggregation->joins, input)));
}

/* Whether the reader makes this column's values. */
static bool
is_read_column(const JsonlGrouping *aggregation, Expr *expression)
{
	const JsonlRel *table = aggregation->input->fdw_private;

	return jsonl_plain_column(expression, table->shape) != NULL;
}

static void
list_columns(JsonlGrouping *aggregation, List *conditions)
{
	List *columns =
		pull_var_clause(jsonl_over_table(aggregation->joins,
										 (Node *) aggregation->target->exprs),
						PVC_RECURSE_AGGREGATES);
	ListCell *cell;

	aggregation->scan_target = create_empty_pathtarget();
	add_new_columns_to_pathtarget(aggregation->scan_target, columns);
	set_pathtarget_cost_width(aggregation->root, aggregation->scan_target);
	columns = list_concat(
		columns,
		pull_var_clause(
			jsonl_over_table(aggregation->joins, (Node *) conditions), 0));
	foreach(cell, columns)
	{
		if (is_read_column(aggregation, lfirst(cell)))
			aggregation->padded = lappend_int(
				aggregation->padded, lfirst_node(Var, cell)->varattno);
	}
}

bool
jsonl_examine_target(JsonlGrouping *aggregation)
{
	Node *outputs = (Node *) aggregation->target->exprs;
	JsonlRel *table = aggregation->input->fdw_private;
	List *conditions = extract_actual_clauses(table->other_clauses, false);
	List *joining = jsonl_join_expressions(aggregation->joins);
	ListCell *cell;

	/* The planner tracks parameters in the scan's clauses, not in ours. */
	if (has_other_inputs((Node *) list_make2(outputs, joining), NULL) ||
		has_other_inputs((Node *) conditions, table) ||
		contain_volatile_functions(
			(Node *) list_make3(outputs, conditions, joining)))
		return false;
	if (joining != NIL)
		add_input(aggregation, (Node *) joining, &aggregation->needed);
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
				  counted && joining == NIL &&
						  is_read_column(aggregation, (Expr *) counted) ?
					  &aggregation->counted :
					  &aggregation->needed);
		if (call->aggfilter)
			add_input(aggregation, (Node *) call->aggfilter,
					  &aggregation->needed);
	}
	list_columns(aggregation, list_concat(conditions, joining));
	return true;
}

static Path *
path_over(const JsonlGrouping *aggregation, Path *below, double rows,
		  const List *joins)
{
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;
	List *inner_paths = jsonl_joined_paths(joins);
	List *join_items = joins != NIL ?
						   jsonl_join_items(aggregation->input, joins,
											aggregation->target->exprs) :
						   NIL;
	ListCell *cell;

	path->pathtype = T_CustomScan;
	path->parent = aggregation->output;
	path->pathtarget = aggregation->target;
	path->parallel_workers = below->parallel_workers;
	path->parallel_safe = path->parallel_workers > 0;
	path->parallel_aware = path->parallel_safe && aggregation->is_final;
	path->rows = Min(aggregation->groups, rows);
	path->startup_cost = below->total_cost + rows * aggregation->row_cost;
	foreach(cell, inner_paths)
		path->startup_cost += ((Path *) lfirst(cell))->total_cost +
							  ((Path *) lfirst(cell))->rows * cpu_tuple_cost;
	if (path->parallel_aware)
	{
		path->rows =
			clamp_row_est(aggregation->groups /
						  jsonl_parallel_divisor(path->parallel_workers));
		path->startup_cost += rows * cpu_operator_cost;
	}
	path->total_cost = path->startup_cost + path->rows * cpu_tuple_cost;
	custom->custom_paths = lcons(below, inner_paths);
	custom->custom_private = list_make3(
		list_make4(aggregation->keys, aggregation->padded,
				   makeInteger(aggregation->is_final), join_items),
		make_tlist_from_pathtarget(aggregation->target), aggregation->having);
	custom->methods = &path_methods;
	return path;
}

Path *
jsonl_aggregate_path(const JsonlGrouping *aggregation, int workers)
{
	Path *scan = jsonl_scan_path(aggregation->root, aggregation->input,
								 aggregation->scan_target, aggregation->needed,
								 aggregation->counted, workers);

	scan->total_cost =
		scan->startup_cost +
		(scan->total_cost - scan->startup_cost) * SCAN_COST_SHARE;
	return path_over(
		aggregation, scan,
		clamp_row_est(aggregation->rows / jsonl_parallel_divisor(workers)),
		aggregation->joins);
}

Path *
jsonl_combining_path(const JsonlGrouping *aggregation, Path *gathered)
{
	return path_over(aggregation, gathered, gathered->rows, NIL);
}

Path *
jsonl_gathered_path(const JsonlGrouping *aggregation, Path *path)
{
	double rows = path->rows * jsonl_parallel_divisor(path->parallel_workers);

	if (path->parallel_workers == 0)
		return path;
	path = (Path *) create_gather_path(aggregation->root, aggregation->output,
									   path, path->pathtarget, NULL, &rows);
	path->total_cost -= rows * parallel_tuple_cost * (1 - GATHER_COST_SHARE);
	return path;
}
