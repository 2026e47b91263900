/*
 * http_transfer.h
 *	  A request to a remote store, carried through faults to its answer.
 */
#ifndef JSONL_HTTP_TRANSFER_H
#define JSONL_HTTP_TRANSFER_H

#include "datatype/timestamp.h"

#include "store/http_client.h"
#include "store/store.h"

#define JSONL_NANOSECONDS INT64CONST(1000000000)

/* By this an upload knows the object that it made. */
#define JSONL_MARK_HEADER "x-amz-meta-jsonl-upload"

typedef enum JsonlHttpStatus
{
	JSONL_HTTP_OK = 200,
	JSONL_HTTP_PARTIAL = 206,
	JSONL_HTTP_BAD_REQUEST = 400,
	JSONL_HTTP_UNAUTHORIZED = 401,
	JSONL_HTTP_FORBIDDEN = 403,
	JSONL_HTTP_NOT_FOUND = 404,
	JSONL_HTTP_PRECONDITION_FAILED = 412,
	JSONL_HTTP_BAD_RANGE = 416
} JsonlHttpStatus;

typedef enum JsonlRequestKind
{
	JSONL_REQUEST_DOCUMENT, /* a whole answer */
	JSONL_REQUEST_PROBE,	/* a file's size and version */
	JSONL_REQUEST_CONTENT	/* some of a file's bytes */
} JsonlRequestKind;

/* What it points to must last as long as the transfer. */
typedef struct JsonlRequest
{
	JsonlRequestKind kind;
	const char *method; /* NULL for GET */
	const char *action; /* completes "could not" */
	JsonlFile file;		/* for content, with the version that is wanted */
	const char *query;	/* encoded and sorted, or NULL */
	bool is_for_bucket; /* the file's path is only for messages */
	bool is_exclusive;	/* refused if the file exists */
	const char *mark;	/* for the object that it makes, or NULL */
	const char *body;
	size_t body_length;
	const char *root; /* of the XML that a sound answer holds, or NULL */

	/* With no known stop, the content streams through the buffer. */
	uint64 start;
	uint64 stop;
	size_t capacity;
	char *buffer; /* of that capacity, or NULL to have one made */
} JsonlRequest;

/* What the last attempt brought, apart from a sound body. */
typedef struct JsonlAnswer
{
	int status; /* 0 until the headers are complete */
	char phrase[64];
	char tag[256];
	char region[64];
	char mark[64];
	bool has_range;
	uint64 first; /* the offset of the body's next byte */
	uint64 size;  /* of the whole file, or JSONL_UNKNOWN_SIZE */
	int64 modified;
	bool is_changed;	 /* it is of another version than was wanted */
	bool is_too_long;	 /* for the buffer, as a document must fit whole */
	bool is_enough;		 /* we hung up, as we need no more of it */
	const char *problem; /* why we hung up otherwise */
	char refusal[4096];	 /* the start of the body, if the status is bad */
	size_t refusal_length;
} JsonlAnswer;

typedef enum JsonlTransferState
{
	JSONL_TRANSFER_RUNNING,
	JSONL_TRANSFER_RESTING, /* before another attempt */
	JSONL_TRANSFER_DONE,
	JSONL_TRANSFER_FAILED
} JsonlTransferState;

typedef struct JsonlTransfer
{
	struct JsonlRemote *remote;
	JsonlRequest request;
	MemoryContext context;
	JsonlTransferState state;

	JsonlHttpAttempt attempt;
	struct curl_slist *headers;
	JsonlAnswer answer;
	uint64 bytes_heard;
	uint64 resumed_at; /* the first offset that this attempt asked for */
	bool is_paused;	   /* as the buffer is full */

	/* The body, which is a file's bytes from "offset" on. */
	char *buffer;
	size_t length;
	uint64 offset;

	int faults; /* in a row, with no byte gained */
	TimestampTz first_fault;
	TimestampTz rest_until;

	/* For the store's own use. */
	int detours;		  /* attempts that its judge has asked for */
	const char *detour;	  /* where a redirect led */
	const void *signer;	  /* what the attempt was signed with */
	struct JsonlXml *xml; /* the answer, if the request has a root */

	/* For the message, if it fails. */
	const char *code;
	const char *reason;
	const char *hint;
} JsonlTransfer;

typedef enum JsonlOutcome
{
	JSONL_OUTCOME_BY_STATUS, /* it means what it does in HTTP */
	JSONL_OUTCOME_MENDED,	 /* try again at once */
	JSONL_OUTCOME_PASSING,	 /* try again later */
	JSONL_OUTCOME_FAILED
} JsonlOutcome;

/* What the stores for S3 and HTTP both start with. */
typedef struct JsonlRemote
{
	JsonlStore store;

	/* Add the headers for an attempt, and return its URL. */
	const char *(*address)(JsonlTransfer *transfer);

	/* Consider a whole answer, and explain a refusal in the transfer. */
	JsonlOutcome (*judge)(JsonlTransfer *transfer);

	struct JsonlReadAhead *read_ahead;
	bool is_confined;	 /* no request may leave the store's base */
	bool is_cleaning_up; /* so nothing may raise or run a program */
} JsonlRemote;

/* It lives below the current context, until that ends or it is ended. */
extern JsonlTransfer *jsonl_start_transfer(JsonlRemote *remote,
										   const JsonlRequest *request);
extern void jsonl_end_transfer(JsonlTransfer *transfer);

/* Go on to the next attempt if one is due, without waiting. */
extern void jsonl_tend_transfer(JsonlTransfer *transfer);

/*
 * Wait until the byte at "offset" has come, or the transfer is over.  False if
 * it has failed.  A silent peer raises.
 */
extern bool jsonl_await_byte(JsonlTransfer *transfer, uint64 offset);
#define jsonl_await_end(transfer) jsonl_await_byte(transfer, PG_UINT64_MAX)

extern void jsonl_raise_failure(const JsonlTransfer *transfer);

/* Start a transfer, and wait for its end.  A failure raises. */
extern JsonlTransfer *jsonl_transfer(JsonlRemote *remote,
									 const JsonlRequest *request);

/* For clean-up after an error: try for a moment, and ignore the outcome. */
extern void jsonl_transfer_quietly(JsonlRemote *remote,
								   const JsonlRequest *request);

/* http_attempt.c */
extern void jsonl_send_request(JsonlTransfer *transfer);
extern void jsonl_add_header(JsonlTransfer *transfer, const char *name,
							 const char *value);

/* Drop what a stream's buffer holds, to make room for more. */
extern void jsonl_empty_buffer(JsonlTransfer *transfer);

static inline bool
jsonl_is_success(int status)
{
	return status / 100 == 2;
}

#endif
