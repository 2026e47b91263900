/*
 * content.c
 *	  Tells what a file holds, by reading as much of it as that takes.
 *
 * The values that a file starts with decide between the layouts.  If it starts
 * with something else, any line that opens an object makes it data.  Each file
 * is read in a memory context of its own.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/memory.h"
#include "import/import.h"
#include "input/content.h"
#include "store/listing.h"
#include "json/scanner.h"
#include "json/tokens.h"

#define FIRST_WINDOW ((size_t) 4096)
#define SEARCH_WINDOW ((size_t) 256 * 1024)
#define LARGEST_WINDOW ((size_t) 16 * 1024 * 1024)

/* The layout is judged by this many values or bad lines, or bytes. */
#define ENOUGH_VALUES 32
#define ENOUGH_BYTES ((uint64) 64 * 1024)

/* A value that is cut short fails within this many bytes of the cut. */
#define LONGEST_TOKEN 12

/* How far to look for the colon after an object's first key. */
#define LOOKAHEAD ((size_t) 1024)

/* A NUL-terminated stretch of the file's text. */
typedef struct Window
{
	JsonlSource *source;
	StringInfoData buffer; /* its cursor is the place that was reached */
	bool is_last;
} Window;

/* What a file's first values are like. */
typedef struct Tally
{
	int on_own_line;
	int others; /* those that span lines or share one */
	int bad_lines;
	bool is_cut; /* the latest was too long to see whole */
} Tally;

/* Returns the text that lies ahead: "size" bytes or more, unless it ends. */
static JsonlText
look_ahead(Window *window, size_t size)
{
	StringInfo buffer = &window->buffer;

	CHECK_FOR_INTERRUPTS();
	if ((size_t) (buffer->len - buffer->cursor) < size && !window->is_last)
	{
		buffer->len -= buffer->cursor;
		memmove(buffer->data, buffer->data + buffer->cursor, buffer->len);
		buffer->cursor = 0;
		if (window->source->position > ENOUGH_BYTES)
			size = Max(size, SEARCH_WINDOW);
		enlargeStringInfo(buffer, (int) (2 * size) - buffer->len);
		while ((size_t) buffer->len < size && !window->is_last)
		{
			size_t count = window->source->read(window->source,
												buffer->data + buffer->len,
												2 * size - buffer->len);

			buffer->len += (int) count;
			window->is_last = count == 0;
		}
		buffer->data[buffer->len] = '\0';
	}
	return (JsonlText){buffer->data + buffer->cursor,
					   buffer->len - buffer->cursor};
}

/* Pass what readers pass before a value.  True if that includes a line end. */
static bool
pass_filler(Window *window)
{
	bool ends_line = false;

	for (;;)
	{
		JsonlText text = look_ahead(window, 3);
		size_t count = jsonl_lead_in_length(text.start, text.length);

		while (count < text.length && jsonl_is_space(text.start[count]))
			ends_line |= text.start[count++] == '\n';
		window->buffer.cursor += (int) count;
		if (count == 0)
			return ends_line || text.length == 0;
	}
}

static void
pass_line(Window *window)
{
	const char *end = NULL;
	JsonlText text;

	while (!end && (text = look_ahead(window, 1)).length > 0)
	{
		end = memchr(text.start, '\n', text.length);
		window->buffer.cursor +=
			end ? (int) (end - text.start) : (int) text.length;
	}
	pass_filler(window);
}

/* Not [section] or {{ template }}, but perhaps broken or lenient JSON. */
static bool
opens_an_object(Window *window, bool needs_colon)
{
	const char *at = look_ahead(window, LOOKAHEAD).start;

	if (*at != '{')
		return false;
	at += 1 + strspn(at + 1, " \t\r\n");
	if (*at != '"' && *at != '\'')
		return false;
	at += 1 + strcspn(at + 1, *at == '"' ? "\"\n" : "'\n");
	return !needs_colon ||
		   (*at && *at != '\n' && at[1 + strspn(at + 1, " \t")] == ':');
}

/* The value ahead, or as much of it as will be seen; empty if it is broken. */
static JsonlText
next_value(Window *window, JsonlScanner *scanner, Tally *tally)
{
	for (size_t size = FIRST_WINDOW;; size *= 4)
	{
		JsonlText text = look_ahead(window, size);
		bool is_all = text.length < size;
		JsonlScannedLines *scanned;

		text.length = Min(text.length, size);
		scanned = jsonl_scanner_scan_copy(scanner, text);
		if (scanned->status[0] == JSONL_OK ||
			scanned->status[0] == JSONL_TRAILING_TEXT)
			return (JsonlText){text.start,
							   jsonl_value_end(scanned->text) - scanned->text};
		if (is_all || scanned->error_at[0] + LONGEST_TOKEN < text.length)
			return (JsonlText){text.start, 0};
		tally->is_cut =
			size >= LARGEST_WINDOW ||
			(size >= ENOUGH_BYTES && memchr(text.start, '\n', text.length));
		if (tally->is_cut)
			return text;
	}
}

/* Count a line's values.  One followed by anything else is just a bad line. */
static void
tally_line(Window *window, JsonlScanner *scanner, Tally *tally)
{
	bool spans_lines = false;
	int count = 0;

	do
	{
		JsonlText value = next_value(window, scanner, tally);

		if (value.length == 0 || (count > 0 && *value.start != '{'))
		{
			if (count > 1)
				tally->others += count;
			else
				tally->bad_lines++;
			pass_line(window);
			return;
		}
		count++;
		spans_lines |= memchr(value.start, '\n', value.length) != NULL;
		window->buffer.cursor += (int) value.length;
	} while (!tally->is_cut && !pass_filler(window) && count < ENOUGH_VALUES);
	if (count == 1 && !spans_lines)
		tally->on_own_line++;
	else
		tally->others += count;
}

static JsonlContent
judge(Window *window, const char *path)
{
	JsonlAllocator allocator = jsonl_context_allocator(CurrentMemoryContext);
	JsonlScanner *scanner =
		jsonl_scanner_create(jsonl_paths_create(&allocator, 0), false);
	JsonlPromise promise = jsonl_promise_of_name(path);
	Tally tally = {0};
	JsonlText head;
	bool is_data;
	char first;

	pass_filler(window);
	head = look_ahead(window, FIRST_WINDOW);
	if (head.length == 0)
		return JSONL_HOLDS_NOTHING;
	first = *head.start;

	/* Under a name like a.jsonl, a bad first line is just a bad line. */
	is_data = promise >= JSONL_NAMED_JSON &&
			  (first == '[' || memchr(head.start, '{', head.length));
	is_data |= opens_an_object(window, false);
	tally_line(window, scanner, &tally);
	if (tally.bad_lines > 0 || !jsonl_is_opening(first))
	{
		is_data |= promise >= JSONL_NAMED_JSON && tally.bad_lines == 0;
		while (!is_data && promise != JSONL_NAMED_OTHER_FORMAT &&
			   look_ahead(window, 1).length > 0)
		{
			is_data = opens_an_object(window, true);
			pass_line(window);
		}
		return is_data ? JSONL_HOLDS_LINES : JSONL_HOLDS_OTHER;
	}
	if (promise == JSONL_NAMED_JSON && tally.on_own_line == 1 &&
		(tally.is_cut || (first == '[' && look_ahead(window, 1).length == 0)))
		return first == '[' ? JSONL_HOLDS_ARRAY : JSONL_HOLDS_DOCUMENT;

	/* Only a file that may be a document is worth a long look. */
	while (!tally.is_cut && look_ahead(window, 1).length > 0 &&
		   tally.on_own_line + tally.others + tally.bad_lines <
			   ENOUGH_VALUES &&
		   (tally.others > 0 || window->source->position < ENOUGH_BYTES))
		tally_line(window, scanner, &tally);

	/* A document would stop at a bad line, so those count double. */
	return tally.others >= tally.on_own_line + 2 * tally.bad_lines ?
			   JSONL_HOLDS_DOCUMENT :
			   JSONL_HOLDS_LINES;
}

typedef struct Question
{
	const JsonlOptions *options;
	JsonlStore *store;
	const JsonlFile *file;
	JsonlContent content;
} Question;

static void
open_and_judge(void *argument)
{
	Question *question = argument;
	JsonlSource *stored =
		question->store->open(question->store, question->file);
	bool is_plain;
	Window window = {jsonl_open_content(stored, question->options, &is_plain)};

	initStringInfo(&window.buffer);
	question->content = judge(&window, question->file->path);
}

JsonlContent
jsonl_judge_content(const JsonlOptions *options, JsonlStore *store,
					const JsonlFile *file)
{
	Question question = {options, store, file, JSONL_HOLDS_UNKNOWN};

	jsonl_attempt_and_free(open_and_judge, &question);
	return question.content;
}
