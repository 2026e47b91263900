/*
 * estimate.c
 *	  How much input a table has, from a quick look at its files.
 *
 * Sizes come from some of the files; line lengths and compression from the
 * start of the largest plain file and of the largest compressed one.  All
 * memory but the sample's is in a context that ends with the call.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/memory.h"
#include "base/settings.h"
#include "fdw/estimate.h"
#include "input/content.h"
#include "json/variant.h"

#define PEEK_SIZE ((size_t) 64 * 1024)

/* For what cannot be looked at. */
#define USUAL_LINE_LENGTH 200.0
#define USUAL_EXPANSION 8.0
#define USUAL_PROGRAM_LINES 1000.0
#define USUAL_REMOTE_LINES 1000000.0
#define USUAL_REMOTE_FILES 100.0

/* Files that are likely to be alike. */
typedef struct Family
{
	double files;
	double stored_bytes;
	JsonlFile largest;
} Family;

static size_t
read_sample(void *argument, char *into, size_t size)
{
	JsonlText *sample = argument;
	size_t count = Min(size, sample->length);

	memcpy(into, sample->start, count);
	*sample = (JsonlText){sample->start + count, sample->length - count};
	return count;
}

static double
count_rows(const JsonlInputSpec *input, JsonlText sample)
{
	const JsonlOptions *options = input->options;
	JsonlFeed feed = {.read = read_sample,
					  .argument = &sample,
					  .allocator =
						  jsonl_context_allocator(CurrentMemoryContext),
					  .read_size = PEEK_SIZE,
					  .max_line = PEEK_SIZE};
	JsonlDocumentFramer framer = {0};
	JsonlChunk chunk;
	double count = 0;

	if (options->layout == JSONL_LAYOUT_LINES)
		return (double) jsonl_variant->count_line_ends(sample.start,
													   sample.length);
	jsonl_document_begin(&framer, &feed,
						 options->parser == JSONL_PARSER_JSONC);
	jsonl_document_follow(&framer, input->streamed.steps,
						  input->streamed.count, !input->keeps_array);
	while (jsonl_document_next(&framer, &chunk))
		count += (double) framer.value_count;
	return count;
}

static void
add_family(JsonlEstimate *estimate, const JsonlInputSpec *input,
		   const Family *family, bool may_open)
{
	const JsonlOptions *options = input->options;
	JsonlStore *store = input->plan.listing.pattern->store;
	bool seems_compressed = jsonl_is_named_as_compressed(family->largest.path);
	size_t size = seems_compressed ?
					  PEEK_SIZE :
					  Min(PEEK_SIZE, Max(family->largest.state.size, 4096));
	char *sample = palloc(size + JSONL_PADDING);
	double line_length = USUAL_LINE_LENGTH;
	JsonlPeek peek;
	double bytes;

	if (may_open &&
		jsonl_peek_file(store, &family->largest, sample, size, &peek) &&
		peek.length > 0)
		line_length =
			(double) peek.length /
			Max(count_rows(input, (JsonlText){sample, peek.length}), 1);
	else
	{
		peek.is_plain = !seems_compressed;
		peek.expansion = peek.is_plain ? 1 : USUAL_EXPANSION;
	}

	bytes = family->stored_bytes * peek.expansion;

	/* Rows within a line are not counted, and seldom longer than lines are. */
	if (options->root && input->streamed.count == 0 &&
		strstr(options->root, "[*]"))
		line_length = Min(line_length, USUAL_LINE_LENGTH);
	estimate->files += family->files;
	estimate->stored_bytes += family->stored_bytes;
	estimate->bytes += bytes;
	estimate->lines += bytes / line_length;
	estimate->units += family->files;
	if (!peek.is_plain)
		estimate->compressed_bytes += bytes;
	else if (options->layout == JSONL_LAYOUT_LINES)
		estimate->units += (double) (uint64) (bytes / jsonl_range_size);
}

static void
add_to_sample(JsonlEstimate *estimate, const JsonlFile *file,
			  MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlFile *copy = palloc(sizeof(JsonlFile));

	*copy = jsonl_copy_file(file);
	estimate->sample = lappend(estimate->sample, copy);
	MemoryContextSwitchTo(caller);
}

static JsonlEstimate
estimate_files(const JsonlInputSpec *input, bool may_open,
			   MemoryContext caller)
{
	JsonlListingSpec spec = input->plan.listing;
	JsonlListing *listing;
	Family families[2] = {0};
	JsonlEstimate estimate = {0};

	spec.is_sample = true;
	listing = jsonl_listing_begin(&spec);
	for (const JsonlListed *listed; (listed = jsonl_listing_next(listing));)
	{
		const JsonlFile *file = &listed->file;
		Family *family = &families[jsonl_is_named_as_compressed(file->path)];

		add_to_sample(&estimate, file, caller);
		family->files += listed->weight;
		if (file->state.size != JSONL_UNKNOWN_SIZE)
			family->stored_bytes += (double) file->state.size * listed->weight;
		if (file->state.size >= family->largest.state.size)
			family->largest = jsonl_copy_file(file);
	}
	for (size_t i = 0; i < lengthof(families); i++)
	{
		if (families[i].largest.path)
			add_family(&estimate, input, &families[i], may_open);
	}
	return estimate;
}

static JsonlEstimate
guess(double files, double lines)
{
	return (JsonlEstimate){.files = files,
						   .bytes = lines * USUAL_LINE_LENGTH,
						   .lines = lines,
						   .units = files,
						   .is_guess = true};
}

JsonlEstimate
jsonl_estimate_input(JsonlReader *reader, JsonlLook look)
{
	const JsonlInputSpec *input = jsonl_input_spec(jsonl_reader_input(reader));
	const JsonlPattern *pattern = input->plan.listing.pattern;
	JsonlEstimate estimate;
	MemoryContext context;
	MemoryContext caller;

	if (!pattern)
		return guess(1, USUAL_PROGRAM_LINES);
	if (pattern->store->is_remote && look != JSONL_LOOK_ANYWHERE)
		return guess(USUAL_REMOTE_FILES, USUAL_REMOTE_LINES);
	context = AllocSetContextCreate(CurrentMemoryContext, "jsonl_fdw estimate",
									ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(context);
	estimate = estimate_files(input, look > JSONL_LOOK_AT_SIZES, caller);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return estimate;
}

BlockNumber
jsonl_pages_of(double bytes)
{
	return (BlockNumber) Min(bytes / BLCKSZ + 1, PG_INT32_MAX);
}
