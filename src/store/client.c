/*
 * client.c
 *	  The protocol's COPY messages, for STDIN and STDOUT.
 *
 * Both ends live in the memory context that was current when they were
 * opened.  The source holds no more than one message of the client's.
 */
#include "postgres.h"

#include "libpq/libpq.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "store/client.h"

#define COPY_IN_RESPONSE 'G'
#define COPY_OUT_RESPONSE 'H'
#define COPY_DATA 'd'
#define COPY_DONE 'c'
#define COPY_FAIL 'f'
#define FLUSH 'H'
#define SYNC 'S'

/* Enough of a stream to tell whether it is compressed. */
#define MAGIC_SIZE 4

typedef struct Client
{
	JsonlSource source;
	StringInfoData message;

	/*
	 * Bytes from "cursor" to "cleared" are ready to be read.  The few after
	 * those wait for the next message to show what they are.
	 */
	StringInfoData data;
	int cleared;

	bool is_kind_known;
	bool is_compressed;
	bool is_inside_line;
	bool is_done;
} Client;

/*
 * Announce text with one column.  Binary would keep psql from damaging
 * compressed files, but also from seeing the \. that ends data in a script.
 */
static void
begin_transfer(char response)
{
	StringInfoData message;

	pq_beginmessage(&message, response);
	pq_sendbyte(&message, 0);
	pq_sendint16(&message, 1);
	pq_sendint16(&message, 0);
	pq_endmessage(&message);
}

static void
report_lost_client(void)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_CONNECTION_FAILURE),
		 errmsg(
			 "unexpected EOF on client connection with an open transaction")));
}

/* Returns its type.  A cancel in mid-message would lose our place. */
static int
receive_message(StringInfo message)
{
	int type;

	HOLD_CANCEL_INTERRUPTS();
	pq_startmsgread();
	type = pq_getbyte();
	if (type == EOF)
		report_lost_client();
	if (type != COPY_DATA && type != COPY_DONE && type != COPY_FAIL &&
		type != FLUSH && type != SYNC)
		ereport(
			ERROR,
			(errcode(ERRCODE_PROTOCOL_VIOLATION),
			 errmsg("unexpected message type 0x%02X during COPY from stdin",
					type)));
	if (pq_getmessage(message, type == COPY_DATA ? PQ_LARGE_MESSAGE_LIMIT :
												   PQ_SMALL_MESSAGE_LIMIT))
		report_lost_client();
	RESUME_CANCEL_INTERRUPTS();
	CHECK_FOR_INTERRUPTS();
	return type;
}

/* False at the end.  Drivers may send Flush or Sync, unaware of the COPY. */
static bool
receive_data(StringInfo message)
{
	int type;

	do
		type = receive_message(message);
	while (type == FLUSH || type == SYNC);
	if (type == COPY_FAIL)
		ereport(ERROR, (errcode(ERRCODE_QUERY_CANCELED),
						errmsg("COPY from stdin failed: %s",
							   pq_getmsgstring(message))));
	return type == COPY_DATA;
}

typedef enum Marker
{
	MARKER_ABSENT,
	MARKER_UNDECIDED,
	MARKER_PRESENT
} Marker;

/* Whether a line is \. alone, given all that has come from its start on. */
static Marker
match_marker(const char *line, size_t length, bool is_done)
{
	if (line[0] != '\\')
		return MARKER_ABSENT;
	if (strncmp(line, "\\.\n", 3) == 0 || strncmp(line, "\\.\r\n", 4) == 0)
		return MARKER_PRESENT;
	if (length > 3 || memcmp(line, "\\.\r", length) != 0)
		return MARKER_ABSENT;
	if (!is_done)
		return MARKER_UNDECIDED;
	return length > 1 ? MARKER_PRESENT : MARKER_ABSENT;
}

/* Clear the text that surely comes before any \. line. */
static void
clear_text(Client *client)
{
	const char *at = client->data.data + client->cleared;
	const char *end = client->data.data + client->data.len;
	Marker marker = MARKER_ABSENT;

	while (at < end)
	{
		const char *line_end;

		if (!client->is_inside_line)
			marker = match_marker(at, end - at, client->is_done);
		if (marker != MARKER_ABSENT)
			break;
		line_end = memchr(at, '\n', end - at);
		client->is_inside_line = !line_end;
		at = line_end ? line_end + 1 : end;
	}
	client->cleared = (int) (at - client->data.data);

	/* The client may yet report a failure, so hear it out. */
	while (marker == MARKER_PRESENT && !client->is_done)
		client->is_done = !receive_data(&client->message);
}

/* Call this when all the cleared bytes have been read. */
static void
refill(Client *client)
{
	StringInfo data = &client->data;

	data->len -= client->cleared;
	memmove(data->data, data->data + client->cleared, data->len + 1);
	data->cursor = client->cleared = 0;

	client->is_done = !receive_data(&client->message);
	if (!client->is_done)
		appendBinaryStringInfo(data, client->message.data,
							   client->message.len);
	if (!client->is_kind_known)
	{
		if (data->len < MAGIC_SIZE && !client->is_done)
			return;
		client->is_compressed = jsonl_looks_compressed(data->data, data->len);
		client->is_kind_known = true;
	}
	if (client->is_compressed)
		client->cleared = data->len;
	else
		clear_text(client);
}

/* Messages may be as short as a line, so gather them into a full read. */
static size_t
read_client(JsonlSource *source, char *into, size_t size)
{
	Client *client = (Client *) source;
	StringInfo data = &client->data;
	size_t filled = 0;

	while (filled < size)
	{
		size_t ready = client->cleared - data->cursor;
		size_t count = Min(ready, size - filled);

		if (count == 0 && client->is_done)
			break;
		if (count == 0)
			refill(client);
		memcpy(into + filled, data->data + data->cursor, count);
		data->cursor += (int) count;
		filled += count;
	}
	source->position += filled;
	return filled;
}

JsonlSource *
jsonl_open_client(void)
{
	Client *client = palloc0(sizeof(Client));

	client->source =
		(JsonlSource){.read = read_client, .name = "STDIN", .label = "STDIN"};
	initStringInfo(&client->message);
	initStringInfo(&client->data);
	begin_transfer(COPY_IN_RESPONSE);
	pq_flush();
	return &client->source;
}

bool
jsonl_client_is_compressed(const JsonlSource *client)
{
	return ((const Client *) client)->is_compressed;
}

/* A lost client is noticed at the next check for interrupts. */
static void
write_to_client(JsonlSink *sink, const char *bytes, size_t length)
{
	(void) pq_putmessage(COPY_DATA, bytes, length);
}

static void
finish_client(JsonlSink *sink)
{
	pq_putemptymessage(COPY_DONE);
}

JsonlSink *
jsonl_open_client_sink(void)
{
	JsonlSink *sink = palloc(sizeof(JsonlSink));

	/* The protocol promises one message for each row. */
	*sink = (JsonlSink){write_to_client, finish_client, .batch_size = 1};
	begin_transfer(COPY_OUT_RESPONSE);
	return sink;
}
