/*
 * describe.c
 *	  jsonl_describe(): the columns that an import would make, and why.
 *
 * All memory is in the context of the call.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/arguments.h"
#include "functions/result.h"
#include "import/import.h"

PG_FUNCTION_INFO_V1(jsonl_describe);

enum
{
	COLUMN_NAME,
	COLUMN_TYPE,
	COLUMN_PATH,
	COLUMN_PRESENT,
	COLUMN_FIRST_LINE,
	COLUMN_EXAMPLE,
	COLUMN_NOTE,
	RESULT_COLUMNS
};

static char *
count_text(int64 count)
{
	return psprintf("%lld", (long long) count);
}

static void
return_column(ReturnSetInfo *result, const JsonlProfile *profile,
			  const JsonlProposal *column)
{
	const JsonlField *field = column->field;
	JsonlPurpose purpose =
		column->inexact ? column->inexact->purpose : column->purpose;
	const char *row[RESULT_COLUMNS] = {
		[COLUMN_NAME] = column->name,
		[COLUMN_TYPE] = jsonl_proposal_type(column),
		[COLUMN_NOTE] = jsonl_proposal_note(profile, column)};

	if (column->option && strcmp(column->option, "path") == 0)
		row[COLUMN_PATH] = column->option_value;
	else if (purpose == JSONL_FOR_KEY)
		row[COLUMN_PATH] = field->path;
	if (field)
	{
		const JsonlSighting *first = jsonl_first_sighting(
			field, field->present > 0 ? JSONL_ANY_KIND : JSONL_IS_NULL);

		if (purpose != JSONL_FOR_PARTITION)
			row[COLUMN_PRESENT] = count_text(field->present);
		if (first)
			row[COLUMN_FIRST_LINE] = count_text(first->location.line);
		if (purpose != JSONL_FOR_REST)
			row[COLUMN_EXAMPLE] = field->example;
	}

	jsonl_add_result_strings(result, row);
}

Datum
jsonl_describe(PG_FUNCTION_ARGS)
{
	JsonlOptions options = jsonl_argument_options(
		jsonl_inference_options(), fcinfo->flinfo->fn_oid, fcinfo->args,
		JSONL_ON_IMPORT);
	ReturnSetInfo *result = jsonl_begin_result(fcinfo);
	JsonlImport import = {0};
	JsonlOverrides overrides;
	JsonlProfile *profile;
	ListCell *cell;

	jsonl_require_call_input(&options);
	overrides = jsonl_overrides_of(&options);
	profile = jsonl_begin_import(&import, options);
	profile->wants_lines = true;
	if (import.is_document)
		ereport(NOTICE, (errmsg("the table needs layout 'document'")));
	foreach(cell, jsonl_infer(profile, &overrides).columns)
		return_column(result, profile, lfirst(cell));
	jsonl_require_overrides_used(&overrides);
	return (Datum) 0;
}
