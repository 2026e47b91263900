/*
 * http_read.c
 *	  Reading the files of a remote store, ahead of the scan.
 *
 * A store has a queue of spans, in the order in which they will be read:
 *
 *		[being read] [fetching] ... [fetching] [waiting for room]
 *
 * expect() adds at the back, and a read that no span covers adds at the front.
 * A read drops the spans before its own.  A long span is fetched a piece at a
 * time.  The room starts small and grows with what has been read, so that a
 * LIMIT fetches little and a long scan hides the latency.  A reader that is
 * sure to go on has all the room at once.
 *
 * The queue only saves time, so any span may be dropped.  It lives in the
 * context in which the store was opened.  A file of unknown size passes it by,
 * and is streamed in the context of its source.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "utils/timestamp.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "store/http_read.h"
#include "store/liveness.h"

#define KILOBYTE UINT64CONST(1024)
#define MEGABYTE (1024 * KILOBYTE)

/* What is fetched past a range, for the rest of its last line. */
#define SLACK (64 * KILOBYTE)

#define SMALLEST_PIECE (256 * KILOBYTE)
#define LARGEST_PIECE (4 * MEGABYTE)

/* Large pieces get buffers of one size, so that each can serve the next. */
#define LARGE_BUFFER (LARGEST_PIECE + LARGEST_PIECE / 16)

#define STREAM_BUFFER (512 * KILOBYTE)
#define ROOM_OF_STORE (48 * MEGABYTE)
#define ROOM_OF_PROCESS (96 * MEGABYTE)

/* How much faster than the reading the room grows. */
#define GROWTH 8
#define FIRST_TRANSFERS 4

/* A queue that is not read for this long gives way to others. */
#define IDLE_MS 100

typedef struct Span
{
	JsonlFile file;
	uint64 start;
	uint64 stop;
	JsonlTransfer *transfer; /* NULL while it waits for room */
} Span;

typedef struct Load
{
	int transfers;
	uint64 bytes;
} Load;

typedef struct JsonlReadAhead
{
	JsonlRemote *remote;
	MemoryContext context;
	List *spans;
	Load fetching;
	Load read;	 /* so far */
	char *spare; /* a large buffer, kept only while there are spans */
	char *last_expected;
	TimestampTz last_read;
	dlist_node node;
} JsonlReadAhead;

typedef struct RemoteSource
{
	JsonlSource source;
	JsonlReadAhead *queue;
	JsonlFile file;
	uint64 wanted_to; /* as the last seek said */
	JsonlTransfer *stream;
} RemoteSource;

static dlist_head all_queues = DLIST_STATIC_INIT(all_queues);
static Load process_load;

static void
add_load(JsonlReadAhead *queue, int transfers, uint64 bytes)
{
	queue->fetching.transfers += transfers;
	queue->fetching.bytes += bytes;
	process_load.transfers += transfers;
	process_load.bytes += bytes;
}

static Span *
add_span(JsonlReadAhead *queue, int place, const JsonlFile *file, uint64 start,
		 uint64 stop)
{
	MemoryContext caller = MemoryContextSwitchTo(queue->context);
	Span *span = palloc(sizeof(Span));

	*span = (Span){jsonl_copy_file(file), start, Min(stop, file->state.size)};
	Assert(span->start < span->stop);
	queue->spans = list_insert_nth(queue->spans, place, span);
	MemoryContextSwitchTo(caller);
	return span;
}

/* The first use of new memory costs about as much as receiving into it. */
static void
keep_spare(JsonlReadAhead *queue, char *buffer)
{
	if (queue->spare)
	{
		pfree(queue->spare);
		process_load.bytes -= LARGE_BUFFER;
	}
	queue->spare = buffer;
	process_load.bytes += buffer ? LARGE_BUFFER : 0;
}

static char *
take_large_buffer(JsonlReadAhead *queue)
{
	char *buffer = queue->spare;

	if (!buffer)
		return MemoryContextAlloc(queue->context, LARGE_BUFFER);
	queue->spare = NULL;
	process_load.bytes -= LARGE_BUFFER;
	return buffer;
}

static void
drop_first_span(JsonlReadAhead *queue)
{
	Span *span = linitial(queue->spans);

	if (span->transfer)
	{
		char *buffer = span->transfer->request.buffer;

		add_load(queue, -1, -(uint64) span->transfer->request.capacity);
		jsonl_end_transfer(span->transfer);
		if (buffer)
			keep_spare(queue, buffer);
	}
	queue->spans = list_delete_first(queue->spans);
	if (queue->spans == NIL)
		keep_spare(queue, NULL);
	pfree(unconstify(char *, span->file.path));
	if (span->file.tag)
		pfree(unconstify(char *, span->file.tag));
	pfree(span);
}

static bool
process_is_full(void)
{
	return process_load.transfers >= 2 * JSONL_MOST_CONNECTIONS ||
		   process_load.bytes >= ROOM_OF_PROCESS;
}

/* A plan may hold thousands of scans that have stopped short of their end. */
static void
drop_idle_spans(const JsonlReadAhead *busy)
{
	TimestampTz now = GetCurrentTimestamp();
	dlist_iter each;

	dlist_foreach(each, &all_queues)
	{
		JsonlReadAhead *queue =
			dlist_container(JsonlReadAhead, node, each.cur);

		if (queue == busy ||
			!TimestampDifferenceExceeds(queue->last_read, now, IDLE_MS))
			continue;
		while (queue->spans != NIL)
			drop_first_span(queue);
	}
}

static bool
has_room(const JsonlReadAhead *queue)
{
	if (queue->fetching.transfers >=
			Min(FIRST_TRANSFERS + GROWTH * queue->read.transfers,
				JSONL_MOST_CONNECTIONS) ||
		queue->fetching.bytes >=
			Min(SMALLEST_PIECE + GROWTH * queue->read.bytes, ROOM_OF_STORE))
		return false;
	if (process_is_full())
		drop_idle_spans(queue);
	return !process_is_full();
}

/* Start on the span's first piece, and leave the rest as the next span. */
static void
fetch_span(JsonlReadAhead *queue, int place)
{
	Span *span = list_nth(queue->spans, place);
	uint64 piece = process_is_full() ?
					   SLACK :
					   Min(SMALLEST_PIECE + queue->read.bytes, LARGEST_PIECE);
	MemoryContext caller = MemoryContextSwitchTo(queue->context);
	JsonlRequest request = {.kind = JSONL_REQUEST_CONTENT, .action = "read"};

	if (span->stop - span->start > piece + piece / 16)
	{
		add_span(queue, place + 1, &span->file, span->start + piece,
				 span->stop);
		span->stop = span->start + piece;
	}
	request.file = span->file;
	request.start = span->start;
	request.stop = span->stop;
	request.capacity = span->stop - span->start;
	if (request.capacity > LARGE_BUFFER / 2)
	{
		request.capacity = LARGE_BUFFER;
		request.buffer = take_large_buffer(queue);
	}
	span->transfer = jsonl_start_transfer(queue->remote, &request);
	add_load(queue, 1, request.capacity);
	MemoryContextSwitchTo(caller);
}

/* Keep the fetches going.  False if a span still waits for room. */
static bool
fetch_ahead(JsonlReadAhead *queue)
{
	for (int i = 0; i < list_length(queue->spans); i++)
	{
		Span *span = list_nth(queue->spans, i);

		if (span->transfer)
			jsonl_tend_transfer(span->transfer);
		else if (has_room(queue))
			fetch_span(queue, i);
		else
			return false;
	}
	return true;
}

static bool
expect_range(JsonlStore *store, const JsonlFile *file, uint64 start,
			 uint64 stop, bool is_sure)
{
	JsonlReadAhead *queue = ((JsonlRemote *) store)->read_ahead;

	if (is_sure && queue->read.bytes == 0)
		queue->read = (Load){FIRST_TRANSFERS, ROOM_OF_STORE / GROWTH};

	/* A server might give up on a stream that waits, so none starts early. */
	if (file->state.size == JSONL_UNKNOWN_SIZE || start >= file->state.size)
		return true;
	if (!fetch_ahead(queue) || !has_room(queue))
		return false;
	if (strcmp(queue->last_expected, file->path) != 0)
	{
		/* Whoever opens a file looks at its first bytes. */
		if (start > 0)
			add_span(queue, list_length(queue->spans), file, 0,
					 Min(start, KILOBYTE));
		pfree(queue->last_expected);
		queue->last_expected = MemoryContextStrdup(queue->context, file->path);
	}
	add_span(queue, list_length(queue->spans), file, start,
			 Min(Max(start, stop), file->state.size) + SLACK);
	fetch_ahead(queue);
	return true;
}

static bool
is_same_version(const JsonlFile *left, const JsonlFile *right)
{
	return left->state.size == right->state.size &&
		   left->state.modified == right->state.modified &&
		   strcmp(left->path, right->path) == 0 &&
		   strcmp(left->tag ? left->tag : "", right->tag ? right->tag : "") ==
			   0;
}

/* Bring a span that holds the source's position to the front. */
static Span *
find_span(const RemoteSource *reader)
{
	JsonlReadAhead *queue = reader->queue;
	uint64 offset = reader->source.position;
	uint64 stop = reader->wanted_to + SLACK;
	ListCell *cell;

	/* Whoever has read this far past what they wanted will read further. */
	if (offset >= reader->wanted_to)
		stop = offset + SLACK + GROWTH * (offset - reader->wanted_to);
	foreach(cell, queue->spans)
	{
		Span *span = lfirst(cell);

		if (offset >= span->stop ||
			!is_same_version(&span->file, &reader->file))
			continue;
		if (offset < span->start)
		{
			stop = Min(stop, span->start);
			continue;
		}
		while (linitial(queue->spans) != span)
			drop_first_span(queue);
		if (!span->transfer)
			span->start = offset;
		return span;
	}
	return add_span(queue, 0, &reader->file, offset, stop);
}

static size_t
take_bytes(JsonlSource *source, JsonlTransfer *transfer, char *into,
		   size_t size)
{
	size_t skipped = source->position - transfer->offset;
	size_t count;

	jsonl_poll_client();
	if (!jsonl_await_byte(transfer, source->position))
	{
		if (transfer->answer.is_changed)
			jsonl_raise_changed(source->liveness, source->label, "replaced");
		jsonl_raise_failure(transfer);
	}
	Assert(skipped <= transfer->length);
	count = Min(size, transfer->length - skipped);
	memcpy(into, transfer->buffer + skipped, count);
	source->position += count;
	return count;
}

static size_t
read_stream(JsonlSource *source, char *into, size_t size)
{
	JsonlTransfer *stream = ((RemoteSource *) source)->stream;

	if (source->position == stream->offset + stream->length)
		jsonl_empty_buffer(stream);
	return take_bytes(source, stream, into, size);
}

static size_t
read_spans(JsonlSource *source, char *into, size_t size)
{
	RemoteSource *reader = (RemoteSource *) source;
	JsonlReadAhead *queue = reader->queue;
	size_t count;
	Span *span;

	if (source->position >= source->size)
		return 0;
	span = find_span(reader);
	if (!span->transfer)
		fetch_span(queue, 0);
	fetch_ahead(queue);
	count = take_bytes(source, span->transfer, into, size);
	queue->read.bytes += count;
	queue->last_read = GetCurrentTimestamp();
	if (source->position == span->stop)
	{
		drop_first_span(queue);
		queue->read.transfers =
			Min(queue->read.transfers + 1, JSONL_MOST_CONNECTIONS);
	}
	return count;
}

static void
seek_spans(JsonlSource *source, uint64 offset, uint64 stop)
{
	RemoteSource *reader = (RemoteSource *) source;

	source->position = offset;
	reader->wanted_to = Min(Max(offset, stop), reader->file.state.size);
}

static JsonlSource *
open_remote(JsonlStore *store, const JsonlFile *file)
{
	RemoteSource *reader = palloc0(sizeof(RemoteSource));

	reader->queue = ((JsonlRemote *) store)->read_ahead;
	reader->file = jsonl_copy_file(file);
	reader->source.name = jsonl_printable_name(reader->file.path);
	reader->source.label = psprintf("file \"%s\"", reader->source.name);
	if (file->state.size == JSONL_UNKNOWN_SIZE)
	{
		/* A page that is made on demand is new each time, so any will do. */
		JsonlRequest request = {.kind = JSONL_REQUEST_CONTENT,
								.action = "read",
								.file.path = reader->file.path,
								.file.state.size = JSONL_UNKNOWN_SIZE,
								.stop = JSONL_UNKNOWN_SIZE,
								.capacity = STREAM_BUFFER};

		reader->source.read = read_stream;
		reader->stream = jsonl_start_transfer((JsonlRemote *) store, &request);
	}
	else
	{
		reader->source.read = read_spans;
		reader->source.seek = seek_spans;
		reader->source.size = file->state.size;
	}
	return &reader->source;
}

/* The transfers have gone already, with their contexts. */
static void
forget_queue(void *argument)
{
	JsonlReadAhead *queue = argument;

	add_load(queue, -queue->fetching.transfers, -queue->fetching.bytes);
	keep_spare(queue, NULL);
	dlist_delete(&queue->node);
}

void
jsonl_init_remote(JsonlRemote *remote)
{
	JsonlReadAhead *queue = palloc0(sizeof(JsonlReadAhead));

	queue->remote = remote;
	queue->context = CurrentMemoryContext;
	queue->last_expected = pstrdup("");
	jsonl_at_context_end(forget_queue, queue);
	dlist_push_tail(&all_queues, &queue->node);
	jsonl_hold_client();

	remote->read_ahead = queue;
	remote->store.open = open_remote;
	remote->store.expect = expect_range;
	remote->store.is_remote = true;
}
