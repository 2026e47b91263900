/*
 * aggregate_join.c
 *	  The joins that the aggregating node can do itself, on batches.
 *
 * Results are in the planner's memory.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "exec/aggregate.h"
#include "fdw/aggregate_join.h"
#include "fdw/clauses.h"
#include "fdw/fdw.h"
#include "fdw/plan.h"
#include "row/member_keys.h"

static bool
is_our_table(const RelOptInfo *rel)
{
	if (!IS_SIMPLE_REL(rel))
		return false;
	if (rel->fdwroutine)
		return rel->fdwroutine->GetForeignUpperPaths == jsonl_get_upper_paths;
	return rel->rtekind == RTE_FUNCTION && rel->fdw_private;
}

/*
 * FROM table, jsonb_array_elements(a member of its column).  Equalities
 * between the two are not among the clauses, but in classes.
 */
static List *
find_unnesting(PlannerInfo *root, const RelOptInfo *joined, RelOptInfo **table)
{
	int last = bms_prev_member(joined->relids, -1);
	const RangeTblEntry *entry = planner_rt_fetch(last, root);
	const FuncExpr *call;
	JsonlJoin *join;
	RelOptInfo *elements;
	List *keys;

	if (bms_num_members(joined->relids) != 2 || root->join_info_list != NIL ||
		list_length(entry->functions) != 1 || entry->funcordinality)
		return NIL;
	call = (FuncExpr *) linitial_node(RangeTblFunction, entry->functions)
			   ->funcexpr;
	*table = find_base_rel(root, bms_next_member(joined->relids, -1));
	elements = find_base_rel(root, last);
	if (!IsA(call, FuncExpr) || call->funcid != F_JSONB_ARRAY_ELEMENTS ||
		!jsonl_member_keys(linitial(call->args), &keys) ||
		!is_our_table(*table) || (*table)->has_eclass_joins ||
		IS_DUMMY_REL(elements))
		return NIL;

	join = palloc0(sizeof(JsonlJoin));
	join->other = elements;
	join->array = linitial(call->args);
	join->conditions = extract_actual_clauses(
		list_concat(
			jsonl_in_order_of_testing(root, elements->baserestrictinfo),
			jsonl_in_order_of_testing(root, (*table)->joininfo)),
		false);
	return list_make1(join);
}

/* Its rows cannot go to files, so an estimate will not do. */
static bool
is_small(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry;
	ListCell *cell;

	if (rel->reloptkind != RELOPT_BASEREL || rel->lateral_relids)
		return false;
	foreach(cell, rel->reltarget->exprs)
	{
		if (!IsA(lfirst(cell), Var) || lfirst_node(Var, cell)->varattno <= 0)
			return false;
	}
	entry = planner_rt_fetch(rel->relid, root);
	if (entry->rtekind != RTE_RELATION)
		return entry->rtekind == RTE_VALUES;
	return !entry->inh && entry->relkind != RELKIND_FOREIGN_TABLE &&
		   (size_t) DatumGetInt64(DirectFunctionCall1(
			   pg_table_size, ObjectIdGetDatum(entry->relid))) <=
			   get_hash_memory_limit();
}

/* After a key that is NULL, the executor would not evaluate the next. */
static bool
add_key(JsonlJoin *join, const RestrictInfo *clause)
{
	const OpExpr *equality = (OpExpr *) clause->clause;
	bool is_reversed = bms_is_subset(clause->left_relids, join->other->relids);
	Node *outer = list_nth(equality->args, is_reversed);
	Node *inner = list_nth(equality->args, !is_reversed);

	if (join->outer_keys != NIL && jsonl_clause_may_raise(clause->clause))
		return false;
	join->outer_keys = lappend(join->outer_keys, outer);
	join->inner_keys = lappend(join->inner_keys, inner);
	if (jsonl_is_integer_type(exprType(outer)) &&
		jsonl_is_integer_type(exprType(inner)))
		return equality->opno < FirstGenbkiObjectId;
	return exprType(outer) == exprType(inner) &&
		   jsonl_compares_bytes(equality->opno, exprType(outer),
								equality->inputcollid);
}

static JsonlJoin *
lookup_for(PlannerInfo *root, const HashPath *path)
{
	const JoinPath *hashed = &path->jpath;
	List *others =
		list_difference_ptr(hashed->joinrestrictinfo, path->path_hashclauses);
	JsonlJoin *join = palloc0(sizeof(JsonlJoin));
	ListCell *cell;

	join->other = hashed->innerjoinpath->parent;
	join->type = hashed->jointype;

	if (!(join->type == JOIN_INNER || join->type == JOIN_LEFT ||
		  join->type == JOIN_SEMI || join->type == JOIN_ANTI) ||
		!is_small(root, join->other))
		return NULL;
	foreach(cell, path->path_hashclauses)
	{
		if (!add_key(join, lfirst(cell)))
			return NULL;
	}

	/* Rows that are made unique by just the keys give one match at most. */
	if (IsA(hashed->innerjoinpath, UniquePath))
	{
		if (list_difference(((UniquePath *) hashed->innerjoinpath)->uniq_exprs,
							join->inner_keys) != NIL)
			return NULL;
		join->type = JOIN_SEMI;
	}

	/* The keys alone must decide whether a row has a match. */
	foreach(cell, others)
	{
		if (join->type == JOIN_SEMI ||
			!RINFO_IS_PUSHED_DOWN(lfirst_node(RestrictInfo, cell),
								  hashed->path.parent->relids))
			return NULL;
	}
	join->conditions =
		extract_actual_clauses(jsonl_in_order_of_testing(root, others), false);
	return join;
}

/* Stand in for the hash joins that the planner has found best. */
static List *
find_lookups(PlannerInfo *root, const Path *path, RelOptInfo **table)
{
	List *joins = NIL;

	for (;;)
	{
		JsonlJoin *join;

		if (IsA(path, ProjectionPath))
			path = ((ProjectionPath *) path)->subpath;
		else if (IsA(path, GatherPath))
			path = ((GatherPath *) path)->subpath;
		else if (IsA(path, HashPath) &&
				 (join = lookup_for(root, (HashPath *) path)) != NULL)
		{
			joins = lcons(join, joins);
			path = ((JoinPath *) path)->outerjoinpath;
		}
		else
			break;
	}
	*table = path->parent;
	return is_our_table(*table) && !IsA(path, UniquePath) ? joins : NIL;
}

List *
jsonl_find_joins(PlannerInfo *root, const RelOptInfo *joined,
				 RelOptInfo **table)
{
	List *joins;

	if (joined->reloptkind != RELOPT_JOINREL || joined->lateral_relids)
		return NIL;
	joins = find_unnesting(root, joined, table);
	return joins != NIL ?
			   joins :
			   find_lookups(root, joined->cheapest_total_path, table);
}

List *
jsonl_join_expressions(const List *joins)
{
	List *all = NIL;
	ListCell *cell;

	foreach(cell, joins)
	{
		const JsonlJoin *join = lfirst(cell);

		all = list_concat(all, join->array ? list_make1(join->array) :
											 join->outer_keys);
		all =
			list_concat(list_concat(all, join->inner_keys), join->conditions);
	}
	return all;
}

List *
jsonl_joined_paths(const List *joins)
{
	List *paths = NIL;
	ListCell *cell;

	foreach(cell, joins)
	{
		const JsonlJoin *join = lfirst(cell);

		if (!join->array)
			paths = lappend(paths, join->other->cheapest_total_path);
	}
	return paths;
}

/* An element needs the same columns as its array. */
static Node *
without_others(Node *node, void *joins)
{
	const Var *var = node && IsA(node, Var) ? (Var *) node : NULL;
	ListCell *cell;

	foreach(cell, var ? (List *) joins : NIL)
	{
		const JsonlJoin *join = lfirst(cell);

		if ((Index) var->varno == join->other->relid)
			return join->array ? (Node *) join->array :
								 (Node *) makeNullConst(var->vartype, -1,
														var->varcollid);
	}
	return expression_tree_mutator(node, without_others, joins);
}

Node *
jsonl_over_table(const List *joins, Node *node)
{
	return joins != NIL ? without_others(node, (void *) joins) : node;
}

typedef struct Numbering
{
	const JsonlJoin *join;
	int first_attno;
} Numbering;

/* The other side's columns are numbered in the order in which it gives them.
 */
static Node *
renumber(Node *node, void *argument)
{
	const Numbering *numbering = argument;
	const JsonlJoin *join = numbering->join;
	Var *var = (Var *) node;
	int place = 0;

	if (!node || !IsA(node, Var) || (Index) var->varno != join->other->relid)
		return expression_tree_mutator(node, renumber, argument);
	while (
		!join->array &&
		list_nth_node(Var, join->other->reltarget->exprs, place)->varattno !=
			var->varattno)
		place++;
	return (Node *) makeVar(var->varno,
							(AttrNumber) (numbering->first_attno + place),
							var->vartype, var->vartypmod, var->varcollid, 0);
}

List *
jsonl_join_items(const RelOptInfo *table, const List *joins, List *outputs)
{
	List *items = list_make1(outputs);
	Numbering numbering = {NULL, table->max_attr + 1};
	List *other_sides = NIL;
	ListCell *cell;

	foreach(cell, joins)
	{
		const JsonlJoin *join = lfirst(cell);

		items = lappend(items, list_make3(join->conditions, join->array,
										  join->outer_keys));
	}
	foreach(cell, joins)
	{
		const JsonlJoin *join = numbering.join = lfirst(cell);

		items = (List *) renumber((Node *) items, &numbering);
		other_sides = lappend(other_sides,
							  list_make3(renumber((Node *) join->inner_keys,
												  &(Numbering){join, 1}),
										 makeInteger(join->type),
										 makeInteger(numbering.first_attno)));
		numbering.first_attno += list_length(join->other->reltarget->exprs);
	}
	for_each_from(cell, items, 1)
	{
		List *rest = list_nth(other_sides, foreach_current_index(cell) - 1);

		fix_opfuncids(linitial(rest));
		fix_opfuncids(lfirst(cell));
		lfirst(cell) = list_concat(lfirst(cell), rest);
	}
	fix_opfuncids(linitial(items));
	return items;
}
