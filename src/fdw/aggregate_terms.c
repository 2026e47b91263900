/*
 * aggregate_terms.c
 *	  The values of a group key, an argument or a FILTER, for a whole batch.
 *
 * A term lives in the context that it was made in; its results point into the
 * batch or the context that is current when it is evaluated.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "fdw/aggregate.h"
#include "fdw/clauses.h"
#include "json/variant.h"

static bool
is_text_column(const Var *column)
{
	return column &&
		   (column->vartype == TEXTOID || column->vartype == VARCHAROID);
}

/* PostgreSQL counts characters one call at a time, slower than we parse. */
static Var *
measured_column(JsonlTerm *term, Expr *expression, Oid relid)
{
	const FuncExpr *call = (FuncExpr *) expression;
	Var *column;

	if (!IsA(expression, FuncExpr) || list_length(call->args) != 1)
		return NULL;
	column = jsonl_plain_column(linitial(call->args), relid);
	if (!is_text_column(column))
		return NULL;
	if (call->funcid == F_OCTET_LENGTH_TEXT)
		term->kind = JSONL_TERM_BYTES;
	else if (GetDatabaseEncoding() == PG_UTF8 &&
			 (call->funcid == F_LENGTH_TEXT ||
			  call->funcid == F_CHAR_LENGTH_TEXT ||
			  call->funcid == F_CHARACTER_LENGTH_TEXT))
		term->kind = JSONL_TERM_CHARACTERS;
	else
		return NULL;
	return column;
}

static void
prepare_expression(JsonlTerm *term, Expr *expression, ForeignScanState *scan)
{
	Bitmapset *inputs = jsonl_columns_in((Node *) expression);

	term->kind = JSONL_TERM_EXPRESSION;
	term->expression = ExecInitExpr(expression, &scan->ss.ps);
	term->context = scan->ss.ps.ps_ExprContext;
	term->context->ecxt_scantuple = scan->ss.ss_ScanTupleSlot;
	for (int attnum = -1; (attnum = bms_next_member(inputs, attnum)) > 0;)
		term->inputs = lappend_int(term->inputs, attnum - 1);
}

JsonlTerm *
jsonl_term_create(Expr *expression, ForeignScanState *scan)
{
	Oid relid = RelationGetRelid(scan->ss.ss_currentRelation);
	JsonlTerm *term = palloc0(sizeof(JsonlTerm));
	Var *column = jsonl_plain_column(expression, relid);

	term->type = exprType((Node *) expression);
	get_typlenbyval(term->type, &term->length, &term->by_value);
	term->is_padded = is_text_column(column);
	if (!column)
	{
		column = measured_column(term, expression, relid);
		term->results.values = palloc(JSONL_BATCH_LINES * sizeof(Datum));
		term->results.nulls = palloc(JSONL_BATCH_LINES * sizeof(bool));
	}
	if (column)
		term->column = column->varattno - 1;
	else
		prepare_expression(term, expression, scan);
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
evaluate_rows(JsonlTerm *term, const JsonlBatch *batch)
{
	TupleTableSlot *slot = term->context->ecxt_scantuple;

	ExecStoreVirtualTuple(ExecClearTuple(slot));
	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		Datum *value = &term->results.values[row];
		bool *isnull = &term->results.nulls[row];
		ListCell *cell;

		foreach(cell, term->inputs)
		{
			const JsonlVector *input = &batch->columns[lfirst_int(cell)];

			slot->tts_values[lfirst_int(cell)] = input->values[row];
			slot->tts_isnull[lfirst_int(cell)] = input->nulls[row];
		}
		if (term->by_value)
		{
			*value = ExecEvalExpr(term->expression, term->context, isnull);
			continue;
		}

		/* Keep the result, which the next row's may overwrite, and no more. */
		*value =
			ExecEvalExprSwitchContext(term->expression, term->context, isnull);
		if (!*isnull)
			*value = term->length == -1 ?
						 PointerGetDatum(PG_DETOAST_DATUM_COPY(*value)) :
						 datumCopy(*value, false, term->length);
		ResetExprContext(term->context);
	}
	return term->results;
}

JsonlVector
jsonl_term_evaluate(JsonlTerm *term, const JsonlBatch *batch)
{
	if (term->kind == JSONL_TERM_COLUMN)
		return batch->columns[term->column];
	if (term->kind == JSONL_TERM_EXPRESSION)
		return evaluate_rows(term, batch);
	return measure_texts(term, batch);
}

JsonlBatch
jsonl_term_filter(JsonlTerm *term, const JsonlBatch *batch, uint16 *rows)
{
	JsonlVector truths = jsonl_term_evaluate(term, batch);
	JsonlBatch kept = {0, rows, batch->columns};

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];

		rows[kept.count] = (uint16) row;
		kept.count += !truths.nulls[row] && DatumGetBool(truths.values[row]);
	}
	return kept;
}
