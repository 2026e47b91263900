/*
 * http_look.c
 *	  Listings and probes of a remote store, sent before their turn.
 *
 * A walk needs a request for each folder, and would wait for each in turn. The
 * looks that it expects form a stack, as it goes depth first, and the top ones
 * are sent.  A look is in the context that was current when it was named.
 */
#include "postgres.h"

#include "lib/ilist.h"

#include "base/address.h"
#include "base/memory.h"
#include "store/http_look.h"

#define LOOKS_AHEAD 16

/* Over all depths and stores, which bounds the memory for their answers. */
#define MOST_SENT 64

typedef struct Look
{
	JsonlRemote *remote; /* NULL once it is off the stack */
	JsonlRequest request;
	MemoryContext context;
	JsonlTransfer *transfer; /* NULL until it is sent */
	dlist_node node;
} Look;

static dlist_head stack = DLIST_STATIC_INIT(stack);
static int sent_count;

static void
unstack(void *argument)
{
	Look *look = argument;

	if (!look->remote)
		return;
	dlist_delete(&look->node);
	sent_count -= look->transfer != NULL;
	look->remote = NULL;
}

void
jsonl_expect_look(JsonlRemote *remote, const JsonlRequest *request)
{
	Look *look = palloc(sizeof(Look));

	*look = (Look){remote, *request, CurrentMemoryContext};
	jsonl_at_context_end(unstack, look);
	dlist_push_head(&stack, &look->node);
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
send_look(Look *look)
{
	MemoryContext caller = MemoryContextSwitchTo(look->context);

	look->transfer = jsonl_start_transfer(look->remote, &look->request);
	sent_count++;
	MemoryContextSwitchTo(caller);
}

JsonlTransfer *
jsonl_start_look(JsonlRemote *remote, const JsonlRequest *request)
{
	JsonlTransfer *transfer = NULL;
	dlist_mutable_iter each;
	int seen = 0;

	dlist_foreach_modify(each, &stack)
	{
		Look *look = dlist_container(Look, node, each.cur);

		if (look->remote != remote)
			continue;
		if (!look->transfer && sent_count < MOST_SENT)
			send_look(look);
		if (!transfer && is_same_request(&look->request, request))
		{
			transfer = look->transfer;
			unstack(look);
		}
		if (++seen == LOOKS_AHEAD)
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

	jsonl_expect_look((JsonlRemote *) store, &request);
}

JsonlTransfer *
jsonl_probe_file(JsonlRemote *remote, JsonlEntry *entry)
{
	JsonlFile *file = &entry->file;
	JsonlRequest request = probe_of(file->path);
	JsonlTransfer *transfer = jsonl_start_look(remote, &request);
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
