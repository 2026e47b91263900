/*
 * report.c
 *	  Accounts for what a reader could not give: as it goes, and at the end.
 *
 * The counts are in the plan's tally, and messages in the current context.
 */
#include "postgres.h"

#include "base/hints.h"
#include "json/tokens.h"
#include "row/report.h"
#include "store/liveness.h"

static JsonlTally *
tally_of(const JsonlColumns *columns)
{
	return jsonl_plan_tally(jsonl_input_plan(columns->rows->scan.input));
}

/* A scan may run many times in one query, but a row counts once. */
static bool
is_first_report(const JsonlColumns *columns, int row)
{
	JsonlUnit *unit = jsonl_input_unit(columns->rows->scan.input);
	int64 number = columns->rows->earlier_in_unit + row;

	if (number < unit->rows_reported)
		return false;
	unit->rows_reported = number + 1;
	return true;
}

/* Passing over lines is no way out of the wrong kind of file. */
static void
point_to_reject(const JsonlOptions *options, JsonlReject *reject)
{
	const char *hint = reject->problem.hint;
	const char *advice =
		psprintf("To go on past bad lines, set %s.",
				 jsonl_spell_option(options, "reject", "log"));

	if (!hint)
		reject->problem.hint = advice;
	else if ((reject->column || reject->location.line > 1) &&
			 !strcasestr(hint, "reject "))
		reject->problem.hint = psprintf("%s %s", hint, advice);
}

/* The root has reached a value that is no object. */
static const char *
advise_on_row(const JsonlOptions *options, JsonlText row)
{
	if (*row.start != '[')
		return "To read values of any kind, give the columns only paths, starting with the root.";
	return psprintf(
		"The value is an array. For a row from each element, set %s.",
		jsonl_spell_option(options, "root", psprintf("%s[*]", options->root)));
}

/* For a last line with no LF, if its brackets are left open. */
static void
point_to_live(const JsonlOptions *options, JsonlReject *reject)
{
	const char *advice = jsonl_advise_on_open_end(options);
	const char *hint = reject->problem.hint;
	int open = 0;

	for (size_t i = 0; i < reject->raw.length; i++)
		open += jsonl_is_opening(reject->raw.start[i]) -
				jsonl_is_closing(reject->raw.start[i]);
	if (advice && open > 0)
		reject->problem.hint = hint ? psprintf("%s %s", hint, advice) : advice;
}

void
jsonl_reject_row(const JsonlReaderSpec *spec, JsonlColumns *columns, int row,
				 const JsonlColumn *column, JsonlText value)
{
	const JsonlOptions *options = spec->options;
	JsonlLineScan *scan = &columns->rows->scan;
	JsonlStatus status = columns->rows->batch->status[row];
	int line = jsonl_row_source(columns->rows, row);
	bool is_in_sound_line = scan->lines->status[line] == JSONL_OK;
	JsonlReject reject = {.raw = columns->rows->walk && is_in_sound_line ?
									 jsonl_row_json(columns->rows, row) :
									 jsonl_line_raw(scan, line),
						  .value = value};
	bool is_fatal = column ?
						columns->conversion.problem.is_fatal :
						scan->chunk.values && JSONL_IS_BROKEN_SYNTAX(status);
	bool raises = is_fatal || options->reject == JSONL_REJECT_RAISE;
	int64 passed_limit = JSONL_NO_LIMIT;

	Assert(column ? status == JSONL_OK : status > JSONL_BLANK);
	if (!raises)
	{
		int64 total;

		if (!is_first_report(columns, row))
			return;
		total = jsonl_add_to_total(tally_of(columns), JSONL_LINES_REJECTED, 1);
		if (total == 1 && is_in_sound_line && !column &&
			*reject.raw.start == '[')
			jsonl_take_note(tally_of(columns), JSONL_NOTE_ON_REJECTS,
							advise_on_row(options, reject.raw));
		if (total == 1 && !is_in_sound_line && !scan->chunk.values)
			jsonl_take_note(tally_of(columns), JSONL_NOTE_ON_REJECTS,
							jsonl_advice_text(
								scan, jsonl_find_advice(reject.raw, status)));
		raises = options->reject_limit >= 0 && total > options->reject_limit;
		passed_limit = raises ? options->reject_limit : JSONL_NO_LIMIT;
	}
	if (!raises && options->reject == JSONL_REJECT_SKIP && !spec->on_reject)
		return;

	reject.location = jsonl_row_location(columns->rows, row);
	reject.place = jsonl_row_place(columns->rows, row);
	if (column)
	{
		reject.column = column->name;
		reject.problem = columns->conversion.problem;
	}
	else if (is_in_sound_line)
		jsonl_set_problem(&reject.problem, ERRCODE_INVALID_TEXT_REPRESENTATION,
						  jsonl_status_text(status),
						  advise_on_row(options, reject.raw));
	else
		jsonl_diagnose(scan, line, &reject);
	if (options->reject == JSONL_REJECT_RAISE && !is_fatal)
		point_to_reject(options, &reject);
	if (JSONL_IS_BROKEN_SYNTAX(status) &&
		jsonl_input_lacks_line_end(scan->input))
		point_to_live(options, &reject);
	if (raises || options->reject == JSONL_REJECT_LOG)
		jsonl_report_reject(raises ? ERROR : WARNING, &reject,
							spec->may_show_text, passed_limit);
	if (spec->on_reject)
		spec->on_reject(spec->argument, &reject);
}

void
jsonl_count_nulled(JsonlColumns *columns, int row, const int64 *nulled)
{
	if (!is_first_report(columns, row))
		return;
	for (int i = 0; i < columns->count; i++)
	{
		if (nulled[i] > 0)
			jsonl_add_to_total(tally_of(columns), JSONL_VALUES_NULLED + i,
							   nulled[i]);
	}
}

void
jsonl_report_totals(const JsonlReaderSpec *spec, const JsonlColumns *columns)
{
	JsonlTally *tally = tally_of(columns);
	const char *table = spec->shape->name ?
							psprintf(" for table \"%s\"", spec->shape->name) :
							"";
	const char *hint = tally->notes[JSONL_NOTE_ON_REJECTS];
	long long count = jsonl_total(tally, JSONL_LINES_REJECTED);

	if (count > 0)
		ereport(NOTICE, (errcode(ERRCODE_DATA_EXCEPTION),
						 spec->options->root ?
							 errmsg_plural("%lld row was rejected%s",
										   "%lld rows were rejected%s", count,
										   count, table) :
							 errmsg_plural("%lld line was rejected%s",
										   "%lld lines were rejected%s", count,
										   count, table),
						 *hint ? errhint("%s", hint) : 0));
	for (int i = 0; i < columns->count; i++)
	{
		count = jsonl_total(tally, JSONL_VALUES_NULLED + i);
		if (count > 0)
			ereport(
				NOTICE,
				(errcode(ERRCODE_DATA_EXCEPTION),
				 errmsg_plural(
					 "%lld bad value in column \"%s\" was read as NULL%s",
					 "%lld bad values in column \"%s\" were read as NULL%s",
					 count, count, columns->all[i].name, table)));
	}
}
