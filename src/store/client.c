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

/*
 * Enough of the end of a stream to tell whether its last line is the marker,
 * and of its start to tell whether it is compressed.
 */
#define HELD_BACK ((int) sizeof("\n\\.\r\n") - 1)

typedef struct Client
{
	JsonlSource source;
	StringInfoData message;

	/*
	 * Bytes from "cursor" to "cleared" are ready to be read.  The few after
	 * those wait for the next message to show whether they are the last.
	 */
	StringInfoData data;
	int cleared;

	bool is_kind_known;
	bool is_compressed;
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

/*
 * psql may send the \. that ends the data in a script.  Gives the length of
 * the stream's end without it.  Anywhere else it is a line like any other.
 */
static int
length_before_marker(const char *text, int length)
{
	int end = length;

	if (end > 0 && text[end - 1] == '\n')
		end--;
	if (end > 0 && text[end - 1] == '\r')
		end--;
	if (end >= 2 && memcmp(text + end - 2, "\\.", 2) == 0 &&
		(end == 2 || text[end - 3] == '\n'))
		return end - 2;
	return length;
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
		if (data->len < HELD_BACK && !client->is_done)
			return;
		client->is_compressed = jsonl_is_gzip(data->data, data->len) ||
								jsonl_is_zstd(data->data, data->len);
		client->is_kind_known = true;
	}
	if (!client->is_done)
		client->cleared = data->len - HELD_BACK;
	else if (client->is_compressed)
		client->cleared = data->len;
	else
		client->cleared = length_before_marker(data->data, data->len);
	Assert(client->cleared >= 0);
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
