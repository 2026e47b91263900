/*
 * s3_sign.c
 *	  AWS Signature Version 4, in a request's headers.
 *
 * libcurl has its own, but its versions differ in which URLs they get right.
 * Everything is in the current memory context.
 */
#include "postgres.h"

#include <time.h>

#include "common/hmac.h"
#include "common/sha2.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "base/address.h"
#include "store/s3.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define DATE_LENGTH 8

typedef struct Digest
{
	uint8 bytes[PG_SHA256_DIGEST_LENGTH];
} Digest;

/* The headers that the signature covers, as it spells them. */
typedef struct Covered
{
	StringInfoData lines;
	StringInfoData names;
} Covered;

static void
require_success(bool succeeded)
{
	if (!succeeded)
		ereport(ERROR, (errcode(ERRCODE_INTERNAL_ERROR),
						errmsg("could not compute a SHA-256 digest")));
}

static char *
in_hex(Digest digest)
{
	char *hex = palloc0(2 * sizeof(digest.bytes) + 1);

	hex_encode((const char *) digest.bytes, sizeof(digest.bytes), hex);
	return hex;
}

static char *
hash_in_hex(const char *bytes, size_t length)
{
	pg_cryptohash_ctx *state = pg_cryptohash_create(PG_SHA256);
	Digest digest = {0};

	require_success(
		state && pg_cryptohash_init(state) == 0 &&
		pg_cryptohash_update(state, (const uint8 *) bytes, length) == 0 &&
		pg_cryptohash_final(state, digest.bytes, sizeof(digest.bytes)) == 0);
	pg_cryptohash_free(state);
	return in_hex(digest);
}

static Digest
hmac(const void *key, size_t key_length, const char *message)
{
	pg_hmac_ctx *state = pg_hmac_create(PG_SHA256);
	Digest digest = {0};

	require_success(
		state && pg_hmac_init(state, key, key_length) == 0 &&
		pg_hmac_update(state, (const uint8 *) message, strlen(message)) == 0 &&
		pg_hmac_final(state, digest.bytes, sizeof(digest.bytes)) == 0);
	pg_hmac_free(state);
	return digest;
}

static char *
signature_of(const char *text, const char *date, const JsonlSigner *signer)
{
	const char *secret = psprintf("AWS4%s", signer->credentials.secret);
	const char *steps[] = {signer->region, "s3", "aws4_request", text};
	Digest digest = hmac(secret, strlen(secret), date);

	for (size_t i = 0; i < lengthof(steps); i++)
		digest = hmac(digest.bytes, sizeof(digest.bytes), steps[i]);
	return in_hex(digest);
}

/* Call it in the order of the names. */
static void
add_covered(JsonlTransfer *transfer, Covered *covered, const char *name,
			const char *value)
{
	jsonl_add_header(transfer, name, value);
	appendStringInfo(&covered->lines, "%s:%s\n", name, value);
	appendStringInfo(&covered->names, "%s%s", covered->names.len ? ";" : "",
					 name);
}

void
jsonl_sign_request(JsonlTransfer *transfer, const char *url,
				   const JsonlSigner *signer)
{
	const JsonlRequest *request = &transfer->request;
	const char *host = strstr(url, "://") + strlen("://");
	const char *path = url + jsonl_origin_length(url);
	const char *body_hash =
		hash_in_hex(request->body ? request->body : "", request->body_length);
	time_t now = time(NULL);
	struct tm parts;
	char stamp[32];
	Covered covered;
	char *canonical;
	char *date;
	char *scope;
	char *text;

	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts));
	date = pnstrdup(stamp, DATE_LENGTH);
	scope = psprintf("%s/%s/s3/aws4_request", date, signer->region);

	initStringInfo(&covered.lines);
	initStringInfo(&covered.names);
	add_covered(transfer, &covered, "host", pnstrdup(host, path - host));
	add_covered(transfer, &covered, "x-amz-content-sha256", body_hash);
	add_covered(transfer, &covered, "x-amz-date", stamp);
	if (request->mark)
		add_covered(transfer, &covered, JSONL_MARK_HEADER, request->mark);
	if (signer->credentials.token)
		add_covered(transfer, &covered, "x-amz-security-token",
					signer->credentials.token);

	canonical = psprintf(
		"%s\n%.*s\n%s\n%s\n%s\n%s", request->method ? request->method : "GET",
		(int) strcspn(path, "?"), path, request->query ? request->query : "",
		covered.lines.data, covered.names.data, body_hash);
	text = psprintf(ALGORITHM "\n%s\n%s\n%s", stamp, scope,
					hash_in_hex(canonical, strlen(canonical)));
	jsonl_add_header(
		transfer, "Authorization",
		psprintf(ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
				 signer->credentials.key_id, scope, covered.names.data,
				 signature_of(text, date, signer)));
}
