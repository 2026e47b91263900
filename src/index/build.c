/*
 * build.c
 *	  Reads files, cuts them into blocks, and summarises each.
 *
 * One reader goes through all the files, and checks every column as a scan
 * under "skip" does.  A block begins with a batch of lines.  It is a border if
 * reading could begin there: anywhere in a plain file of lines, and in a
 * compressed one where a frame does.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/settings.h"
#include "index/build.h"
#include "input/decoder.h"
#include "row/columns.h"

#define BLOCK_SIZE (1024 * 1024)

/* Where no border comes, this many values end a block, to bound memory. */
#define MOST_VALUES 1000000

/*
 * The Bloom filters share this many bits for each byte of a block.  With the
 * least bits for a value, one block in a hundred is read in vain.
 */
#define BITS_PER_TEXT_BYTE 0.18
#define LEAST_BITS 10.5
#define MOST_BITS 24.0

typedef struct Builder
{
	const JsonlBuildSpec *spec;
	JsonlReader *reader;
	JsonlColumns *columns;
	JsonlTally *tally;
	JsonlGatherer **gatherers; /* one for each facet */
	JsonlMark *marks;		   /* one for each file */
	MemoryContext scratch;

	/* The block that is being gathered. */
	int file;
	JsonlBlock block;
	bool has_matched;
	bool has_reported;

	/* The reader's counts when they were last looked at. */
	int64 bytes_read;
	int64 values_nulled;
	uint64 zone_uses;
} Builder;

/* Workers share blocks, so none should be much larger than a range. */
static uint64
block_size(void)
{
	return Min(BLOCK_SIZE, jsonl_range_size);
}

static const JsonlCoveredFile *
current_file(const Builder *builder)
{
	return list_nth(builder->spec->files, builder->file);
}

static double
bits_per_value(Builder *builder)
{
	int64 before = builder->bytes_read;
	size_t hashes = 1;

	builder->bytes_read = jsonl_total(builder->tally, JSONL_BYTES_READ);
	for (int i = 0; i < list_length(builder->spec->facets); i++)
		hashes += jsonl_gathered_hashes(builder->gatherers[i]);
	return Min(
		Max(BITS_PER_TEXT_BYTE * (double) (builder->bytes_read - before) /
				(double) hashes,
			LEAST_BITS),
		MOST_BITS);
}

static void
end_block(Builder *builder, bool is_last)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->scratch);
	int count = list_length(builder->spec->facets);
	JsonlSummary *summaries = palloc(count * sizeof(JsonlSummary));
	double bits = bits_per_value(builder);
	JsonlBlock *block = &builder->block;

	for (int i = 0; i < count; i++)
		summaries[i] = jsonl_take_summary(builder->gatherers[i], bits);
	block->is_clean = builder->has_matched && !builder->has_reported;
	block->is_last = is_last;
	jsonl_write_block(builder->spec->writer,
					  &(JsonlPackedBlock){*block, current_file(builder)->file,
										  builder->marks[builder->file]},
					  summaries);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(builder->scratch);
	block->number++;
	block->rows = 0;
	block->is_border = block->is_zoned = false;
	builder->has_matched = builder->has_reported = false;
}

static void
begin_at_border(Builder *builder, JsonlUnit place)
{
	JsonlBlock *block = &builder->block;

	block->start = place.start;
	block->text_offset = place.text_offset;
	block->first_line = place.first_line;
	block->is_border = true;
}

/* A file in which the reader has met nothing has one block, which is empty. */
static void
go_to_file(Builder *builder, int file)
{
	while (builder->file < file)
	{
		JsonlUnit start;

		if (builder->file >= 0)
			end_block(builder, true);
		if (++builder->file == list_length(builder->spec->files))
			return;
		start = jsonl_uncovered_part(current_file(builder));
		memset(&builder->block, 0, sizeof(JsonlBlock));
		builder->block.number = current_file(builder)->count;
		builder->block.codec = start.codec;
		begin_at_border(builder, start);
	}
}

/* False if reading cannot begin at the line with this offset. */
static bool
find_border(const JsonlInput *input, JsonlUnit *place)
{
	const JsonlDecoder *decoder = jsonl_decoder_of(jsonl_input_content(input));

	if (jsonl_input_is_seekable(input))
	{
		place->codec = JSONL_CODEC_NONE;
		place->start = place->text_offset;
		return true;
	}
	if (!decoder || !jsonl_input_source(input)->seek)
		return false;
	place->codec = strcmp(decoder->format, "gzip") == 0 ? JSONL_CODEC_GZIP :
														  JSONL_CODEC_ZSTD;
	place->start = decoder->frame_start;
	return decoder->frame_offset == place->text_offset;
}

/* Make the current block the one that the reader's lines belong to. */
static void
catch_up(Builder *builder)
{
	JsonlLineScan *scan = &builder->columns->rows->scan;
	JsonlBlock *block = &builder->block;
	JsonlUnit place = {.text_offset = jsonl_line_offset(scan, 0)};
	bool is_border = builder->spec->options->layout == JSONL_LAYOUT_LINES &&
					 find_border(scan->input, &place);

	go_to_file(builder, (int) jsonl_input_unit(scan->input)->file);
	block->codec = place.codec;
	if (is_border && place.text_offset >= block->text_offset + block_size())
	{
		place.first_line = jsonl_line_number(scan, 0);
		end_block(builder, false);
		begin_at_border(builder, place);
	}
	else if (block->rows * list_length(builder->spec->facets) >= MOST_VALUES)
		end_block(builder, false);
}

static void
note_reject(void *argument, const JsonlReject *reject)
{
	catch_up(argument);
	((Builder *) argument)->has_reported = true;
}

/* Input in which no column finds its key gives a warning. */
static bool
has_match(const JsonlColumns *columns, const JsonlBatch *batch)
{
	ListCell *cell;

	foreach(cell, columns->captured)
	{
		const JsonlColumn *column = lfirst(cell);
		JsonlProblem problem;
		JsonlText json;

		for (int i = 0; i < batch->count; i++)
		{
			if (jsonl_rule_value(&column->rule, columns->rows->batch,
								 batch->rows[i], &json, &problem) &&
				json.length > 0)
				return true;
		}
	}
	return columns->captured == NIL || columns->omitted;
}

/* The shortcuts tell when they use the zone, and the general case does not. */
static void
note_conversions(Builder *builder)
{
	const Bitmapset *with_times = builder->spec->definition->with_times;
	int64 nulled = 0;

	for (int i = 0; i < builder->columns->count; i++)
	{
		const JsonlColumn *column = &builder->columns->all[i];

		nulled += jsonl_total(builder->tally, JSONL_VALUES_NULLED + i);
		if (column->has_pending || (column->is_per_file && column->is_input))
			builder->block.is_zoned |= bms_is_member(i, with_times);
	}
	builder->has_reported |= nulled != builder->values_nulled;
	builder->values_nulled = nulled;
	builder->block.is_zoned |= jsonl_session_zone_uses != builder->zone_uses;
	builder->zone_uses = jsonl_session_zone_uses;
}

static void
add_batch(Builder *builder, const JsonlBatch *batch)
{
	MemoryContext caller;

	catch_up(builder);
	caller = MemoryContextSwitchTo(builder->scratch);
	builder->block.rows += batch->count;
	builder->has_matched =
		builder->has_matched || has_match(builder->columns, batch);
	note_conversions(builder);
	for (int i = 0; i < list_length(builder->spec->facets); i++)
		jsonl_gather(builder->gatherers[i], batch);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(builder->scratch);
}

static void
choose_uncovered(void *argument, JsonlPlan *plan, const uint32 *files,
				 int count)
{
	for (int i = 0; i < count; i++)
	{
		JsonlUnit unit = jsonl_uncovered_part(
			list_nth(((Builder *) argument)->spec->files, (int) files[i]));

		unit.file = files[i];
		jsonl_plan_add_rest(plan, unit);
	}
}

/*
 * A scan takes a row that needs a volatile default for bad.  The same is done
 * here for any default that may change, so that its block is always read.
 */
static JsonlShape *
without_unsteady_defaults(const JsonlBuildSpec *spec)
{
	JsonlShape *shape = palloc(sizeof(JsonlShape));
	size_t size = spec->shape->count * sizeof(JsonlColumnSpec);

	*shape = *spec->shape;
	shape->columns = memcpy(palloc(size), shape->columns, size);
	for (int i = -1;
		 (i = bms_next_member(spec->definition->unsteady_defaults, i)) >= 0;)
		shape->columns[i].when_missing = (Expr *) makeNode(NextValueExpr);
	return shape;
}

static void
create_reader(Builder *builder, JsonlOptions *options)
{
	const JsonlBuildSpec *spec = builder->spec;
	JsonlReaderSpec reader = {.options = options,
							  .shape = without_unsteady_defaults(spec),
							  .pattern = spec->pattern,
							  .chooser = {choose_uncovered, NULL, builder},
							  .may_show_text = true,
							  .is_quiet = true,
							  .on_reject = note_reject,
							  .argument = builder};
	ListCell *cell;

	options->reject = JSONL_REJECT_SKIP;
	options->reject_limit = JSONL_NO_LIMIT;
	foreach(cell, spec->files)
		reader.files =
			lappend(reader.files, &((JsonlCoveredFile *) lfirst(cell))->file);
	foreach(cell, spec->facets)
		reader.needed = bms_add_member(reader.needed,
									   ((JsonlFacet *) lfirst(cell))->column);
	builder->reader = jsonl_reader_create(&reader);
	builder->columns = jsonl_reader_columns(builder->reader);
	builder->tally = jsonl_plan_tally(
		jsonl_input_plan(jsonl_reader_input(builder->reader)));
}

/* Marks are taken before reading, so that any later rewrite fails them. */
static JsonlMark *
mark_files(const JsonlBuildSpec *spec)
{
	JsonlMark *marks = palloc0(list_length(spec->files) * sizeof(JsonlMark));
	ListCell *cell;

	foreach(cell, spec->options->live ? spec->files : NIL)
	{
		const JsonlFile *file = &((JsonlCoveredFile *) lfirst(cell))->file;

		if (file->state.size > block_size())
			marks[foreach_current_index(cell)] =
				jsonl_mark_file(spec->pattern->store, file, file->state.size);
	}
	return marks;
}

void
jsonl_summarise_files(const JsonlBuildSpec *spec)
{
	JsonlOptions options = *spec->options;
	Builder builder = {
		spec,
		.gatherers = palloc(list_length(spec->facets) * sizeof(void *)),
		.marks = mark_files(spec),
		.scratch = AllocSetContextCreate(
			CurrentMemoryContext, "jsonl_fdw block", ALLOCSET_DEFAULT_SIZES),
		.file = -1,
		.zone_uses = jsonl_session_zone_uses};

	Assert(spec->files != NIL);
	for (int i = 0; i < list_length(spec->facets); i++)
		builder.gatherers[i] =
			jsonl_gatherer_create(list_nth(spec->facets, i));
	create_reader(&builder, &options);
	for (const JsonlBatch *batch;
		 (batch = jsonl_reader_next_batch(builder.reader));)
		add_batch(&builder, batch);
	go_to_file(&builder, list_length(spec->files));
	jsonl_reader_end(builder.reader);
}
