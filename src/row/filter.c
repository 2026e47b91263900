/*
 * filter.c
 *	  Tests on one column, applied to a batch before its rows are built.
 *
 * Text is tested where it lies in the line, unless an escape is in the way.
 * Numbers and times are tested as the shortcuts read them, in registers.
 */
#include "postgres.h"

#include "row/columns.h"
#include "row/filter.h"
#include "row/matching.h"
#include "convert/shortcuts.h"

int
jsonl_compare_keys(const void *left, const void *right)
{
	int64 a = *(const int64 *) left;
	int64 b = *(const int64 *) right;

	return (a > b) - (a < b);
}

int
jsonl_compare_texts(const void *left, const void *right)
{
	return jsonl_order_texts(*(const JsonlText *) left,
							 *(const JsonlText *) right);
}

static inline bool
tests_text(const JsonlFilter *filter)
{
	return filter->test >= JSONL_TEXT_IN_SET &&
		   filter->test <= JSONL_TEXT_CONTAINS;
}

/* The text must be readable for a vector past its end. */
static inline bool
text_matches(const JsonlFilter *filter, JsonlText text)
{
	JsonlText part;

	if (filter->test == JSONL_TEXT_IN_SET && filter->count == 1)
		return jsonl_same_bytes(text, filter->texts[0]);

	if (filter->test == JSONL_TEXT_IN_SET)
		return bsearch(&text, filter->texts, filter->count, sizeof(JsonlText),
					   jsonl_compare_texts) != NULL;
	part = filter->texts[0];
	if (filter->test == JSONL_TEXT_CONTAINS)
		return jsonl_variant->contains(text, part, false);
	if (text.length < part.length)
		return false;
	if (filter->test == JSONL_TEXT_ENDS_WITH)
		text.start += text.length - part.length;
	return memcmp(text.start, part.start, part.length) == 0;
}

static bool
call_operator(const JsonlFilter *filter, Datum value)
{
	FunctionCallInfo call = filter->call;
	Datum result;

	call->args[filter->column_argument].value = value;
	call->isnull = false;
	result = FunctionCallInvoke(call);
	return !call->isnull && DatumGetBool(result);
}

JSONL_INLINE bool
passes(const JsonlFilter *filter, JsonlTest test, Datum value, bool isnull)
{
	int64 key;
	bool matches;

	if (test == JSONL_NULL_TEST)
		return isnull != filter->is_negated;
	if (test == JSONL_KEY_IN_RANGE)
	{
		key = jsonl_order_key(filter->type, value);
		matches = (key >= filter->low) & (key <= filter->high);
		return !isnull & (matches != filter->is_negated);
	}
	if (isnull)
		return false;
	if (test == JSONL_KEY_IN_SET)
	{
		key = jsonl_order_key(filter->type, value);
		matches = bsearch(&key, filter->keys, filter->count, sizeof(int64),
						  jsonl_compare_keys) != NULL;
	}
	else if (test == JSONL_CALL)
		matches = call_operator(filter, value);
	else
		matches = text_matches(
			filter, (JsonlText){VARDATA_ANY(DatumGetPointer(value)),
								VARSIZE_ANY_EXHDR(DatumGetPointer(value))});
	return matches != filter->is_negated;
}

static bool
value_passes(const JsonlFilter *filter, Datum value, bool isnull)
{
	if (filter->passes_nothing || filter->passes_everything)
		return filter->passes_everything;
	return passes(filter, filter->test, value, isnull);
}

/* How many of a string's first bytes decide the test. */
static size_t
deciding_length(const JsonlFilter *filter)
{
	if (filter->test == JSONL_TEXT_ENDS_WITH ||
		filter->test == JSONL_TEXT_CONTAINS)
		return SIZE_MAX;
	return filter->count > 0 ? filter->texts[filter->count - 1].length + 1 : 0;
}

/* Most texts lack what is sought, which shows without unescaping them. */
static inline bool
is_sure_miss(const JsonlFilter *filter, JsonlText written,
			 bool may_have_unicode, bool *result)
{
	*result = filter->is_negated;
	if (!filter->searches_as_written ||
		(may_have_unicode &&
		 jsonl_variant->contains(written, (JsonlText){"\\u", 2}, false)))
		return false;
	return filter->test == JSONL_CALL ?
			   jsonl_cannot_match(filter->call, written, result) :
			   !text_matches(filter, written);
}

/* The column is sure text, and has been checked. */
static int
filter_spans(const JsonlFilter *filter, JsonlColumns *columns,
			 const JsonlColumn *column, uint16 *rows, int count)
{
	const JsonlScannedLines *lines = columns->rows->batch;
	const JsonlSpan *spans = lines->spans + column->rule.slot;
	size_t deciding = tests_text(filter) ? deciding_length(filter) : 0;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		int row = rows[i];
		JsonlSpan span = spans[(size_t) row * lines->slot_count];
		JsonlText json = {lines->text + span.start, span.length};
		JsonlText text = jsonl_unquoted(json);
		bool result;

		rows[kept] = (uint16) row;
		if (unlikely(column->states[row] == JSONL_VALUE_PENDING))
			kept++;
		else if (column->vector.nulls[row])
			continue;
		else if (is_sure_miss(filter, text, lines->has_unicode_escape,
							  &result))
			kept += result;
		else if (tests_text(filter) &&
				 !jsonl_has_escape(text.start, Min(text.length, deciding)))
			kept += text_matches(filter, text) != filter->is_negated;
		else
			kept += value_passes(
				filter,
				PointerGetDatum(jsonl_make_text(&columns->conversion, json)),
				false);
	}
	return kept;
}

JSONL_INLINE int
filter_values(const JsonlFilter *filter, JsonlTest test,
			  const JsonlColumns *columns, const JsonlColumn *column,
			  uint16 *rows, int count)
{
	const JsonlFilter copy = *filter;
	JsonlVector vector = column->vector;
	bool has_pending = column->has_pending;

	/* An operator may copy its input, which many rows can share. */
	bool may_share = test == JSONL_CALL && column->rule.is_outer;
	int tested = -1;
	bool has_passed = false;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		int row = rows[i];

		rows[kept] = (uint16) row;
		if (unlikely(has_pending) &&
			column->states[row] == JSONL_VALUE_PENDING)
			kept++;
		else if (may_share && tested >= 0 &&
				 jsonl_rows_share_value(columns, column, row, tested))
			kept += has_passed;
		else
		{
			has_passed =
				passes(&copy, test, vector.values[row], vector.nulls[row]);
			kept += has_passed;
			tested = row;
		}
	}
	return kept;
}

static int
filter_rows(const JsonlFilter *filter, JsonlColumns *columns, uint16 *rows,
			int count)
{
	JsonlColumn *column = &columns->all[filter->column];
	bool on_spans = (tests_text(filter) || filter->searches_as_written) &&
					!column->is_converted &&
					jsonl_is_sure_text(columns, column);

	if (filter->passes_nothing || filter->passes_everything)
		return filter->passes_everything ? count : 0;
	jsonl_fill_vector(columns, column, rows, count,
					  !on_spans && filter->test != JSONL_NULL_TEST);
	if (on_spans)
		return filter_spans(filter, columns, column, rows, count);
	if (filter->test == JSONL_KEY_IN_RANGE)
		return filter_values(filter, JSONL_KEY_IN_RANGE, columns, column, rows,
							 count);
	return filter_values(filter, filter->test, columns, column, rows, count);
}

static void
require_operands(JsonlFilter *filter)
{
	if (!filter->has_operands)
		filter->set_operands(filter);
	filter->has_operands = true;
}

int
jsonl_filter_batch(List *filters, JsonlColumns *columns, uint16 *rows,
				   int count)
{
	bool is_in_doubt = false;
	ListCell *cell;

	foreach(cell, filters)
	{
		JsonlFilter *filter = lfirst(cell);
		JsonlColumn *column = &columns->all[filter->column];

		/* An operand may raise, so it waits for a row that surely needs it. */
		if (!filter->has_operands && is_in_doubt)
		{
			for (int i = 0; i < count; i++)
				jsonl_leave_pending(column, rows[i]);
		}
		else if (count > 0)
		{
			require_operands(filter);
			count = filter_rows(filter, columns, rows, count);
		}
		is_in_doubt |= column->has_pending;
	}
	return count;
}

bool
jsonl_filter_settled_row(List *filters, const JsonlColumns *columns, int row)
{
	ListCell *cell;

	foreach(cell, filters)
	{
		JsonlFilter *filter = lfirst(cell);
		const JsonlColumn *column = &columns->all[filter->column];

		Assert(column->states[row] != JSONL_VALUE_PENDING);
		if (column->states[row] == JSONL_VALUE_PLAIN)
			continue;
		require_operands(filter);
		if (!value_passes(filter, column->vector.values[row],
						  column->vector.nulls[row]))
			return false;
	}
	return true;
}
