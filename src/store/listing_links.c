/*
 * listing_links.c
 *	  Which links a walk follows, so that it ends and gives each file once.
 *
 * The targets are in the listing's context, and the rest in the current one.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "store/listing_walk.h"

/* A file that a link has led to, under the same partition values. */
typedef struct Target
{
	uint64 device;
	uint64 inode;
	uint64 values;
} Target;

static bool
is_same_file(const JsonlFileState *left, const JsonlFileState *right)
{
	return left->device == right->device && left->inode == right->inode;
}

static bool
leads_into_loop(JsonlListing *listing, const JsonlMatch *match)
{
	for (JsonlFolder *outer = listing->folder;
		 outer && *outer->match->listed.file.path; outer = outer->outer)
	{
		JsonlEntry entry = {.file = {outer->match->listed.file.path}};

		listing->store->examine(listing->store, &entry);
		if (is_same_file(&entry.file.state, &match->entry->file.state))
			return true;
		if (outer->is_named)
			break;
	}
	return false;
}

static bool
is_listed_as(const JsonlPattern *pattern, const char *path)
{
	size_t length = strlen(pattern->top);

	return strncmp(path, pattern->top, length) == 0 &&
		   jsonl_pattern_accept(pattern->states, path + length);
}

/* Whether the pattern also reaches a link's target by its own name. */
static bool
has_listed_target(JsonlListing *listing, const JsonlMatch *match,
				  const char *real, const char *top)
{
	JsonlEntry entry = {.file = {psprintf("%s.", top)}};
	const char *real_top =
		listing->store->resolve(listing->store, &entry, NULL);

	if (path_is_prefix_of_path(real_top, real))
		real = psprintf("%s%s", top, real + strlen(real_top) + 1);
	return strcmp(real, match->listed.file.path) != 0 &&
		   is_listed_as(listing->spec.pattern, real);
}

/* Pruning may hide a link with other values, so such a link does not count. */
static bool
is_new_target(JsonlListing *listing, const JsonlMatch *match)
{
	const JsonlFile *file = &match->listed.file;
	Target target = {file->state.device, file->state.inode, 0};
	HASHCTL control = {.keysize = sizeof(Target),
					   .entrysize = sizeof(Target),
					   .hcxt = listing->context};
	ListCell *cell;
	bool found;

	foreach(cell, jsonl_path_values(listing->spec.pattern, file->path))
	{
		const char *value = ((JsonlPathValue *) lfirst(cell))->value;

		if (value)
			target.values =
				hash_bytes_extended((const unsigned char *) value,
									(int) strlen(value), target.values);
	}
	if (!listing->targets)
		listing->targets = hash_create("jsonl_fdw links", 64, &control,
									   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	hash_search(listing->targets, &target, HASH_ENTER, &found);
	return !found;
}

bool
jsonl_follow_link(JsonlListing *listing, JsonlMatch *match)
{
	const JsonlFolder *folder = listing->folder;
	bool is_trusted =
		folder->is_named || !match->entry->is_link || listing->spec.is_sample;
	const char *real;

	jsonl_examine_match(listing, match);

	/* Reading it will raise the error. */
	if (match->entry->file.state.error)
		return true;
	real = listing->store->resolve(listing->store, match->entry,
								   is_trusted ? NULL : folder->top);
	if (match->states)
		return folder->is_named || !leads_into_loop(listing, match);

	/* The two differ where braces name a folder, which may be a link. */
	return !has_listed_target(listing, match, real, folder->top) &&
		   !has_listed_target(listing, match, real,
							  listing->spec.pattern->top) &&
		   is_new_target(listing, match);
}
