/*
 * terms.c
 *	  The values of a group key, an argument or a condition, for a batch.
 *
 * A term lives in the context that it was made in; its results point into the
 * batch or a context of its own.
 */
#include "postgres.h"

#include "access/transam.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/call.h"
#include "base/compat.h"
#include "exec/terms.h"
#include "json/variant.h"
#include "row/filter.h"
#include "row/matching.h"
#include "row/member_keys.h"

/* A term stops computing values once it holds this much. */
#define MOST_RESULT_BYTES ((size_t) 256 * 1024)

/* The executor hashes a longer list. */
#define MOST_TEXTS 8

typedef struct Inputs
{
	const JsonlBatchSource *source;
	List *expressions;
	bool takes_members;
	bool
		is_conditional; /* the part at hand may be passed over, as in a CASE */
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

/* If it is a member's text, or a plain cast of a member, the jsonb column. */
static Var *
member_column(Node *expression, JsonlMember *member)
{
	const FuncExpr *call = (FuncExpr *) expression;
	Var *column;

	if (IsA(expression, CoerceViaIO) &&
		exprType((Node *) ((CoerceViaIO *) expression)->arg) == TEXTOID)
		column = jsonl_member_keys((Node *) ((CoerceViaIO *) expression)->arg,
								   &member->keys);
	else if (IsA(expression, FuncExpr) &&
			 (call->funcid == F_INT4_JSONB || call->funcid == F_INT8_JSONB ||
			  call->funcid == F_FLOAT8_JSONB || call->funcid == F_BOOL_JSONB))
		column = jsonl_member_keys(linitial(call->args), &member->keys);
	else
		column = jsonl_member_keys(expression, &member->keys);
	if (!column || member->keys == NIL)
		return NULL;
	member->type = exprType(expression);
	return member->type == TEXTOID || member->type == BOOLOID ||
				   member->type == FLOAT8OID ||
				   jsonl_is_integer_type(member->type) ?
			   column :
			   NULL;
}

/* Inputs are evaluated for every row, and a cast may raise. */
static bool
is_input(const Inputs *inputs, Node *node)
{
	JsonlTermKind kind;
	JsonlMember member;

	return direct_column(node, inputs->source, &kind) ||
		   (inputs->takes_members && member_column(node, &member) &&
			(member.type == TEXTOID || !inputs->is_conditional));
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

/* One strict call over one input and constants needs no interpreter. */
static void
prepare_call(JsonlTerm *term, Node *node)
{
	bool is_operator = IsA(node, OpExpr);
	List *arguments;
	Oid function;
	ListCell *cell;

	if (!term->by_value || !(is_operator || IsA(node, FuncExpr)))
		return;
	function = is_operator ? ((OpExpr *) node)->opfuncid :
							 ((FuncExpr *) node)->funcid;
	arguments =
		is_operator ? ((OpExpr *) node)->args : ((FuncExpr *) node)->args;
	if (function >= FirstGenbkiObjectId || !func_strict(function) ||
		list_length(term->inputs) != 1)
		return;
	foreach(cell, arguments)
	{
		if (!IsA(lfirst(cell), Var) && (!IsA(lfirst(cell), Const) ||
										lfirst_node(Const, cell)->constisnull))
			return;
	}

	term->call = jsonl_prepare_call(function, list_length(arguments),
									exprInputCollation(node));
	fmgr_info_set_expr(node, term->call->flinfo);
	foreach(cell, arguments)
	{
		NullableDatum *argument =
			&term->call->args[foreach_current_index(cell)];

		if (IsA(lfirst(cell), Const))
			argument->value = lfirst_node(Const, cell)->constvalue;
		else
			term->call_input = &argument->value;
	}
	if (term->call_input == &term->call->args[0].value &&
		((JsonlTerm *) linitial(term->inputs))->is_padded)
		jsonl_spare_matcher(term->call);
}

/* "=" and a short IN would look up their collation for each comparison. */
static void
prepare_texts(JsonlTerm *term, Node *node)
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
	if (!IsA(linitial(arguments), Var) || !IsA(operand, Const) ||
		operand->constisnull || !OidIsValid(exprInputCollation(node)) ||
		!get_collation_isdeterministic(exprInputCollation(node)))
		return;
	values = &operand->constvalue;
	if (any)
	{
		ArrayType *array = DatumGetArrayTypeP(operand->constvalue);

		if (array_contains_nulls(array))
			return;
		deconstruct_array(array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_INT,
						  &values, NULL, &count);
	}
	for (int i = 0; i < count && count <= MOST_TEXTS; i++)
		term->texts = lappend(term->texts, DatumGetTextP(values[i]));
}

static void
prepare_expression(JsonlTerm *term, Expr *expression,
				   const JsonlBatchSource *source)
{
	Inputs inputs = {source, NIL, term->kind != JSONL_TERM_MEMBER};
	Node *replaced = replace_inputs((Node *) expression, &inputs);
	ListCell *cell;

	term->expression = ExecInitExpr((Expr *) replaced, NULL);
	term->context = CreateExprContext(source->estate);
	if (!term->by_value)
		term->result_context = AllocSetContextCreate(
			CurrentMemoryContext, "jsonl_fdw term", ALLOCSET_DEFAULT_SIZES);
	term->context->ecxt_outertuple =
		ExecStoreAllNullTuple(MakeSingleTupleTableSlot(
			ExecTypeFromExprList(inputs.expressions), &TTSOpsVirtual));
	foreach(cell, inputs.expressions)
		term->inputs =
			lappend(term->inputs, jsonl_term_create(lfirst(cell), source));
	if (term->kind != JSONL_TERM_EXPRESSION)
		return;
	prepare_texts(term, replaced);
	prepare_call(term, replaced);
}

JsonlTerm *
jsonl_term_create(Expr *expression, const JsonlBatchSource *source)
{
	JsonlTerm *term = palloc0(sizeof(JsonlTerm));
	Var *column = direct_column((Node *) expression, source, &term->kind);

	Assert(!contain_volatile_functions((Node *) expression));
	term->type = exprType((Node *) expression);
	get_typlenbyval(term->type, &term->length, &term->by_value);
	term->is_padded = !column || text_column(expression, source) != NULL;
	if (!column)
	{
		column = member_column((Node *) expression, &term->member);
		term->kind = column ? JSONL_TERM_MEMBER : JSONL_TERM_EXPRESSION;
		prepare_expression(term, expression, source);
	}
	if (column)
		term->column = column->varattno - 1;
	if (term->kind != JSONL_TERM_COLUMN)
		term->results = jsonl_make_vector();
	return term;
}

static JsonlVector
measure_texts(JsonlTerm *term, const JsonlBatch *batch)
{
	JsonlVector texts = batch->columns[term->column];

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		const char *text = DatumGetPointer(texts.values[row]);
		size_t length;

		if (texts.nulls[row])
			continue;
		length = VARSIZE(text) - VARHDRSZ;
		if (term->kind == JSONL_TERM_CHARACTERS)
			length = jsonl_variant->count_characters(VARDATA(text), length);
		term->results.values[row] = Int32GetDatum((int32) length);
	}
	return (JsonlVector){term->results.values, texts.nulls};
}

static JsonlVector
call_for_rows(JsonlTerm *term, JsonlBatch *batch)
{
	JsonlVector input = jsonl_term_evaluate(linitial(term->inputs), batch);
	JsonlVector results = term->results;
	FunctionCallInfo call = term->call;

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];

		call->isnull = input.nulls[row];
		*term->call_input = input.values[row];
		if (!call->isnull)
			results.values[row] =
				jsonl_sign_extended(term->type, FunctionCallInvoke(call));
		results.nulls[row] = call->isnull;
	}
	return results;
}

static bool
is_among(const text *value, const List *texts)
{
	size_t length = VARSIZE_ANY_EXHDR(value);
	const ListCell *cell;

	foreach(cell, texts)
	{
		if (VARSIZE(lfirst(cell)) - VARHDRSZ == length &&
			memcmp(VARDATA(lfirst(cell)), VARDATA_ANY(value), length) == 0)
			return true;
	}
	return false;
}

static JsonlVector
compare_texts(JsonlTerm *term, JsonlBatch *batch)
{
	JsonlVector input = jsonl_term_evaluate(linitial(term->inputs), batch);

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];

		term->results.values[row] = BoolGetDatum(
			!input.nulls[row] &&
			is_among(DatumGetTextPP(input.values[row]), term->texts));
	}
	return (JsonlVector){term->results.values, input.nulls};
}

/* The next row's result may overwrite this one.  Returns its size. */
static size_t
keep_result(const JsonlTerm *term, Datum *value)
{
	MemoryContext caller =
		MemoryContextSwitchTo(term->context->ecxt_per_tuple_memory);
	const void *flat = term->length == -1 ? (void *) PG_DETOAST_DATUM(*value) :
											DatumGetPointer(*value);
	size_t size = datumGetSize(PointerGetDatum(flat), false, term->length);

	MemoryContextSwitchTo(caller);
	*value = PointerGetDatum(memcpy(
		MemoryContextAllocHuge(term->result_context, size + JSONL_PADDING),
		flat, size));
	return size;
}

static JsonlVector
evaluate_rows(JsonlTerm *term, JsonlBatch *batch)
{
	size_t held = 0;
	TupleTableSlot *slot = term->context->ecxt_outertuple;
	int input_count = list_length(term->inputs);
	JsonlVector *inputs = palloc(input_count * sizeof(JsonlVector));

	if (term->result_context)
		MemoryContextReset(term->result_context);
	for (int input = 0; input < input_count; input++)
		inputs[input] =
			jsonl_term_evaluate(list_nth(term->inputs, input), batch);
	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		Datum *value = &term->results.values[row];
		bool *isnull = &term->results.nulls[row];

		for (int input = 0; input < input_count; input++)
		{
			slot->tts_values[input] = inputs[input].values[row];
			slot->tts_isnull[input] = inputs[input].nulls[row];
		}
		*value = jsonl_sign_extended(
			term->type, ExecEvalExprSwitchContext(term->expression,
												  term->context, isnull));

		if (!term->by_value && !*isnull)
			held += keep_result(term, value);

		/* Members are no larger than the lines that the batch holds. */
		if (held > MOST_RESULT_BYTES && term->kind != JSONL_TERM_MEMBER)
			batch->count = i + 1;
		if (!term->context->ecxt_per_tuple_memory->isReset)
			ResetExprContext(term->context);
	}
	return term->results;
}

static JsonlVector
read_members(JsonlTerm *term, const JsonlBatch *batch)
{
	uint16 rows[JSONL_BATCH_LINES];
	JsonlBatch others = {0, rows, batch->columns};

	others.count =
		jsonl_read_member(&term->member, batch->columns[term->column], batch,
						  term->results, rows);
	return others.count > 0 ? evaluate_rows(term, &others) : term->results;
}

JsonlVector
jsonl_term_evaluate(JsonlTerm *term, JsonlBatch *batch)
{
	if (term->kind == JSONL_TERM_COLUMN)
	{
		jsonl_build_values(batch->columns[term->column], batch->rows,
						   batch->count);
		return batch->columns[term->column];
	}
	if (term->kind == JSONL_TERM_MEMBER)
		return read_members(term, batch);
	if (term->texts != NIL)
		return compare_texts(term, batch);
	if (term->kind == JSONL_TERM_EXPRESSION)
		return term->call ? call_for_rows(term, batch) :
							evaluate_rows(term, batch);
	return measure_texts(term, batch);
}

JsonlBatch
jsonl_term_filter(JsonlTerm *term, JsonlBatch batch, uint16 *rows)
{
	JsonlVector truths = jsonl_term_evaluate(term, &batch);
	JsonlBatch kept = {0, rows, batch.columns};

	Assert(term->by_value); /* so the batch is whole */
	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];

		rows[kept.count] = (uint16) row;
		kept.count += !truths.nulls[row] && DatumGetBool(truths.values[row]);
	}
	return kept;
}
