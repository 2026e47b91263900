/*
 * function_plan.c
 *	  Has the planner scan a call of jsonl_read() as it would a foreign table.
 *
 * The planner asks the function's support routine while it simplifies the
 * call.  That loads this library, and so the hooks, before paths are made.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "base/arguments.h"
#include "fdw/fdw.h"
#include "fdw/function_scan.h"
#include "fdw/plan.h"
#include "row/columns.h"

PG_FUNCTION_INFO_V1(jsonl_read_support);

static set_rel_pathlist_hook_type next_pathlist_hook;
static create_upper_paths_hook_type next_upper_paths_hook;

Datum
jsonl_read_support(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(NULL);
}

/* A function may have any name, but ours has this support routine. */
static bool
is_our_call(const RangeTblFunction *function)
{
	Oid support =
		IsA(function->funcexpr, FuncExpr) ?
			get_func_support(((FuncExpr *) function->funcexpr)->funcid) :
			InvalidOid;
	FmgrInfo information;

	if (!OidIsValid(support))
		return false;
	fmgr_info(support, &information);
	return information.fn_addr == jsonl_read_support;
}

static bool
has_our_call(const RangeTblEntry *entry)
{
	ListCell *cell;

	foreach(cell, entry->rtekind == RTE_FUNCTION ? entry->functions : NIL)
	{
		if (is_our_call(lfirst(cell)))
			return true;
	}
	return false;
}

static bool
are_constants(List *arguments)
{
	ListCell *cell;

	foreach(cell, arguments)
	{
		if (!IsA(lfirst(cell), Const))
			return false;
	}
	return true;
}

/*
 * The rest is left to a Function Scan, which stores the rows.  A row that may
 * be rechecked has to be fetched again, and the columns' options decide which
 * clauses can be served.
 */
static bool
can_scan(PlannerInfo *root, const RelOptInfo *rel, const RangeTblEntry *entry)
{
	const FuncExpr *call =
		(FuncExpr *) linitial_node(RangeTblFunction, entry->functions)
			->funcexpr;

	return list_length(entry->functions) == 1 && !entry->funcordinality &&
		   !get_plan_rowmark(root->rowMarks, rel->relid) &&
		   IsA(list_nth(call->args,
						jsonl_argument_number(call->funcid, "columns")),
			   Const);
}

static void
add_scan_paths(PlannerInfo *root, RelOptInfo *rel,
			   const RangeTblFunction *function)
{
	FuncExpr *call = (FuncExpr *) function->funcexpr;
	List *arguments =
		(List *) estimate_expression_value(root, (Node *) call->args);
	JsonlOptions *options = palloc(sizeof(JsonlOptions));
	bool is_known = are_constants(arguments);
	JsonlShape *shape;

	*options = jsonl_constant_options(call->funcid, arguments);
	if (is_known)
		jsonl_require_call_input(options);
	shape = jsonl_shape_of_record(
		BuildDescFromLists(function->funccolnames, function->funccoltypes,
						   function->funccoltypmods,
						   function->funccolcollations),
		options);
	if (!is_known || options->program ||
		!jsonl_shape_is_parallel_safe(shape, options))
		rel->consider_parallel = false;

	/* An input that is not known yet is estimated as a program's is. */
	if (!is_known)
		options->program = "";
	rel->tuples = -1;
	jsonl_size_rel(root, rel, options, shape);
	((JsonlRel *) rel->fdw_private)->call = call;
	rel->pathlist = rel->ppilist = NIL;
	jsonl_add_scan_paths(root, rel);
}

static void
set_pathlist(PlannerInfo *root, RelOptInfo *rel, Index index,
			 RangeTblEntry *entry)
{
	ListCell *cell;

	if (!IS_DUMMY_REL(rel) && has_our_call(entry))
	{
		/* Each worker would run the whole of a Function Scan. */
		foreach(cell, rel->pathlist)
			((Path *) lfirst(cell))->parallel_safe = false;
		if (can_scan(root, rel, entry))
			add_scan_paths(root, rel, linitial(entry->functions));
		else
			rel->consider_parallel = false;
	}
	if (next_pathlist_hook)
		next_pathlist_hook(root, rel, index, entry);
}

static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				RelOptInfo *output, void *extra)
{
	if (input && (IS_JOIN_REL(input) ||
				  (IS_SIMPLE_REL(input) && input->fdw_private &&
				   has_our_call(planner_rt_fetch(input->relid, root)))))
		jsonl_get_upper_paths(root, stage, input, output, extra);
	if (next_upper_paths_hook)
		next_upper_paths_hook(root, stage, input, output, extra);
}

void
jsonl_install_planner_hooks(void)
{
	next_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = set_pathlist;
	next_upper_paths_hook = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
}

/* "users" are the expressions that will be evaluated over it. */
static List *
scan_target(PlannerInfo *root, const RelOptInfo *rel, Node *users)
{
	RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
	const RangeTblFunction *function = linitial(entry->functions);
	Bitmapset *used = NULL;
	List *columns = NIL;

	for (int i = 0; i < function->funccolcount; i++)
		columns = lappend(
			columns, makeVar((int) rel->relid, (AttrNumber) (i + 1),
							 list_nth_oid(function->funccoltypes, i),
							 list_nth_int(function->funccoltypmods, i),
							 list_nth_oid(function->funccolcollations, i), 0));
	pull_varattnos(users, rel->relid, &used);
	if (bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber,
					  used))
		columns = lappend(columns,
						  makeWholeRowVar(entry, (int) rel->relid, 0, false));
	for (int i = 0; i < list_length(columns); i++)
		lfirst(list_nth_cell(columns, i)) =
			makeTargetEntry(list_nth(columns, i), (AttrNumber) (i + 1),
							i < function->funccolcount ?
								strVal(list_nth(function->funccolnames, i)) :
								NULL,
							false);
	return columns;
}

static Plan *
plan_scan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist,
		  List *clauses, List *children)
{
	const JsonlRel *table = rel->fdw_private;
	CustomScan *scan = makeNode(CustomScan);

	scan->scan.plan.targetlist = tlist;
	scan->scan.plan.qual = jsonl_unserved_clauses(table, clauses);
	scan->custom_scan_tlist =
		scan_target(root, rel,
					(Node *) list_make2(path->path.pathtarget->exprs,
										scan->scan.plan.qual));
	scan->custom_exprs = lcons(table->call, jsonl_served_clauses(table));
	scan->custom_private = path->custom_private;
	scan->methods = &jsonl_function_scan_methods;
	return &scan->scan.plan;
}

const CustomPathMethods jsonl_function_path_methods = {
	.CustomName = "JsonlRead", .PlanCustomPath = plan_scan};
