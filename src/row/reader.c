/*
 * reader.c
 *	  The one loop from lines to rows.
 *
 *	  +-> SCAN     rows.c     a batch of spans; a row may be malformed
 *	  |     |
 *	  |   CHECK    vectors.c  all rows, where bad values are passed over
 *	  |     |
 *	  |   FILTER   filter.c   drop rows, a column at a time; then top.c,
 *	  |     |               and the caller's screen
 *	  |     |
 *	  |   FILL     vectors.c  the other columns, for the rows that are left
 *	  |     |
 *	  +-----+  nothing is malformed or pending: hand the rows out
 *	  |     |
 *	  +-- WALK     settle.c   row by row: settle, test again, reject
 *
 * CHECK, FILTER and FILL only take shortcuts, and neither reject nor raise for
 * a value.  One that a shortcut declines is left pending, and a filter keeps
 * its row.  So only WALK can find a row bad, and it goes in order.  It may
 * stop before a bad row to hand out the rows so far, just as if lines were
 * read one by one, and goes on from there at the next call.
 *
 * All is in the reader's own context; values are in an arena that each batch
 * starts afresh.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "utils/memutils.h"

#include "base/settings.h"
#include "convert/guard.h"
#include "row/filter.h"
#include "row/report.h"
#include "row/top.h"
#include "row/unmatched.h"

/* A batch has a walk to come while "row" is short of "end". */
typedef struct Walk
{
	int row;
	int end;
	bool kept[JSONL_BATCH_LINES]; /* by the filters, so far */
	List *unsettled;			  /* the columns with pending values */

	/* Set if "row" is settled and bad, and waits to be rejected. */
	const JsonlColumn *bad_column;
	JsonlText bad_value;
} Walk;

struct JsonlReader
{
	JsonlReaderSpec spec;
	MemoryContext context;
	MemoryContext judge_context;
	JsonlInput *input;
	JsonlRows rows;
	JsonlColumns columns;
	JsonlUnmatched *unmatched; /* NULL for a quiet reader */
	int64 *nulled; /* by column, in the row that is being settled */
	int64 filtered;

	Walk walk;
	JsonlBatch batch;
	int rows_taken; /* of the batch, by jsonl_reader_next_row() */
	uint16 selection[JSONL_BATCH_LINES];
};

/* What is passed over is counted, whatever the filters are. */
static inline bool
is_checked_in_every_row(const JsonlColumns *columns, const JsonlColumn *column)
{
	return columns->is_lenient || column->null_if_bad ||
		   column->is_input_of_nulling;
}

static inline bool
is_to_settle(const JsonlReader *reader, const JsonlColumn *column, int row)
{
	return column->states[row] == JSONL_VALUE_PENDING &&
		   (reader->walk.kept[row] ||
			is_checked_in_every_row(&reader->columns, column));
}

static void
settle_row(JsonlReader *reader, int row)
{
	JsonlColumns *columns = &reader->columns;
	Walk *walk = &reader->walk;
	bool has_nulled = false;
	ListCell *cell;

	foreach(cell, walk->unsettled)
	{
		JsonlColumn *column = lfirst(cell);

		if (!is_to_settle(reader, column, row))
			continue;
		if (!jsonl_settle_value(columns, column, row, &walk->bad_value))
		{
			walk->bad_column = column;
			return;
		}
		if (columns->conversion.values_nulled == 0)
			continue;
		if (!has_nulled)
			memset(reader->nulled, 0, columns->count * sizeof(int64));
		reader->nulled[column->index] = columns->conversion.values_nulled;
		has_nulled = true;
	}
	if (has_nulled)
		jsonl_count_nulled(columns, row, reader->nulled);
	if (walk->kept[row] &&
		!jsonl_filter_settled_row(reader->spec.filters, columns, row))
	{
		walk->kept[row] = false;
		reader->filtered++;
	}
}

static inline bool
needs_settling(const JsonlReader *reader, int row)
{
	ListCell *cell;

	foreach(cell, reader->walk.bad_column ? NIL : reader->walk.unsettled)
	{
		if (is_to_settle(reader, lfirst(cell), row))
			return true;
	}
	return false;
}

/* Gather good rows, if lazily only up to a bad one; returns how many. */
static int
walk_rows(JsonlReader *reader, bool lazily)
{
	JsonlColumns *columns = &reader->columns;
	const uint8_t *status = reader->rows.batch->status;
	Walk *walk = &reader->walk;
	int count = 0;

	for (; walk->row < walk->end; walk->row++)
	{
		bool may_stop = lazily && count > 0;

		if (needs_settling(reader, walk->row))
		{
			/* Others' code may have effects, or an error that cannot wait. */
			if (may_stop && (columns->risks & JSONL_UNAUDITED))
				break;
			settle_row(reader, walk->row);
		}
		if (walk->bad_column || status[walk->row] > JSONL_BLANK)
		{
			if (may_stop &&
				!(walk->bad_column && columns->conversion.problem.is_fatal))
				break;
			jsonl_reject_row(&reader->spec, columns, walk->row,
							 walk->bad_column, walk->bad_value);
			walk->bad_column = NULL;
		}
		else if (walk->kept[walk->row])
			reader->selection[count++] = (uint16) walk->row;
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

		if (is_checked_in_every_row(&reader->columns, column))
			jsonl_fill_vector(&reader->columns, column, reader->selection,
							  count, column->is_input);
	}
}

static void
fill_vectors(JsonlReader *reader, int count)
{
	ListCell *cell;

	reader->walk.unsettled = NIL;
	foreach(cell, reader->columns.used)
	{
		JsonlColumn *column = lfirst(cell);

		if (column->use > JSONL_TESTED && !reader->spec.only_finds)
			jsonl_fill_vector(&reader->columns, column, reader->selection,
							  count, column->use == JSONL_WANTED);
		if (column->has_pending)
			reader->walk.unsettled = lappend(reader->walk.unsettled, column);
	}
}

/* Returns how many rows are ready, which is none if the batch needs a walk. */
static int
prepare_batch(JsonlReader *reader, const JsonlScannedLines *rows)
{
	const JsonlReaderSpec *spec = &reader->spec;
	Walk *walk = &reader->walk;
	int count = 0;

	Assert(walk->row == walk->end && !walk->bad_column);
	for (int row = 0; row < rows->count; row++)
	{
		reader->selection[count] = (uint16) row;
		count += rows->status[row] == JSONL_OK;
	}
	jsonl_begin_batch(&reader->columns);

	if (spec->filters || spec->top || spec->screen.keep_rows ||
		(spec->choose_rows && reader->columns.is_lenient))
		check_vectors(reader, count);
	if (spec->choose_rows)
		count = spec->choose_rows(spec->argument, reader->selection, count);
	reader->filtered += count;
	count = jsonl_filter_batch(spec->filters, &reader->columns,
							   reader->selection, count);
	if (spec->top)
		count = jsonl_top_filter(spec->top, &reader->columns,
								 reader->selection, count);
	reader->filtered -= count;
	if (spec->screen.keep_rows)
		count = spec->screen.keep_rows(spec->screen.argument, &reader->columns,
									   reader->selection, count);
	fill_vectors(reader, count);

	if (rows->irregular == 0 && walk->unsettled == NIL)
		return count;
	walk->row = 0;
	walk->end = rows->count;
	memset(walk->kept, false, rows->count);
	for (int i = 0; i < count; i++)
		walk->kept[reader->selection[i]] = true;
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
		if (reader->walk.row < reader->walk.end)
		{
			count = walk_rows(reader, lazily);
			continue;
		}
		jsonl_arena_reset(arena);
		jsonl_rows_next(&reader->rows);
		if (reader->unmatched)
			jsonl_unmatched_look(reader->unmatched);
		if (!reader->rows.batch)
		{
			jsonl_arena_release(arena);
			break;
		}
		count = prepare_batch(reader, reader->rows.batch);
	}
	MemoryContextSwitchTo(caller);
	if (reader->spec.top)
		jsonl_top_enter(reader->spec.top, &reader->columns, reader->selection,
						count);
	reader->batch.count = count;
	reader->rows_taken = 0;
	return count > 0 ? &reader->batch : NULL;
}

const JsonlBatch *
jsonl_reader_next_batch(JsonlReader *reader)
{
	reader->columns.gives_batches = true;
	return read_batch(reader, false);
}

bool
jsonl_reader_next_row(JsonlReader *reader, Datum *values, bool *nulls)
{
	if (unlikely(reader->rows_taken == reader->batch.count) &&
		!read_batch(reader, true))
		return false;
	jsonl_store_row(&reader->columns, reader->selection[reader->rows_taken++],
					values, nulls);
	return true;
}

static void
begin_file(void *argument, const JsonlFile *file)
{
	JsonlReader *reader = argument;

	reader->columns.file = jsonl_file_values(
		&reader->columns, reader->spec.pattern, file ? file->path : NULL,
		file ? &file->state : NULL);
}

/* Files are listed only between batches, when the arena holds nothing. */
static JsonlVerdict
judge_path(void *argument, const char *path, const JsonlFileState *state)
{
	JsonlReader *reader = argument;
	const JsonlFileTest *test = &reader->spec.file_test;
	MemoryContext caller = MemoryContextSwitchTo(reader->judge_context);
	JsonlFileValues file =
		jsonl_file_values(&reader->columns, reader->spec.pattern, path, state);
	JsonlVerdict verdict = JSONL_ALL_WANTED;

	Assert(reader->walk.row == reader->walk.end);
	if (!test->may_pass(test->argument, file.values, file.nulls,
						bms_union(file.left_to_folders, file.left_to_files),
						file.bad))
		verdict = JSONL_NONE_WANTED;
	else if (bms_overlap(test->columns, file.left_to_folders))
		verdict = JSONL_FOLDERS_DECIDE;
	else if (bms_overlap(test->columns, file.left_to_files))
		verdict = JSONL_FILES_DECIDE;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(reader->judge_context);
	jsonl_arena_reset(&reader->columns.conversion.arena);
	return verdict;
}

static void
create_input(JsonlReader *reader)
{
	JsonlReaderSpec *spec = &reader->spec;
	const JsonlOptions *options = spec->options;
	const JsonlRoot *root = reader->columns.root;
	JsonlInputSpec input = {.options = options,
							.client = spec->client,
							.supply = spec->supply,
							.supplier = spec->supplier,
							.sample_size = spec->sample_size,
							.max_line = jsonl_max_line_size,
							.streamed = {root->path.steps, root->streamed},
							.keeps_array =
								root->path.count > 0 &&
								root->path.steps[0].kind != JSONL_TO_MEMBER,
							.is_read_whole = spec->in_ranges && !spec->is_lazy,
							.begin_file = begin_file,
							.argument = reader};

	if (!spec->pattern && !spec->client && !options->program)
		spec->pattern = jsonl_pattern_of(options);
	input.plan = (JsonlPlanSpec){
		.listing = {spec->supply ? NULL : spec->pattern,
					spec->file_test.columns ? judge_path : NULL, reader},
		.files = spec->files,
		.is_lazy = spec->is_lazy,
		.is_quiet = spec->is_quiet,
		.verdicts_vary = spec->file_test.varies,
		.chooser = spec->chooser,
		.extra_totals = spec->shape->count};
	if ((spec->in_ranges || spec->sample_size > 0) &&
		options->layout == JSONL_LAYOUT_LINES)
		input.plan.range_size = jsonl_range_size;
	if (options->parser == JSONL_PARSER_JSONC)
		input.max_line = Min(input.max_line, JSONL_JSONC_MAX_LINE);
	if (spec->file_test.columns)
		reader->judge_context = AllocSetContextCreate(
			reader->context, "jsonl_fdw pruning", ALLOCSET_DEFAULT_SIZES);
	reader->input = jsonl_input_create(&input);
}

static void
allocate_vectors(JsonlReader *reader)
{
	size_t capacity = jsonl_scanner_capacity(reader->rows.scan.scanner);
	JsonlVector *vectors =
		palloc0(reader->columns.count * sizeof(JsonlVector));
	ListCell *cell;

	foreach(cell, reader->columns.used)
	{
		JsonlColumn *column = lfirst(cell);

		column->vector.values = palloc0(capacity * sizeof(Datum));
		column->vector.nulls = palloc0(capacity * sizeof(bool));
		column->states = palloc0(JSONL_BATCH_LINES);
		vectors[column->index] = column->vector;
	}
	reader->nulled = palloc(reader->columns.count * sizeof(int64));
	reader->batch = (JsonlBatch){0, reader->selection, vectors};
}

JsonlReader *
jsonl_reader_create(const JsonlReaderSpec *spec)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw reader", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlReader *reader = palloc0(sizeof(JsonlReader));

	reader->spec = *spec;
	reader->context = context;
	jsonl_columns_init(&reader->columns, spec);
	create_input(reader);
	jsonl_rows_init(&reader->rows, reader->input, reader->columns.root,
					reader->columns.paths);
	reader->columns.rows = &reader->rows;
	if (!spec->is_quiet)
		reader->unmatched =
			jsonl_unmatched_create(&reader->spec, &reader->columns);
	allocate_vectors(reader);
	MemoryContextSwitchTo(caller);
	return reader;
}

int
jsonl_reader_row(const JsonlReader *reader)
{
	Assert(reader->rows_taken > 0);
	return reader->selection[reader->rows_taken - 1];
}

JsonlText
jsonl_reader_json(JsonlReader *reader)
{
	return jsonl_row_json(&reader->rows, jsonl_reader_row(reader));
}

bool
jsonl_reader_may_hold_oddity(const JsonlReader *reader)
{
	return reader->rows.batch->has_bad_character ||
		   reader->rows.batch->has_long_exponent;
}

JsonlLocation
jsonl_reader_location(JsonlReader *reader)
{
	return jsonl_row_location(&reader->rows, jsonl_reader_row(reader));
}

JsonlColumns *
jsonl_reader_columns(JsonlReader *reader)
{
	return &reader->columns;
}

JsonlInput *
jsonl_reader_input(JsonlReader *reader)
{
	return reader->input;
}

bool
jsonl_reader_is_parallel_safe(const JsonlReader *reader)
{
	return jsonl_columns_are_parallel_safe(&reader->columns);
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
	if (reader->spec.top)
		reader->spec.top->count = 0;
	jsonl_rows_rewind(&reader->rows);
	reader->walk.row = reader->walk.end = 0;
	reader->walk.bad_column = NULL;
	reader->batch.count = reader->rows_taken = 0;
}

void
jsonl_reader_end(JsonlReader *reader)
{
	/* The leader speaks for its workers. */
	if (!reader->spec.is_quiet && !IsParallelWorker())
	{
		jsonl_report_totals(&reader->spec, &reader->columns);
		jsonl_unmatched_report(reader->unmatched);
	}
	MemoryContextDelete(reader->context);
}
