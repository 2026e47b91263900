/*
 * settle.c
 *	  The general case: one value of one column, whatever its origin.
 *
 * Values go to the conversion's arena, except a file's, which are copied to
 * the context that is current while the file is open.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "base/encoding.h"
#include "row/columns.h"
#include "convert/converter.h"
#include "row/filter.h"
#include "convert/guard.h"

static bool
compute_rest(JsonlColumns *columns, JsonlColumn *column, int row, Datum *value)
{
	int count = 0;
	ListCell *cell;

	foreach(cell, columns->captured)
	{
		const JsonlColumn *reader = lfirst(cell);
		JsonlProblem ambiguity;
		JsonlText json;

		if (jsonl_rule_value(&reader->rule, columns->scan->lines, row, &json,
							 &ambiguity) &&
			json.length > 0)
			columns->omitted[count++] = json.start;
	}
	return jsonl_convert_jsonb(&columns->conversion, column->converter,
							   jsonl_line_json(columns->scan, row),
							   columns->omitted, count, value);
}

static bool
compute_expression(JsonlColumns *columns, JsonlColumn *column, int row,
				   Datum *value, bool *isnull)
{
	TupleTableSlot *slot = columns->context->ecxt_scantuple;
	const JsonlConverter *type = column->converter;

	jsonl_store_row(columns, row, slot->tts_values, slot->tts_isnull);
	if (!jsonl_guard_expression(&columns->conversion, column->risks,
								column->expression, columns->context, value,
								isnull, "its expression raised an error"))
		return false;

	/* The expression may use the same memory for the next row's result. */
	if (!*isnull)
		*value = datumCopy(jsonl_sign_extended(type->type, *value),
						   type->by_value, type->length);
	return true;
}

static bool
compute_value(JsonlColumns *columns, JsonlColumn *column, int row,
			  JsonlText *json, Datum *value, bool *isnull)
{
	JsonlConversion *conversion = &columns->conversion;

	switch (column->origin)
	{
		case JSONL_FROM_KEY:
			return jsonl_rule_value(&column->rule, columns->scan->lines, row,
									json, &conversion->problem) &&
				   jsonl_convert(conversion, column->converter, *json, value,
								 isnull);
		case JSONL_FROM_REST:
			*isnull = false;
			return compute_rest(columns, column, row, value);
		case JSONL_FROM_EXPRESSION:
			return compute_expression(columns, column, row, value, isnull);
		case JSONL_FROM_LINE:
		case JSONL_FROM_OFFSET:
			return jsonl_convert(
				conversion, column->converter,
				jsonl_padded_copy(psprintf(
					INT64_FORMAT, jsonl_position_value(columns, column, row))),
				value, isnull);
		default:
			return jsonl_convert_string(conversion, column->converter,
										column->file_string, value, isnull);
	}
}

/* Apply bad_value and NOT NULL to what computing gave. */
static bool
admit_value(JsonlColumns *columns, JsonlColumn *column, bool is_good,
			Datum *value, bool *isnull)
{
	JsonlConversion *conversion = &columns->conversion;
	JsonlProblem problem;

	if (is_good)
		return !(*isnull && column->not_null) ||
			   jsonl_set_problem(
				   &conversion->problem, ERRCODE_NULL_VALUE_NOT_ALLOWED,
				   "missing or null, but the column is NOT NULL", NULL);
	problem = conversion->problem;
	if (!column->null_if_bad || column->not_null || problem.is_fatal)
		return false;

	/* A domain may refuse NULL; the first problem is then the one to tell. */
	if (jsonl_convert(conversion, column->converter, (JsonlText){NULL, 0},
					  value, isnull))
		return true;
	if (!conversion->problem.is_fatal)
		conversion->problem = problem;
	return false;
}

bool
jsonl_settle_value(JsonlColumns *columns, JsonlColumn *column, int row,
				   JsonlText *json)
{
	Datum *value = &column->vector.values[row];
	bool *isnull = &column->vector.nulls[row];

	*json = (JsonlText){NULL, 0};
	columns->conversion.must_recover =
		columns->is_lenient || column->null_if_bad;
	return admit_value(
		columns, column,
		compute_value(columns, column, row, json, value, isnull), value,
		isnull);
}

/* The innermost folder of that name decides. */
static const char *
partition_value(const char *path, const char *wanted)
{
	const char *found = NULL;
	char *name;
	char *value;

	while (jsonl_next_partition(&path, &name, &value))
	{
		if (strcmp(name, wanted) == 0)
			found = value;
	}
	return found;
}

/* A bad value is met again for each line, which it then rejects. */
bool
jsonl_set_file_value(JsonlColumns *columns, JsonlColumn *column,
					 const char *path)
{
	JsonlConversion *conversion = &columns->conversion;
	const JsonlConverter *type = column->converter;
	Datum *value = &column->file_value;
	bool *isnull = &column->file_isnull;

	column->file_string = NULL;
	if (path && column->origin == JSONL_FROM_FILENAME)
		column->file_string = jsonl_to_utf8(jsonl_printable_name(path));
	else if (path)
		column->file_string =
			partition_value(path, jsonl_to_utf8(column->options.partition));

	conversion->must_recover = true;
	column->file_value_is_good =
		admit_value(columns, column,
					jsonl_convert_string(conversion, column->converter,
										 column->file_string, value, isnull),
					value, isnull);
	if (column->file_value_is_good && !*isnull)
		*value = datumCopy(*value, type->by_value, type->length);
	return column->file_value_is_good || !conversion->problem.is_fatal;
}
