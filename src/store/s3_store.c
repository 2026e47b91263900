/*
 * s3_store.c
 *	  A bucket as a store: its keys as files, and their prefixes as folders.
 *
 * Each page of a listing is in its transfer's context, and goes with that.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/address.h"
#include "base/encoding.h"
#include "store/http_lookup.h"
#include "store/http_read.h"
#include "store/location.h"
#include "store/s3.h"
#include "store/s3_xml.h"

#define DEFAULT_REGION "us-east-1"

/* Enough unless keys are very long; the request is then sent again. */
#define USUAL_PAGE ((size_t) 1024 * 1024)

typedef struct Listing
{
	JsonlBucket *bucket;
	const char *prefix; /* a whole path */
	bool is_deep;
	bool wants_one; /* any first key, be it only a folder's marker */
	char *token;
	List *entries;
} Listing;

static void
refuse_listing(const Listing *listing, const char *fault)
{
	ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
					errmsg("could not list \"%s\": the answer has %s",
						   jsonl_printable_name(listing->prefix), fault)));
}

static char *
path_of_key(const Listing *listing, char *key, bool is_encoded)
{
	char *path;

	if (!key)
		refuse_listing(listing, "an entry without a key");
	else if (is_encoded)
	{
		if (strstr(key, JSONL_ENCODED_NUL))
			refuse_listing(listing, "a key with a NUL byte");
		for (char *plus = key; (plus = strchr(plus, '+')) != NULL;)
			*plus = ' ';
		jsonl_percent_decode(key);
	}
	path = psprintf("%s%s", listing->bucket->root, key);
	if (strncmp(path, listing->prefix, strlen(listing->prefix)) != 0)
		refuse_listing(listing, "a key with another prefix");
	return path;
}

/* The time and the tag come out as an answer's headers would give them. */
static void
describe_object(const Listing *listing, const JsonlXml *object,
				JsonlFile *file)
{
	const char *size = jsonl_xml_text(object, "Size");
	const char *tag = jsonl_xml_text(object, "ETag");
	const char *modified = jsonl_xml_text(object, "LastModified");
	char *end = NULL;
	TimestampTz time;

	if (size)
		file->state.size = strtoull(size, &end, 10);
	if (end == size || *end != '\0' || file->state.size >= PG_INT64_MAX)
		refuse_listing(listing, "an object without a valid size");
	if (tag && *tag != '\0' && jsonl_fits_header(tag))
		file->tag = psprintf(strchr(tag, '"') ? "%s" : "\"%s\"", tag);
	if (modified && jsonl_read_s3_time(modified, &time))
		file->state.modified = timestamptz_to_time_t(time) * JSONL_NANOSECONDS;
}

static void
add_entry(Listing *listing, const JsonlXml *element, bool is_encoded)
{
	bool is_object = strcmp(element->name, "Contents") == 0;
	JsonlEntry *entry;
	char *path;
	char *last;

	if (!is_object && strcmp(element->name, "CommonPrefixes") != 0)
		return;
	path = path_of_key(listing,
					   jsonl_xml_text(element, is_object ? "Key" : "Prefix"),
					   is_encoded);
	last = path + strlen(path) - 1;

	/* Consoles make an empty object whose key ends so, to show a folder. */
	if (is_object && *last == '/' && !listing->wants_one)
		return;
	if (!is_object && (*last != '/' || strcmp(path, listing->prefix) == 0))
		refuse_listing(listing, "a prefix that is not of a subfolder");
	entry = palloc0(sizeof(JsonlEntry));
	entry->file.path = path;
	entry->kind = is_object ? JSONL_ENTRY_FILE : JSONL_ENTRY_FOLDER;
	entry->is_examined = true;
	if (is_object)
		describe_object(listing, element, &entry->file);
	else
		*last = '\0';
	listing->entries = lappend(listing->entries, entry);
}

/* The parameters are in the order in which the signature needs them. */
static JsonlRequest
request_for_page(const Listing *listing)
{
	const char *key = listing->prefix + strlen(listing->bucket->root);
	const char *resumption =
		listing->token ? psprintf("continuation-token=%s&",
								  jsonl_percent_encode(listing->token, "")) :
						 "";

	return (JsonlRequest){
		.action = "list",
		.file.path = listing->prefix,
		.query = psprintf("%s%sencoding-type=url&list-type=2%s&prefix=%s",
						  resumption, listing->is_deep ? "" : "delimiter=%2F&",
						  listing->wants_one ? "&max-keys=1" : "",
						  jsonl_percent_encode(key, "")),
		.is_for_bucket = true,
		.root = "ListBucketResult",
		.capacity = USUAL_PAGE};
}

/* True if another page follows. */
static bool
read_page(Listing *listing, const JsonlXml *page)
{
	const char *encoding = jsonl_xml_text(page, "EncodingType");
	const char *truncated = jsonl_xml_text(page, "IsTruncated");
	const char *token = jsonl_xml_text(page, "NextContinuationToken");
	ListCell *cell;

	foreach(cell, page->children)
		add_entry(listing, lfirst(cell),
				  encoding && strcmp(encoding, "url") == 0);
	if (!truncated || pg_strcasecmp(truncated, "true") != 0 ||
		(listing->wants_one && listing->entries != NIL))
		return false;
	if (!token || *token == '\0' ||
		(listing->token && strcmp(token, listing->token) == 0))
		refuse_listing(listing, "no token for its next page");
	listing->token = pstrdup(token);
	return true;
}

/* Returns the transfer that failed, if one did. */
static JsonlTransfer *
run_listing(Listing *listing)
{
	bool has_more = true;

	while (has_more)
	{
		JsonlRequest request = request_for_page(listing);
		JsonlTransfer *transfer =
			jsonl_start_lookup(&listing->bucket->remote, &request);

		if (!jsonl_await_end(transfer))
			return transfer;
		has_more = read_page(listing, transfer->xml);
		jsonl_end_transfer(transfer);
	}
	return NULL;
}

static List *
list_objects(JsonlStore *store, const char *folder, const char *prefix,
			 bool deep)
{
	Listing listing = {(JsonlBucket *) store, psprintf("%s%s", folder, prefix),
					   deep};
	JsonlTransfer *failure = run_listing(&listing);

	if (failure)
		jsonl_raise_failure(failure);
	return listing.entries;
}

static void
expect_listing(JsonlStore *store, const char *folder, const char *prefix,
			   bool deep)
{
	Listing listing = {(JsonlBucket *) store, psprintf("%s%s", folder, prefix),
					   deep};
	JsonlRequest request = request_for_page(&listing);

	jsonl_expect_lookup((JsonlRemote *) store, &request);
}

/*
 * The first path with that prefix, or NULL.  If the bucket cannot be listed,
 * raises the failure that made us ask, or else returns NULL too.
 */
static const char *
first_path(JsonlBucket *bucket, const char *prefix, const JsonlTransfer *cause)
{
	Listing listing = {bucket, prefix, .is_deep = true, .wants_one = true};
	JsonlTransfer *failure = run_listing(&listing);

	if (failure && cause)
		jsonl_raise_failure(cause);
	if (failure)
		jsonl_end_transfer(failure);
	return listing.entries ?
			   ((JsonlEntry *) linitial(listing.entries))->file.path :
			   NULL;
}

static void
examine_object(JsonlStore *store, JsonlEntry *entry)
{
	JsonlBucket *bucket = (JsonlBucket *) store;
	const char *path = entry->file.path;
	const char *folder = psprintf("%s/", path);
	JsonlTransfer *failure = NULL;
	int status = 0;

	entry->is_examined = true;
	entry->kind = JSONL_ENTRY_FOLDER;

	/* The bucket and the location are there even while they are empty. */
	if (strncmp(store->base, folder, strlen(folder)) == 0 ||
		strcmp(store->base, path) == 0)
		return;
	if (path[strlen(path) - 1] == '/')
		folder = path;
	else
		failure = jsonl_probe_file(&bucket->remote, entry);
	if (failure)
		status = failure->answer.status;
	if (failure && status != JSONL_HTTP_NOT_FOUND &&
		status != JSONL_HTTP_FORBIDDEN)
		jsonl_raise_failure(failure);

	/* Some writers mark a folder with an empty object of its name. */
	if (entry->kind == JSONL_ENTRY_FILE && entry->file.state.size > 0)
		return;
	if (first_path(bucket, folder, failure))
		entry->kind = JSONL_ENTRY_FOLDER;
	else if (entry->kind != JSONL_ENTRY_FILE)
		entry->kind = JSONL_ENTRY_NONE;

	/* To some users, S3 says "forbidden" of a missing key as well. */
	if (entry->kind == JSONL_ENTRY_NONE && status == JSONL_HTTP_FORBIDDEN)
	{
		const char *first = first_path(bucket, path, failure);

		if (first && strcmp(first, path) == 0)
			jsonl_raise_failure(failure);
	}
	if (entry->kind == JSONL_ENTRY_NONE)
		entry->file.state.error = ENOENT;
	if (failure)
		jsonl_end_transfer(failure);
}

static void
remove_object(JsonlStore *store, const char *path)
{
	JsonlRequest request = {.method = "DELETE",
							.action = "remove",
							.file.path = path,
							.capacity = JSONL_S3_SHORT_ANSWER};

	jsonl_transfer_quietly((JsonlRemote *) store, &request);
}

static const char *
name_of_bucket(const char *address)
{
	size_t start = strlen(JSONL_S3_PREFIX);
	char *name =
		pnstrdup(address + start, jsonl_origin_length(address) - start);

	if (*name == '.' || strcmp(jsonl_percent_encode(name, ""), name) != 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_NAME),
						errmsg("invalid bucket name \"%s\"", name)));
	return name;
}

JsonlStore *
jsonl_s3_store(const char *address, const JsonlOptions *options,
			   const JsonlMappingOptions *mapping)
{
	JsonlBucket *bucket = palloc0(sizeof(JsonlBucket));
	JsonlSigner *signer = palloc0(sizeof(JsonlSigner));
	JsonlStore *store = &bucket->remote.store;
	const char *endpoint = options->endpoint;

	jsonl_init_remote(&bucket->remote);
	bucket->remote.address = jsonl_address_s3;
	bucket->remote.judge = jsonl_judge_s3;
	store->list = list_objects;
	store->examine = examine_object;
	store->expect_list = expect_listing;
	store->expect_examine = jsonl_expect_probe;
	store->create = jsonl_create_object;
	store->remove = remove_object;

	bucket->context = CurrentMemoryContext;
	bucket->name = name_of_bucket(address);
	bucket->root =
		psprintf("%.*s/", (int) jsonl_origin_length(address), address);
	if (endpoint)
		bucket->endpoint =
			pnstrdup(endpoint, strlen(endpoint) -
								   (endpoint[strlen(endpoint) - 1] == '/'));
	bucket->credential_program = mapping->credential_program;
	bucket->signer = signer;
	signer->credentials =
		(JsonlCredentials){mapping->access_key_id, mapping->secret_access_key,
						   mapping->session_token};
	signer->region =
		pstrdup(options->region ? options->region : DEFAULT_REGION);
	return store;
}
