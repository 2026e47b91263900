/*
 * http_attempt.c
 *	  One attempt of a transfer: what is sent, and where the answer goes.
 *
 * The functions that receive run inside libcurl, so they neither allocate nor
 * raise.  No byte reaches the buffer before the headers have shown that it is
 * of the right version and place.
 */
#include "postgres.h"

#include "store/http_transfer.h"

#define SOCKET_READ_SIZE ((size_t) 256 * 1024)
#define SOCKET_WRITE_SIZE ((size_t) 1024 * 1024)

/* Hearing a refusal out keeps its connection for the next request. */
#define LONGEST_REFUSAL ((size_t) 1024 * 1024)

/* What a callback returns to end the attempt. */
#define HANG_UP 0

static size_t
hang_up(JsonlAnswer *answer, const char *problem)
{
	answer->problem = problem;
	answer->is_enough = problem == NULL;
	return HANG_UP;
}

/* The value, if the line is that header. */
static const char *
header_value(const char *line, const char *name)
{
	size_t length = strlen(name);

	if (pg_strncasecmp(line, name, length) != 0 || line[length] != ':')
		return NULL;
	return line + length + 1 + strspn(line + length + 1, " \t");
}

/* Such as "bytes 0-99/1234", where a star may stand for the size. */
static void
read_content_range(JsonlAnswer *answer, const char *value)
{
	const char *size = strchr(value, '/');

	if (pg_strncasecmp(value, "bytes ", strlen("bytes ")) != 0 || !size)
		return;
	answer->has_range = true;
	answer->first = strtoull(value + strlen("bytes "), NULL, 10);
	if (size[1] >= '0' && size[1] <= '9')
		answer->size = strtoull(size + 1, NULL, 10);
}

static void
read_header(JsonlAnswer *answer, const char *line)
{
	const char *value;

	if (strncmp(line, "HTTP/", strlen("HTTP/")) == 0)
	{
		value = line + strcspn(line, " ");
		strlcpy(answer->phrase, value + strspn(value, " 0123456789"),
				sizeof(answer->phrase));
	}
	else if ((value = header_value(line, "ETag")) != NULL)
	{
		if (strlen(value) < sizeof(answer->tag))
			strlcpy(answer->tag, value, sizeof(answer->tag));
	}
	else if ((value = header_value(line, "x-amz-bucket-region")) != NULL)
		strlcpy(answer->region, value, sizeof(answer->region));
	else if ((value = header_value(line, JSONL_MARK_HEADER)) != NULL)
		strlcpy(answer->mark, value, sizeof(answer->mark));
	else if ((value = header_value(line, "Content-Range")) != NULL)
		read_content_range(answer, value);
}

static bool
is_other_version(const JsonlAnswer *answer, const JsonlFile *wanted)
{
	if (answer->size != JSONL_UNKNOWN_SIZE &&
		wanted->state.size != JSONL_UNKNOWN_SIZE &&
		answer->size != wanted->state.size)
		return true;
	if (wanted->tag && answer->tag[0] != '\0')
		return strcmp(wanted->tag, answer->tag) != 0;
	return wanted->state.modified != 0 && answer->modified != 0 &&
		   wanted->state.modified != answer->modified;
}

/* False to hang up. */
static bool
end_headers(JsonlTransfer *transfer)
{
	JsonlAnswer *answer = &transfer->answer;
	CURL *handle = transfer->attempt.handle;
	curl_off_t seconds = -1;
	curl_off_t length = -1;
	long status = 0;

	curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(handle, CURLINFO_FILETIME_T, &seconds);
	curl_easy_getinfo(handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
	answer->status = (int) status;
	if (seconds > 0 && seconds < PG_INT64_MAX / JSONL_NANOSECONDS)
		answer->modified = seconds * JSONL_NANOSECONDS;

	/* A server may ignore the range, and send the whole file. */
	if (status != JSONL_HTTP_PARTIAL)
	{
		answer->first = 0;
		answer->size = length >= 0 ? (uint64) length : JSONL_UNKNOWN_SIZE;
	}
	if (transfer->request.kind != JSONL_REQUEST_CONTENT)
		return true;

	answer->is_changed =
		jsonl_is_success(answer->status) ?
			is_other_version(answer, &transfer->request.file) :
			status == JSONL_HTTP_PRECONDITION_FAILED ||
				status == JSONL_HTTP_BAD_RANGE;
	if (status == JSONL_HTTP_PARTIAL &&
		(!answer->has_range || answer->first > transfer->resumed_at))
		answer->problem = "the server sent another range than was asked for";
	else if (status == JSONL_HTTP_PARTIAL &&
			 answer->size == JSONL_UNKNOWN_SIZE &&
			 transfer->request.stop == JSONL_UNKNOWN_SIZE)
		answer->problem =
			"the server sent part of a file without telling its size";
	return !answer->is_changed && !answer->problem;
}

static size_t
receive_header(char *bytes, size_t one, size_t count, void *argument)
{
	JsonlTransfer *transfer = argument;
	char line[512];
	size_t length = Min(count, sizeof(line) - 1);

	transfer->bytes_heard += count;

	/* What follows the final headers is a trailer. */
	if (transfer->answer.status >= JSONL_HTTP_OK)
		return count;
	while (length > 0 && (uint8) bytes[length - 1] <= ' ')
		length--;
	if (length == 0)
		return end_headers(transfer) ? count : HANG_UP;
	memcpy(line, bytes, length);
	line[length] = '\0';
	read_header(&transfer->answer, line);
	return count;
}

static size_t
receive_refusal(JsonlAnswer *answer, const char *bytes, size_t count)
{
	size_t taken =
		Min(count, sizeof(answer->refusal) - answer->refusal_length);

	memcpy(answer->refusal + answer->refusal_length, bytes, taken);
	answer->refusal_length += taken;
	answer->first += count;
	return answer->first > LONGEST_REFUSAL ? hang_up(answer, NULL) : count;
}

static size_t
receive_body(char *bytes, size_t one, size_t count, void *argument)
{
	JsonlTransfer *transfer = argument;
	const JsonlRequest *request = &transfer->request;
	JsonlAnswer *answer = &transfer->answer;
	uint64 next = transfer->offset + transfer->length;
	size_t skipped;
	size_t taken;

	transfer->bytes_heard += count;
	if (!jsonl_is_success(answer->status))
		return receive_refusal(answer, bytes, count);
	if (request->kind == JSONL_REQUEST_PROBE)
	{
		answer->first += count;
		return answer->first > 1 ? hang_up(answer, NULL) : count;
	}
	if (answer->first > next)
		return hang_up(answer, "the server sent only part of its answer");

	skipped = Min(count, next - answer->first);
	taken = Min(count - skipped, request->stop - next);
	if (taken > request->capacity - transfer->length)
	{
		answer->is_too_long = request->kind == JSONL_REQUEST_DOCUMENT;
		if (answer->is_too_long)
			return hang_up(answer, "the server's answer is too long");
		transfer->is_paused = true;
		return CURL_WRITEFUNC_PAUSE;
	}
	memcpy(transfer->buffer + transfer->length, bytes + skipped, taken);
	transfer->length += taken;
	answer->first += count;
	return skipped + taken < count ? hang_up(answer, NULL) : count;
}

void
jsonl_empty_buffer(JsonlTransfer *transfer)
{
	bool was_paused = transfer->is_paused;

	Assert(transfer->request.stop == JSONL_UNKNOWN_SIZE);
	transfer->offset += transfer->length;
	transfer->length = 0;
	transfer->is_paused = false;
	if (was_paused && transfer->attempt.handle)
		curl_easy_pause(transfer->attempt.handle, CURLPAUSE_CONT);
}

/* An empty value keeps libcurl from sending the header by itself. */
void
jsonl_add_header(JsonlTransfer *transfer, const char *name, const char *value)
{
	struct curl_slist *longer =
		curl_slist_append(transfer->headers,
						  psprintf("%s:%s%s", name, *value ? " " : "", value));

	if (!longer)
		ereport(ERROR,
				(errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	transfer->headers = longer;
}

static void
ask_for_content(JsonlTransfer *transfer)
{
	const JsonlRequest *request = &transfer->request;
	unsigned long long first = transfer->resumed_at;
	const char *tag = request->file.tag;

	if (request->stop != JSONL_UNKNOWN_SIZE)
		jsonl_add_header(transfer, "Range",
						 psprintf("bytes=%llu-%llu", first,
								  (unsigned long long) request->stop - 1));
	else if (first > 0)
		jsonl_add_header(transfer, "Range", psprintf("bytes=%llu-", first));

	/* A weak tag never matches, so it is compared only in the answer. */
	if (tag && tag[0] == '"')
		jsonl_add_header(transfer, "If-Match", tag);
}

static void
offer_body(JsonlTransfer *transfer)
{
	const JsonlRequest *request = &transfer->request;
	CURL *handle = transfer->attempt.handle;

	curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE,
					 (curl_off_t) request->body_length);
	curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
	curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE,
					 (long) SOCKET_WRITE_SIZE);
	jsonl_add_header(transfer, "Content-Type", "application/octet-stream");
	jsonl_add_header(transfer, "Expect", "");
	if (request->is_exclusive)
		jsonl_add_header(transfer, "If-None-Match", "*");
}

/* Content goes on from where the last attempt ended; all else starts over. */
void
jsonl_send_request(JsonlTransfer *transfer)
{
	const JsonlRequest *request = &transfer->request;
	CURL *handle;

	jsonl_prepare_attempt(&transfer->attempt);
	handle = transfer->attempt.handle;
	curl_slist_free_all(transfer->headers);
	transfer->headers = NULL;
	transfer->answer = (JsonlAnswer){.size = JSONL_UNKNOWN_SIZE};
	transfer->is_paused = false;
	if (request->kind != JSONL_REQUEST_CONTENT)
		transfer->length = 0;
	transfer->resumed_at = transfer->offset + transfer->length;

	/* Unlike HEAD, this brings a refusal's reason, and suits signed URLs. */
	if (request->kind == JSONL_REQUEST_PROBE)
		jsonl_add_header(transfer, "Range", "bytes=0-0");
	else if (request->kind == JSONL_REQUEST_CONTENT)
		ask_for_content(transfer);
	else if (request->body)
		offer_body(transfer);

	curl_easy_setopt(handle, CURLOPT_URL, transfer->remote->address(transfer));
	curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
	curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
	curl_easy_setopt(handle, CURLOPT_BUFFERSIZE,
					 (long) Max(Min(request->capacity, SOCKET_READ_SIZE),
								CURL_MAX_WRITE_SIZE));
	curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, receive_header);
	curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive_body);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
	jsonl_start_attempt(&transfer->attempt);
}
