/*
 * live.h
 *	  Files that are appended to, rotated and compressed while they are read.
 *
 * Everything is made in the current memory context.
 */
#ifndef JSONL_LIVE_H
#define JSONL_LIVE_H

#include "input/tally.h"
#include "store/listing.h"

typedef struct JsonlLiveFile
{
	JsonlFile file;
	bool is_wanted;
	bool is_prepared; /* it has its fingerprint and its namesakes */
	bool is_known;	  /* the caller has had it, so it is nobody's copy */
	List *namesakes;  /* JsonlLiveFiles that by its name it may be a copy of */
	struct JsonlLiveFile *original; /* the one that it is a copy of */
} JsonlLiveFile;

/* Files that all stood at one moment, in the order of their paths. */
typedef struct JsonlLiveFolder
{
	JsonlPattern *pattern;
	const JsonlOptions *options;
	int count;
	JsonlLiveFile *files;
	int64 folders_pruned;
} JsonlLiveFolder;

/* Only wanted files and their namesakes are opened, to take fingerprints. */
extern JsonlLiveFolder *jsonl_list_live(const JsonlListingSpec *spec,
										const JsonlOptions *options);

/* For a wanted file that is not empty. */
extern bool jsonl_is_readable(const JsonlLiveFolder *folder,
							  const JsonlLiveFile *file);

/* Set "original" for the prepared files that have one. */
extern void jsonl_find_copies(JsonlLiveFolder *folder);

/* The JsonlFiles that a scan reads: those wanted, and no copies. */
extern List *jsonl_live_files(const JsonlListingSpec *spec,
							  const JsonlOptions *options, JsonlTally *tally);

/* live_follow.c: leaves 0 there, with no error, if it cannot be read. */
extern void jsonl_take_fingerprint(JsonlStore *store, JsonlFile *file);

/*
 * The bytes that the file had when it was listed, wherever they are now, and
 * with "may_grow" those that have been added.
 */
extern JsonlSource *jsonl_follow_file(JsonlPattern *pattern,
									  const JsonlFile *file,
									  const JsonlOptions *options,
									  bool may_grow);

/* Their text; see input/text.h. */
extern JsonlSource *jsonl_open_live_text(const JsonlLiveFolder *folder,
										 const JsonlLiveFile *file,
										 bool may_grow);

#endif
