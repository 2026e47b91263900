/*
 * demand_members.c
 *	  Finds what a query can see of a scan's jsonb columns.
 *
 * Every mention of the column in the query is looked at.  Under operators
 * with constant keys, only those members show; anywhere else, all does.
 * Results are in the planner's memory.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"

#include "fdw/demand.h"
#include "row/member_keys.h"
#include "row/narrow.h"

typedef struct Search
{
	PlannerInfo *root;
	Index varno;
	AttrNumber attnum;
	Index levels_down;
	Node **seen;
} Search;

static void search_query(Search search);

static void
see_all(Node **seen)
{
	*seen = (Node *) makeString("*");
}

/* Notes that the member shows, and returns where to note what of it does. */
static Node **
see_member(Node **seen, char *key)
{
	ListCell *cell;

	/* On its way to a worker, an empty name would turn into none. */
	if (*key == '\0')
		see_all(seen);
	if (jsonl_sees_all(*seen))
		return seen;
	foreach(cell, (List *) *seen)
	{
		if (strcmp(lfirst_node(DefElem, cell)->defname, key) == 0)
			return &lfirst_node(DefElem, cell)->arg;
	}
	*seen = (Node *) lappend((List *) *seen, makeDefElem(key, NULL, -1));
	return &llast_node(DefElem, (List *) *seen)->arg;
}

/* If the node is the column or part of it, where to note what of it shows. */
static Node **
follow(Search *search, Node *node)
{
	List *keys;
	const Var *column = jsonl_member_keys(node, &keys);
	Node **seen = search->seen;
	ListCell *cell;

	if (!column || (Index) column->varno != search->varno ||
		column->varlevelsup != search->levels_down ||
		column->varattno != search->attnum)
		return NULL;
	foreach(cell, keys)
		seen = see_member(seen, lfirst(cell));
	return seen;
}

/* An object contains another if its members contain those of the same keys. */
static void
see_contained(Node **seen, JsonbContainer *part)
{
	JsonbIterator *items = JsonbIteratorInit(part);
	JsonbIteratorToken token;
	JsonbValue item;
	Node **member = NULL;

	check_stack_depth();
	if (!JsonContainerIsObject(part))
		see_all(seen);
	while ((token = JsonbIteratorNext(&items, &item, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			member = see_member(
				seen, pnstrdup(item.val.string.val, item.val.string.len));
		else if (token == WJB_VALUE && member && item.type == jbvBinary)
			see_contained(member, item.val.binary.data);
	}
}

/* Whether the node tests a part of the column, and so has been seen to. */
static bool
see_test(Search *search, Node *node)
{
	Node *left = NULL;
	Node *right = NULL;
	Oid function = jsonl_binary_function(node, &left, &right);
	bool tests_keys = function == F_JSONB_EXISTS ||
					  function == F_JSONB_EXISTS_ANY ||
					  function == F_JSONB_EXISTS_ALL;
	List *keys = tests_keys ? jsonl_constant_keys(right) : NIL;
	Node **seen;
	ListCell *cell;

	if (IsA(node, NullTest))
		return exprType((Node *) ((NullTest *) node)->arg) == JSONBOID &&
			   follow(search, (Node *) ((NullTest *) node)->arg);
	if (keys == NIL && !(function == F_JSONB_CONTAINS && IsA(right, Const) &&
						 !((Const *) right)->constisnull))
		return false;
	seen = follow(search, left);
	if (!seen)
		return false;
	if (keys == NIL)
		see_contained(seen,
					  &DatumGetJsonbP(((Const *) right)->constvalue)->root);
	foreach(cell, keys)
		see_member(seen, lfirst(cell));
	return true;
}

/* Of an array that is unnested in FROM, that shows which does of its rows. */
static bool
see_elements(Search *search, Node *node)
{
	Node **seen;
	ListCell *cell;

	if (!IsA(node, FuncExpr) ||
		((FuncExpr *) node)->funcid != F_JSONB_ARRAY_ELEMENTS)
		return false;
	foreach(cell, search->root->parse->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (list_length(entry->functions) == 1 &&
			linitial_node(RangeTblFunction, entry->functions)->funcexpr ==
				node &&
			(seen = follow(search, linitial(((FuncExpr *) node)->args))) !=
				NULL)
		{
			search_query((Search){.root = search->root,
								  .varno = foreach_current_index(cell) + 1,
								  .attnum = 1,
								  .seen = see_member(seen, JSONL_ELEMENTS)});
			return true;
		}
	}
	return false;
}

static bool
find_mentions(Node *node, void *argument)
{
	Search *search = argument;
	Node **seen;

	if (!node || see_test(search, node) || see_elements(search, node))
		return false;
	if (IsA(node, Var) && ((Var *) node)->varattno == 0 &&
		((Var *) node)->varlevelsup == search->levels_down)
		see_all(search->seen);
	else if ((seen = follow(search, node)) != NULL)
		see_all(seen);
	else if (IsA(node, Query))
	{
		search->levels_down++;
		query_tree_walker((Query *) node, find_mentions, search,
						  QTW_IGNORE_JOINALIASES);
		search->levels_down--;
	}
	else
		expression_tree_walker(node, find_mentions, search);
	return false;
}

static void
search_query(Search search)
{
	PlannerInfo *root = search.root;

	query_tree_walker(root->parse, find_mentions, &search,
					  QTW_IGNORE_JOINALIASES);
	find_mentions((Node *) root->processed_tlist, &search);
	find_mentions((Node *) root->append_rel_list, &search);
}

List *
jsonl_demanded_members(PlannerInfo *root, const RelOptInfo *rel,
					   const JsonlShape *shape, const Bitmapset *columns)
{
	List *narrowed = NIL;

	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
	{
		Node *seen = NULL;
		Search search = {root, rel->relid, (AttrNumber) (i + 1), 0, &seen};

		if (shape->columns[i].type != JSONBOID ||
			!jsonl_trace_column(root, &search.varno, &search.attnum))
			continue;
		search_query(search);
		if (!jsonl_sees_all(seen))
			narrowed = lappend(
				narrowed,
				list_make3(makeInteger(i),
						   makeString(pstrdup(shape->columns[i].name)), seen));
	}
	return narrowed;
}
