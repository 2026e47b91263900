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
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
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

/* A join relation's fdw_private, if the node can make it by look-ups. */
typedef struct Lookups
{
	const void *mark; /* an address of ours, as others may use that field */
	RelOptInfo *table;
	List *joins;
	double outer_rows; /* of the last */
} Lookups;

static set_join_pathlist_hook_type next_join_hook;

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
	bool is_reversed = bms_equal(clause->left_relids, join->other->relids);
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

static bool
is_key_clause(const RestrictInfo *clause, const RelOptInfo *inner)
{
	return clause->can_join && OidIsValid(clause->hashjoinoperator) &&
		   (bms_equal(clause->left_relids, inner->relids) ||
			bms_equal(clause->right_relids, inner->relids));
}

/* The keys alone must decide whether a row has a match. */
static JsonlJoin *
lookup_for(PlannerInfo *root, const RelOptInfo *joined, RelOptInfo *inner,
		   JoinType type, List *clauses)
{
	JsonlJoin *join = palloc(sizeof(JsonlJoin));
	ListCell *cell;

	*join = (JsonlJoin){.other = inner, .type = type};
	foreach(cell, jsonl_in_order_of_testing(root, clauses))
	{
		RestrictInfo *clause = lfirst(cell);
		bool decides_match =
			IS_OUTER_JOIN(type) ?
				!RINFO_IS_PUSHED_DOWN(clause, joined->relids) :
				type == JOIN_SEMI;

		if ((decides_match || type == JOIN_INNER) &&
			is_key_clause(clause, inner))
		{
			if (!add_key(join, clause))
				return NULL;
		}
		else if (decides_match)
			return NULL;
		else
			join->conditions = lappend(join->conditions, clause->clause);
	}
	return join->outer_keys != NIL ? join : NULL;
}

static Lookups *
lookups_of(const RelOptInfo *rel)
{
	Lookups *lookups =
		IS_JOIN_REL(rel) && !rel->fdwroutine ? rel->fdw_private : NULL;

	return lookups && lookups->mark == &next_join_hook ? lookups : NULL;
}

/* Of the ways to a join, keep that with the fewest rows to look up last. */
static void
note_join(PlannerInfo *root, RelOptInfo *joined, RelOptInfo *outer,
		  RelOptInfo *inner, JoinType type, JoinPathExtraData *extra)
{
	const Lookups *before = lookups_of(outer);
	const Lookups *rival = lookups_of(joined);
	Lookups *lookups;
	JsonlJoin *join;

	if (next_join_hook)
		next_join_hook(root, joined, outer, inner, type, extra);
	if (!enable_hashjoin ||
		!(root->parse->hasAggs || root->parse->groupClause != NIL) ||
		!(before || is_our_table(outer)) || joined->fdwroutine ||
		(rival ? rival->outer_rows <= outer->rows :
				 joined->fdw_private != NULL) ||
		!(type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI ||
		  type == JOIN_ANTI) ||
		!is_small(root, inner) ||
		!(join = lookup_for(root, joined, inner, type, extra->restrictlist)))
		return;
	joined->fdw_private = lookups = palloc(sizeof(Lookups));
	*lookups = (Lookups){
		&next_join_hook, before ? before->table : outer,
		lappend(before ? list_copy(before->joins) : NIL, join), outer->rows};
}

void
jsonl_install_join_hook(void)
{
	next_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = note_join;
}

List *
jsonl_find_joins(PlannerInfo *root, const RelOptInfo *joined,
				 RelOptInfo **table)
{
	const Lookups *lookups = lookups_of(joined);

	if (joined->reloptkind != RELOPT_JOINREL || joined->lateral_relids)
		return NIL;
	if (!lookups)
		return find_unnesting(root, joined, table);
	*table = lookups->table;
	return lookups->joins;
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

/* The other side's columns are numbered in the order that it gives them. */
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

/* The joins' columns are numbered on from the table's. */
static int
first_attno_of(const RelOptInfo *table, const List *joins, int position)
{
	int attno = table->max_attr + 1;

	for (int i = 0; i < position; i++)
		attno += list_length(
			((JsonlJoin *) list_nth(joins, i))->other->reltarget->exprs);
	return attno;
}

static Node *
renumber_all(const RelOptInfo *table, const List *joins, Node *node)
{
	for (int i = 0; i < list_length(joins); i++)
		node = renumber(node, &(Numbering){list_nth(joins, i),
										   first_attno_of(table, joins, i)});
	return node;
}

List *
jsonl_join_items(const RelOptInfo *table, const List *joins, List *outputs)
{
	List *items = list_make1(renumber_all(table, joins, (Node *) outputs));
	ListCell *cell;

	fix_opfuncids((Node *) items);
	foreach(cell, joins)
	{
		const JsonlJoin *join = lfirst(cell);
		List *item = (List *) renumber_all(
			table, joins,
			(Node *) list_make3(join->conditions, join->array,
								join->outer_keys));

		item = lappend(
			item, renumber((Node *) join->inner_keys, &(Numbering){join, 1}));
		fix_opfuncids((Node *) item);
		item = lappend(lappend(item, makeInteger(join->type)),
					   makeInteger(first_attno_of(
						   table, joins, foreach_current_index(cell))));
		items = lappend(items, item);
	}
	return items;
}
