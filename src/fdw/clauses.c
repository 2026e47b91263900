/*
 * clauses.c
 *	  Decides which WHERE clauses the reader can test.
 *
 * The planner and the executor both ask, and get the same answer.  Only
 * PostgreSQL's own operators qualify, since we rely on what they mean.
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "access/transam.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "fdw/clauses.h"
#include "row/columns.h"

static const struct
{
	const char *name;
	JsonlComparison comparison;
	bool is_negated;
} operators[] = {
	{"<", JSONL_LESS, false},	 {"<=", JSONL_LESS_OR_EQUAL, false},
	{"=", JSONL_EQUAL, false},	 {"<>", JSONL_EQUAL, true},
	{">", JSONL_GREATER, false}, {">=", JSONL_GREATER_OR_EQUAL, false},
	{"~~", JSONL_LIKE, false},	 {"!~~", JSONL_LIKE, true},
};

static bool
gather_columns(Node *node, void *columns)
{
	if (!node)
		return false;
	if (IsA(node, Var) && ((Var *) node)->varattno >= 0)
		*(Bitmapset **) columns =
			bms_add_member(*(Bitmapset **) columns, ((Var *) node)->varattno);
	return expression_tree_walker(node, gather_columns, columns);
}

Bitmapset *
jsonl_columns_in(Node *expression)
{
	Bitmapset *columns = NULL;

	gather_columns(expression, &columns);
	return columns;
}

static bool
is_file_column(Oid relid, AttrNumber attnum)
{
	JsonlColumnOptions options = jsonl_column_options(relid, attnum);

	return jsonl_is_file_column(&options);
}

static Var *
stored_column(Node *node, Oid relid)
{
	Var *column = (Var *) node;

	if (!IsA(node, Var) || column->varattno <= 0 ||
		get_attgenerated(relid, column->varattno))
		return NULL;
	return column;
}

Var *
jsonl_plain_column(Expr *expression, Oid relid)
{
	Var *column;

	if (IsA(expression, RelabelType) &&
		((RelabelType *) expression)->resulttype == TEXTOID)
		expression = ((RelabelType *) expression)->arg;
	column = stored_column((Node *) expression, relid);
	return column && !is_file_column(relid, column->varattno) ? column : NULL;
}

/* Whether evaluating it once stands for evaluating it for each row. */
static bool
is_steady(Node *expression)
{
	return !contain_volatile_functions(expression) &&
		   !contain_subplans(expression);
}

bool
jsonl_is_file_clause(Expr *clause, Oid relid)
{
	List *inputs = pull_var_clause((Node *) clause, PVC_INCLUDE_PLACEHOLDERS);
	ListCell *cell;

	foreach(cell, inputs)
	{
		Var *column = stored_column(lfirst(cell), relid);

		if (!column || !is_file_column(relid, column->varattno))
			return false;
	}
	return inputs != NIL && is_steady((Node *) clause);
}

static JsonlPushedClause *
new_clause(const Var *column, JsonlTest test, bool is_negated)
{
	JsonlPushedClause *pushed = palloc0(sizeof(JsonlPushedClause));

	pushed->filter.attnum = column->varattno;
	pushed->filter.type = column->vartype;
	pushed->test = test;
	pushed->is_negated = is_negated;
	pushed->comparison = JSONL_EQUAL;
	return pushed;
}

static JsonlTest
choose_test(const JsonlPushedClause *pushed, Oid operand_type)
{
	Oid type = pushed->filter.type;

	if ((jsonl_is_integer_type(type) && jsonl_is_integer_type(operand_type)) ||
		(jsonl_is_float_type(type) && jsonl_is_float_type(operand_type)) ||
		(jsonl_has_order_key(type) && type == operand_type))
		return pushed->is_list ? JSONL_KEY_IN_SET : JSONL_KEY_IN_RANGE;

	/* Only then is equality that of the bytes. */
	if (jsonl_is_text_type(type) && operand_type == TEXTOID &&
		(pushed->comparison == JSONL_EQUAL ||
		 pushed->comparison == JSONL_LIKE) &&
		OidIsValid(pushed->collation) &&
		get_collation_isdeterministic(pushed->collation))
		return JSONL_TEXT_IN_SET;
	return JSONL_CALL;
}

static JsonlPushedClause *
push_operator(Oid opno, List *arguments, int side, Oid collation, bool is_list,
			  Oid relid)
{
	Var *column = jsonl_plain_column(list_nth(arguments, side), relid);
	Node *operand = list_nth(arguments, 1 - side);
	JsonlPushedClause *pushed;
	const char *name;
	Oid types[2];
	size_t i = 0;

	if (!column || opno >= FirstGenbkiObjectId ||
		contain_var_clause(operand) || !is_steady(operand) ||
		!(jsonl_has_order_key(column->vartype) ||
		  jsonl_is_text_type(column->vartype) ||
		  column->vartype == NUMERICOID || column->vartype == UUIDOID))
		return NULL;
	name = get_opname(opno);
	while (i < lengthof(operators) && strcmp(operators[i].name, name) != 0)
		i++;
	if (i == lengthof(operators) ||
		(operators[i].comparison == JSONL_LIKE && side == 1))
		return NULL;

	pushed = new_clause(column, JSONL_CALL, operators[i].is_negated);
	pushed->comparison = side == 0 ? operators[i].comparison :
									 JSONL_GREATER - operators[i].comparison;
	pushed->is_list = is_list;
	pushed->function = get_opcode(opno);
	pushed->collation = collation;
	pushed->operand = (Expr *) operand;
	pushed->filter.column_argument = side;
	op_input_types(opno, &types[0], &types[1]);
	pushed->test = choose_test(pushed, types[1 - side]);
	return pushed;
}

static JsonlPushedClause *
push_comparison(const OpExpr *comparison, Oid relid)
{
	JsonlPushedClause *pushed = NULL;

	for (int side = 0;
		 side < 2 && list_length(comparison->args) == 2 && !pushed; side++)
		pushed = push_operator(comparison->opno, comparison->args, side,
							   comparison->inputcollid, false, relid);
	return pushed;
}

/* IN is = ANY, and NOT IN is <> ALL. */
static JsonlPushedClause *
push_list(const ScalarArrayOpExpr *list, Oid relid)
{
	JsonlPushedClause *pushed = push_operator(list->opno, list->args, 0,
											  list->inputcollid, true, relid);

	if (!pushed || pushed->test == JSONL_CALL ||
		pushed->comparison != JSONL_EQUAL || pushed->is_negated == list->useOr)
		return NULL;
	return pushed;
}

JsonlPushedClause *
jsonl_push_clause(Expr *clause, Oid relid)
{
	bool is_not = is_notclause(clause);
	JsonlPushedClause *pushed;
	Var *column;

	if (IsA(clause, OpExpr))
		return push_comparison((OpExpr *) clause, relid);
	if (IsA(clause, ScalarArrayOpExpr))
		return push_list((ScalarArrayOpExpr *) clause, relid);
	if (IsA(clause, NullTest))
	{
		NullTest *test = (NullTest *) clause;

		column = jsonl_plain_column(test->arg, relid);
		if (!column || test->argisrow)
			return NULL;
		return new_clause(column, JSONL_NULL_TEST,
						  test->nulltesttype == IS_NOT_NULL);
	}

	column =
		jsonl_plain_column(is_not ? get_notclausearg(clause) : clause, relid);
	if (!column || column->vartype != BOOLOID)
		return NULL;
	pushed = new_clause(column, JSONL_KEY_IN_RANGE, is_not);
	pushed->operand = (Expr *) makeBoolConst(true, false);
	return pushed;
}
