/*
 * screen.c
 *	  Drops rows that surely fail a scan's conditions, before building them.
 *
 * All is in the context that the screen was made in.
 */
#include "postgres.h"

#include "access/transam.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "exec/screen.h"
#include "exec/terms.h"
#include "row/filter.h"
#include "row/matching.h"
#include "row/member_keys.h"
#include "row/peek.h"

/* A condition that keeps too many rows is left out for so many batches. */
#define REST_BATCHES 32

/* Its term is over just its inputs, in their order. */
typedef struct Condition
{
	const JsonlShape *shape;
	bool may_match; /* which is slow, and so must not go ahead of a guard */
	bool is_refused;
	List *inputs; /* JsonlPeeks */
	JsonlVector *vectors;
	JsonlTerm *term;
	int rest;
} Condition;

typedef struct Screen
{
	PlanState *node;
	List *conditions;
} Screen;

static bool
is_harmless_call(const Condition *condition, Oid function, Node *right)
{
	if (jsonl_is_matcher(function))
		return condition->may_match && right && IsA(right, Const);
	return function < FirstGenbkiObjectId && get_func_leakproof(function);
}

/* Whether the node itself neither raises nor has effects. */
static bool
is_harmless(const Condition *condition, Node *node)
{
	Node *left = NULL;
	Node *right = NULL;
	Oid function = jsonl_binary_function(node, &left, &right);

	if (IsA(node, Param))
		return ((Param *) node)->paramkind == PARAM_EXTERN;
	if (IsA(node, ScalarArrayOpExpr))
		function = ((ScalarArrayOpExpr *) node)->opfuncid;
	if (OidIsValid(function))
		return is_harmless_call(condition, function, right);
	return IsA(node, Const) || IsA(node, List) || IsA(node, BoolExpr) ||
		   IsA(node, NullTest) || IsA(node, BooleanTest) ||
		   IsA(node, RelabelType) || IsA(node, CoalesceExpr);
}

static Node *
replace_inputs(Node *node, void *argument)
{
	Condition *condition = argument;
	JsonlPeek peek = {0};
	Var *column;

	if (!node)
		return NULL;
	column = IsA(node, Var) ? (Var *) node :
							  jsonl_member_column(node, &peek.member);
	if (!column)
	{
		condition->is_refused |= !is_harmless(condition, node);
		return condition->is_refused ?
				   node :
				   expression_tree_mutator(node, replace_inputs, argument);
	}
	peek.column = column->varattno - 1;
	condition->is_refused |=
		!jsonl_is_read_column(condition->shape, peek.column) ||
		exprType(node) == JSONBOID;
	condition->inputs = lappend(
		condition->inputs, memcpy(palloc(sizeof(peek)), &peek, sizeof(peek)));
	return (Node *) makeVar(
		OUTER_VAR, (AttrNumber) list_length(condition->inputs), exprType(node),
		exprTypmod(node), exprCollation(node), 0);
}

/* NULL if it cannot screen. */
static Condition *
make_condition(Node *clause, const JsonlShape *shape, bool may_match,
			   EState *estate)
{
	Condition *condition = palloc(sizeof(Condition));
	int count;

	*condition = (Condition){shape, may_match};
	clause = replace_inputs(clause, condition);
	count = list_length(condition->inputs);
	if (condition->is_refused || count == 0)
		return NULL;
	condition->term = jsonl_term_create(
		(Expr *) clause,
		&(JsonlBatchSource){.padded = bms_add_range(NULL, 1, count),
							.estate = estate});
	condition->vectors = palloc(count * sizeof(JsonlVector));
	return condition;
}

static int
drop_failing_rows(Condition *condition, JsonlColumns *columns, uint16 *rows,
				  int count)
{
	uint16 known[JSONL_BATCH_LINES];
	bool fails[JSONL_BATCH_LINES] = {0};
	JsonlBatch batch = {count, known, condition->vectors};
	JsonlVector truths;
	int kept = 0;
	ListCell *cell;

	memcpy(known, rows, count * sizeof(uint16));
	foreach(cell, condition->inputs)
	{
		JsonlPeek *peek = lfirst(cell);

		batch.count =
			jsonl_peek(columns, peek, rows, count, known, batch.count);
		condition->vectors[foreach_current_index(cell)] = peek->vector;
	}
	truths = jsonl_term_evaluate(condition->term, &batch);
	for (int i = 0; i < batch.count; i++)
		fails[known[i]] =
			truths.nulls[known[i]] | !DatumGetBool(truths.values[known[i]]);
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += !fails[rows[i]];
	}
	return kept;
}

/* Rows that are kept are tested twice, and a batch's taker tests as fast. */
static int
screen_rows(void *argument, JsonlColumns *columns, uint16 *rows, int count)
{
	Screen *screen = argument;
	ListCell *cell;

	foreach(cell, screen->conditions)
	{
		Condition *condition = lfirst(cell);
		int kept;

		if (count == 0 || (condition->rest > 0 && condition->rest--))
			continue;
		kept = drop_failing_rows(condition, columns, rows, count);
		if (kept * (columns->gives_batches ? 6 : 2) > count + 16)
			condition->rest = REST_BATCHES;
		InstrCountFiltered1(screen->node, count - kept);
		count = kept;
	}
	return count;
}

void
jsonl_add_screen(JsonlReaderSpec *spec, PlanState *node)
{
	Screen *screen;
	ListCell *cell;

	if (node->plan->qual == NIL ||
		contain_volatile_functions((Node *) node->plan->qual))
		return;
	screen = palloc0(sizeof(Screen));
	screen->node = node;
	foreach(cell, node->plan->qual)
	{
		Condition *condition = make_condition(
			lfirst(cell), spec->shape,
			list_length(screen->conditions) == foreach_current_index(cell),
			node->state);

		if (!condition)
			continue;
		screen->conditions = lappend(screen->conditions, condition);
		spec->screen.peeks =
			list_concat(spec->screen.peeks, condition->inputs);
		spec->screen.keep_rows = screen_rows;
		spec->screen.argument = screen;
	}
}
