/*
 * http_lookup.c
 *	  Listings and probes of a remote store, sent before their turn.
 *
 * A walk needs a request for each folder, and would wait for each in turn.  It
 * goes depth first, so the lookups that it expects form a stack, whose top
 * ones are sent.  Each is in the context that was current when it was named.
 */
#include "postgres.h"

#include "lib/ilist.h"

#include "base/address.h"
#include "base/memory.h"
#include "store/http_lookup.h"

#define LOOKUPS_AHEAD 16

/* Over all depths and stores, which bounds the memory for their answers. */
#define MOST_SENT 64

typedef struct Lookup
{
	JsonlRemote *remote; /* NULL once it is off the stack */
	JsonlRequest request;
	MemoryContext context;
	JsonlTransfer *transfer; /* NULL until it is sent */
	dlist_node node;
} Lookup;

static dlist_head stack = DLIST_STATIC_INIT(stack);
static int sent_count;

static void
unstack(void *argument)
{
	Lookup *lookup = argument;

	if (!lookup->remote)
		return;
	dlist_delete(&lookup->node);
	sent_count -= lookup->transfer != NULL;
	lookup->remote = NULL;
}

void
jsonl_expect_lookup(JsonlRemote *remote, const JsonlRequest *request)
{
	Lookup *lookup = palloc(sizeof(Lookup));

	*lookup = (Lookup){remote, *request, CurrentMemoryContext};
	jsonl_at_context_end(unstack, lookup);
	dlist_push_head(&stack, &lookup->node);
}

static bool
is_same_request(const JsonlRequest *left, const JsonlRequest *right)
{
	return left->kind == right->kind &&
		   strcmp(left->file.path, right->file.path) == 0 &&
		   (left->kind == JSONL_REQUEST_PROBE ||
			strcmp(left->query, right->query) == 0);
}

static void
send_lookup(Lookup *lookup)
{
	MemoryContext caller = MemoryContextSwitchTo(lookup->context);

	lookup->transfer = jsonl_start_transfer(lookup->remote, &lookup->request);
	sent_count++;
	MemoryContextSwitchTo(caller);
}

JsonlTransfer *
jsonl_start_lookup(JsonlRemote *remote, const JsonlRequest *request)
{
	JsonlTransfer *transfer = NULL;
	dlist_mutable_iter each;
	int seen = 0;

	dlist_foreach_modify(each, &stack)
	{
		Lookup *lookup = dlist_container(Lookup, node, each.cur);

		if (lookup->remote != remote)
			continue;
		if (!lookup->transfer && sent_count < MOST_SENT)
			send_lookup(lookup);
		if (!transfer && is_same_request(&lookup->request, request))
		{
			transfer = lookup->transfer;
			unstack(lookup);
		}
		if (++seen == LOOKUPS_AHEAD)
			break;
	}
	return transfer ? transfer : jsonl_start_transfer(remote, request);
}

static JsonlRequest
probe_of(const char *path)
{
	return (JsonlRequest){
		.kind = JSONL_REQUEST_PROBE, .action = "read", .file.path = path};
}

void
jsonl_expect_probe(JsonlStore *store, const char *path)
{
	JsonlRequest request = probe_of(path);

	jsonl_expect_lookup((JsonlRemote *) store, &request);
}

JsonlTransfer *
jsonl_probe_file(JsonlRemote *remote, JsonlEntry *entry)
{
	JsonlFile *file = &entry->file;
	JsonlRequest request = probe_of(file->path);
	JsonlTransfer *transfer = jsonl_start_lookup(remote, &request);
	const JsonlAnswer *answer = &transfer->answer;
	bool is_found = jsonl_await_end(transfer);
	bool has_tag = answer->tag[0] != '\0' && jsonl_fits_header(answer->tag);

	/* An empty file has no first byte. */
	if (!is_found && answer->status != JSONL_HTTP_BAD_RANGE)
		return transfer;
	entry->kind = JSONL_ENTRY_FILE;
	entry->is_examined = true;
	file->tag = NULL;
	file->state = (JsonlFileState){.size = is_found ? JSONL_UNKNOWN_SIZE : 0,
								   .modified = answer->modified};
	if (answer->status == JSONL_HTTP_PARTIAL && answer->size < PG_INT64_MAX &&
		(has_tag || answer->modified != 0))
	{
		file->state.size = answer->size;
		file->tag = has_tag ? pstrdup(answer->tag) : NULL;
	}
	jsonl_end_transfer(transfer);
	return NULL;
}
