/*
 * rejects.c
 *	  jsonl_rejects(): a table's bad lines as rows.
 */
#include "postgres.h"

#include "access/table.h"

#include "base/roles.h"
#include "functions/result.h"
#include "row/reader.h"

PG_FUNCTION_INFO_V1(jsonl_rejects);

static void
return_reject(void *result, const JsonlReject *reject)
{
	Datum values[JSONL_REJECT_COLUMNS];
	bool nulls[JSONL_REJECT_COLUMNS];

	jsonl_reject_values(reject, true, values, nulls);
	jsonl_add_result_row(result, values, nulls);
}

Datum
jsonl_rejects(PG_FUNCTION_ARGS)
{
	Relation table = jsonl_open_owned_table(PG_GETARG_OID(0));
	JsonlOptions *options = jsonl_table_options(PG_GETARG_OID(0));
	JsonlReaderSpec spec = {.options = options,
							.shape = jsonl_shape_of_table(table, options),
							.may_show_text = true,
							.is_quiet = true,
							.on_reject = return_reject,
							.argument = jsonl_begin_result(fcinfo)};
	JsonlReader *reader;

	options->reject = JSONL_REJECT_SKIP;
	options->reject_limit = JSONL_NO_LIMIT;
	reader = jsonl_reader_create(&spec);
	while (jsonl_reader_next_batch(reader))
		continue;
	jsonl_reader_end(reader);
	table_close(table, NoLock);
	return (Datum) 0;
}
