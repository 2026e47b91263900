/*
 * export.c
 *	  Writes the rows of a query to a sink, as lines.
 *
 *	  executor -> slot -> JSON text -> UTF-8 -> [gzip | zstd] -> sink
 *
 * What a row needs is in a context that is reset after it.  The rest is in
 * the context in which the export was begun.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "base/options.h"
#include "base/path_option.h"
#include "write/encode.h"
#include "write/export.h"

struct JsonlExport
{
	DestReceiver receiver;
	JsonlObjectEncoder *encoder;
	JsonlOutput output; /* whole lines that the sink has not had yet */
	JsonlSink *sink;
	MemoryContext row_context;
	int64 rows;
	int64 bytes;
};

static void
send_lines(JsonlExport *export)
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
	JsonlExport *export = (JsonlExport *) receiver;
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

/* The one column of this name, from 0. */
static int
find_column(TupleDesc columns, const char *name)
{
	int found = -1;

	for (int i = 0; i < columns->natts; i++)
	{
		if (strcmp(NameStr(TupleDescAttr(columns, i)->attname), name) != 0)
			continue;
		if (found >= 0)
			ereport(
				ERROR,
				(errcode(ERRCODE_AMBIGUOUS_COLUMN),
				 errmsg(
					 "option \"columns\" names \"%s\", which is more than one column",
					 name),
				 errhint(
					 "Give the query's columns different names, with AS.")));
		found = i;
	}
	if (found < 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_UNDEFINED_COLUMN),
			 errmsg(
				 "option \"columns\" names \"%s\", which is not an exported column",
				 name)));
	return found;
}

static void
check_whole_line(TupleDesc columns, const JsonlNamedColumn *column)
{
	if (jsonl_parse_path_option("path", column->options.path).count > 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("cannot export column \"%s\" to path \"%s\"", column->name,
					column->options.path),
			 errhint(
				 "The only path in an export is \"$\". Use \"key\" to rename a column, and json_build_object() to nest values.")));
	if (columns->natts > 1)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg(
				 "column \"%s\" has path \"$\", so it must be the only one exported",
				 column->name)));
}

/*
 * A reader keeps just one of a key's values.  Where the query itself repeats a
 * name, as a join may, the line is still what to_json() would write.
 */
static void
check_repeats(TupleDesc columns, const char **keys)
{
	const char *repeated = NULL;

	for (int i = 0; i < columns->natts; i++)
	{
		for (int j = 0; j < i; j++)
		{
			const char *first = NameStr(TupleDescAttr(columns, j)->attname);
			const char *second = NameStr(TupleDescAttr(columns, i)->attname);

			if (strcmp(keys[i], keys[j]) != 0)
				continue;
			if (strcmp(first, second) != 0)
				ereport(
					ERROR,
					(errcode(ERRCODE_DUPLICATE_COLUMN),
					 errmsg(
						 "columns \"%s\" and \"%s\" would both have the key \"%s\"",
						 first, second, keys[i])));
			repeated = keys[i];
		}
	}
	if (repeated)
		ereport(
			WARNING,
			(errcode(ERRCODE_DUPLICATE_COLUMN),
			 errmsg(
				 "each line repeats the key \"%s\", so readers will see only one of its values",
				 repeated),
			 errhint("Give the query's columns different names, with AS.")));
}

static JsonlObjectEncoder *
make_line_encoder(TupleDesc columns, List *named)
{
	const char **keys = palloc(columns->natts * sizeof(char *));
	bool is_whole_line = false;
	ListCell *cell;

	for (int i = 0; i < columns->natts; i++)
		keys[i] = NameStr(TupleDescAttr(columns, i)->attname);
	foreach(cell, named)
	{
		const JsonlNamedColumn *column = lfirst(cell);
		int index = find_column(columns, column->name);

		if (column->options.key)
			keys[index] = column->options.key;
		else if (column->options.path)
		{
			check_whole_line(columns, column);
			is_whole_line = true;
		}
	}
	if (is_whole_line)
		return jsonl_bare_encoder(TupleDescAttr(columns, 0)->atttypid);
	check_repeats(columns, keys);
	return jsonl_object_encoder(columns, keys);
}

JsonlExport *
jsonl_begin_export(TupleDesc columns, List *named)
{
	JsonlExport *export = palloc0(sizeof(JsonlExport));

	export->receiver =
		(DestReceiver){receive_row, start_receiving, stop_receiving,
					   stop_receiving, DestCopyOut};
	export->encoder = make_line_encoder(columns, named);
	export->row_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw row", ALLOCSET_DEFAULT_SIZES);
	initStringInfo(&export->output.text);
	return export;
}

DestReceiver *
jsonl_export_receiver(JsonlExport *export, JsonlSink *sink)
{
	export->sink = sink;
	return &export->receiver;
}

uint64
jsonl_finish_export(JsonlExport *export)
{
	if (export->output.text.len > 0)
		send_lines(export);
	export->sink->finish(export->sink);
	if (export->output.rebased_arrays > 0)
		ereport(
			WARNING,
			(errmsg_plural(
				 "%lld array was written without its lower bound, which is not 1",
				 "%lld arrays were written without their lower bounds, which are not 1",
				 export->output.rebased_arrays,
				 (long long) export->output.rebased_arrays),
			 errhint("Cast the array to text to keep its bounds.")));
	return export->rows;
}
