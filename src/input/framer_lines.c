/*
 * framer_lines.c
 *	  Cuts a stream into chunks of whole lines.
 *
 *	buffer:  | handed out | whole lines | start of a line | room to read
 *						  ^ first                         ^ first + length
 */
#include "input/framer.h"

/* The kernel copies fastest between addresses that agree modulo this. */
#define COPY_ALIGNMENT 64

/* Read this far past a range at first: its last line is seldom longer. */
#define OVERREAD 2048

/* The last LF is sought backwards, this many bytes at a time. */
#define STRIDE 128

/* Before holding more of one line than this, look ahead for its end. */
#define LOOK_AHEAD_LENGTH ((size_t) 4 * 1024 * 1024)

static char *
unread(const JsonlLineFramer *framer)
{
	return framer->buffer.bytes + framer->first;
}

static void
consume(JsonlLineFramer *framer, size_t count)
{
	framer->first += count;
	framer->length -= count;
	framer->offset += count;
}

static size_t
size_of_next_read(const JsonlLineFramer *framer)
{
	uint64_t position = framer->offset + framer->length;
	uint64_t wanted = position < framer->stop ?
						  framer->stop - position :
						  framer->filler + framer->length;
	size_t most = framer->feed->read_size;

	return wanted >= most || wanted + OVERREAD >= most ? most :
														 wanted + OVERREAD;
}

static bool
read_more(JsonlLineFramer *framer)
{
	const JsonlFeed *feed = framer->feed;
	size_t size = size_of_next_read(framer);
	size_t first;
	size_t count;

	if (framer->at_end)
		return false;
	jsonl_buffer_reserve(&framer->buffer, &feed->allocator,
						 COPY_ALIGNMENT + framer->length + size);
	first =
		(framer->offset - (uintptr_t) framer->buffer.bytes) % COPY_ALIGNMENT;
	if (first != framer->first)
		memmove(framer->buffer.bytes + first, unread(framer), framer->length);
	framer->first = first;

	count = feed->read(feed->argument, unread(framer) + framer->length, size);
	framer->length += count;
	framer->at_end = count == 0;
	memset(unread(framer) + framer->length, 0, JSONL_PADDING - COPY_ALIGNMENT);
	return count > 0;
}

/* The length up to and with the first LF from "from" on, or 0. */
static size_t
find_line_end(const JsonlLineFramer *framer, size_t from)
{
	const char *found = NULL;

	if (from < framer->length)
		found = memchr(unread(framer) + from, '\n', framer->length - from);
	return found ? found + 1 - unread(framer) : 0;
}

/* Drop the rest of a line, or of the range if that ends first. */
static void
discard_line(JsonlLineFramer *framer)
{
	size_t length;

	while ((length = find_line_end(framer, 0)) == 0)
	{
		consume(framer, framer->length);
		if (framer->offset >= framer->stop || !read_more(framer))
			return;
	}
	consume(framer, length);
}

/* A hole may be larger than any line, so it is never held. */
static void
drop_filler(JsonlLineFramer *framer)
{
	size_t count = jsonl_filler_length(unread(framer), framer->length);

	consume(framer, count);
	framer->filler += count;
}

static void
cut_line(JsonlLineFramer *framer, JsonlChunk *chunk)
{
	size_t length =
		framer->length < JSONL_CUT_LENGTH ? framer->length : JSONL_CUT_LENGTH;

	jsonl_buffer_reserve(&framer->cut, &framer->feed->allocator, length + 1);
	memcpy(framer->cut.bytes, unread(framer), length);
	framer->cut.bytes[length] = '\n';
	*chunk =
		(JsonlChunk){framer->cut.bytes, length + 1, .offset = framer->offset,
					 .filler = framer->filler, .is_cut = true};
	framer->in_others_line = true;
}

/* Hand out every whole line of the range that the buffer holds. */
static void
take_lines(JsonlLineFramer *framer, JsonlChunk *chunk)
{
	uint64_t last_byte =
		framer->stop > framer->offset ? framer->stop - 1 - framer->offset : 0;
	size_t length =
		last_byte < framer->length ? find_line_end(framer, last_byte) : 0;

	if (length == 0)
	{
		length = framer->length;
		while (length > STRIDE &&
			   !memchr(unread(framer) + length - STRIDE, '\n', STRIDE))
			length -= STRIDE;
		while (unread(framer)[length - 1] != '\n')
			length--;
	}
	*chunk = (JsonlChunk){unread(framer), length, .offset = framer->offset,
						  .filler = framer->filler};
	consume(framer, length);
}

void
jsonl_lines_begin(JsonlLineFramer *framer, const JsonlFeed *feed,
				  uint64_t start, uint64_t stop)
{
	/* C allows no arithmetic on a null pointer, not even with zero. */
	jsonl_buffer_reserve(&framer->buffer, &feed->allocator, COPY_ALIGNMENT);
	framer->feed = feed;
	framer->first = framer->length = 0;
	framer->in_others_line = start > 0;
	framer->offset = start - framer->in_others_line;
	framer->stop = stop;
	framer->at_end = framer->added_line_end = false;
}

void
jsonl_lines_pass_cut(JsonlLineFramer *framer)
{
	uint64_t stop = framer->stop;

	framer->stop = UINT64_MAX;
	discard_line(framer);
	framer->stop = stop;
	framer->in_others_line = false;
	framer->added_line_end = framer->at_end;
}

bool
jsonl_lines_next(JsonlLineFramer *framer, JsonlChunk *chunk)
{
	const JsonlFeed *feed = framer->feed;
	bool looked_ahead = !feed->line_fits;
	size_t searched = 0;

	framer->filler = 0;
	if (framer->in_others_line)
		discard_line(framer);
	framer->in_others_line = false;
	if (framer->offset >= framer->stop)
		return false;

	while (find_line_end(framer, searched) == 0)
	{
		bool too_long;

		drop_filler(framer);
		too_long = framer->length > feed->max_line &&
				   framer->length >= JSONL_CUT_LENGTH;
		if (!too_long && !looked_ahead && framer->length > LOOK_AHEAD_LENGTH)
		{
			too_long = !feed->line_fits(feed->argument, framer->offset);
			looked_ahead = true;
		}
		if (too_long)
		{
			cut_line(framer, chunk);
			return true;
		}
		searched = framer->length;
		if (read_more(framer))
			continue;
		if (framer->length == 0)
			return false;
		unread(framer)[framer->length++] = '\n';
		framer->added_line_end = true;
	}
	take_lines(framer, chunk);
	return true;
}
