/*
 * terms.c
 *	  Chooses how to evaluate a group key, an argument or a condition.
 *
 * A term lives in the context that it was made in.
 */
#include "postgres.h"

#include "access/transam.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/call.h"
#include "base/compat.h"
#include "base/elements.h"
#include "exec/calendar.h"
#include "exec/terms.h"
#include "row/filter.h"
#include "row/matching.h"
#include "row/member_keys.h"

/* Each part that is a term of its own takes a vector. */
#define MOST_BRANCHES 64

/* The executor hashes a longer list. */
#define MOST_TEXTS 8

typedef struct Inputs
{
	const JsonlBatchSource *source;
	List *expressions;
	bool takes_members;
	bool is_conditional; /* this part may be passed over, as in a CASE */
} Inputs;

/* The column whose values are this text as they stand, or NULL. */
static Var *
text_column(Expr *expression, const JsonlBatchSource *source)
{
	Var *column = (Var *) expression;
	Oid type = exprType((Node *) expression);

	if (IsA(expression, RelabelType))
		column = (Var *) ((RelabelType *) expression)->arg;
	else if (IsA(expression, CoerceViaIO))
		column = (Var *) ((CoerceViaIO *) expression)->arg;
	if (!jsonl_is_text_type(type) || !IsA(column, Var) ||
		!bms_is_member(column->varattno, source->padded))
		return NULL;

	/* json is stored as its text. */
	return jsonl_is_text_type(column->vartype) || column->vartype == JSONOID ?
			   column :
			   NULL;
}

/*
 * If the expression is a column or the length of one, that column and the kind
 * of term.  PostgreSQL would count characters slower than we parse them.
 */
static Var *
direct_column(Node *expression, const JsonlBatchSource *source,
			  JsonlTermKind *kind)
{
	const FuncExpr *call = (FuncExpr *) expression;

	*kind = JSONL_TERM_COLUMN;
	if (IsA(expression, Var))
		return (Var *) expression;
	if (IsA(expression, RelabelType) || IsA(expression, CoerceViaIO))
		return text_column((Expr *) expression, source);
	if (!IsA(expression, FuncExpr))
		return NULL;
	if (call->funcid == F_OCTET_LENGTH_TEXT)
		*kind = JSONL_TERM_BYTES;
	else if (GetDatabaseEncoding() == PG_UTF8 &&
			 (call->funcid == F_LENGTH_TEXT ||
			  call->funcid == F_CHAR_LENGTH_TEXT ||
			  call->funcid == F_CHARACTER_LENGTH_TEXT))
		*kind = JSONL_TERM_CHARACTERS;
	else
		return NULL;
	return text_column(linitial(call->args), source);
}

/* Inputs are evaluated for every row, and a cast may raise. */
static bool
is_input(const Inputs *inputs, Node *node)
{
	JsonlTermKind kind;
	JsonlMember member;

	return direct_column(node, inputs->source, &kind) ||
		   (inputs->takes_members && jsonl_member_column(node, &member) &&
			(!member.is_cast || !inputs->is_conditional));
}

/* Have the expression take its direct parts from a slot of their own. */
static Node *
replace_inputs(Node *node, void *argument)
{
	Inputs *inputs = argument;
	bool was_conditional = inputs->is_conditional;

	if (node && is_input(inputs, node))
	{
		inputs->expressions = lappend(inputs->expressions, node);
		return (Node *) makeVar(
			OUTER_VAR, (AttrNumber) list_length(inputs->expressions),
			exprType(node), exprTypmod(node), exprCollation(node), 0);
	}
	inputs->is_conditional |=
		node && !IsA(node, FuncExpr) && !IsA(node, OpExpr) && !IsA(node, List);
	node = expression_tree_mutator(node, replace_inputs, argument);
	inputs->is_conditional = was_conditional;
	return node;
}

/*
 * A strict call over one input and constants needs no interpreter.  If the
 * node is one, the position of that input; else -1.  Other results by
 * reference might cut the batch short, and those of a calendar are small.
 */
static int
input_of_call(const Inputs *inputs, Node *node)
{
	List *arguments;
	Oid function = jsonl_called_function(node, &arguments);
	int position = -1;
	Node *input;
	ListCell *cell;

	foreach(cell, arguments)
	{
		if (IsA(lfirst(cell), Const) ? lfirst_node(Const, cell)->constisnull :
									   position >= 0)
			return -1;
		if (!IsA(lfirst(cell), Const))
			position = foreach_current_index(cell);
	}
	if (position < 0 || !OidIsValid(function) ||
		function >= FirstGenbkiObjectId || !func_strict(function) ||
		!(get_typbyval(exprType(node)) ||
		  jsonl_is_calendar_function(function, position)))
		return -1;
	input = list_nth(arguments, position);
	return get_typbyval(exprType(input)) || is_input(inputs, input) ?
			   position :
			   -1;
}

static void
prepare_call(JsonlTerm *term, Node *node, int position,
			 const JsonlBatchSource *source)
{
	List *arguments;
	Oid function = jsonl_called_function(node, &arguments);
	JsonlTerm *input =
		jsonl_term_create(list_nth(arguments, position), source);
	ListCell *cell;

	jsonl_check_function(function, OBJECT_FUNCTION);
	term->kind = JSONL_TERM_CALL;
	term->inputs = list_make1(input);
	term->call = jsonl_prepare_call(function, list_length(arguments),
									exprInputCollation(node));
	fmgr_info_set_expr(node, term->call->flinfo);
	foreach(cell, arguments)
	{
		if (IsA(lfirst(cell), Const))
			term->call->args[foreach_current_index(cell)].value =
				lfirst_node(Const, cell)->constvalue;
	}
	term->call_input = &term->call->args[position].value;
	term->is_calendar = jsonl_is_calendar_function(function, position);
	if (position == 0 && input->is_padded)
		jsonl_spare_matcher(term->call);
}

/* "=" and a short IN would look up their collation for each comparison. */
static void
prepare_texts(JsonlTerm *term, Node *node, const Inputs *inputs)
{
	const ScalarArrayOpExpr *any =
		IsA(node, ScalarArrayOpExpr) ? (ScalarArrayOpExpr *) node : NULL;
	List *arguments;
	Const *operand;
	Datum *values;
	int count = 1;

	if (any ? !any->useOr || any->opfuncid != F_TEXTEQ :
			  !IsA(node, OpExpr) || ((OpExpr *) node)->opfuncid != F_TEXTEQ)
		return;
	arguments = any ? any->args : ((OpExpr *) node)->args;
	operand = lsecond(arguments);
	if (!is_input(inputs, linitial(arguments)) || !IsA(operand, Const) ||
		operand->constisnull || !OidIsValid(exprInputCollation(node)) ||
		!get_collation_isdeterministic(exprInputCollation(node)))
		return;
	values = &operand->constvalue;
	if (any)
	{
		ArrayType *array = DatumGetArrayTypeP(operand->constvalue);

		if (array_contains_nulls(array))
			return;
		count = jsonl_known_elements(array, &values);
	}
	for (int i = 0; i < count && count <= MOST_TEXTS; i++)
		term->texts = lappend(term->texts, DatumGetTextP(values[i]));
}

static void
prepare_expression(JsonlTerm *term, Expr *expression,
				   const JsonlBatchSource *source)
{
	Inputs inputs = {source, NIL, term->kind != JSONL_TERM_MEMBER};
	int position = inputs.takes_members ?
					   input_of_call(&inputs, (Node *) expression) :
					   -1;
	ListCell *cell;

	term->context = CreateExprContext(source->estate);
	if (inputs.takes_members)
		prepare_texts(term, (Node *) expression, &inputs);
	if (position >= 0 && term->texts == NIL)
	{
		prepare_call(term, (Node *) expression, position, source);
		return;
	}
	if (!term->by_value)
		term->result_context = AllocSetContextCreate(
			CurrentMemoryContext, "jsonl_fdw term", ALLOCSET_DEFAULT_SIZES);
	term->is_padded = true;
	term->expression = ExecInitExpr(
		(Expr *) replace_inputs((Node *) expression, &inputs), NULL);
	term->context->ecxt_outertuple =
		ExecStoreAllNullTuple(MakeSingleTupleTableSlot(
			ExecTypeFromExprList(inputs.expressions), &TTSOpsVirtual));
	foreach(cell, inputs.expressions)
		term->inputs =
			lappend(term->inputs, jsonl_term_create(lfirst(cell), source));
}

/*
 * The parts of AND, OR or CASE, which can each be a term for the rows that
 * reach it.  NIL for anything else, or if one might cut the batch short.
 */
static List *
branches_of(Node *node, JsonlTermKind *kind)
{
	const CaseExpr *choice = (CaseExpr *) node;
	List *branches = NIL;
	ListCell *cell;

	*kind = is_andclause(node) ? JSONL_TERM_AND :
			is_orclause(node)  ? JSONL_TERM_OR :
								 JSONL_TERM_CASE;
	if (*kind != JSONL_TERM_CASE)
		return ((BoolExpr *) node)->args;
	if (!IsA(node, CaseExpr) || choice->arg)
		return NIL;
	foreach(cell, choice->args)
		branches =
			lappend(lappend(branches, lfirst_node(CaseWhen, cell)->expr),
					lfirst_node(CaseWhen, cell)->result);
	branches = lappend(branches, choice->defresult);
	foreach(cell, branches)
	{
		if (!IsA(lfirst(cell), Const) && !get_typbyval(exprType(lfirst(cell))))
			return NIL;
	}
	return branches;
}

static void
prepare_constant(JsonlTerm *term, const Const *constant)
{
	term->kind = JSONL_TERM_CONSTANT;
	for (int row = 0; row < JSONL_BATCH_LINES; row++)
	{
		term->results.values[row] =
			jsonl_sign_extended(term->type, constant->constvalue);
		term->results.nulls[row] = constant->constisnull;
	}
}

JsonlTerm *
jsonl_term_create(Expr *expression, const JsonlBatchSource *source)
{
	JsonlTerm *term = palloc0(sizeof(JsonlTerm));
	Var *column = direct_column((Node *) expression, source, &term->kind);
	List *branches;
	ListCell *cell;

	Assert(!contain_volatile_functions((Node *) expression));
	check_stack_depth();
	term->type = exprType((Node *) expression);
	get_typlenbyval(term->type, &term->length, &term->by_value);
	term->is_padded = text_column(expression, source) != NULL;
	if (!column || term->kind != JSONL_TERM_COLUMN)
		term->results = jsonl_make_vector();
	if (column && IsA(expression, FuncExpr))
		jsonl_check_function(((FuncExpr *) expression)->funcid,
							 OBJECT_FUNCTION);
	if (column)
		term->column = column->varattno - 1;
	else if (IsA(expression, Const))
		prepare_constant(term, (Const *) expression);
	else if ((branches = branches_of((Node *) expression, &term->kind)) !=
				 NIL &&
			 list_length(branches) <= MOST_BRANCHES)
	{
		foreach(cell, branches)
			term->inputs =
				lappend(term->inputs, jsonl_term_create(lfirst(cell), source));
	}
	else
	{
		column = jsonl_member_column((Node *) expression, &term->member);
		term->column = column ? column->varattno - 1 : -1;
		term->kind = column ? JSONL_TERM_MEMBER : JSONL_TERM_EXPRESSION;
		prepare_expression(term, expression, source);
	}
	return term;
}
