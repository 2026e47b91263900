/*
 * input.c
 *	  From a scan's files, program or client to chunks of whole lines.
 *
 * It takes a unit of the plan, opens its file unless that is open already, and
 * runs a framer over it.  A supplier's texts take turns as the one unit of a
 * plan without files.
 *
 * A file's state is in file_context, and the framers' in buffer_context.  Both
 * are emptied at the end, as a plan may hold thousands of finished scans.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "input/claims.h"
#include "input/decoder.h"
#include "input/live.h"
#include "input/live_end.h"
#include "json/variant.h"
#include "store/liveness.h"

/* A chunk, its bit maps and its values should fit the second-level cache. */
#define READ_SIZE ((size_t) 128 * 1024)
#define NONE (-1)

struct JsonlInput
{
	JsonlInputSpec spec;
	JsonlStore *store; /* NULL for a stream */
	JsonlPlan *plan;
	JsonlClaims claims;
	MemoryContext buffer_context;
	MemoryContext file_context;

	/* The open file. */
	int64 file;
	JsonlSource *source; /* as stored */
	JsonlSource *content;
	bool is_seekable;  /* and so plain */
	uint64 counted_to; /* it has this many line ends before there */
	int64 line_ends;
	JsonlProgress earlier; /* the files before it */

	/* The unit that is being framed, or NONE. */
	int64 unit;
	uint64 sample_stop; /* for a source that can only be read from the start */
	bool sampled;
	JsonlFeed feed;
	JsonlLineFramer lines;
	JsonlDocumentFramer document;
	JsonlRootSighting sighting;
	bool took_open_line;
};

static size_t
read_content(void *argument, char *into, size_t size)
{
	JsonlInput *input = argument;

	return input->content->read(input->content, into, size);
}

/* Count line ends from *offset up to "stop", or only until one is seen. */
static int64
count_line_ends(JsonlInput *input, uint64 *offset, uint64 stop, bool only_one)
{
	JsonlSource *source = input->source;
	uint64 position = source->position;
	char *buffer = palloc(READ_SIZE + JSONL_PADDING);
	int64 found = 0;

	Assert(input->is_seekable);
	source->seek(source, *offset, stop);
	while (*offset < stop && !(only_one && found > 0))
	{
		size_t count =
			source->read(source, buffer, Min(READ_SIZE, stop - *offset));

		if (count == 0)
			break;
		found += (int64) jsonl_variant->count_line_ends(buffer, count);
		*offset += count;
	}
	source->seek(source, position, Max(position, input->lines.stop));
	pfree(buffer);
	return found;
}

static bool
line_fits(void *argument, uint64_t start)
{
	JsonlInput *input = argument;
	uint64 offset = start;
	uint64 stop = offset + input->spec.max_line + 1;

	return count_line_ends(input, &offset, stop, true) > 0 || offset < stop;
}

int64
jsonl_input_lines_before(JsonlInput *input, uint64 offset)
{
	const JsonlUnit *unit = jsonl_input_unit(input);

	if (unit->first_line > 0)
		return unit->first_line - 1;
	Assert(input->counted_to <= offset);
	if (input->counted_to < offset)
		input->line_ends +=
			count_line_ends(input, &input->counted_to, offset, false);
	return input->line_ends;
}

JsonlInput *
jsonl_input_create(const JsonlInputSpec *spec)
{
	JsonlInput *input = palloc0(sizeof(JsonlInput));
	const JsonlPattern *pattern = spec->plan.listing.pattern;

	input->spec = *spec;
	input->store = pattern ? pattern->store : NULL;
	if (pattern && spec->options->live)
		input->spec.plan.live = spec->options;
	input->plan = jsonl_plan_create(&input->spec.plan);
	input->claims = (JsonlClaims){&input->spec, input->plan};
	input->buffer_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw buffers", ALLOCSET_SMALL_SIZES);
	input->file_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw file", ALLOCSET_SMALL_SIZES);
	input->file = input->unit = NONE;
	input->feed = (JsonlFeed){
		.read = read_content,
		.argument = input,
		.allocator = jsonl_context_allocator(input->buffer_context),
		.read_size = READ_SIZE,
		.max_line = spec->max_line};
	return input;
}

static void
close_file(JsonlInput *input)
{
	if (input->source)
		input->earlier = jsonl_input_progress(input);
	input->source = input->content = NULL;
	input->file = input->unit = NONE;
	input->counted_to = 0;
	input->line_ends = 0;
	MemoryContextReset(input->file_context);
}

static JsonlSource *
open_source(const JsonlInput *input, const JsonlFile *file)
{
	const JsonlInputSpec *spec = &input->spec;
	JsonlSource *source;

	if (spec->client)
		return spec->client;
	if (spec->plan.live)
		return jsonl_follow_file(spec->plan.listing.pattern, file,
								 spec->options, false);
	if (input->store)
		source = input->store->open(input->store, file);
	else
		source = jsonl_open_program(spec->options->program);
	source->liveness = jsonl_liveness(spec->options);
	return source;
}

static void
open_file(JsonlInput *input, const JsonlUnit *unit)
{
	JsonlFile file = jsonl_plan_file(input->plan, unit->file);
	MemoryContext caller = MemoryContextSwitchTo(input->file_context);
	JsonlSource *source;
	bool is_plain = unit->codec == JSONL_CODEC_NONE;

	input->spec.begin_file(input->spec.argument, input->store ? &file : NULL);
	input->source = input->content = source = open_source(input, &file);
	if (unit->codec == JSONL_CODEC_GZIP)
		input->content = jsonl_open_gzip(source);
	else if (unit->codec == JSONL_CODEC_ZSTD)
		input->content = jsonl_open_zstd(source);
	else if (unit->codec == JSONL_CODEC_UNKNOWN)
	{
		/* Only its first bytes tell, wherever the unit starts. */
		if (source->seek)
			source->seek(source, 0, unit->start == 0 ? unit->stop : 0);
		input->content =
			jsonl_open_content(source, input->spec.options, &is_plain);
	}
	input->is_seekable = source->seek && is_plain;
	input->file = unit->file;
	MemoryContextSwitchTo(caller);
}

/* False if the unit is empty. */
static bool
begin_framing(JsonlInput *input, const JsonlUnit *unit)
{
	const JsonlOptions *options = input->spec.options;
	uint64 size = jsonl_plan_file(input->plan, unit->file).state.size;
	JsonlSource *source = input->source;

	/* One that was empty when listed is so, whatever it holds now. */
	if (size == 0 || (unit->first_line == 0 && !input->is_seekable))
		return false;
	input->sample_stop = PG_UINT64_MAX;
	input->feed.line_fits = input->is_seekable ? line_fits : NULL;
	if (unit->codec > JSONL_CODEC_NONE)
	{
		jsonl_decoder_seek((JsonlDecoder *) input->content, unit->start,
						   unit->stop, unit->text_offset);
		jsonl_lines_begin(&input->lines, &input->feed, 0, PG_UINT64_MAX);
		input->lines.offset = unit->text_offset;
		return true;
	}
	if (input->is_seekable && options->layout == JSONL_LAYOUT_LINES)
	{
		uint64 stop =
			unit->start +
			jsonl_sampled_part(&input->claims, unit->stop - unit->start);

		input->sampled |= stop < unit->stop;
		input->content = source;
		source->seek(source, unit->start - (unit->start > 0), stop);
		jsonl_lines_begin(&input->lines, &input->feed, unit->start, stop);
		return true;
	}

	if (input->spec.sample_size > 0 && size == JSONL_UNKNOWN_SIZE)
		input->sample_stop = input->spec.sample_size;
	else if (jsonl_sampled_part(&input->claims, size) < size)
		input->sample_stop = jsonl_sampled_part(&input->claims, size);
	if (source->seek)
		source->seek(source, source->position, size);
	if (options->layout == JSONL_LAYOUT_LINES)
		jsonl_lines_begin(&input->lines, &input->feed, 0, PG_UINT64_MAX);
	else
		jsonl_begin_document(&input->document, &input->feed, &input->spec);
	input->document.may_grow = options->live;
	if (input->is_seekable)
		input->document.stop = size;
	return true;
}

static bool
begin_supplied_text(JsonlInput *input)
{
	JsonlSuppliedText text;
	MemoryContext caller;

	close_file(input);
	/* The plan makes its one unit when that is first claimed. */
	(void) jsonl_take_unit(&input->claims);
	if (!input->spec.supply(input->spec.supplier, input->took_open_line,
							&text))
		return false;
	caller = MemoryContextSwitchTo(input->file_context);
	input->spec.begin_file(input->spec.argument, text.file);
	MemoryContextSwitchTo(caller);

	input->source = input->content = text.source;
	input->unit = 0;
	*jsonl_input_unit(input) = (JsonlUnit){.first_line = text.first_line};
	input->sample_stop = PG_UINT64_MAX;
	input->took_open_line = false;
	if (input->spec.options->layout == JSONL_LAYOUT_LINES)
	{
		jsonl_lines_begin(&input->lines, &input->feed, 0, PG_UINT64_MAX);
		input->lines.offset = text.source->position;
		return true;
	}
	jsonl_begin_document(&input->document, &input->feed, &input->spec);
	input->document.end_offset = text.source->position;
	input->document.line = text.first_line;
	return true;
}

/* An empty log is often a new one, and soon gone again. */
static bool
is_empty_log(const JsonlInput *input, uint32 number)
{
	JsonlFileState state = jsonl_plan_file(input->plan, number).state;

	return input->spec.plan.live && state.size == 0 && !state.error;
}

/* False if there are no more.  An empty one leaves the input in no unit. */
static bool
begin_unit(JsonlInput *input)
{
	JsonlUnit unit;
	int64 number;

	input->unit = NONE;
	if (input->spec.supply)
		return begin_supplied_text(input);
	number = jsonl_take_unit(&input->claims);
	if (number == NONE)
		return false;
	unit = *jsonl_plan_unit(input->plan, number);
	if (is_empty_log(input, unit.file))
		return true;
	if (unit.file != input->file)
	{
		close_file(input);
		open_file(input, &unit);
	}
	if (unit.is_first)
		jsonl_add_to_total(jsonl_plan_tally(input->plan), JSONL_FILES_READ, 1);
	if (begin_framing(input, &unit))
		input->unit = number;
	return true;
}

static bool
next_live_lines(JsonlInput *input, JsonlChunk *chunk)
{
	if (!jsonl_lines_next(&input->lines, chunk))
		return false;
	if (chunk->is_cut)
		jsonl_lines_pass_cut(&input->lines);
	if (!input->lines.added_line_end)
		return true;
	input->took_open_line =
		!chunk->is_cut &&
		jsonl_is_whole_line((JsonlText){chunk->text, chunk->length},
							&input->spec);
	return input->took_open_line;
}

static bool
next_in_unit(JsonlInput *input, JsonlChunk *chunk)
{
	JsonlDocumentFramer *document = &input->document;
	bool is_live = input->spec.options->live;
	const char *hint = NULL;

	if (input->spec.options->layout == JSONL_LAYOUT_LINES)
		return is_live ? next_live_lines(input, chunk) :
						 jsonl_lines_next(&input->lines, chunk);
	if (jsonl_document_next(document, chunk))
		return true;
	input->sighting.was_reached |= document->root_was_reached;
	input->sighting.was_sought |= document->top_level_count > 0;
	if (document->error && document->at_end)
		hint = jsonl_advise_on_open_end(input->spec.options);
	if (document->error && !(is_live && document->at_end))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				 errmsg("bad JSON in %s, line %llu: %s", input->source->label,
						(unsigned long long) document->line, document->error),
				 hint ? errhint("%s", hint) : 0));
	return false;
}

static void
release(JsonlInput *input)
{
	close_file(input);
	MemoryContextReset(input->buffer_context);
	input->lines = (JsonlLineFramer){0};
	input->document = (JsonlDocumentFramer){0};
}

bool
jsonl_input_next(JsonlInput *input, JsonlChunk *chunk, bool *starts_unit)
{
	/* What a document has read ahead is not yet part of the sample. */
	if (input->unit != NONE && input->source->position > input->sample_stop &&
		input->source->position - input->sample_stop >
			(uint64) (input->document.end - input->document.at))
	{
		input->sampled = true;
		input->unit = NONE;
	}

	*starts_unit = false;
	while (input->unit == NONE || !next_in_unit(input, chunk))
	{
		CHECK_FOR_INTERRUPTS();
		if (!begin_unit(input))
		{
			release(input);
			return false;
		}
		*starts_unit = true;
	}
	jsonl_add_to_total(jsonl_plan_tally(input->plan), JSONL_BYTES_READ,
					   (int64) chunk->length);
	return true;
}

void
jsonl_input_rewind(JsonlInput *input)
{
	release(input);
	input->claims = (JsonlClaims){&input->spec, input->plan};
	jsonl_plan_rewind(input->plan);
}

const JsonlInputSpec *
jsonl_input_spec(const JsonlInput *input)
{
	return &input->spec;
}

JsonlPlan *
jsonl_input_plan(const JsonlInput *input)
{
	return input->plan;
}

const JsonlSource *
jsonl_input_source(const JsonlInput *input)
{
	return input->source;
}

const JsonlSource *
jsonl_input_content(const JsonlInput *input)
{
	return input->content;
}

bool
jsonl_input_is_seekable(const JsonlInput *input)
{
	return input->is_seekable;
}

JsonlUnit *
jsonl_input_unit(const JsonlInput *input)
{
	return jsonl_plan_unit(input->plan, input->unit);
}

const JsonlDocumentFramer *
jsonl_input_document(const JsonlInput *input)
{
	return &input->document;
}

bool
jsonl_input_lacks_line_end(const JsonlInput *input)
{
	return input->store && input->lines.added_line_end;
}

JsonlRootSighting
jsonl_input_root_sighting(const JsonlInput *input)
{
	return input->sighting;
}

JsonlProgress
jsonl_input_progress(const JsonlInput *input)
{
	return (JsonlProgress){input->earlier.files_begun + 1,
						   input->earlier.bytes_done +
							   input->source->position};
}

bool
jsonl_input_sampled(const JsonlInput *input)
{
	return input->sampled;
}
