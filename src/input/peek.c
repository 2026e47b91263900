/*
 * peek.c
 *	  A look at the start of a file, for those who can do without it.
 *
 * The file is open only in a context of its own, for the length of the call.
 */
#include "postgres.h"

#include "input/content.h"
#include "store/listing.h"

/* Small reads show how much of an archive a stretch of text took. */
#define METERED_READ 1024

/* Padding and empty frames give no text, however much of them is read. */
#define MOST_METERED (UINT64CONST(2) * 1024 * 1024)

typedef struct Meter
{
	JsonlSource source;
	JsonlSource *file;
	bool is_on;
} Meter;

typedef struct Look
{
	JsonlStore *store;
	const JsonlFile *file;
	char *into;
	size_t size;
	JsonlPeek *peek;
} Look;

static size_t
read_metered(JsonlSource *source, char *into, size_t size)
{
	Meter *meter = (Meter *) source;
	size_t count;

	if (meter->is_on && source->position >= MOST_METERED)
		return 0;
	count = meter->file->read(meter->file, into,
							  meter->is_on ? Min(size, METERED_READ) : size);
	source->position += count;
	return count;
}

/*
 * Decoders take input well ahead of their output, so go on for some blocks'
 * worth before comparing the two.
 */
static double
measure_expansion(JsonlSource *content, const Meter *meter)
{
	const uint64 enough = UINT64CONST(512) * 1024;
	const size_t size = (size_t) 128 * 1024;
	char *scratch = palloc(size);

	while (content->position < enough &&
		   content->read(content, scratch, size) > 0)
		continue;
	return (double) content->position / (double) meter->source.position;
}

static void
read_start(void *argument)
{
	const Look *look = argument;
	JsonlPeek *peek = look->peek;
	JsonlSource *file = look->store->open(look->store, look->file);
	Meter meter = {.source = *file, .file = file, .is_on = true};
	JsonlSource *content;

	meter.source.read = read_metered;
	meter.source.seek = NULL;
	if (file->seek)
		file->seek(file, 0, look->size);
	content = jsonl_open_content(&meter.source, &jsonl_default_options,
								 &peek->is_plain);
	meter.is_on = !peek->is_plain;
	peek->length = 0;
	peek->is_whole = false;
	while (peek->length < look->size && !peek->is_whole)
	{
		size_t count = content->read(content, look->into + peek->length,
									 look->size - peek->length);

		peek->length += count;
		peek->is_whole =
			count == 0 ||
			(peek->is_plain && peek->length >= look->file->state.size);
	}
	peek->expansion = peek->is_plain ? 1 : measure_expansion(content, &meter);
}

bool
jsonl_peek_file(JsonlStore *store, const JsonlFile *file, char *into,
				size_t size, JsonlPeek *peek)
{
	return jsonl_attempt_and_free(read_start,
								  &(Look){store, file, into, size, peek});
}
