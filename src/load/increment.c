/*
 * increment.c
 *	  The new part of a file as a source, which keeps track of what it gives.
 *
 *	| loaded before | whole lines | a line with no LF |
 *					^ mark        ^ whole             ^ given
 *
 * The digest is of the bytes that the reader got, not of a second reading.
 */
#include "postgres.h"

#include "input/live_end.h"
#include "input/text.h"
#include "json/variant.h"
#include "load/increment.h"

typedef struct Reach
{
	uint64 offset;
	uint64 lines;
	uint64 digest;
} Reach;

typedef struct Increment
{
	JsonlSource source;
	JsonlSource *text;
	JsonlKnownFile *known;
	bool is_document;
	uint64 enough; /* the budget is used up here */
	uint64 stop;
	Reach whole;
	Reach given;
} Increment;

static void
advance(Reach *reach, const char *bytes, size_t length)
{
	reach->offset += length;
	reach->digest = jsonl_digest(reach->digest, bytes, length);
}

/* Cut the bytes after the first LF that ends the budget's last line. */
static size_t
keep_to_budget(Increment *increment, const char *bytes, size_t count)
{
	uint64 position = increment->source.position;
	uint64 last = Max(increment->enough - 1, position) - position;
	const char *end =
		last < count ? memchr(bytes + last, '\n', count - last) : NULL;

	if (!end)
		return count;
	increment->stop = position + (end + 1 - bytes);
	return end + 1 - bytes;
}

static size_t
read_increment(JsonlSource *source, char *into, size_t size)
{
	Increment *increment = (Increment *) source;
	const char *last_end;
	size_t whole = 0;
	size_t count;

	if (source->position == increment->stop)
		return 0;
	count = increment->text->read(
		increment->text, into, Min(size, increment->stop - source->position));
	if (!increment->is_document)
		count = keep_to_budget(increment, into, count);
	last_end = memrchr(into, '\n', count);
	if (last_end)
	{
		whole = last_end + 1 - into;
		increment->given.lines += jsonl_variant->count_line_ends(into, whole);
		advance(&increment->given, into, whole);
		increment->whole = increment->given;
	}
	advance(&increment->given, into + whole, count - whole);
	source->position += count;
	return count;
}

JsonlSource *
jsonl_begin_increment(JsonlSource *text, JsonlKnownFile *known, uint64 budget,
					  const JsonlInputSpec *spec)
{
	Increment *increment = palloc(sizeof(Increment));
	Reach start = {known->mark.offset, known->lines, known->digest};

	Assert(budget > 0 && budget <= PG_INT64_MAX);
	*increment = (Increment){.source = {.read = read_increment,
										.name = text->name,
										.label = text->label,
										.position = start.offset},
							 .text = text,
							 .known = known,
							 .is_document = spec->options->layout ==
											JSONL_LAYOUT_DOCUMENT,
							 .enough = start.offset + budget,
							 .stop = PG_UINT64_MAX,
							 .whole = start,
							 .given = start};

	/* A value gives rows before its end, so we must know that it has one. */
	text->seek(text, start.offset, increment->enough);
	if (increment->is_document)
		increment->stop =
			jsonl_end_of_whole_values(text, increment->enough, spec);
	text->seek(text, start.offset, increment->enough);
	return &increment->source;
}

uint64
jsonl_end_increment(JsonlSource *source, bool took_open_line)
{
	Increment *increment = (Increment *) source;
	JsonlKnownFile *known = increment->known;
	Reach end = took_open_line || increment->is_document ? increment->given :
														   increment->whole;
	uint64 loaded = end.offset - known->mark.offset;

	known->waiting = jsonl_text_left(increment->text, end.offset);
	known->is_drained = end.offset < increment->enough || known->waiting == 0;
	known->lines = end.lines;
	known->digest = end.digest;
	if (loaded > 0)
		known->mark = jsonl_mark_at(increment->text, end.offset);
	return loaded;
}
