/*
 * vectors.c
 *	  Fills a column's values for a batch, in one tight loop for each type.
 *
 * Nothing here raises or rejects.  A value that no shortcut takes leaves its
 * row pending, to be settled when the rows before it have been handed out.
 */
#include "postgres.h"

#include "row/columns.h"
#include "row/shortcuts.h"

static inline void
leave_pending(JsonlColumns *columns, JsonlColumn *column, int row)
{
	columns->pending[row] = columns->any_pending = column->has_pending = true;
}

void
jsonl_begin_batch(JsonlColumns *columns)
{
	JsonlLines *lines = columns->records->lines;
	ListCell *cell;

	memset(columns->pending, false, lines->count);
	columns->any_pending = false;
	columns->conversion.may_be_nonfinite = lines->has_nonfinite;
	foreach(cell, columns->captured)
		jsonl_rule_resolve(&((JsonlColumn *) lfirst(cell))->rule, lines);
	foreach(cell, columns->used)
	{
		JsonlColumn *column = lfirst(cell);

		column->is_filled = column->has_pending = false;
	}
}

bool
jsonl_is_sure_text(const JsonlColumns *columns, const JsonlColumn *column)
{
	return column->origin == JSONL_FROM_KEY &&
		   column->converter->kind == JSONL_AS_TEXT &&
		   (!columns->records->lines->has_bad_character ||
			columns->conversion.replace_bad_characters);
}

/* With "only_check", the values are known to be good unless they are long. */
JSONL_INLINE void
fill_from_spans(JsonlColumns *columns, JsonlColumn *column, const uint16 *rows,
				int count, JsonlTypeKind kind, bool only_check)
{
	const JsonlLines *lines = columns->records->lines;
	const JsonlSpan *spans = lines->spans + column->rule.slot;
	const JsonlConverter converter = *column->converter;
	const char *text = lines->text;
	size_t stride = lines->slot_count;
	bool takes_null = !column->not_null && converter.kind != JSONL_AS_DOMAIN;
	Datum *values = column->vector.values;
	bool *nulls = column->vector.nulls;

	for (int i = 0; i < count; i++)
	{
		int row = rows[i];
		JsonlSpan span = spans[row * stride];
		JsonlText json = {text + (span.length ? span.start : 0), span.length};
		bool isnull = (span.length == 0) | (*json.start == 'n');
		bool is_done;

		nulls[row] = isnull;
		if (only_check)
			is_done = (json.length <= converter.most_characters) &
					  (takes_null | !isnull) &
					  (span.start != JSONL_AMBIGUOUS_START);
		else if (isnull)
			is_done = takes_null && span.start != JSONL_AMBIGUOUS_START;
		else
			is_done = jsonl_take_shortcut(kind, &columns->conversion,
										  &converter, json, &values[row]);
		if (unlikely(!is_done))
			leave_pending(columns, column, row);
	}
}

static void
fill_from_key(JsonlColumns *columns, JsonlColumn *column, const uint16 *rows,
			  int count, bool only_check)
{
	JsonlTypeKind kind = column->converter->kind;

	if (only_check)
		fill_from_spans(columns, column, rows, count, kind, true);
	else if (kind == JSONL_AS_TEXT)
		fill_from_spans(columns, column, rows, count, JSONL_AS_TEXT, false);
	else if (kind == JSONL_AS_INTEGER)
		fill_from_spans(columns, column, rows, count, JSONL_AS_INTEGER, false);
	else if (kind == JSONL_AS_FLOAT8)
		fill_from_spans(columns, column, rows, count, JSONL_AS_FLOAT8, false);
	else
		fill_from_spans(columns, column, rows, count, kind, false);
}

static bool
fill_from_elsewhere(JsonlColumns *columns, JsonlColumn *column, int row)
{
	int64 number;

	switch (column->origin)
	{
		case JSONL_FROM_FILENAME:
		case JSONL_FROM_PARTITION:
			column->vector.values[row] = column->file_value;
			column->vector.nulls[row] = column->file_isnull;
			return column->file_value_is_good;
		case JSONL_FROM_LINE:
			number = jsonl_record_line(columns->records, row);
			break;
		case JSONL_FROM_OFFSET:
			number = jsonl_record_offset(columns->records, row);
			break;
		default:
			return false;
	}
	column->vector.values[row] = Int64GetDatum(number);
	column->vector.nulls[row] = false;
	return column->converter->kind == JSONL_AS_INTEGER &&
		   jsonl_integer_fits(column->converter, number);
}

void
jsonl_fill_vector(JsonlColumns *columns, JsonlColumn *column,
				  const uint16 *rows, int count, bool needs_values)
{
	if (column->origin == JSONL_FROM_KEY)
	{
		bool only_check = !needs_values && jsonl_is_sure_text(columns, column);

		if (!column->is_filled)
			fill_from_key(columns, column, rows, count, only_check);
		column->is_filled |= !only_check;
		return;
	}
	for (int i = 0; i < count && !column->is_filled; i++)
	{
		if (!fill_from_elsewhere(columns, column, rows[i]))
			leave_pending(columns, column, rows[i]);
	}
	column->is_filled = true;
}
