/*
 * term_values.c
 *	  Evaluates a term for a batch.
 *
 * Its results point into the batch or a context of its own.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "base/hashing.h"
#include "exec/calendar.h"
#include "exec/terms.h"
#include "json/variant.h"
#include "row/filter.h"
#include "row/narrow.h"

/* A term stops computing values once it holds this much. */
#define MOST_RESULT_BYTES ((size_t) 256 * 1024)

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

/*
 * Neighbours under a root or from one array can share a large value.  Taking
 * the last result again keeps memory from growing with their number.
 */
static inline bool
repeat_result(JsonlVector results, JsonlVector input, const uint16 *rows,
			  int i)
{
	if (likely(i == 0 || input.values[rows[i]] != input.values[rows[i - 1]]) ||
		input.nulls[rows[i]] || input.nulls[rows[i - 1]])
		return false;
	results.values[rows[i]] = results.values[rows[i - 1]];
	results.nulls[rows[i]] = results.nulls[rows[i - 1]];
	return true;
}

static void
call_for_rows(JsonlTerm *term, JsonlVector input, const uint16 *rows,
			  int count)
{
	JsonlVector results = term->results;
	FunctionCallInfo call = term->call;
	bool may_share = !((JsonlTerm *) linitial(term->inputs))->by_value;

	for (int i = 0; i < count; i++)
	{
		int row = rows[i];

		if (may_share && repeat_result(results, input, rows, i))
			continue;
		call->isnull = input.nulls[row];
		*term->call_input = input.values[row];
		if (!call->isnull)
			results.values[row] =
				jsonl_sign_extended(term->type, FunctionCallInvoke(call));
		results.nulls[row] = call->isnull;
	}
}

static void
call_for_times(JsonlTerm *term, JsonlVector input, const uint16 *rows,
			   int count)
{
	JsonlVector results = term->results;
	uint16 bounds[2];

	if (count > 2 && jsonl_find_close_bounds(input, rows, count, bounds))
	{
		call_for_rows(term, input, bounds, 2);
		if (!results.nulls[bounds[0]] && !results.nulls[bounds[1]] &&
			datumIsEqual(results.values[bounds[0]], results.values[bounds[1]],
						 term->by_value, term->length))
		{
			for (int i = 0; i < count; i++)
			{
				results.values[rows[i]] = results.values[bounds[0]];
				results.nulls[rows[i]] = false;
			}
			return;
		}
	}
	call_for_rows(term, input, rows, count);
}

static JsonlVector
make_calls(JsonlTerm *term, JsonlBatch *batch)
{
	MemoryContext context = term->context->ecxt_per_tuple_memory;
	MemoryContext caller;
	JsonlVector input;

	check_stack_depth();
	input = jsonl_term_evaluate(linitial(term->inputs), batch);
	MemoryContextReset(context);
	caller = MemoryContextSwitchTo(context);
	if (term->is_calendar)
	{
		for (int i = 0; i < batch->count; i += JSONL_CALENDAR_ROWS)
			call_for_times(term, input, batch->rows + i,
						   Min(batch->count - i, JSONL_CALENDAR_ROWS));
	}
	else
		call_for_rows(term, input, batch->rows, batch->count);
	MemoryContextSwitchTo(caller);
	return term->results;
}

static inline bool
is_among(JsonlText value, const List *texts)
{
	const ListCell *cell;

	foreach(cell, texts)
	{
		if (jsonl_same_bytes(value,
							 (JsonlText){VARDATA(lfirst(cell)),
										 VARSIZE(lfirst(cell)) - VARHDRSZ}))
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
			is_among(jsonl_bytes_of(input.values[row], -1), term->texts));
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

		if (term->kind == JSONL_TERM_MEMBER &&
			repeat_result(term->results, inputs[0], batch->rows, i))
			continue;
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

		/* Members are no larger than the values that the batch holds. */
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

/* As in the executor, a row goes on until one input decides it. */
static JsonlVector
join_truths(JsonlTerm *term, JsonlBatch batch)
{
	bool deciding = term->kind == JSONL_TERM_OR;
	JsonlVector results = term->results;
	uint16 open[JSONL_BATCH_LINES];
	ListCell *cell;

	check_stack_depth();
	for (int i = 0; i < batch.count; i++)
		results.nulls[batch.rows[i]] = false;
	foreach(cell, term->inputs)
	{
		JsonlVector truths = jsonl_term_evaluate(lfirst(cell), &batch);
		int count = 0;

		for (int i = 0; i < batch.count; i++)
		{
			int row = batch.rows[i];
			bool isnull = truths.nulls[row];
			bool is_open =
				isnull | (DatumGetBool(truths.values[row]) != deciding);

			results.values[row] = BoolGetDatum(is_open != deciding);
			results.nulls[row] = is_open & (results.nulls[row] | isnull);
			open[count] = (uint16) row;
			count += is_open;
		}
		batch = (JsonlBatch){count, open, batch.columns};
	}
	return results;
}

static void
take_branch(JsonlTerm *term, JsonlTerm *branch, JsonlBatch batch)
{
	JsonlVector values = jsonl_term_evaluate(branch, &batch);

	for (const uint16 *row = batch.rows; row < batch.rows + batch.count; row++)
	{
		term->results.values[*row] = values.values[*row];
		term->results.nulls[*row] = values.nulls[*row];
	}
}

static JsonlVector
choose_branches(JsonlTerm *term, JsonlBatch batch)
{
	uint16 open[JSONL_BATCH_LINES];
	uint16 chosen[JSONL_BATCH_LINES];

	check_stack_depth();
	for (int test = 0; test + 1 < list_length(term->inputs); test += 2)
	{
		JsonlVector truths =
			jsonl_term_evaluate(list_nth(term->inputs, test), &batch);
		int count = 0;

		for (int i = 0; i < batch.count; i++)
		{
			int row = batch.rows[i];

			chosen[count] = open[i - count] = (uint16) row;
			count += !truths.nulls[row] & DatumGetBool(truths.values[row]);
		}
		take_branch(term, list_nth(term->inputs, test + 1),
					(JsonlBatch){count, chosen, batch.columns});
		batch = (JsonlBatch){batch.count - count, open, batch.columns};
	}
	take_branch(term, llast(term->inputs), batch);
	return term->results;
}

JsonlVector
jsonl_term_evaluate(JsonlTerm *term, JsonlBatch *batch)
{
	switch (term->kind)
	{
		case JSONL_TERM_COLUMN:
			jsonl_build_values(batch->columns[term->column], batch->rows,
							   batch->count);
			return batch->columns[term->column];
		case JSONL_TERM_CHARACTERS:
		case JSONL_TERM_BYTES:
			return measure_texts(term, batch);
		case JSONL_TERM_MEMBER:
			return read_members(term, batch);
		case JSONL_TERM_CALL:
			return make_calls(term, batch);
		case JSONL_TERM_CONSTANT:
			return term->results;
		case JSONL_TERM_AND:
		case JSONL_TERM_OR:
			return join_truths(term, *batch);
		case JSONL_TERM_CASE:
			return choose_branches(term, *batch);
		case JSONL_TERM_EXPRESSION:
			break;
	}
	return term->texts != NIL ? compare_texts(term, batch) :
								evaluate_rows(term, batch);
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
