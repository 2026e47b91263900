/*
 * describe.c
 *	  jsonl_describe(): the columns that an import would make, and why.
 *
 * All memory is in the context of the call.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/roles.h"
#include "functions/arguments.h"
#include "functions/result.h"
#include "infer/proposals.h"

PG_FUNCTION_INFO_V1(jsonl_describe);

static JsonlOptions
options_from_arguments(FunctionCallInfo fcinfo)
{
	JsonlOptions options = jsonl_default_options;

	jsonl_apply_options(
		&options,
		jsonl_argument_definitions(fcinfo->flinfo->fn_oid, fcinfo->args),
		JSONL_ON_IMPORT);
	if (!options.filename && !options.program)
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("either filename or program is required")));
	return options;
}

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
	bool has_path = column->purpose == JSONL_FOR_KEY ||
					strcmp(column->option, "path") == 0;
	const JsonlSighting *first = jsonl_first_sighting(
		field, field->present > 0 ? JSONL_ANY_KIND : JSONL_IS_NULL);
	const char *row[] = {
		column->name,
		format_type_be(column->type),
		has_path ? jsonl_field_path(field) : NULL,
		column->purpose != JSONL_FOR_PARTITION ? count_text(field->present) :
												 NULL,
		first ? count_text(first->location.line) : NULL,
		column->purpose != JSONL_FOR_REST ? field->example : NULL,
		jsonl_proposal_note(profile, column)};

	jsonl_add_result_strings(result, row);
}

Datum
jsonl_describe(PG_FUNCTION_ARGS)
{
	JsonlOptions options = options_from_arguments(fcinfo);
	ReturnSetInfo *result = jsonl_begin_result(fcinfo);
	JsonlProfile *profile;
	ListCell *cell;

	jsonl_require_input_role(&options);
	profile = jsonl_profile_create(&options, NIL, false);
	profile->wants_lines = true;
	foreach(cell, jsonl_infer_columns(profile))
		return_column(result, profile, lfirst(cell));
	return (Datum) 0;
}
