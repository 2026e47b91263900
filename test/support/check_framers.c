/*
 * check_framers.c
 *	  The line and document framers, under any read sizes and ranges.
 *
 * Memory lasts until free_all().
 */
#include "checks.h"
#include "input/framer.h"
#include "reference.h"

typedef struct Stream
{
	JsonlText text;
	size_t position;
	unsigned shortness; /* drives short reads, unless it is 0 */
} Stream;

/* What a document framer made of a whole stream. */
typedef struct Framing
{
	long count;
	JsonlText *values; /* in the stream; of length 0 if cut */
	const char *error;
	uint64_t last_line;
} Framing;

static size_t
read_stream(void *argument, char *into, size_t size)
{
	Stream *stream = argument;
	size_t left = stream->text.length - stream->position;

	stream->shortness *= 69069;
	if (stream->shortness)
		size = (stream->shortness >> 8) % size + 1;
	if (size > left)
		size = left;
	memcpy(into, stream->text.start + stream->position, size);
	stream->position += size;
	return size;
}

static JsonlFeed
choose_feed(Stream *stream, unsigned choice)
{
	static const size_t read_sizes[] = {1, 2, 3, 17, 64, 700, 65536};

	stream->shortness = choice % 2 ? choice : 0;
	return (JsonlFeed){.read = read_stream,
					   .argument = stream,
					   .allocator = test_allocator,
					   .read_size = read_sizes[choice % LENGTH_OF(read_sizes)],
					   .max_line = choice % 3 ? SIZE_MAX / 2 : 1100};
}

static size_t
line_length(JsonlText text, size_t start)
{
	const char *end = memchr(text.start + start, '\n', text.length - start);

	return (end ? (size_t) (end - text.start) : text.length) - start;
}

static size_t
filler_at(JsonlText text, size_t start)
{
	size_t end = start;

	while (end < text.length && memchr("\x1E", text.start[end], 2))
		end++;
	return end - start;
}

/* Check a piece of whole lines, and return the start of the next line. */
static size_t
check_piece(const JsonlFeed *feed, const JsonlChunk *piece, JsonlText text,
			size_t stop)
{
	JsonlText chunk = {piece->text, piece->length};
	size_t next = piece->offset - piece->filler;

	/* A sanitizer objects if the padding is missing. */
	terminated_copy((JsonlText){chunk.start - JSONL_PADDING,
								chunk.length + 2 * JSONL_PADDING});
	REQUIRE(chunk.length > 0 && chunk.start[chunk.length - 1] == '\n', text);
	for (size_t at = 0; at < chunk.length; at += line_length(chunk, at) + 1)
	{
		JsonlText line = {chunk.start + at, line_length(chunk, at)};
		size_t length;

		REQUIRE(next < stop && next < text.length, text);
		if (at == 0)
		{
			REQUIRE(filler_at(text, next) >= piece->filler, text);
			next += piece->filler;
		}
		length = line_length(text, next);
		REQUIRE(piece->is_cut ?
					length - filler_at(text, next) > feed->max_line :
					length <= feed->max_line + feed->read_size,
				text);
		REQUIRE(same_text(line, (JsonlText){text.start + next,
											piece->is_cut ? JSONL_CUT_LENGTH :
															length}),
				text);
		next += length + 1;
	}
	return next;
}

void
check_line_framer(JsonlText text, unsigned choice)
{
	Stream stream = {.text = text};
	JsonlFeed feed = choose_feed(&stream, choice);
	JsonlLineFramer framer = {0};
	size_t range = choice % 5 ? choice / 5 % (text.length + 1) + 1 : SIZE_MAX;
	size_t next = 0;
	JsonlChunk piece;

	for (size_t start = 0; start < text.length; start += range)
	{
		stream.position = start - (start > 0);
		jsonl_lines_begin(&framer, &feed, start, start + range);
		while (jsonl_lines_next(&framer, &piece))
		{
			REQUIRE(piece.offset - piece.filler == next, text);
			next = check_piece(&feed, &piece, text, start + range);
		}
	}
	REQUIRE(next + filler_at(text, next) >= text.length, text);
}

static void
add_values(Framing *framing, const JsonlChunk *piece, JsonlText text)
{
	const JsonlChunk *chunk = piece;
	const JsonlDocumentValue *record = chunk->values;

	for (size_t at = 0; at < chunk->length; at = record++->end + 1)
	{
		JsonlText value = {text.start + record->offset, record->end - at};
		uint64_t line = 1;

		REQUIRE(record->offset + value.length <= text.length, text);
		REQUIRE(same_text(value, (JsonlText){chunk->text + at, value.length}),
				text);
		REQUIRE(chunk->text[record->end] == '\n', text);
		for (const char *byte = text.start; byte < value.start; byte++)
			line += *byte == '\n';
		REQUIRE(record->line == line, text);
		if (piece->is_cut && record->end + 1 == chunk->length)
			value.length = 0;
		framing->values[framing->count++] = value;
	}
}

static Framing
frame_document(const JsonlFeed *feed, JsonlText text, bool lenient,
			   unsigned choice)
{
	Framing framing = {.values = allocate(text.length * sizeof(JsonlText))};
	JsonlDocumentFramer framer = {0};
	JsonlChunk piece;

	((Stream *) feed->argument)->position = 0;
	jsonl_document_begin(&framer, feed, lenient);
	while (jsonl_document_next(&framer, &piece))
	{
		add_values(&framing, &piece, text);
		if (!lenient && feed->read_size > 3)
			check_chunk(&piece, choice);
	}
	framing.error = framer.error;
	framing.last_line = framer.line;
	return framing;
}

/* One valid value gives itself or, if it is an array, its elements. */
static void
check_valid_document(const Framing *framing, const Value *value,
					 size_t max_line)
{
	JsonlText text = value->text;
	long count = 0;

	for (value = *text.start == '[' ? value->first : value; value;
		 value = value->next, count++)
	{
		size_t length = value->text.length > max_line ? 0 : value->text.length;

		REQUIRE(count < framing->count, text);
		REQUIRE(framing->values[count].start == value->text.start &&
					framing->values[count].length == length,
				text);
	}
	REQUIRE(count == framing->count && !framing->error, text);
}

long
check_document_framer(JsonlText text, unsigned choice)
{
	Stream stream = {.text = text};
	JsonlFeed feed = choose_feed(&stream, choice);
	bool lenient = choice % 4 == 3;
	const Value *value = reference_parse(text);
	Framing pieces = frame_document(&feed, text, lenient, choice);
	Framing whole;

	stream.shortness = 0;
	feed.read_size = text.length + 1;
	whole = frame_document(&feed, text, lenient, choice);
	REQUIRE(pieces.count == whole.count && pieces.error == whole.error &&
				pieces.last_line == whole.last_line,
			text);
	REQUIRE(memcmp(pieces.values, whole.values,
				   whole.count * sizeof(JsonlText)) == 0,
			text);
	if (value)
		check_valid_document(&whole, value, feed.max_line);
	return whole.error ? -1 : whole.count;
}
