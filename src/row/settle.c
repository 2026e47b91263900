/*
 * settle.c
 *	  The general case: one value of one column, whatever its origin.
 *
 * Values go to the conversion's arena, except a file's, which are copied to
 * the current context.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/json.h"
#include "utils/timestamp.h"

#include "base/encoding.h"
#include "convert/converter.h"
#include "convert/guard.h"
#include "row/columns.h"
#include "row/filter.h"

Datum
jsonl_keep_value(const JsonlColumn *column, Datum value)
{
	const JsonlConverter *type = column->converter;
	size_t size;

	if (type->by_value)
		return jsonl_sign_extended(type->type, value);
	if (type->length == -1)
		value = PointerGetDatum(PG_DETOAST_DATUM(value));
	size = datumGetSize(value, false, type->length);
	return PointerGetDatum(
		memcpy(palloc(size + JSONL_PADDING), DatumGetPointer(value), size));
}

static bool
compute_rest(JsonlColumns *columns, JsonlColumn *column, int row, Datum *value)
{
	JsonlText whole = jsonl_row_json(columns->rows, row);
	int count = 0;
	ListCell *cell;

	foreach(cell, columns->captured)
	{
		const JsonlColumn *reader = lfirst(cell);
		JsonlProblem ambiguity;
		JsonlText json;

		if (reader->rule.further.count == 0 &&
			jsonl_rule_value(&reader->rule, columns->rows->batch, row, &json,
							 &ambiguity) &&
			json.length > 0)
			columns->omitted[count++] = json.start;
	}
	return jsonl_convert_jsonb(&columns->conversion, column->converter, whole,
							   columns->omitted, count, value);
}

/* Its inputs are in the context's slot. */
static bool
compute_expression(JsonlColumns *columns, JsonlColumn *column, Datum *value,
				   bool *isnull)
{
	/* In a load, a default that fails is the table's fault, as in any COPY. */
	if (columns->is_loaded && column->origin == JSONL_FROM_KEY)
		*value = ExecEvalExpr(column->expression, columns->context, isnull);
	else if (!jsonl_guard_expression(&columns->conversion, column->risks,
									 column->expression, columns->context,
									 value, isnull,
									 "its expression raised an error"))
		return false;

	/* The expression may use the same memory for the next row's result. */
	if (!*isnull)
		*value = jsonl_keep_value(column, *value);
	return true;
}

static bool
compute_from_key(JsonlColumns *columns, JsonlColumn *column, int row,
				 JsonlText *json, Datum *value, bool *isnull)
{
	JsonlConversion *conversion = &columns->conversion;

	if (!jsonl_rule_value(&column->rule, columns->rows->batch, row, json,
						  &conversion->problem))
		return false;
	if (json->length == 0 && column->has_volatile_default)
		return jsonl_set_problem(
			&conversion->problem, ERRCODE_NULL_VALUE_NOT_ALLOWED,
			"missing, and a scan does not run a volatile default",
			"Set missing 'null' on the column, or load the rows with COPY.");
	if (json->length == 0 && column->expression)
		return compute_expression(columns, column, value, isnull);
	return jsonl_convert(conversion, column->converter, *json, value, isnull);
}

static bool
compute_value(JsonlColumns *columns, JsonlColumn *column, int row,
			  JsonlText *json, Datum *value, bool *isnull)
{
	int64 number;

	switch (column->origin)
	{
		case JSONL_FROM_KEY:
			return compute_from_key(columns, column, row, json, value, isnull);
		case JSONL_FROM_REST:
			*isnull = false;
			return compute_rest(columns, column, row, value);
		case JSONL_FROM_EXPRESSION:
			jsonl_store_row(columns, row,
							columns->context->ecxt_scantuple->tts_values,
							columns->context->ecxt_scantuple->tts_isnull);
			return compute_expression(columns, column, value, isnull);
		default:
			number = jsonl_position_value(columns, column, row);
			return jsonl_convert(
				&columns->conversion, column->converter,
				jsonl_padded_copy(number < 0 ? "" :
											   psprintf(INT64_FORMAT, number)),
				value, isnull);
	}
}

/* Apply bad_value and NOT NULL to what computing gave. */
static bool
admit_value(JsonlColumns *columns, JsonlColumn *column, bool is_good,
			bool *isnull)
{
	JsonlConversion *conversion = &columns->conversion;

	if (is_good)
		return !(*isnull && column->not_null) ||
			   jsonl_set_problem(
				   &conversion->problem, ERRCODE_NULL_VALUE_NOT_ALLOWED,
				   "missing or null, but the column is NOT NULL", NULL);
	Assert(conversion->values_nulled == 0);
	return !column->not_null &&
		   jsonl_null_bad_value(conversion, column->converter, isnull);
}

static void
begin_value(JsonlConversion *conversion, const JsonlColumn *column,
			bool must_recover)
{
	conversion->must_recover = must_recover || column->null_if_bad;
	conversion->null_if_bad = column->null_if_bad;
	conversion->values_nulled = 0;
}

/* Rows that share a value share its outcome, but each gets its own default. */
static bool
settle_outer_value(JsonlColumns *columns, JsonlColumn *column, int row,
				   JsonlText *json)
{
	JsonlConversion *conversion = &columns->conversion;
	JsonlOutcome *outcome = &column->outcome;
	Datum *value = &column->vector.values[row];
	bool *isnull = &column->vector.nulls[row];

	if (outcome->row < 0 ||
		!jsonl_rows_share_value(columns, column, row, outcome->row) ||
		(outcome->json.length == 0 && column->expression))
	{
		bool is_good = admit_value(
			columns, column,
			compute_from_key(columns, column, row, json, value, isnull),
			isnull);

		*outcome = (JsonlOutcome){row, is_good, conversion->values_nulled,
								  *json, conversion->problem};
		return is_good;
	}
	*value = column->vector.values[outcome->row];
	*isnull = column->vector.nulls[outcome->row];
	*json = outcome->json;
	conversion->values_nulled = outcome->values_nulled;
	conversion->problem = outcome->problem;
	return outcome->is_good;
}

bool
jsonl_settle_value(JsonlColumns *columns, JsonlColumn *column, int row,
				   JsonlText *json)
{
	const JsonlFileValues *file = &columns->file;
	Datum *value = &column->vector.values[row];
	bool *isnull = &column->vector.nulls[row];

	Assert(column->states[row] == JSONL_VALUE_PENDING);
	column->states[row] = JSONL_VALUE_SETTLED;
	*json = (JsonlText){NULL, 0};
	begin_value(&columns->conversion, column, columns->is_lenient);
	if (column->rule.is_outer)
		return settle_outer_value(columns, column, row, json);
	if (!column->is_per_file)
		return admit_value(
			columns, column,
			compute_value(columns, column, row, json, value, isnull), isnull);

	*value = file->values[column->index];
	*isnull = file->nulls[column->index];
	columns->conversion.values_nulled =
		bms_is_member(column->index, file->nulled);
	columns->conversion.problem = file->problems[column->index];
	return !bms_is_member(column->index, file->bad);
}

/* In ISO 8601, so that the column's type takes it as it would from a line. */
static const char *
time_text(int64 nanoseconds)
{
	TimestampTz time = time_t_to_timestamptz(0) + nanoseconds / 1000;

	return JsonEncodeDateTime(NULL, TimestampTzGetDatum(time), TIMESTAMPTZOID,
							  NULL);
}

/* The set of those that wait, if the column has to; else its text or NULL. */
static Bitmapset **
find_file_text(JsonlFileValues *file, const JsonlColumn *column,
			   List *path_values, const char *path,
			   const JsonlFileState *state, const char **text)
{
	bool is_folder =
		path && !state && (*path == '\0' || path[strlen(path) - 1] == '/');
	const JsonlPathValue *found;

	*text = NULL;
	if (!path)
		return NULL;
	if (column->origin == JSONL_FROM_PARTITION)
	{
		found = jsonl_find_path_value(
			path_values, jsonl_to_utf8(column->options.partition));
		*text = found ? found->value : NULL;
		return !found && is_folder ? &file->left_to_folders : NULL;
	}
	if (is_folder || (column->origin != JSONL_FROM_FILENAME && !state))
		return &file->left_to_files;
	if (column->origin == JSONL_FROM_FILENAME)
		*text = jsonl_to_utf8(jsonl_printable_name(path));
	else if (state->modified != 0)
		*text = time_text(state->modified);
	return NULL;
}

/* A generated column shares the lot of its inputs. */
static Bitmapset **
find_file_inputs(JsonlColumns *columns, JsonlFileValues *file,
				 const JsonlColumn *column)
{
	Bitmapset **sets[] = {&file->bad, &file->left_to_folders,
						  &file->left_to_files};
	TupleTableSlot *slot = columns->context->ecxt_scantuple;

	for (size_t i = 0; i < lengthof(sets); i++)
	{
		if (bms_overlap(*sets[i], column->inputs))
			return sets[i];
	}
	memcpy(slot->tts_values, file->values, columns->count * sizeof(Datum));
	memcpy(slot->tts_isnull, file->nulls, columns->count * sizeof(bool));
	return NULL;
}

/* The set that the column belongs in, if it has no plain good value. */
static Bitmapset **
compute_file_value(JsonlColumns *columns, JsonlFileValues *file,
				   JsonlColumn *column, const char *text)
{
	JsonlConversion *conversion = &columns->conversion;
	Datum *value = &file->values[column->index];
	bool *isnull = &file->nulls[column->index];
	bool is_good;

	begin_value(conversion, column, true);
	is_good = column->origin == JSONL_FROM_EXPRESSION ?
				  compute_expression(columns, column, value, isnull) :
				  jsonl_convert_string(conversion, column->converter, text,
									   value, isnull);
	if (!admit_value(columns, column, is_good, isnull))
	{
		file->problems[column->index] = conversion->problem;
		return &file->bad;
	}
	if (!*isnull)
		*value = jsonl_keep_value(column, *value);
	return conversion->values_nulled > 0 ? &file->nulled : NULL;
}

/* A bad value is met again for each line, which it then rejects. */
JsonlFileValues
jsonl_file_values(JsonlColumns *columns, JsonlPattern *pattern,
				  const char *path, const JsonlFileState *state)
{
	JsonlFileValues file = {0};
	List *path_values = NIL;
	ListCell *cell;

	foreach(cell, columns->used)
	{
		JsonlColumn *column = lfirst(cell);
		const char *text = NULL;
		Bitmapset **set;

		if (!column->is_per_file)
			continue;
		if (!file.values)
		{
			file.values = palloc0(columns->count * sizeof(Datum));
			file.nulls = palloc0(columns->count * sizeof(bool));
			file.problems = palloc0(columns->count * sizeof(JsonlProblem));
			path_values = path ? jsonl_path_values(pattern, path) : NIL;
		}
		set =
			column->origin == JSONL_FROM_EXPRESSION ?
				find_file_inputs(columns, &file, column) :
				find_file_text(&file, column, path_values, path, state, &text);
		if (!set)
			set = compute_file_value(columns, &file, column, text);
		if (set)
			*set = bms_add_member(*set, column->index);
		if (file.problems[column->index].is_fatal)
			jsonl_raise_for_path(path, column->name,
								 &file.problems[column->index],
								 columns->conversion.may_show_text);
	}
	return file;
}
