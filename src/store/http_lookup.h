/*
 * http_lookup.h
 *	  Listings and probes of a remote store, sent before their turn.
 */
#ifndef JSONL_HTTP_LOOKUP_H
#define JSONL_HTTP_LOOKUP_H

#include "store/http_transfer.h"

/*
 * This will be asked for, before the requests that were named earlier, unless
 * the current context ends first.
 */
extern void jsonl_expect_lookup(JsonlRemote *remote,
								const JsonlRequest *request);

/* As jsonl_start_transfer(), but it may be under way already. */
extern JsonlTransfer *jsonl_start_lookup(JsonlRemote *remote,
										 const JsonlRequest *request);

extern void jsonl_expect_probe(JsonlStore *store, const char *path);

/*
 * Fill in the entry for a file, and return NULL; or return the transfer that
 * failed.  A file that cannot be read safely by ranges gets no size.
 */
extern JsonlTransfer *jsonl_probe_file(JsonlRemote *remote, JsonlEntry *entry);

#endif
