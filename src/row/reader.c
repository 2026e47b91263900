/*
 * reader.c
 *	  The one loop from lines to rows.
 *
 *	scan a batch of lines              line_scan.c
 *	filter it, a column at a time      filter.c
 *	fill the other columns' vectors    vectors.c
 *	walk the rows that need more       settle.c, diagnose.c, rejects.c
 *
 * A clean batch needs no walk.  Otherwise the rows before a bad line are
 * handed out before it is reported, just as if lines were read one by one.
 * All is in the reader's own context; values are in an arena that each batch
 * starts afresh.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/encoding.h"
#include "base/settings.h"
#include "row/columns.h"
#include "row/filter.h"
#include "convert/guard.h"

struct JsonlReader
{
	JsonlReaderSpec spec;
	MemoryContext context;
	JsonlInput input;
	JsonlLineScan scan;
	JsonlColumns columns;

	JsonlBatch batch;
	int rows_taken; /* of the batch, by jsonl_reader_next_row() */
	int64 filtered;

	/* The walk through the scanned lines. */
	int line;
	int line_count;
	const JsonlColumn *bad_column; /* of "line", which waits to be rejected */
	JsonlText bad_value;
	bool kept[JSONL_BATCH_LINES];
	uint16 rows[JSONL_BATCH_LINES];
};

static void
reject_line(JsonlReader *reader)
{
	const JsonlOptions *options = reader->spec.options;
	JsonlLineScan *scan = &reader->scan;
	JsonlWork *work = reader->input.work;
	JsonlStatus status = scan->lines->status[reader->line];
	uint64 *mark = jsonl_unit_mark(work, &reader->input.unit);
	uint64 offset = jsonl_line_offset(scan, reader->line);
	JsonlReject reject = {.raw = jsonl_line_raw(scan, reader->line)};
	bool raises = options->reject == JSONL_REJECT_RAISE ||
				  (scan->chunk.values && JSONL_IS_BROKEN_SYNTAX(status));
	int64 passed_limit = JSONL_NO_LIMIT;

	if (reader->bad_column)
	{
		reject.column = reader->bad_column->name;
		reject.value = reader->bad_value;
		reject.problem = reader->columns.conversion.problem;
		raises |= reject.problem.is_fatal;
		reader->bad_column = NULL;
	}
	if (!raises)
	{
		int64 total;

		if (offset < *mark)
			return;
		*mark = offset + 1;
		total = jsonl_add_to_total(work, JSONL_LINES_REJECTED, 1);
		if (total == 1 && !reject.column && !scan->chunk.values)
			pg_atomic_write_u32(&work->advice,
								jsonl_find_advice(reject.raw, status));
		raises = options->reject_limit >= 0 && total > options->reject_limit;
		passed_limit = raises ? options->reject_limit : JSONL_NO_LIMIT;
	}
	if (!raises && options->reject == JSONL_REJECT_SKIP &&
		!reader->spec.on_reject)
		return;

	reject.location = jsonl_line_location(scan, reader->line);
	if (!reject.column)
		jsonl_diagnose(scan, reader->line, &reject);
	if (raises || options->reject == JSONL_REJECT_LOG)
		jsonl_report_reject(raises ? ERROR : WARNING, &reject,
							reader->spec.may_show_text, passed_limit);
	if (reader->spec.on_reject)
		reader->spec.on_reject(reader->spec.argument, &reject);
}

/* Convert what the shortcuts left of a row, and test it again. */
static void
settle_row(JsonlReader *reader, int row)
{
	JsonlColumns *columns = &reader->columns;
	ListCell *cell;

	foreach(cell, columns->used)
	{
		JsonlColumn *column = lfirst(cell);

		if (column->has_pending &&
			!jsonl_settle_value(columns, column, row, &reader->bad_value))
		{
			reader->bad_column = column;
			return;
		}
	}
	foreach(cell, reader->spec.filters)
	{
		const JsonlFilter *filter = lfirst(cell);
		const JsonlColumn *column = &columns->all[filter->attnum - 1];

		if (reader->kept[row] && column->has_pending &&
			!jsonl_filter_passes(filter, column->vector.values[row],
								 column->vector.nulls[row]))
		{
			reader->kept[row] = false;
			reader->filtered++;
		}
	}
}

/* Gather good rows, if lazily only up to a bad line; returns how many. */
static int
walk_lines(JsonlReader *reader, bool lazily)
{
	const JsonlColumns *columns = &reader->columns;
	const uint8_t *status = reader->scan.lines->status;
	int count = 0;

	for (; reader->line < reader->line_count; reader->line++)
	{
		int row = reader->line;

		if (columns->pending[row] && !reader->bad_column &&
			(reader->kept[row] || columns->is_lenient))
		{
			/* Others' code may have effects, or an error that cannot wait. */
			if (lazily && count > 0 && (columns->risks & JSONL_UNAUDITED))
				break;
			settle_row(reader, row);
		}
		if (reader->bad_column || status[row] > JSONL_BLANK)
		{
			if (lazily && count > 0 &&
				!(reader->bad_column && columns->conversion.problem.is_fatal))
				break;
			reject_line(reader);
		}
		else if (reader->kept[row])
			reader->rows[count++] = (uint16) row;
	}
	return count;
}

/* A generated column is checked by computing it, which takes its inputs. */
static void
check_vectors(JsonlReader *reader, int count)
{
	ListCell *cell;

	foreach(cell, reader->columns.used)
	{
		JsonlColumn *column = lfirst(cell);

		jsonl_fill_vector(&reader->columns, column, reader->rows, count,
						  column->is_input);
	}
}

static void
fill_vectors(JsonlReader *reader, int count)
{
	ListCell *cell;

	foreach(cell, reader->columns.used)
	{
		JsonlColumn *column = lfirst(cell);

		if (column->use > JSONL_TESTED)
			jsonl_fill_vector(&reader->columns, column, reader->rows, count,
							  column->use == JSONL_WANTED);
	}
}

/* Returns how many rows are ready, which is none if the batch needs a walk. */
static int
prepare_batch(JsonlReader *reader, const JsonlScannedLines *lines)
{
	JsonlColumns *columns = &reader->columns;
	ListCell *cell;
	int count = 0;

	for (int row = 0; row < lines->count; row++)
	{
		reader->rows[count] = (uint16) row;
		count += lines->status[row] == JSONL_OK;
	}
	jsonl_begin_batch(columns);

	/* Which lines are rejected must not depend on the filters. */
	if (columns->is_lenient &&
		(reader->spec.filters || reader->spec.choose_rows))
		check_vectors(reader, count);
	if (reader->spec.choose_rows)
		count = reader->spec.choose_rows(reader->spec.argument, reader->rows,
										 count);
	reader->filtered += count;
	foreach(cell, reader->spec.filters)
		count = jsonl_filter_rows(lfirst(cell), columns, reader->rows, count);
	reader->filtered -= count;
	fill_vectors(reader, count);

	reader->line = reader->line_count = 0;
	if (lines->irregular == 0 && !columns->any_pending)
		return count;
	reader->line_count = lines->count;
	memset(reader->kept, false, lines->count);
	for (int i = 0; i < count; i++)
		reader->kept[reader->rows[i]] = true;
	return 0;
}

static const JsonlBatch *
read_batch(JsonlReader *reader, bool lazily)
{
	JsonlArena *arena = &reader->columns.conversion.arena;
	MemoryContext caller = MemoryContextSwitchTo(arena->context);
	int count = 0;

	while (count == 0)
	{
		const JsonlScannedLines *lines;

		if (reader->line < reader->line_count)
		{
			count = walk_lines(reader, lazily);
			continue;
		}
		jsonl_arena_reset(arena);
		lines = jsonl_line_scan_next(&reader->scan);
		if (!lines)
		{
			jsonl_arena_release(arena);
			break;
		}
		count = prepare_batch(reader, lines);
	}
	MemoryContextSwitchTo(caller);
	reader->batch.count = count;
	reader->rows_taken = 0;
	return count > 0 ? &reader->batch : NULL;
}

const JsonlBatch *
jsonl_reader_next_batch(JsonlReader *reader)
{
	return read_batch(reader, false);
}

bool
jsonl_reader_next_row(JsonlReader *reader, Datum *values, bool *nulls)
{
	if (unlikely(reader->rows_taken == reader->batch.count) &&
		!read_batch(reader, true))
		return false;
	jsonl_store_row(&reader->columns, reader->rows[reader->rows_taken++],
					values, nulls);
	return true;
}

static void
raise_for_file(const JsonlReader *reader, const JsonlColumn *column,
			   const char *path)
{
	JsonlReject reject = {.column = column->name,
						  .problem = reader->columns.conversion.problem};

	reject.location.label =
		path ? psprintf("file \"%s\"", jsonl_printable_name(path)) :
			   "the input";
	reject.location.line = 1;
	jsonl_report_reject(ERROR, &reject, reader->spec.may_show_text,
						JSONL_NO_LIMIT);
}

/* Set the columns that come from a file's path; false if it is not wanted. */
static bool
begin_file(void *argument, const char *path)
{
	JsonlReader *reader = argument;
	JsonlColumns *columns = &reader->columns;
	bool can_ask = reader->spec.want_file != NULL;
	Datum *values = can_ask ? palloc(columns->count * sizeof(Datum)) : NULL;
	bool *nulls = can_ask ? palloc(columns->count * sizeof(bool)) : NULL;
	Bitmapset *bad = NULL;
	ListCell *cell;

	foreach(cell, columns->used)
	{
		JsonlColumn *column = lfirst(cell);

		if (column->origin != JSONL_FROM_FILENAME &&
			column->origin != JSONL_FROM_PARTITION)
			continue;
		if (!jsonl_set_file_value(columns, column, path))
			raise_for_file(reader, column, path);
		if (!column->file_value_is_good)
			bad = bms_add_member(bad, column->index + 1);
		if (can_ask)
		{
			values[column->index] = column->file_value;
			nulls[column->index] = column->file_isnull;
		}
	}
	return !can_ask ||
		   reader->spec.want_file(reader->spec.argument, values, nulls, bad);
}

bool
jsonl_reader_wants_file(JsonlReader *reader, const char *path)
{
	return begin_file(reader, path);
}

static void
allocate_vectors(JsonlReader *reader)
{
	size_t capacity = jsonl_scanner_capacity(reader->scan.scanner);
	JsonlVector *vectors =
		palloc0(reader->columns.count * sizeof(JsonlVector));
	ListCell *cell;

	foreach(cell, reader->columns.used)
	{
		JsonlColumn *column = lfirst(cell);

		column->vector.values = palloc0(capacity * sizeof(Datum));
		column->vector.nulls = palloc0(capacity * sizeof(bool));
		vectors[column->index] = column->vector;
	}
	reader->batch = (JsonlBatch){0, reader->rows, vectors};
}

JsonlReader *
jsonl_reader_create(const JsonlReaderSpec *spec)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw reader", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlReader *reader = palloc0(sizeof(JsonlReader));
	size_t max_line = jsonl_max_line_size;

	if (spec->options->parser == JSONL_PARSER_JSONC)
		max_line = Min(max_line, JSONL_JSONC_MAX_LINE);
	reader->spec = *spec;
	reader->context = context;
	reader->input = (JsonlInput){.options = spec->options,
								 .paths = spec->paths,
								 .client = spec->client,
								 .sample_size = spec->sample_size,
								 .max_line = max_line,
								 .in_ranges = spec->in_ranges,
								 .is_quiet = spec->is_quiet,
								 .begin_file = begin_file,
								 .argument = reader};
	jsonl_input_init(&reader->input);
	jsonl_columns_init(&reader->columns, spec);
	jsonl_line_scan_init(&reader->scan, &reader->input, reader->columns.paths,
						 reader->columns.reads_keys);
	reader->columns.scan = &reader->scan;
	allocate_vectors(reader);
	MemoryContextSwitchTo(caller);
	return reader;
}

JsonlText
jsonl_reader_json(JsonlReader *reader)
{
	return jsonl_line_json(&reader->scan,
						   reader->rows[reader->rows_taken - 1]);
}

bool
jsonl_reader_may_hold_bad_character(const JsonlReader *reader)
{
	return reader->scan.lines->has_bad_character;
}

JsonlLocation
jsonl_reader_location(JsonlReader *reader)
{
	return jsonl_line_location(&reader->scan,
							   reader->rows[reader->rows_taken - 1]);
}

bool
jsonl_reader_sampled(const JsonlReader *reader)
{
	return reader->input.sampled;
}

JsonlInput *
jsonl_reader_input(JsonlReader *reader)
{
	return &reader->input;
}

int64
jsonl_reader_take_filtered(JsonlReader *reader)
{
	int64 filtered = reader->filtered;

	reader->filtered = 0;
	return filtered;
}

void
jsonl_reader_rescan(JsonlReader *reader)
{
	jsonl_line_scan_rewind(&reader->scan);
	reader->line = reader->line_count = 0;
	reader->batch.count = reader->rows_taken = 0;
	reader->bad_column = NULL;
}

void
jsonl_reader_end(JsonlReader *reader)
{
	JsonlWork *work = reader->input.work;

	/* The leader speaks for its workers. */
	if (work && !reader->spec.is_quiet && !IsParallelWorker())
		jsonl_report_total(
			(int64) pg_atomic_read_u64(&work->totals[JSONL_LINES_REJECTED]),
			reader->spec.table ? RelationGetRelationName(reader->spec.table) :
								 NULL,
			jsonl_advice_text(reader->spec.options,
							  pg_atomic_read_u32(&work->advice)));
	MemoryContextDelete(reader->context);
}
