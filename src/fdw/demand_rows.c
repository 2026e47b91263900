/*
 * demand_rows.c
 *	  Finds whether only a scan's first rows, in some order, can show.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "utils/typcache.h"

#include "fdw/demand.h"
#include "row/filter.h"

/* Past this many, few rows would be dropped. */
#define MOST_TOP_ROWS 100000

/* The value of a LIMIT or an OFFSET, or -1 if it is not a small constant. */
static int
small_count(const Node *node)
{
	const Const *count = (Const *) node;

	if (!node || !IsA(node, Const) || count->constisnull ||
		(uint64) DatumGetInt64(count->constvalue) > MOST_TOP_ROWS)
		return -1;
	return (int) DatumGetInt64(count->constvalue);
}

/* Whether each of the scan's rows goes to the sort, with no other effect. */
static bool
only_sorts(PlannerInfo *root)
{
	const Query *query = root->parse;

	return query->sortClause != NIL &&
		   bms_membership(root->all_baserels) == BMS_SINGLETON &&
		   !query->hasAggs && !root->hasHavingQual &&
		   query->groupClause == NIL && query->groupingSets == NIL &&
		   query->distinctClause == NIL && !query->hasWindowFuncs &&
		   !query->hasTargetSRFs && query->rowMarks == NIL &&
		   !contain_volatile_functions((Node *) root->processed_tlist);
}

List *
jsonl_demanded_top(PlannerInfo *root, const RelOptInfo *rel,
				   const JsonlShape *shape)
{
	const Query *query = root->parse;
	int limit = small_count(query->limitCount);
	int offset = query->limitOffset ? small_count(query->limitOffset) : 0;
	SortGroupClause *order;
	const TypeCacheEntry *type;
	const Var *key;

	if (limit <= 0 || offset < 0 || !only_sorts(root))
		return NIL;
	order = linitial(query->sortClause);
	key = (Var *) get_sortgroupclause_expr(order, root->processed_tlist);
	if (!IsA(key, Var) || !jsonl_has_order_key(key->vartype))
		return NIL;
	type =
		lookup_type_cache(key->vartype, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	if (order->sortop != type->lt_opr && order->sortop != type->gt_opr)
		return NIL;
	for (int i = 0; i < shape->count; i++)
	{
		Index varno = rel->relid;
		AttrNumber attnum = (AttrNumber) (i + 1);

		if (shape->columns[i].name &&
			jsonl_trace_column(root, &varno, &attnum) &&
			varno == (Index) key->varno && attnum == key->varattno)
			return list_make4_int(i, order->sortop == type->gt_opr,
								  order->nulls_first, limit + offset);
	}
	return NIL;
}
