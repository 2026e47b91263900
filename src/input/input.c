/*
 * input.c
 *	  From a scan's files, program or client to chunks of whole lines.
 *
 * It claims a unit of work, opens its file unless that is open already, and
 * runs a framer over it.  Only content shows that a file is compressed, so
 * such a file is cut into ranges like any other: its first range stands for
 * the whole, and the others are empty.
 *
 * A file's state is in file_context, and the framers' in buffer_context.  Both
 * are emptied at the end, as a plan may hold thousands of finished scans.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "base/settings.h"
#include "input/input.h"
#include "json/variant.h"

/* A chunk, its bit maps and its values should fit the second-level cache. */
#define READ_SIZE ((size_t) 128 * 1024)

#define NO_FILE (-1)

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
	char *buffer = palloc(READ_SIZE + JSONL_PADDING);
	int64 found = 0;

	while (*offset < stop && !(only_one && found > 0))
	{
		size_t count = jsonl_read_file_at(
			input->source, buffer, Min(READ_SIZE, stop - *offset), *offset);

		if (count == 0)
			break;
		found += (int64) jsonl_variant->count_line_ends(buffer, count);
		*offset += count;
	}
	pfree(buffer);
	return found;
}

static bool
line_fits(void *argument, uint64_t start)
{
	JsonlInput *input = argument;
	uint64 offset = start;
	uint64 stop = offset + input->max_line + 1;

	return count_line_ends(input, &offset, stop, true) > 0 || offset < stop;
}

int64
jsonl_input_lines_before(JsonlInput *input, uint64 offset)
{
	if (input->counted_to < offset)
		input->line_ends +=
			count_line_ends(input, &input->counted_to, offset, false);
	return input->line_ends;
}

void
jsonl_input_init(JsonlInput *input)
{
	input->context = CurrentMemoryContext;
	input->buffer_context = AllocSetContextCreate(
		input->context, "jsonl_fdw buffers", ALLOCSET_SMALL_SIZES);
	input->file_context = AllocSetContextCreate(
		input->context, "jsonl_fdw file", ALLOCSET_SMALL_SIZES);
	input->open_file = NO_FILE;
	input->feed = (JsonlFeed){
		.read = read_content,
		.argument = input,
		.allocator = jsonl_context_allocator(input->buffer_context),
		.read_size = READ_SIZE,
		.max_line = input->max_line};
}

static bool
reads_files(const JsonlInput *input)
{
	return input->paths || (!input->client && !input->options->program);
}

JsonlWork *
jsonl_input_work(JsonlInput *input)
{
	const JsonlOptions *options = input->options;
	bool in_ranges = (input->in_ranges || input->sample_size > 0) &&
					 options->layout == JSONL_LAYOUT_LINES;
	List *paths = input->paths;
	MemoryContext caller;

	if (input->work)
		return input->work;
	caller = MemoryContextSwitchTo(input->file_context);
	if (!reads_files(input))
		paths = list_make1(NULL);
	else if (paths == NIL)
		paths = jsonl_list_files(options->filename, false);
	if (paths == NIL && !input->is_quiet)
		ereport(
			NOTICE,
			(errcode(ERRCODE_NO_DATA),
			 errmsg("no files match \"%s\"", options->filename),
			 strchr(options->filename, '=') ?
				 errhint(
					 "To read the folders that a pattern matches, end it with a slash.") :
				 0));
	input->work = input->own_work = jsonl_work_create(
		input->context, paths, in_ranges ? jsonl_range_size : 0);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(input->file_context);

	/* An input that is read whole needs no ranges to spread the sample. */
	if (input->work->stored_bytes <= (uint64) input->sample_size &&
		reads_files(input))
		input->sample_size = 0;
	return input->work;
}

void
jsonl_input_share_work(JsonlInput *input, JsonlWork *shared)
{
	if (!shared && input->own_work && input->work != input->own_work)
		memcpy(input->own_work, input->work, input->work->size);
	input->work = shared ? shared : input->own_work;
}

static void
close_file(JsonlInput *input)
{
	MemoryContextReset(input->file_context);
	input->open_file = NO_FILE;
	input->source = input->content = NULL;
	input->in_unit = false;
	input->counted_to = 0;
	input->line_ends = 0;
}

static void
open_file(JsonlInput *input, uint64 file)
{
	const char *path = NULL;
	MemoryContext caller;
	bool is_plain;

	close_file(input);
	caller = MemoryContextSwitchTo(input->file_context);
	if (reads_files(input))
		path = pstrdup(jsonl_work_path(input->work, file));
	if (input->begin_file(input->argument, path))
	{
		if (path)
			input->source =
				jsonl_open_file(path, &input->work->files[file].identity);
		else if (input->client)
			input->source = input->client;
		else
			input->source = jsonl_open_program(input->options->program);
		input->content =
			jsonl_open_content(input->source, input->options, &is_plain);
		input->is_seekable = path && is_plain;
	}
	input->open_file = (int64) file;
	MemoryContextSwitchTo(caller);
}

/* The part of so many stored bytes that belongs to the sample. */
static uint64
sampled_part(JsonlInput *input, uint64 size)
{
	if (input->sample_size == 0)
		return size;
	input->sampled = true;
	return (uint64) ((double) size * (double) input->sample_size /
					 (double) input->work->stored_bytes) +
		   (size > 0);
}

static bool
begin_unit(JsonlInput *input)
{
	const JsonlUnit *unit = &input->unit;
	bool is_lines = input->options->layout == JSONL_LAYOUT_LINES;

	if ((int64) unit->file != input->open_file)
		open_file(input, unit->file);
	if (unit->start == 0)
		jsonl_add_to_total(
			input->work, input->source ? JSONL_FILES_READ : JSONL_FILES_PRUNED,
			1);
	if (!input->source || (unit->start > 0 && !input->is_seekable))
		return false;

	/* It was empty when listed, whatever it holds now. */
	if (reads_files(input) && input->source->size == 0)
		return false;

	input->sample_stop = PG_UINT64_MAX;
	input->feed.line_fits = input->is_seekable ? line_fits : NULL;
	if (input->is_seekable && is_lines)
	{
		input->content = input->source;
		input->source->position = unit->start - (unit->start > 0);
		jsonl_lines_begin(&input->lines, &input->feed, unit->start,
						  unit->start +
							  sampled_part(input, unit->stop - unit->start));
		return true;
	}

	if (input->sample_size > 0)
		input->sample_stop = reads_files(input) ?
								 sampled_part(input, input->source->size) :
								 (uint64) input->sample_size;
	if (is_lines)
		jsonl_lines_begin(&input->lines, &input->feed, 0, PG_UINT64_MAX);
	else
		jsonl_document_begin(&input->document, &input->feed,
							 input->options->parser == JSONL_PARSER_JSONC);
	if (input->is_seekable)
		input->document.stop = input->source->size;
	return true;
}

static bool
next_in_unit(JsonlInput *input, JsonlChunk *chunk)
{
	JsonlDocumentFramer *document = &input->document;

	if (input->options->layout == JSONL_LAYOUT_LINES)
		return jsonl_lines_next(&input->lines, chunk);
	if (jsonl_document_next(document, chunk))
		return true;
	if (document->error)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			 errmsg("bad JSON in %s, line %llu: %s", input->source->label,
					(unsigned long long) document->line, document->error)));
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
	JsonlWork *work = jsonl_input_work(input);

	/* What a document has read ahead is not yet part of the sample. */
	if (input->in_unit && input->source->position > input->sample_stop &&
		input->source->position - input->sample_stop >
			(uint64) (input->document.end - input->document.at))
	{
		input->sampled = true;
		input->in_unit = false;
	}
	*starts_unit = false;
	while (!input->in_unit || !next_in_unit(input, chunk))
	{
		CHECK_FOR_INTERRUPTS();
		if (!jsonl_claim_unit(work, &input->unit))
		{
			release(input);
			return false;
		}
		input->in_unit = begin_unit(input);
		*starts_unit = true;
	}
	jsonl_add_to_total(work, JSONL_BYTES_READ, (int64) chunk->length);
	return true;
}

void
jsonl_input_rewind(JsonlInput *input)
{
	release(input);
	if (input->work && input->work == input->own_work)
		pg_atomic_write_u64(&input->work->next_unit, 0);
}
