/*
 * from.c
 *	  COPY FROM: makes a reader of the statement's input, and inserts its rows.
 *
 * Everything is in the COPY's memory context.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "pgstat.h"
#include "utils/guc.h"

#include "copy/from.h"
#include "store/client.h"

typedef struct Transfer
{
	JsonlInsert *insert;
	JsonlSource *client; /* or NULL */
} Transfer;

/* Damage usually stops the decoder, but may come out as a bad line first. */
static void
suspect_psql(void *argument)
{
	const Transfer *transfer = argument;

	if (!transfer->client || !jsonl_client_is_compressed(transfer->client) ||
		!jsonl_insert_is_reading(transfer->insert))
		return;
	if (geterrcode() == ERRCODE_INVALID_BINARY_REPRESENTATION ||
		(ERRCODE_TO_CATEGORY(geterrcode()) == ERRCODE_DATA_EXCEPTION &&
		 strcmp(application_name, "psql") == 0))
		errhint(
			"psql's \\copy damages compressed files. Use \\copy ... FROM PROGRAM 'zcat FILE', or zstdcat for zstd.");
}

static JsonlReader *
open_reader(JsonlCopy *copy, Transfer *transfer)
{
	JsonlShape *shape =
		jsonl_shape_of_copy(copy->table, copy->target.columns, &copy->options);
	JsonlReaderSpec spec = {.options = &copy->options,
							.shape = shape,
							.needed = jsonl_all_columns(shape),
							.may_show_text = true,
							.on_reject = jsonl_insert_reject,
							.argument = transfer->insert};

	if (!copy->statement->filename)
		spec.client = transfer->client = jsonl_open_client();
	return jsonl_reader_create(&spec);
}

uint64
jsonl_copy_from(JsonlCopy *copy)
{
	Transfer transfer = {jsonl_begin_insert(&copy->target, &copy->options)};
	ErrorContextCallback hint = {error_context_stack, suspect_psql, &transfer};
	JsonlReader *reader;
	uint64 rows;

	jsonl_note_idle_limit(&copy->options);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE,
								 jsonl_copy_progress_type(copy));
	reader = open_reader(copy, &transfer);
	error_context_stack = &hint;
	rows = jsonl_insert_rows(transfer.insert, reader);
	error_context_stack = hint.previous;
	jsonl_reader_end(reader);
	return rows;
}
