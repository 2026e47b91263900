/*
 * live_end.c
 *	  Tells how much of a text that is still being written is whole.
 *
 * The document framer is the judge, in a context that lasts for the call.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "input/live_end.h"
#include "json/tokens.h"

#define READ_SIZE ((size_t) 64 * 1024)

void
jsonl_begin_document(JsonlDocumentFramer *framer, const JsonlFeed *feed,
					 const JsonlInputSpec *spec)
{
	jsonl_document_begin(framer, feed,
						 spec->options->parser == JSONL_PARSER_JSONC);
	jsonl_document_follow(framer, spec->streamed.steps, spec->streamed.count,
						  !spec->keeps_array);
}

/* Only the results that are no pointers into its buffers may be used. */
static JsonlDocumentFramer
pass_values(JsonlFeed feed, uint64 stop, const JsonlInputSpec *spec)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw look ahead", ALLOCSET_SMALL_SIZES);
	JsonlDocumentFramer framer = {0};
	JsonlChunk chunk;

	feed.allocator = jsonl_context_allocator(context);
	feed.read_size = READ_SIZE;
	feed.max_line = spec->max_line;
	jsonl_begin_document(&framer, &feed, spec);
	framer.stop = stop;
	while (jsonl_document_next(&framer, &chunk))
		CHECK_FOR_INTERRUPTS();
	MemoryContextDelete(context);
	framer.feed = NULL;
	return framer;
}

static size_t
read_line(void *argument, char *into, size_t size)
{
	JsonlText *rest = argument;
	size_t count = Min(size, rest->length);

	memcpy(into, rest->start, count);
	*rest = (JsonlText){rest->start + count, rest->length - count};
	return count;
}

bool
jsonl_is_whole_line(JsonlText line, const JsonlInputSpec *spec)
{
	/* The framer checks what a root passes over, which here is everything. */
	JsonlPathStep nowhere = {.kind = JSONL_TO_ELEMENT, .index = PG_UINT32_MAX};
	JsonlInputSpec checking = {.options = spec->options,
							   .streamed = {&nowhere, 1},
							   .keeps_array = true};
	size_t first = jsonl_lead_in_length(line.start, line.length);
	JsonlDocumentFramer framer;

	while (first < line.length && jsonl_is_space(line.start[first]))
		first++;
	if (first == line.length || !jsonl_is_opening(line.start[first]))
		return false;

	/* A writer that sets its file's size ahead will fill the NULs in. */
	if (memchr(line.start + first, '\0', line.length - first))
		return false;
	framer = pass_values((JsonlFeed){.read = read_line, .argument = &line},
						 PG_UINT64_MAX, &checking);
	return !framer.error && framer.top_level_count == 1;
}

static size_t
read_source(void *argument, char *into, size_t size)
{
	return ((JsonlSource *) argument)->read(argument, into, size);
}

uint64
jsonl_end_of_whole_values(JsonlSource *source, uint64 enough,
						  const JsonlInputSpec *spec)
{
	uint64 start = source->position;
	JsonlDocumentFramer framer =
		pass_values((JsonlFeed){.read = read_source, .argument = source},
					enough - start, spec);

	return framer.error && !framer.at_end ? PG_UINT64_MAX :
											start + framer.whole_to;
}
