/*
 * http_store.c
 *	  A web server as a store, which can only be read.
 *
 * Paths are URLs without their query, which the store keeps to itself.  We
 * follow redirects ourselves, to decide anew where credentials may go.
 */
#include "postgres.h"

#include "base/address.h"
#include "store/http_lookup.h"
#include "store/http_read.h"
#include "store/location.h"
#include "store/s3_xml.h"

#define MOST_REDIRECTS 5

typedef struct HttpStore
{
	JsonlRemote remote;
	const char *query;
	const char *location; /* ends with a slash */
	const char *authorization;
} HttpStore;

/* A URL is taken as typed, but for the bytes that none may hold. */
static char *
encode_url(const char *url)
{
	return jsonl_percent_encode(url, "!$%&'()*+,/:;=?@[]");
}

static const char *
address_page(JsonlTransfer *transfer)
{
	const HttpStore *web = (HttpStore *) transfer->remote;
	const char *url = transfer->detour;
	char *query;

	if (!url)
		url = encode_url(psprintf("%s%s%s", transfer->request.file.path,
								  web->query ? "?" : "",
								  web->query ? web->query : ""));
	if (web->authorization &&
		jsonl_lies_below(jsonl_split_query(url, &query), web->location))
		jsonl_add_header(transfer, "Authorization", web->authorization);
	return url;
}

static bool
is_secure(const char *url)
{
	return pg_strncasecmp(url, "https:", strlen("https:")) == 0;
}

static JsonlOutcome
follow_redirect(JsonlTransfer *transfer, const char *target)
{
	const char *origin =
		transfer->detour ? transfer->detour : transfer->request.file.path;

	if (transfer->detours >= MOST_REDIRECTS)
		transfer->code = "too many redirects";
	else if (jsonl_scheme_of(target) != JSONL_SCHEME_HTTP)
		transfer->code = "redirected to an address that is not http or https";
	else if (is_secure(origin) && !is_secure(target))
		transfer->code = "redirected from https to http";
	else
	{
		transfer->detour = pstrdup(target);
		return JSONL_OUTCOME_MENDED;
	}
	return JSONL_OUTCOME_FAILED;
}

static JsonlOutcome
judge_page(JsonlTransfer *transfer)
{
	const JsonlAnswer *answer = &transfer->answer;
	char *target = NULL;
	const char *code;

	if (jsonl_is_success(answer->status))
		return JSONL_OUTCOME_BY_STATUS;
	curl_easy_getinfo(transfer->attempt.handle, CURLINFO_REDIRECT_URL,
					  &target);
	if (target)
		return follow_redirect(transfer, target);

	/* Signed URLs lead to object stores, whose messages may quote them. */
	code = jsonl_error_code(
		jsonl_parse_xml(answer->refusal, answer->refusal_length));
	if (code)
		transfer->code = psprintf("%s (%s)", transfer->code, code);
	return JSONL_OUTCOME_BY_STATUS;
}

/* Nothing else shows that a page should exist, so a missing one raises. */
static void
examine_page(JsonlStore *store, JsonlEntry *entry)
{
	JsonlTransfer *failure = jsonl_probe_file((JsonlRemote *) store, entry);

	if (failure)
		jsonl_raise_failure(failure);

	/* A server that refused the range may just dislike ranges. */
	if (entry->file.state.size == 0)
		entry->file.state.size = JSONL_UNKNOWN_SIZE;
}

static JsonlSink *
refuse_writing(JsonlStore *store, const char *path, bool may_replace)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("cannot write to an HTTP address"),
					errhint("Write to a folder or to an s3:// address.")));
	return NULL;
}

JsonlStore *
jsonl_http_store(const char *query, const char *location,
				 const char *authorization)
{
	HttpStore *web = palloc0(sizeof(HttpStore));

	jsonl_init_remote(&web->remote);
	web->remote.address = address_page;
	web->remote.judge = judge_page;
	web->remote.store.examine = examine_page;
	web->remote.store.expect_examine = jsonl_expect_probe;
	web->remote.store.create = refuse_writing;
	web->query = query;
	if (location)
	{
		web->location = encode_url(location);
		web->authorization = authorization;
	}
	return &web->remote.store;
}
