/*
 * s3.h
 *	  A bucket of S3, or of a store that speaks its protocol.
 *
 * Paths are s3://bucket/key, with the key's bytes as they are.
 */
#ifndef JSONL_S3_H
#define JSONL_S3_H

#include "store/http_transfer.h"

/* Enough for any answer but a listing. */
#define JSONL_S3_SHORT_ANSWER ((size_t) 64 * 1024)

typedef struct JsonlCredentials
{
	const char *key_id;
	const char *secret;
	const char *token; /* or NULL */
} JsonlCredentials;

/* What requests are signed with.  A change makes a new one. */
typedef struct JsonlSigner
{
	JsonlCredentials credentials; /* without a key, requests are anonymous */
	const char *region;
	TimestampTz renew_at; /* for the credentials of a program */
} JsonlSigner;

typedef struct JsonlBucket
{
	JsonlRemote remote;
	MemoryContext context;
	const char *root; /* s3://bucket/ */
	const char *name;
	const char *endpoint; /* without a final slash, or NULL for AWS */
	const char *credential_program;
	const JsonlSigner *signer;
} JsonlBucket;

/* s3_request.c: the methods of JsonlRemote. */
extern const char *jsonl_address_s3(JsonlTransfer *transfer);
extern JsonlOutcome jsonl_judge_s3(JsonlTransfer *transfer);

/* s3_upload.c: the store must outlast the sink. */
extern JsonlSink *jsonl_create_object(JsonlStore *store, const char *path,
									  bool may_replace);

/* s3_sign.c: add the headers that sign a request to this encoded URL. */
extern void jsonl_sign_request(JsonlTransfer *transfer, const char *url,
							   const JsonlSigner *signer);

/*
 * s3_credentials.c: set the signer's credentials from a program, which is not
 * run while those it last gave are good, unless they "were_refused".
 */
extern void jsonl_get_credentials(JsonlSigner *signer, const char *command,
								  bool were_refused);

/* s3_credentials.c: a time as S3 writes it. */
extern bool jsonl_read_s3_time(const char *text, TimestampTz *time);

#endif
