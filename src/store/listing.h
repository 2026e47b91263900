/*
 * listing.h
 *	  From a pattern to the files that it means, in the order of their paths.
 */
#ifndef JSONL_LISTING_H
#define JSONL_LISTING_H

#include "store/pattern.h"

/* What a path tells of a file, or of all the files below a folder. */
typedef enum JsonlVerdict
{
	JSONL_NONE_WANTED,
	JSONL_FOLDERS_DECIDE, /* those further down */
	JSONL_FILES_DECIDE,	  /* by their names or their times */
	JSONL_ALL_WANTED
} JsonlVerdict;

/* Zero is a sound default for all but "pattern". */
typedef struct JsonlListingSpec
{
	JsonlPattern *pattern;

	/*
	 * A folder's path ends with a slash.  "state" is NULL until a file has
	 * been examined, after which the verdict must be none or all.
	 */
	JsonlVerdict (*judge)(void *argument, const char *path,
						  const JsonlFileState *state);
	void *argument;

	/*
	 * For an estimate: list only a few hundred of the wanted files, evenly
	 * spread, and leave out whatever cannot be listed.
	 */
	bool is_sample;
} JsonlListingSpec;

typedef struct JsonlListed
{
	JsonlFile file;
	double weight; /* how many files it stands for in a sample */
} JsonlListed;

typedef struct JsonlListing JsonlListing;

/* It lives in a context below the current one. */
extern JsonlListing *jsonl_listing_begin(const JsonlListingSpec *spec);

/*
 * NULL at the end.  It lasts until the next call.  A folder's files are all
 * examined when the folder is entered.
 */
extern const JsonlListed *jsonl_listing_next(JsonlListing *listing);

/* How many the judge has turned down since the last call. */
extern int64 jsonl_listing_take_pruned(JsonlListing *listing,
									   JsonlEntryKind kind);
extern void jsonl_listing_end(JsonlListing *listing);

/* All the JsonlFiles, in the current context. */
extern List *jsonl_list_files(JsonlPattern *pattern);

/*
 * attempt.c: false, with no error, if the action fails for a file's sake.  It
 * must hold nothing that the end of a memory context does not free.
 */
extern bool jsonl_attempt(void (*action)(void *argument), void *argument);

/* The same, in a context that ends with the call. */
extern bool jsonl_attempt_and_free(void (*action)(void *argument),
								   void *argument);

#endif
