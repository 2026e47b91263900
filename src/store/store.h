/*
 * store.h
 *	  A place that holds files.  Each kind of place fills in these methods.
 *
 * Paths are whole, as users see them.  A folder's is "" or ends with a slash.
 * Whatever a method returns is in the current memory context.
 */
#ifndef JSONL_STORE_H
#define JSONL_STORE_H

#include "base/options.h"
#include "store/sink.h"
#include "store/source.h"

#define JSONL_UNKNOWN_SIZE PG_UINT64_MAX

/* Which version of a file was listed.  A store leaves 0 in what it lacks. */
typedef struct JsonlFileState
{
	uint64 size;
	int64 modified; /* in nanoseconds since 1970 */
	int64 changed;	/* the same for ctime, which no program can set */
	uint64 device;
	uint64 inode;
	uint64 birth; /* as inode numbers are used again */
	int error;	  /* errno, if the file could not be examined */

	/* Not the store's: under "live", its bytes are found again by this. */
	uint64 fingerprint;
} JsonlFileState;

/* Devices are left out, as their numbers change from boot to boot. */
static inline bool
jsonl_is_same_inode(const JsonlFileState *then, const JsonlFileState *now)
{
	return then->inode == now->inode && then->birth == now->birth;
}

typedef struct JsonlFile
{
	const char *path;
	const char *tag; /* the store's name for the version, or NULL */
	JsonlFileState state;
} JsonlFile;

static inline JsonlFile
jsonl_copy_file(const JsonlFile *file)
{
	return (JsonlFile){pstrdup(file->path),
					   file->tag ? pstrdup(file->tag) : NULL, file->state};
}

typedef enum JsonlEntryKind
{
	JSONL_ENTRY_NONE, /* missing */
	JSONL_ENTRY_FILE,
	JSONL_ENTRY_FOLDER,
	JSONL_ENTRY_SPECIAL /* a FIFO, a socket or a device */
} JsonlEntryKind;

typedef struct JsonlEntry
{
	JsonlFile file;		 /* a folder's path lacks its final slash here */
	JsonlEntryKind kind; /* of its target, for a link */
	bool is_link;
	bool is_examined; /* the file's state and tag are set */
} JsonlEntry;

typedef struct JsonlStore
{
	/*
	 * The JsonlEntries of a folder, in any order; NIL if it is missing.  The
	 * rest are hints.  Only names that start with "prefix" are needed.  With
	 * "deep", all the files below are, and may stand in for the subfolders.
	 * NULL where folders cannot be listed: wildcards are then literal.
	 */
	List *(*list)(struct JsonlStore *store, const char *folder,
				  const char *prefix, bool deep);

	/* Fill in the entry for its path. */
	void (*examine)(struct JsonlStore *store, JsonlEntry *entry);

	/*
	 * These calls will come, the last named first, unless the current context
	 * ends.  The arguments must last as long.  NULL if they gain nothing.
	 */
	void (*expect_list)(struct JsonlStore *store, const char *folder,
						const char *prefix, bool deep);
	void (*expect_examine)(struct JsonlStore *store, const char *path);

	/*
	 * Where an entry that is or lies under a link really is.  Raises if it may
	 * not be followed from the folder "top".  NULL in a store without links.
	 */
	const char *(*resolve)(struct JsonlStore *store, const JsonlEntry *entry,
						   const char *top);

	/* Read that version of the file; meeting another one raises. */
	JsonlSource *(*open)(struct JsonlStore *store, const JsonlFile *file);

	/*
	 * This process will read these bytes, after those that it named before.
	 * False if there is no room to fetch them yet.  NULL if it gains nothing.
	 * Unless "is_sure", the reader may well stop before it comes to them.
	 */
	bool (*expect)(struct JsonlStore *store, const JsonlFile *file,
				   uint64 start, uint64 stop, bool is_sure);

	/* The file appears whole when the sink is finished, or not at all. */
	JsonlSink *(*create)(struct JsonlStore *store, const char *path,
						 bool may_replace);

	/* Undo a "create", as far as that can be done without raising. */
	void (*remove)(struct JsonlStore *store, const char *path);

	/* The folder that patterns and new files lie below, or "" for anywhere. */
	const char *base;

	/* Listing and opening are too slow to do while planning. */
	bool is_remote;
} JsonlStore;

/*
 * location.c: the store that holds what the options name, and the pattern for
 * that below its base.  Nothing is listed or opened.  Roles are the caller's
 * business.  It lets go of what it holds when the current context ends.
 */
extern JsonlStore *jsonl_open_store(const JsonlOptions *options,
									const char **pattern);

#endif
