/*
 * estimate.c
 *	  How much input a table has, from a quick look at its files.
 *
 * Sizes come from some of the files; line lengths and compression from the
 * start of the largest plain file and of the largest compressed one.  All
 * memory is in a context that ends with the call.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/memory.h"
#include "base/settings.h"
#include "fdw/estimate.h"
#include "json/variant.h"

#define MOST_EXAMINED 500
#define PEEK_SIZE ((size_t) 64 * 1024)

/* For what cannot be looked at. */
#define USUAL_LINE_LENGTH 200.0
#define USUAL_EXPANSION 8.0
#define USUAL_PROGRAM_LINES 1000.0

/* Files that are likely to be alike. */
typedef struct Family
{
	double files;
	double stored_bytes;
	const char *largest;
	uint64 largest_size;
} Family;

static bool
seems_compressed(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix &&
		   (strncmp(suffix, ".gz", 3) == 0 || strncmp(suffix, ".zst", 4) == 0);
}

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
count_records(const JsonlOptions *options, JsonlText sample)
{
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
	while (jsonl_document_next(&framer, &chunk))
		count += (double) framer.value_count;
	return count;
}

static void
add_family(JsonlEstimate *estimate, const JsonlOptions *options,
		   const Family *family, bool may_open)
{
	size_t size = seems_compressed(family->largest) ?
					  PEEK_SIZE :
					  Min(PEEK_SIZE, Max(family->largest_size, 4096));
	char *sample = palloc(size + JSONL_PADDING);
	double line_length = USUAL_LINE_LENGTH;
	JsonlPeek peek;
	double bytes;

	if (may_open && jsonl_peek_file(family->largest, sample, size, &peek) &&
		peek.length > 0)
		line_length =
			(double) peek.length /
			Max(count_records(options, (JsonlText){sample, peek.length}), 1);
	else
	{
		peek.is_plain = !seems_compressed(family->largest);
		peek.expansion = peek.is_plain ? 1 : USUAL_EXPANSION;
	}

	bytes = family->stored_bytes * peek.expansion;
	estimate->files += family->files;
	estimate->bytes += bytes;
	estimate->lines += bytes / line_length;
	estimate->units += family->files;
	if (!peek.is_plain)
		estimate->compressed_bytes += bytes;
	else if (options->layout == JSONL_LAYOUT_LINES)
		estimate->units += (double) (uint64) (bytes / jsonl_range_size);
}

static JsonlEstimate
estimate_files(const JsonlOptions *options, JsonlReader *pruner, bool may_open)
{
	List *paths = jsonl_list_files(options->filename, true);
	int examined = Min(list_length(paths), MOST_EXAMINED);
	double weight = (double) list_length(paths) / Max(examined, 1);
	Family families[2] = {0};
	JsonlEstimate estimate = {.kept_share = 1};
	double all_bytes = 0;

	for (int i = 0; i < examined; i++)
	{
		const char *path = list_nth(paths, (int) (i * weight));
		uint64 size = jsonl_identify_file(path).size;
		Family *family = &families[seems_compressed(path)];

		all_bytes += (double) size * weight;
		if (pruner && !jsonl_reader_wants_file(pruner, path))
			continue;
		family->files += weight;
		family->stored_bytes += (double) size * weight;
		if (size >= family->largest_size)
		{
			family->largest = path;
			family->largest_size = size;
		}
	}
	for (size_t i = 0; i < lengthof(families); i++)
	{
		if (families[i].largest)
			add_family(&estimate, options, &families[i], may_open);
	}
	if (all_bytes > 0)
		estimate.kept_share =
			(families[0].stored_bytes + families[1].stored_bytes) / all_bytes;
	return estimate;
}

JsonlEstimate
jsonl_estimate_input(const JsonlOptions *options, JsonlReader *pruner,
					 bool may_open)
{
	JsonlEstimate estimate = {.files = 1,
							  .bytes = USUAL_PROGRAM_LINES * USUAL_LINE_LENGTH,
							  .lines = USUAL_PROGRAM_LINES,
							  .units = 1,
							  .kept_share = 1};
	MemoryContext context;
	MemoryContext caller;

	if (options->program)
		return estimate;
	context = AllocSetContextCreate(CurrentMemoryContext, "jsonl_fdw estimate",
									ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(context);
	estimate = estimate_files(options, pruner, may_open);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return estimate;
}

BlockNumber
jsonl_pages_of(double bytes)
{
	return (BlockNumber) Min(bytes / BLCKSZ + 1, PG_INT32_MAX);
}
