/*
 * to.c
 *	  COPY TO: runs the query, and writes each of its rows as a line.
 *
 *	  executor -> slot -> JSON text -> UTF-8 -> [gzip | zstd] -> sink
 *
 * What a row needs is in a context that is reset after it.  The rest is in
 * the COPY's context.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "write/encode.h"
#include "copy/query.h"
#include "copy/to.h"
#include "store/client.h"

typedef struct Export
{
	DestReceiver receiver;
	JsonlObjectEncoder *encoder;
	JsonlOutput output; /* whole lines that the sink has not had yet */
	JsonlSink *sink;
	MemoryContext row_context;
	int64 rows;
	int64 bytes;
} Export;

static void
send_lines(Export *export)
{
	StringInfo lines = &export->output.text;
	const char *utf8 = lines->data;
	size_t length = lines->len;

	/* From SQL_ASCII, this checks that the bytes are UTF-8 already. */
	if (GetDatabaseEncoding() != PG_UTF8)
		utf8 = pg_server_to_any(lines->data, lines->len, PG_UTF8);
	if (utf8 != lines->data)
		length = strlen(utf8);
	export->sink->write(export->sink, utf8, length);
	resetStringInfo(lines);

	export->bytes += (int64) length;
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED, export->bytes);
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	Export *export = (Export *) receiver;
	MemoryContext caller = MemoryContextSwitchTo(export->row_context);

	slot_getallattrs(slot);
	jsonl_encode_line(&export->output, export->encoder, slot->tts_values,
					  slot->tts_isnull);
	if ((size_t) export->output.text.len >= export->sink->batch_size)
		send_lines(export);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(export->row_context);
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
								 ++export->rows);
	return true;
}

static void
start_receiving(DestReceiver *receiver, int operation, TupleDesc columns)
{
}

static void
stop_receiving(DestReceiver *receiver)
{
}

static JsonlSink *
open_sink(const CopyStmt *statement)
{
	if (!statement->filename)
		return jsonl_open_client_sink();
	if (statement->is_program)
		return jsonl_open_program_sink(statement->filename);
	return jsonl_compress_by_name(jsonl_open_file_sink(statement->filename),
								  statement->filename);
}

static void
start_progress(const JsonlCopy *copy)
{
	pgstat_progress_start_command(PROGRESS_COMMAND_COPY,
								  copy->table ? RelationGetRelid(copy->table) :
												InvalidOid);
	pgstat_progress_update_param(PROGRESS_COPY_COMMAND,
								 PROGRESS_COPY_COMMAND_TO);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE,
								 jsonl_copy_progress_type(copy));
}

uint64
jsonl_copy_to(JsonlCopy *copy)
{
	Export export = {.receiver = {receive_row, start_receiving, stop_receiving,
								  stop_receiving, DestCopyOut}};
	PlannedStmt *plan = jsonl_plan_copy_query(copy);
	QueryDesc *query;

	/* The query must see what this transaction has done so far. */
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();
	query =
		CreateQueryDesc(plan, copy->parse->p_sourcetext, GetActiveSnapshot(),
						InvalidSnapshot, &export.receiver, NULL, NULL, 0);

	/* This checks privileges, so a refused query leaves the file alone. */
	ExecutorStart(query, 0);
	export.encoder = jsonl_object_encoder(query->tupDesc);
	export.row_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw row", ALLOCSET_DEFAULT_SIZES);
	initStringInfo(&export.output.text);
	export.sink = open_sink(copy->statement);
	start_progress(copy);

	jsonl_run_query(query);
	if (export.output.text.len > 0)
		send_lines(&export);
	export.sink->finish(export.sink);

	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
	pgstat_progress_end_command();
	return export.rows;
}
