/*
 * text.c
 *	  A file's text as a source that can seek, however it is stored.
 *
 * Reads go through a window, which keeps some of what came before.  A seek
 * beyond it moves a plain file, and makes a decoder run on or start again.
 *
 * The decoders are in a context of their own, which a new start resets.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/content.h"
#include "input/text.h"
#include "store/liveness.h"

#define WINDOW_SIZE ((size_t) 1024 * 1024)

/* More than a framer reads past the end of its range. */
#define KEPT_SIZE ((size_t) 256 * 1024)

typedef struct Text
{
	JsonlSource source;
	JsonlStore *store;
	JsonlFile file;
	MemoryContext context;
	JsonlSource *stored;
	JsonlSource *content; /* it has been read to the window's end */
	bool is_plain;
	bool can_jump;
	bool at_end;
	uint64 wanted_to;

	char *window;
	uint64 start;
	size_t length;
} Text;

static void
open_content(Text *text)
{
	MemoryContext caller = MemoryContextSwitchTo(text->context);
	JsonlLiveness *liveness = text->source.liveness;
	bool must_reopen = text->content && !text->stored->seek;

	if (text->stored->seek)
		text->stored->seek(text->stored, 0, text->wanted_to);
	MemoryContextReset(text->context);
	if (must_reopen)
	{
		text->stored = text->store->open(text->store, &text->file);
		text->stored->liveness = liveness;
	}
	text->content =
		jsonl_open_content(text->stored, liveness->options, &text->is_plain);
	text->can_jump = text->is_plain && text->stored->seek;
	MemoryContextSwitchTo(caller);
}

static void
move_window(Text *text)
{
	text->start = text->can_jump ? text->source.position : 0;
	text->length = 0;
	text->at_end = false;
	if (text->can_jump)
	{
		text->content = text->stored;
		text->stored->seek(text->stored, text->start, text->wanted_to);
		return;
	}
	open_content(text);
}

static void
extend_window(Text *text, uint64 wanted)
{
	size_t count;

	CHECK_FOR_INTERRUPTS();
	if (text->length == WINDOW_SIZE)
	{
		memcpy(text->window, text->window + WINDOW_SIZE - KEPT_SIZE,
			   KEPT_SIZE);
		text->start += WINDOW_SIZE - KEPT_SIZE;
		text->length = KEPT_SIZE;
	}
	count = text->content->read(text->content, text->window + text->length,
								Min(wanted, WINDOW_SIZE - text->length));
	text->length += count;
	text->at_end = count == 0;
}

static size_t
read_text(JsonlSource *source, char *into, size_t size)
{
	Text *text = (Text *) source;
	uint64 position = source->position;
	size_t count;

	if (position < text->start ||
		(text->can_jump && position > text->start + text->length))
		move_window(text);
	while (position >= text->start + text->length)
	{
		if (text->at_end)
			return 0;
		extend_window(text, position + size - (text->start + text->length));
	}
	count = Min(size, text->start + text->length - position);
	memcpy(into, text->window + (position - text->start), count);
	source->position += count;
	return count;
}

static void
seek_text(JsonlSource *source, uint64 offset, uint64 stop)
{
	Text *text = (Text *) source;
	JsonlSource *stored = text->stored;

	source->position = offset;
	text->wanted_to = stop;
	if (stored->seek)
		stored->seek(stored, stored->position, stop);
}

JsonlSource *
jsonl_open_text(JsonlStore *store, const JsonlFile *file, JsonlSource *stored)
{
	Text *text = palloc(sizeof(Text));

	Assert(stored->liveness);
	*text = (Text){.source = {.read = read_text,
							  .seek = seek_text,
							  .name = stored->name,
							  .label = stored->label,
							  .liveness = stored->liveness},
				   .store = store,
				   .file = jsonl_copy_file(file),
				   .stored = stored,
				   .window = palloc(WINDOW_SIZE)};
	text->context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw text", ALLOCSET_SMALL_SIZES);
	open_content(text);
	return &text->source;
}

bool
jsonl_text_is_plain(const JsonlSource *text)
{
	return ((const Text *) text)->is_plain;
}

uint64
jsonl_text_left(JsonlSource *source, uint64 offset)
{
	Text *text = (Text *) source;
	uint64 size = text->stored->size;
	char byte;

	if (text->can_jump)
		return size - Min(offset, size);
	seek_text(source, offset, offset);
	if (read_text(source, &byte, 1) == 0)
		return source->liveness->was_cut;
	return Max(size - Min(text->stored->position, size), 1);
}
