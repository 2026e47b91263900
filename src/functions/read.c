/*
 * read.c
 *	  jsonl_read() where the planner cannot make a scan of it.
 *
 * That is under WITH ORDINALITY or ROWS FROM, and where rows are locked or
 * updated.  The reader is in the context of the call.
 */
#include "postgres.h"

#include "base/arguments.h"
#include "functions/result.h"
#include "row/reader.h"

PG_FUNCTION_INFO_V1(jsonl_read);

Datum
jsonl_read(PG_FUNCTION_ARGS)
{
	JsonlOptions options =
		jsonl_argument_options(jsonl_default_options, fcinfo->flinfo->fn_oid,
							   fcinfo->args, JSONL_ON_READ);
	ReturnSetInfo *result = jsonl_begin_result(fcinfo);
	JsonlShape *shape = jsonl_shape_of_record(result->setDesc, &options);
	JsonlReaderSpec spec = {&options, shape,
							.needed = jsonl_all_columns(shape),
							.may_show_text = true};
	Datum *values = palloc(shape->count * sizeof(Datum));
	bool *nulls = palloc(shape->count * sizeof(bool));
	JsonlReader *reader;

	jsonl_require_call_input(&options);
	jsonl_note_idle_limit(&options);
	reader = jsonl_reader_create(&spec);
	while (jsonl_reader_next_row(reader, values, nulls))
		jsonl_add_result_row(result, values, nulls);
	jsonl_reader_end(reader);
	return (Datum) 0;
}
