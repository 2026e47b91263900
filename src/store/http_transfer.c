/*
 * http_transfer.c
 *	  A request to a remote store, carried through faults to its answer.
 *
 *		RUNNING --> DONE
 *		 |   ^  \-> FAILED		which raises only for whoever awaits it
 *		 v   |
 *		RESTING					after a passing fault, or a mended request
 *
 * Each transfer has a memory context, whose end lets go of its connection.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/pmsignal.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"

#include "base/address.h"
#include "base/encoding.h"
#include "base/memory.h"
#include "base/settings.h"
#include "store/http_transfer.h"

/* The rests double, and so add up to between 6 and 13 seconds. */
#define MOST_FAULTS 8
#define FIRST_REST_MS 25

/* A listing's thousand keys of 1,024 bytes, each encoded as three, fit. */
#define LONGEST_DOCUMENT ((size_t) 4 * 1024 * 1024)

/* How long clean-up may hold up an error or a cancel. */
#define CLEAN_UP_MS 1500

static void
release_transfer(void *argument)
{
	JsonlTransfer *transfer = argument;

	jsonl_end_attempt(&transfer->attempt);
	curl_slist_free_all(transfer->headers);
}

JsonlTransfer *
jsonl_start_transfer(JsonlRemote *remote, const JsonlRequest *request)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw transfer", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlTransfer *transfer = palloc0(sizeof(JsonlTransfer));

	if (remote->is_confined &&
		!jsonl_lies_below(request->file.path, remote->store.base))
		jsonl_refuse_way_out(request->file.path);
	transfer->remote = remote;
	transfer->request = *request;
	transfer->context = context;
	transfer->buffer =
		request->buffer ? request->buffer : palloc(request->capacity);
	transfer->offset = request->start;
	if (request->kind == JSONL_REQUEST_DOCUMENT)
		transfer->request.stop = JSONL_UNKNOWN_SIZE;

	/* Callbacks run in reverse, so the client outlasts the attempt. */
	jsonl_hold_client();
	jsonl_at_context_end(release_transfer, transfer);
	jsonl_send_request(transfer);
	MemoryContextSwitchTo(caller);
	return transfer;
}

void
jsonl_end_transfer(JsonlTransfer *transfer)
{
	MemoryContextDelete(transfer->context);
}

static bool
is_passing_result(CURLcode result)
{
	return result == CURLE_COULDNT_CONNECT || result == CURLE_SEND_ERROR ||
		   result == CURLE_RECV_ERROR || result == CURLE_GOT_NOTHING ||
		   result == CURLE_PARTIAL_FILE || result == CURLE_SSL_CONNECT_ERROR ||
		   result == CURLE_OPERATION_TIMEDOUT;
}

/* Request Timeout, Too Many Requests, and the server's own troubles. */
static bool
is_passing_status(int status)
{
	return status == 408 || status == 429 || status == 500 ||
		   (status >= 502 && status <= 504);
}

static JsonlOutcome
judge_broken(JsonlTransfer *transfer)
{
	const JsonlHttpAttempt *attempt = &transfer->attempt;

	/* A proxy's address, which that message quotes, may hold a password. */
	transfer->code =
		attempt->error[0] && attempt->result != CURLE_COULDNT_RESOLVE_PROXY ?
			jsonl_printable_name(pstrdup(attempt->error)) :
			curl_easy_strerror(attempt->result);
	if (attempt->result == CURLE_PEER_FAILED_VERIFICATION)
		transfer->hint =
			"If a private authority signed the certificate, name its file in jsonl_fdw.ca_file.";
	return is_passing_result(attempt->result) ? JSONL_OUTCOME_PASSING :
												JSONL_OUTCOME_FAILED;
}

/* A phrase of more than plain words may echo the request, secrets and all. */
static const char *
describe_status(const JsonlAnswer *answer)
{
	const char *phrase = answer->phrase;
	bool is_plain = *phrase != '\0';

	for (const char *at = phrase; *at; at++)
		is_plain &= *at == ' ' || *at == '-' ||
					((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z');
	return psprintf("HTTP status %d%s%s", answer->status, is_plain ? " " : "",
					is_plain ? phrase : "");
}

/* JSONL_OUTCOME_BY_STATUS stands for success here. */
static JsonlOutcome
judge_attempt(JsonlTransfer *transfer)
{
	const JsonlRequest *request = &transfer->request;
	const JsonlAnswer *answer = &transfer->answer;
	bool has_stop = request->kind == JSONL_REQUEST_CONTENT &&
					request->stop != JSONL_UNKNOWN_SIZE;
	uint64 next = transfer->offset + transfer->length;
	JsonlOutcome outcome;

	transfer->code = answer->problem;
	transfer->reason = transfer->hint = NULL;
	if (answer->is_too_long && request->capacity < LONGEST_DOCUMENT)
	{
		transfer->request.capacity = LONGEST_DOCUMENT;
		transfer->buffer = palloc(LONGEST_DOCUMENT);
		return JSONL_OUTCOME_MENDED;
	}
	if (answer->problem || answer->is_changed)
		return JSONL_OUTCOME_FAILED;
	if (has_stop && next == request->stop)
		return JSONL_OUTCOME_BY_STATUS;
	if (transfer->attempt.result != CURLE_OK && !answer->is_enough)
		return judge_broken(transfer);

	transfer->code = describe_status(answer);
	outcome = transfer->remote->judge(transfer);
	if (outcome != JSONL_OUTCOME_BY_STATUS)
		return outcome;
	if (!jsonl_is_success(answer->status))
		return is_passing_status(answer->status) ? JSONL_OUTCOME_PASSING :
												   JSONL_OUTCOME_FAILED;
	if (request->kind != JSONL_REQUEST_CONTENT ||
		(!has_stop && answer->first >= next &&
		 (answer->size == JSONL_UNKNOWN_SIZE || next >= answer->size)))
		return JSONL_OUTCOME_BY_STATUS;
	transfer->code = "the server's answer ended early";
	return JSONL_OUTCOME_PASSING;
}

/* A stream is of the version that it began with, if that can be told again. */
static bool
can_resume(JsonlTransfer *transfer)
{
	JsonlFile *file = &transfer->request.file;
	const JsonlAnswer *answer = &transfer->answer;

	if (transfer->request.kind != JSONL_REQUEST_CONTENT ||
		transfer->request.stop != JSONL_UNKNOWN_SIZE ||
		transfer->resumed_at > 0 || transfer->offset + transfer->length == 0)
		return true;
	file->tag = answer->tag[0] ? pstrdup(answer->tag) : NULL;
	file->state.modified = answer->modified;
	file->state.size = answer->size;
	if (file->tag || file->state.modified != 0)
		return true;
	transfer->reason =
		"The transfer cannot be resumed, as the server does not name the file's version.";
	return false;
}

/* False if it is time to give up. */
static bool
plan_rest(JsonlTransfer *transfer)
{
	TimestampTz now = GetCurrentTimestamp();
	curl_off_t asked_seconds = 0;
	int64 rest;

	if (transfer->request.kind == JSONL_REQUEST_CONTENT &&
		transfer->offset + transfer->length > transfer->resumed_at)
		transfer->faults = 0;
	if (transfer->faults++ == 0)
		transfer->first_fault = now;
	transfer->detours = 0;
	transfer->detour = NULL;

	/* The clock's last digits keep clients from coming back all at once. */
	rest = (int64) FIRST_REST_MS << (transfer->faults - 1);
	rest += now % rest;
	curl_easy_getinfo(transfer->attempt.handle, CURLINFO_RETRY_AFTER,
					  &asked_seconds);
	rest = Max(rest, Min(asked_seconds, SECS_PER_DAY) * 1000);
	transfer->rest_until = TimestampTzPlusMilliseconds(now, rest);
	return transfer->faults <= MOST_FAULTS &&
		   (jsonl_timeout == 0 ||
			!TimestampDifferenceExceeds(transfer->first_fault,
										transfer->rest_until, jsonl_timeout));
}

static JsonlTransferState
state_after_attempt(JsonlTransfer *transfer)
{
	switch (judge_attempt(transfer))
	{
		case JSONL_OUTCOME_BY_STATUS:
			return JSONL_TRANSFER_DONE;
		case JSONL_OUTCOME_MENDED:
			transfer->detours++;
			transfer->rest_until = 0;
			return JSONL_TRANSFER_RESTING;
		case JSONL_OUTCOME_PASSING:
			if (can_resume(transfer) && plan_rest(transfer))
				return JSONL_TRANSFER_RESTING;
			break;
		case JSONL_OUTCOME_FAILED:
			break;
	}
	return JSONL_TRANSFER_FAILED;
}

void
jsonl_tend_transfer(JsonlTransfer *transfer)
{
	MemoryContext caller = MemoryContextSwitchTo(transfer->context);

	if (transfer->state == JSONL_TRANSFER_RUNNING &&
		!transfer->attempt.is_running)
	{
		transfer->state = state_after_attempt(transfer);
		jsonl_end_attempt(&transfer->attempt);
	}
	if (transfer->state == JSONL_TRANSFER_RESTING &&
		GetCurrentTimestamp() >= transfer->rest_until)
	{
		jsonl_send_request(transfer);
		transfer->state = JSONL_TRANSFER_RUNNING;
	}
	MemoryContextSwitchTo(caller);
}

static bool
is_over(const JsonlTransfer *transfer)
{
	return transfer->state == JSONL_TRANSFER_DONE ||
		   transfer->state == JSONL_TRANSFER_FAILED;
}

static uint64
count_traffic(const JsonlTransfer *transfer)
{
	curl_off_t sent = 0;

	if (transfer->attempt.handle)
		curl_easy_getinfo(transfer->attempt.handle, CURLINFO_SIZE_UPLOAD_T,
						  &sent);
	return transfer->bytes_heard + sent;
}

/* Silence counts only while we listen: a cursor may lie idle for hours. */
bool
jsonl_await_byte(JsonlTransfer *transfer, uint64 offset)
{
	TimestampTz last_heard = 0;
	uint64 traffic = 0;

	for (;;)
	{
		TimestampTz now;

		CHECK_FOR_INTERRUPTS();
		jsonl_tend_transfer(transfer);
		if (offset < transfer->offset + transfer->length)
			return true;
		if (is_over(transfer))
			return transfer->state == JSONL_TRANSFER_DONE;

		now = GetCurrentTimestamp();
		if (last_heard == 0 || transfer->state == JSONL_TRANSFER_RESTING ||
			count_traffic(transfer) != traffic)
			last_heard = now;
		traffic = count_traffic(transfer);
		if (jsonl_timeout > 0 &&
			TimestampDifferenceExceeds(last_heard, now, jsonl_timeout))
			ereport(
				ERROR,
				(errcode(ERRCODE_IO_ERROR),
				 errmsg("could not %s \"%s\": timed out",
						transfer->request.action,
						jsonl_printable_name(transfer->request.file.path)),
				 errdetail("The server was silent for %d ms.", jsonl_timeout),
				 errhint(
					 "The setting jsonl_fdw.timeout decides how long to wait.")));
		if (IsUnderPostmaster && !PostmasterIsAlive())
			proc_exit(1);
		jsonl_wait_for_client();
	}
}

static int
error_code_of(int status)
{
	switch (status)
	{
		case JSONL_HTTP_UNAUTHORIZED:
		case JSONL_HTTP_FORBIDDEN:
			return ERRCODE_INSUFFICIENT_PRIVILEGE;
		case JSONL_HTTP_NOT_FOUND:
			return ERRCODE_UNDEFINED_FILE;
		case JSONL_HTTP_PRECONDITION_FAILED:
			return ERRCODE_DUPLICATE_FILE;
		default:
			return ERRCODE_IO_ERROR;
	}
}

void
jsonl_raise_failure(const JsonlTransfer *transfer)
{
	const JsonlRequest *request = &transfer->request;
	const char *name = jsonl_printable_name(request->file.path);
	int status = transfer->answer.status;

	Assert(transfer->state == JSONL_TRANSFER_FAILED);
	Assert(!transfer->answer.is_changed);
	ereport(ERROR,
			(errcode(error_code_of(status)),
			 errmsg("could not %s \"%s\": %s", request->action, name,
					request->is_exclusive &&
							status == JSONL_HTTP_PRECONDITION_FAILED ?
						"it already exists" :
						transfer->code),
			 transfer->reason ? errdetail_internal("%s", transfer->reason) : 0,
			 transfer->hint ? errhint("%s", transfer->hint) : 0));
}

JsonlTransfer *
jsonl_transfer(JsonlRemote *remote, const JsonlRequest *request)
{
	JsonlTransfer *transfer = jsonl_start_transfer(remote, request);

	if (!jsonl_await_end(transfer))
		jsonl_raise_failure(transfer);
	return transfer;
}

/*
 * The transaction's memory and resource owner may be half gone by now, and
 * hashing needs an owner, so this brings its own.
 */
void
jsonl_transfer_quietly(JsonlRemote *remote, const JsonlRequest *request)
{
	TimestampTz deadline =
		TimestampTzPlusMilliseconds(GetCurrentTimestamp(), CLEAN_UP_MS);
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
	ResourceOwner callers_owner = CurrentResourceOwner;
	ResourceOwner owner = ResourceOwnerCreate(NULL, "jsonl_fdw clean-up");
	JsonlTransfer *transfer;

	CurrentResourceOwner = owner;
	remote->is_cleaning_up = true;
	transfer = jsonl_start_transfer(remote, request);
	while (!is_over(transfer) && GetCurrentTimestamp() < deadline)
	{
		jsonl_wait_for_client();
		jsonl_tend_transfer(transfer);
	}
	if (transfer->state != JSONL_TRANSFER_DONE)
		ereport(LOG_SERVER_ONLY,
				(errmsg("could not %s \"%s\": %s", request->action,
						request->file.path,
						transfer->code ? transfer->code : "timed out")));
	jsonl_end_transfer(transfer);
	remote->is_cleaning_up = false;
	CurrentResourceOwner = callers_owner;
	ResourceOwnerDelete(owner);
	MemoryContextSwitchTo(caller);
}
