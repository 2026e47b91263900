/*
 * aggregate_unnest.c
 *	  Recognises FROM table, jsonb_array_elements(a member of its column).
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"

#include "fdw/aggregate_node.h"
#include "fdw/fdw.h"
#include "fdw/plan.h"
#include "row/member_keys.h"

static bool
is_our_table(const RelOptInfo *rel)
{
	if (rel->fdwroutine)
		return rel->fdwroutine->GetForeignUpperPaths == jsonl_get_upper_paths;
	return rel->rtekind == RTE_FUNCTION && rel->fdw_private;
}

/* Equalities between the two are not among the clauses, but in classes. */
JsonlUnnesting *
jsonl_find_unnesting(PlannerInfo *root, const RelOptInfo *join)
{
	int last = bms_prev_member(join->relids, -1);
	const RangeTblEntry *entry = planner_rt_fetch(last, root);
	const FuncExpr *call;
	JsonlUnnesting *unnesting;
	RelOptInfo *table;
	RelOptInfo *elements;
	List *keys;

	if (join->reloptkind != RELOPT_JOINREL ||
		bms_num_members(join->relids) != 2 || root->join_info_list != NIL ||
		list_length(entry->functions) != 1 || entry->funcordinality ||
		join->lateral_relids)
		return NULL;
	call = (FuncExpr *) linitial_node(RangeTblFunction, entry->functions)
			   ->funcexpr;
	table = find_base_rel(root, bms_next_member(join->relids, -1));
	elements = find_base_rel(root, last);
	if (!IsA(call, FuncExpr) || call->funcid != F_JSONB_ARRAY_ELEMENTS ||
		!jsonl_member_keys(linitial(call->args), &keys) ||
		!is_our_table(table) || table->has_eclass_joins ||
		IS_DUMMY_REL(elements))
		return NULL;

	unnesting = palloc(sizeof(JsonlUnnesting));
	*unnesting = (JsonlUnnesting){
		table, last, linitial(call->args),
		extract_actual_clauses(
			list_concat(
				jsonl_in_order_of_testing(root, elements->baserestrictinfo),
				jsonl_in_order_of_testing(root, table->joininfo)),
			false)};
	return unnesting;
}

typedef struct Replacement
{
	int varno;
	Node *by;
} Replacement;

static Node *
replace(Node *node, void *argument)
{
	const Replacement *replacement = argument;

	if (node && IsA(node, Var) &&
		(int) ((Var *) node)->varno == replacement->varno)
		return copyObject(replacement->by);
	return expression_tree_mutator(node, replace, argument);
}

Node *
jsonl_replace_element(const JsonlUnnesting *unnesting, Node *node, Node *by)
{
	return replace(node, &(Replacement){unnesting->varno, by});
}

List *
jsonl_unnesting_items(const JsonlUnnesting *unnesting, List *outputs)
{
	AttrNumber attno = (AttrNumber) (unnesting->table->max_attr + 1);
	Var *element =
		makeVar(unnesting->varno, attno, JSONBOID, -1, InvalidOid, 0);
	List *items = (List *) jsonl_replace_element(
		unnesting, (Node *) list_make2(outputs, unnesting->conditions),
		(Node *) element);
	List *kept = list_concat_unique(
		NIL, pull_var_clause((Node *) items, PVC_RECURSE_AGGREGATES));

	items = lappend(items, copyObject(unnesting->array));
	fix_opfuncids((Node *) items);
	return lappend(lappend(items, list_delete(kept, element)),
				   makeInteger(attno));
}
