/*
 * listing_walk.h
 *	  The state of a walk, for listing.c and listing_links.c alone.
 */
#ifndef JSONL_LISTING_WALK_H
#define JSONL_LISTING_WALK_H

#include "utils/hsearch.h"

#include "store/listing.h"

/* An entry that the pattern takes. */
typedef struct JsonlMatch
{
	JsonlListed listed; /* a folder's path ends with a slash */
	JsonlEntry *entry;
	List *states; /* within it; NIL for a file */
	JsonlVerdict verdict;
} JsonlMatch;

typedef struct JsonlFolder
{
	struct JsonlFolder *outer;
	MemoryContext context;
	const JsonlMatch *match;
	const char *top; /* the last folder that the pattern named outright */
	bool is_named;	 /* no wildcard has a part in its matches */
	bool is_linked;	 /* the way from the pattern's top has a link */
	int budget;		 /* its share of the sample */
	List *matches;
	int taken;
} JsonlFolder;

struct JsonlListing
{
	JsonlListingSpec spec;
	JsonlStore *store;
	MemoryContext context;
	MemoryContext scratch; /* for matching one path */
	JsonlFolder *folder;
	HTAB *targets; /* the files that links have led to */
	int64 pruned[JSONL_ENTRY_SPECIAL];
};

static inline void
jsonl_examine_match(JsonlListing *listing, JsonlMatch *match)
{
	if (!match->entry->is_examined)
		listing->store->examine(listing->store, match->entry);
	match->listed.file.state = match->entry->file.state;
	match->listed.file.tag = match->entry->file.tag;
}

/* False if it would give again what another path gives. */
extern bool jsonl_follow_link(JsonlListing *listing, JsonlMatch *match);

#endif
