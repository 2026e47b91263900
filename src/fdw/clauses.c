/*
 * clauses.c
 *	  Decides which WHERE clauses the reader can test.
 *
 * Only PostgreSQL's own operators qualify, since we rely on what they mean.
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/transam.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "fdw/clauses.h"
#include "row/matching.h"

static bool
find_parameter(Node *node, void *kind)
{
	if (node && IsA(node, Param))
		return ((Param *) node)->paramkind == *(ParamKind *) kind;
	return node && expression_tree_walker(node, find_parameter, kind);
}

bool
jsonl_has_parameter(Node *expression, ParamKind kind)
{
	return find_parameter(expression, &kind);
}

static bool
is_column(const Node *node)
{
	return IsA(node, Var) && ((const Var *) node)->varattno > 0;
}

Var *
jsonl_plain_column(Expr *expression, const JsonlShape *shape)
{
	if (IsA(expression, RelabelType) &&
		((RelabelType *) expression)->resulttype == TEXTOID)
		expression = ((RelabelType *) expression)->arg;
	return is_column((Node *) expression) &&
				   jsonl_is_read_column(shape,
										((Var *) expression)->varattno - 1) ?
			   (Var *) expression :
			   NULL;
}

/* Whether evaluating it once stands for evaluating it for each row. */
static bool
is_steady(Node *expression)
{
	return !contain_volatile_functions(expression) &&
		   !contain_subplans(expression);
}

bool
jsonl_is_file_clause(Expr *clause, const JsonlShape *shape)
{
	List *inputs = pull_var_clause((Node *) clause, PVC_INCLUDE_PLACEHOLDERS);
	ListCell *cell;

	foreach(cell, inputs)
	{
		if (!is_column(lfirst(cell)) ||
			!jsonl_is_file_column(shape, lfirst_node(Var, cell)->varattno - 1))
			return false;
	}
	return inputs != NIL && is_steady((Node *) clause);
}

/* What one of PostgreSQL's operators asks of the type, or InvalidStrategy. */
static StrategyNumber
strategy_of(Oid opno, Oid type, bool *is_negated)
{
	Oid family = lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	Oid function = get_opcode(opno);

	if (opno >= FirstGenbkiObjectId)
		return InvalidStrategy;
	*is_negated = function == F_TEXTNLIKE ||
				  get_op_opfamily_strategy(get_negator(opno), family) ==
					  BTEqualStrategyNumber;
	if (function == F_TEXTLIKE || function == F_TEXTNLIKE)
		return JSONL_LIKE_STRATEGY;
	if (jsonl_is_matcher(function))
		return JSONL_MATCH_STRATEGY;
	return *is_negated ?
			   BTEqualStrategyNumber :
			   (StrategyNumber) get_op_opfamily_strategy(opno, family);
}

/* Comparing a date with a timestamp is not marked leakproof, but is safe. */
bool
jsonl_clause_may_raise(Expr *clause)
{
	const OpExpr *comparison = (OpExpr *) clause;
	StrategyNumber strategy = InvalidStrategy;
	bool is_negated;

	if (IsA(clause, OpExpr) && list_length(comparison->args) == 2)
		strategy =
			strategy_of(comparison->opno, exprType(linitial(comparison->args)),
						&is_negated);
	if (strategy == InvalidStrategy || strategy == JSONL_MATCH_STRATEGY)
		return contain_leaked_vars((Node *) clause);
	return contain_leaked_vars((Node *) comparison->args);
}

static bool
is_about(JsonlPushedClause *pushed, const Var *column, JsonlTest test)
{
	if (column)
		*pushed = (JsonlPushedClause){column->varattno - 1, column->vartype,
									  test, BTEqualStrategyNumber};
	return column != NULL;
}

static JsonlTest
choose_test(const JsonlPushedClause *pushed, Oid operand_type)
{
	Oid type = pushed->type;

	if ((jsonl_is_integer_type(type) && jsonl_is_integer_type(operand_type)) ||
		(jsonl_is_float_type(type) && jsonl_is_float_type(operand_type)) ||
		(jsonl_has_order_key(type) && type == operand_type))
		return pushed->is_list ? JSONL_KEY_IN_SET : JSONL_KEY_IN_RANGE;

	/* Only then is equality that of the bytes. */
	if (jsonl_is_text_type(type) && operand_type == TEXTOID &&
		(pushed->strategy == BTEqualStrategyNumber ||
		 pushed->strategy == JSONL_LIKE_STRATEGY) &&
		OidIsValid(pushed->collation) &&
		get_collation_isdeterministic(pushed->collation))
		return JSONL_TEXT_IN_SET;
	return JSONL_CALL;
}

static bool
push_operator(JsonlPushedClause *pushed, const OpExpr *call, int side,
			  bool is_list, const JsonlShape *shape)
{
	Node *operand = list_nth(call->args, 1 - side);
	Oid types[2];

	if (!is_about(pushed,
				  jsonl_plain_column(list_nth(call->args, side), shape),
				  JSONL_CALL) ||
		contain_var_clause(operand) || !is_steady(operand) ||
		!(jsonl_has_order_key(pushed->type) ||
		  jsonl_is_text_type(pushed->type) || pushed->type == NUMERICOID ||
		  pushed->type == UUIDOID))
		return false;
	pushed->strategy =
		strategy_of(call->opno, pushed->type, &pushed->is_negated);
	if (pushed->strategy == InvalidStrategy ||
		(pushed->strategy >= JSONL_LIKE_STRATEGY && side == 1))
		return false;
	if (side == 1)
		pushed->strategy = BTCommuteStrategyNumber(pushed->strategy);
	pushed->is_list = is_list;
	pushed->column_argument = side;
	pushed->function = get_opcode(call->opno);
	pushed->collation = call->inputcollid;
	op_input_types(call->opno, &types[0], &types[1]);
	pushed->test = choose_test(pushed, types[1 - side]);
	return true;
}

/* IN is = ANY, and NOT IN is <> ALL. */
static bool
push_list(JsonlPushedClause *pushed, const ScalarArrayOpExpr *list,
		  const JsonlShape *shape)
{
	OpExpr call = {.opno = list->opno,
				   .inputcollid = list->inputcollid,
				   .args = list->args};

	return push_operator(pushed, &call, 0, true, shape) &&
		   pushed->test != JSONL_CALL &&
		   pushed->strategy == BTEqualStrategyNumber &&
		   pushed->is_negated != list->useOr;
}

bool
jsonl_push_clause(Expr *clause, const JsonlShape *shape,
				  JsonlPushedClause *pushed)
{
	bool is_not = is_notclause(clause);

	if (IsA(clause, OpExpr))
		return list_length(((OpExpr *) clause)->args) == 2 &&
			   (push_operator(pushed, (OpExpr *) clause, 0, false, shape) ||
				push_operator(pushed, (OpExpr *) clause, 1, false, shape));
	if (IsA(clause, ScalarArrayOpExpr))
		return push_list(pushed, (ScalarArrayOpExpr *) clause, shape);
	if (IsA(clause, NullTest))
	{
		NullTest *test = (NullTest *) clause;

		if (test->argisrow ||
			!is_about(pushed, jsonl_plain_column(test->arg, shape),
					  JSONL_NULL_TEST))
			return false;
		pushed->is_negated = test->nulltesttype == IS_NOT_NULL;
		return true;
	}
	if (!is_about(pushed,
				  jsonl_plain_column(
					  is_not ? get_notclausearg(clause) : clause, shape),
				  JSONL_KEY_IN_RANGE))
		return false;
	pushed->is_negated = is_not;
	return pushed->type == BOOLOID;
}

Expr *
jsonl_operand_of(Expr *clause, const JsonlPushedClause *pushed)
{
	if (IsA(clause, OpExpr))
		return list_nth(((OpExpr *) clause)->args,
						1 - pushed->column_argument);
	if (IsA(clause, ScalarArrayOpExpr))
		return lsecond(((ScalarArrayOpExpr *) clause)->args);
	return IsA(clause, NullTest) ? NULL : (Expr *) makeBoolConst(true, false);
}
