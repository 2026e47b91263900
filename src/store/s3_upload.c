/*
 * s3_upload.c
 *	  An object as a sink, which appears whole or not at all.
 *
 * What fits one part is sent in one request at the end.  More goes up in
 * parts, while the next one fills.  If the sink's context ends before it is
 * finished, the upload is aborted, as its parts would be charged for.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "base/address.h"
#include "base/encoding.h"
#include "base/memory.h"
#include "store/http_lookup.h"
#include "store/s3.h"
#include "store/s3_xml.h"

/* Some stores need parts of equal size, so this limits an object's. */
#define PART_SIZE ((size_t) 16 * 1024 * 1024)
#define MOST_PARTS 10000

/* One fills while the others are sent. */
#define BUFFERS 4

typedef struct Part
{
	char *bytes;
	size_t length;
	int number;
	JsonlTransfer *transfer; /* while it is being sent */
} Part;

typedef struct Upload
{
	JsonlSink sink;
	JsonlRemote *remote;
	MemoryContext context;
	JsonlRequest request; /* what all of its requests share */
	bool may_replace;
	const char *mark;
	char *id; /* as a parameter of a query; NULL unless parts are pending */
	Part parts[BUFFERS];
	int parts_sent;
	StringInfoData manifest;
} Upload;

static void
raise_unsound(const Upload *upload, const char *missing)
{
	ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
					errmsg("could not write \"%s\": the answer has no %s",
						   jsonl_printable_name(upload->request.file.path),
						   missing)));
}

static void
begin_parts(Upload *upload)
{
	JsonlRequest request = upload->request;
	JsonlTransfer *transfer;
	const char *id;

	request.method = "POST";
	request.query = "uploads=";
	request.mark = upload->mark;
	request.root = "InitiateMultipartUploadResult";
	transfer = jsonl_transfer(upload->remote, &request);
	id = jsonl_xml_text(transfer->xml, "UploadId");
	if (!id)
		raise_unsound(upload, "UploadId");
	upload->id = psprintf("uploadId=%s", jsonl_percent_encode(id, ""));
	jsonl_end_transfer(transfer);
}

/* Parts are awaited in their order, which the manifest needs. */
static void
await_part(Upload *upload, Part *part)
{
	const char *tag;

	if (!part->transfer)
		return;
	if (!jsonl_await_end(part->transfer))
		jsonl_raise_failure(part->transfer);
	tag = part->transfer->answer.tag;
	if (*tag == '\0' || strpbrk(tag, "<&"))
		raise_unsound(upload, "valid ETag");
	appendStringInfo(&upload->manifest,
					 "<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>",
					 part->number, tag);
	jsonl_end_transfer(part->transfer);
	*part = (Part){part->bytes};
}

static Part *
filling_part(Upload *upload)
{
	return &upload->parts[upload->parts_sent % BUFFERS];
}

static void
send_part(Upload *upload)
{
	MemoryContext caller = MemoryContextSwitchTo(upload->context);
	JsonlRequest request = upload->request;
	Part *part = filling_part(upload);

	if (upload->parts_sent == MOST_PARTS)
		ereport(
			ERROR,
			(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			 errmsg(
				 "could not write \"%s\": it has more than %d parts of %zu bytes",
				 jsonl_printable_name(request.file.path), MOST_PARTS,
				 PART_SIZE),
			 errhint("Export to several objects.")));
	if (!upload->id)
		begin_parts(upload);
	part->number = ++upload->parts_sent;
	request.query = psprintf("partNumber=%d&%s", part->number, upload->id);
	request.body = part->bytes;
	request.body_length = part->length;
	part->transfer = jsonl_start_transfer(upload->remote, &request);
	await_part(upload, filling_part(upload));
	MemoryContextSwitchTo(caller);
}

static void
write_object(JsonlSink *sink, const char *bytes, size_t length)
{
	Upload *upload = (Upload *) sink;

	while (length > 0)
	{
		Part *part;
		size_t count;

		if (filling_part(upload)->length == PART_SIZE)
			send_part(upload);
		part = filling_part(upload);
		if (!part->bytes)
			part->bytes = MemoryContextAlloc(upload->context, PART_SIZE);
		count = Min(length, PART_SIZE - part->length);
		memcpy(part->bytes + part->length, bytes, count);
		part->length += count;
		bytes += count;
		length -= count;
	}
	jsonl_poll_client();
}

/*
 * If the answer to the last request is lost, the store refuses its repetition,
 * as the object exists or the upload does not.
 */
static bool
has_arrived(const Upload *upload, int status)
{
	JsonlRequest request = {.kind = JSONL_REQUEST_PROBE,
							.action = "read",
							.file = upload->request.file};
	JsonlTransfer *probe;
	bool is_ours;

	if (status != JSONL_HTTP_PRECONDITION_FAILED &&
		status != JSONL_HTTP_NOT_FOUND)
		return false;
	/* An empty object has no first byte, and that refusal shows no mark. */
	if (!upload->parts[0].bytes)
	{
		request.kind = JSONL_REQUEST_DOCUMENT;
		request.capacity = JSONL_S3_SHORT_ANSWER;
	}
	probe = jsonl_start_transfer(upload->remote, &request);
	is_ours = jsonl_await_end(probe) &&
			  strcmp(probe->answer.mark, upload->mark) == 0;
	jsonl_end_transfer(probe);
	return is_ours;
}

static void
finish_object(JsonlSink *sink)
{
	Upload *upload = (Upload *) sink;
	JsonlRequest request = upload->request;
	JsonlTransfer *last;

	request.is_exclusive = !upload->may_replace;
	request.mark = upload->id ? NULL : upload->mark;
	if (upload->id)
	{
		send_part(upload);
		for (int i = 0; i < BUFFERS; i++)
			await_part(upload,
					   &upload->parts[(upload->parts_sent + i) % BUFFERS]);
		appendStringInfoString(&upload->manifest,
							   "</CompleteMultipartUpload>");
		request.method = "POST";
		request.query = upload->id;
		request.body = upload->manifest.data;
		request.body_length = upload->manifest.len;
		request.root = "CompleteMultipartUploadResult";
	}
	else if (upload->parts[0].bytes)
	{
		request.body = upload->parts[0].bytes;
		request.body_length = upload->parts[0].length;
	}
	last = jsonl_start_transfer(upload->remote, &request);
	if (!jsonl_await_end(last) && !has_arrived(upload, last->answer.status))
		jsonl_raise_failure(last);
	jsonl_end_transfer(last);
	upload->id = NULL;
}

/* The transfers of its parts have gone already, with their contexts. */
static void
abort_upload(void *argument)
{
	Upload *upload = argument;
	JsonlRequest request = upload->request;

	if (!upload->id)
		return;
	request.method = "DELETE";
	request.action = "abort the upload of";
	request.query = upload->id;
	request.body = NULL;
	jsonl_transfer_quietly(upload->remote, &request);
}

/* Not every store heeds the condition on the last request, so ask first. */
static void
require_absent(JsonlRemote *remote, const char *path)
{
	JsonlEntry entry = {.file.path = path};
	JsonlTransfer *failure = jsonl_probe_file(remote, &entry);

	if (!failure)
		ereport(ERROR, (errcode(ERRCODE_DUPLICATE_FILE),
						errmsg("file \"%s\" already exists",
							   jsonl_printable_name(path))));
	else if (failure->answer.status != JSONL_HTTP_NOT_FOUND &&
			 failure->answer.status != JSONL_HTTP_FORBIDDEN)
		jsonl_raise_failure(failure);
	else
		jsonl_end_transfer(failure);
}

JsonlSink *
jsonl_create_object(JsonlStore *store, const char *path, bool may_replace)
{
	Upload *upload = palloc0(sizeof(Upload));

	if (path[strlen(path) - 1] == '/')
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("\"%s\" is a folder", jsonl_printable_name(path))));
	if (!may_replace)
		require_absent((JsonlRemote *) store, path);
	upload->sink = (JsonlSink){.write = write_object,
							   .finish = finish_object,
							   .batch_size = JSONL_SINK_BATCH_SIZE};
	upload->remote = (JsonlRemote *) store;
	upload->context = CurrentMemoryContext;
	upload->request = (JsonlRequest){.method = "PUT",
									 .action = "write",
									 .file.path = pstrdup(path),
									 .body = "",
									 .capacity = JSONL_S3_SHORT_ANSWER};
	upload->may_replace = may_replace;
	upload->mark = DatumGetCString(
		DirectFunctionCall1(uuid_out, OidFunctionCall0(F_GEN_RANDOM_UUID)));
	initStringInfo(&upload->manifest);
	appendStringInfoString(&upload->manifest, "<CompleteMultipartUpload>");
	jsonl_at_context_end(abort_upload, upload);
	return &upload->sink;
}
