/*
 * s3_request.c
 *	  Where a request to S3 goes, and what its answer means.
 *
 * No redirect is followed, so a signed request goes only to the endpoint.
 * Signers last as long as the bucket; the rest is in the transfer's context.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/address.h"
#include "base/encoding.h"
#include "base/memory.h"
#include "store/s3.h"
#include "store/s3_xml.h"

/* One for the region, and one for the credentials. */
#define MOST_MENDS 2

#define LONGEST_REASON 500

static const char *const passing_codes[] = {"InternalError",
											"SlowDown",
											"ServiceUnavailable",
											"RequestTimeout",
											"OperationAborted",
											"ConditionalRequestConflict",
											NULL};

static const char *const expiry_codes[] = {
	"ExpiredToken",	  "TokenRefreshRequired", "InvalidToken",
	"InvalidTokenId", "InvalidAccessKeyId",	  NULL};

static bool
is_among(const char *code, const char *const *codes)
{
	for (; code && *codes; codes++)
	{
		if (strcmp(code, *codes) == 0)
			return true;
	}
	return false;
}

/* Transfers in flight still point to the old one. */
static JsonlSigner *
replace_signer(JsonlBucket *bucket)
{
	JsonlSigner *signer =
		MemoryContextAlloc(bucket->context, sizeof(JsonlSigner));

	*signer = *bucket->signer;
	bucket->signer = signer;
	return signer;
}

static void
renew_credentials(JsonlBucket *bucket, bool were_refused)
{
	MemoryContext caller = MemoryContextSwitchTo(bucket->context);

	jsonl_get_credentials(replace_signer(bucket), bucket->credential_program,
						  were_refused);
	MemoryContextSwitchTo(caller);
}

static bool
can_renew(const JsonlBucket *bucket)
{
	return bucket->credential_program && !bucket->remote.is_cleaning_up;
}

/* AWS's certificates do not cover a bucket with dots as part of the host. */
static char *
url_of_bucket(const char *endpoint, const char *name, const char *region)
{
	const char *domain = strncmp(region, "cn-", strlen("cn-")) == 0 ?
							 "amazonaws.com.cn" :
							 "amazonaws.com";

	if (endpoint)
		return psprintf("%s/%s", endpoint, name);
	if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")] != '\0')
		return psprintf("https://s3.%s.%s/%s", region, domain, name);
	return psprintf("https://%s.s3.%s.%s", name, region, domain);
}

const char *
jsonl_address_s3(JsonlTransfer *transfer)
{
	JsonlBucket *bucket = (JsonlBucket *) transfer->remote;
	const JsonlRequest *request = &transfer->request;
	const char *key = request->is_for_bucket ?
						  "" :
						  request->file.path + strlen(bucket->root);
	char *url = psprintf(
		"%s/%s%s%s",
		url_of_bucket(bucket->endpoint, bucket->name, bucket->signer->region),
		jsonl_percent_encode(key, "/"), request->query ? "?" : "",
		request->query ? request->query : "");

	if (can_renew(bucket) && GetCurrentTimestamp() >= bucket->signer->renew_at)
		renew_credentials(bucket, false);
	transfer->signer = bucket->signer;
	if (bucket->signer->credentials.key_id)
		jsonl_sign_request(transfer, url, bucket->signer);
	else if (request->mark)
		jsonl_add_header(transfer, JSONL_MARK_HEADER, request->mark);

	/* Otherwise some stores unpack an object, and ignore its ranges. */
	if (request->kind != JSONL_REQUEST_DOCUMENT)
		jsonl_add_header(transfer, "Accept-Encoding", "gzip");
	return url;
}

static void
blot_out(char *text, const char *secret)
{
	while (secret && (text = strstr(text, secret)) != NULL)
		memset(text++, '*', strlen(secret));
}

static void
explain_refusal(JsonlTransfer *transfer, const JsonlXml *error,
				const char *code)
{
	const JsonlCredentials *credentials =
		&((const JsonlSigner *) transfer->signer)->credentials;
	char *message = code ? jsonl_xml_text(error, "Message") : NULL;
	int status = transfer->answer.status;

	if (code)
		transfer->code = psprintf("%s (HTTP status %d)", code, status);
	if (message && *message)
	{
		blot_out(message, credentials->token);
		blot_out(message, credentials->secret);
		blot_out(message, credentials->key_id);
		transfer->reason = jsonl_printable(
			(JsonlText){message, Min(strlen(message), LONGEST_REASON)});
	}
	if (status == JSONL_HTTP_FORBIDDEN && !credentials->key_id)
		transfer->hint =
			"The request was anonymous. Credentials are options of a user mapping.";
}

/* True if another attempt would differ from the one that was refused. */
static bool
mend_request(JsonlTransfer *transfer, const JsonlXml *error, const char *code)
{
	JsonlBucket *bucket = (JsonlBucket *) transfer->remote;
	const JsonlSigner *used = transfer->signer;
	const char *region = transfer->answer.region;

	if (*region == '\0' && code)
		region = jsonl_xml_text(error, "Region");
	if (transfer->answer.status <= JSONL_HTTP_BAD_REQUEST && region &&
		jsonl_fits_region(region) && strcmp(region, used->region) != 0)
	{
		if (strcmp(region, bucket->signer->region) != 0)
			replace_signer(bucket)->region =
				MemoryContextStrdup(bucket->context, region);
		return true;
	}

	/* It may have lain signed, but unsent, while its cursor was idle. */
	if (code && strcmp(code, "RequestTimeTooSkewed") == 0)
		return true;
	if (!is_among(code, expiry_codes) || !can_renew(bucket))
		return false;
	if (used == bucket->signer)
		renew_credentials(bucket, true);
	return true;
}

JsonlOutcome
jsonl_judge_s3(JsonlTransfer *transfer)
{
	const JsonlAnswer *answer = &transfer->answer;
	const char *root = transfer->request.root;
	bool is_success = jsonl_is_success(answer->status);
	const char *code;

	if (is_success && transfer->request.kind != JSONL_REQUEST_DOCUMENT)
		return JSONL_OUTCOME_BY_STATUS;

	/* S3 may send its status before it knows that it will fail. */
	transfer->xml =
		is_success ? jsonl_parse_xml(transfer->buffer, transfer->length) :
					 jsonl_parse_xml(answer->refusal, answer->refusal_length);
	code = jsonl_error_code(transfer->xml);
	if (is_success && !code)
	{
		if (!root || (transfer->xml && strcmp(transfer->xml->name, root) == 0))
			return JSONL_OUTCOME_BY_STATUS;
		transfer->code = "the answer is not one of S3's";
		transfer->hint = "Check the server's endpoint.";
		return JSONL_OUTCOME_FAILED;
	}
	if (transfer->detours < MOST_MENDS &&
		mend_request(transfer, transfer->xml, code))
		return JSONL_OUTCOME_MENDED;
	explain_refusal(transfer, transfer->xml, code);
	if (is_among(code, passing_codes))
		return JSONL_OUTCOME_PASSING;
	return is_success ? JSONL_OUTCOME_FAILED : JSONL_OUTCOME_BY_STATUS;
}
