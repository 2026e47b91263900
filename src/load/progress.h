/*
 * progress.h
 *	  The table jsonl_progress: what each target has had of each file.
 */
#ifndef JSONL_PROGRESS_H
#define JSONL_PROGRESS_H

#include "storage/itemptr.h"
#include "utils/relcache.h"

#include "input/mark.h"
#include "store/store.h"

/* A file's text up to the mark is in the target, or was rejected. */
typedef struct JsonlKnownFile
{
	JsonlMark mark;
	uint64 digest;	 /* of all that text */
	uint64 lines;	 /* the LFs in it */
	bool is_copy;	 /* it was loaded from a file that goes on further */
	bool is_drained; /* max_bytes has left nothing */
	uint64 waiting;	 /* stored bytes after the mark */

	/* Where it was last seen.  This only spares opening it. */
	JsonlFile file;

	ItemPointerData row; /* invalid until it is saved */
	bool is_listed;		 /* this source has a file at its path */
	bool is_claimed;	 /* a listed file continues it */
	bool is_changed;
	bool is_dropped;

	/* Whether a file at its old path still has the mark, and which. */
	bool was_sought;
	bool stands;
	JsonlFileState standing;
} JsonlKnownFile;

/* It lives in the context that was current when it was opened. */
typedef struct JsonlLoadProgress
{
	Relation table;
	Oid target;
	const char *root;
	int64 session;
	List *known; /* JsonlKnownFiles */
} JsonlLoadProgress;

/*
 * Wait for the other transactions that load into the target, and keep them out
 * until this one ends.  Call this before locking the target itself.
 */
extern void jsonl_lock_progress(Oid target);

/* What has been committed by now, whatever the isolation level. */
extern JsonlLoadProgress *jsonl_open_progress(Relation target,
											  const char *root);

/* Store the changes, under the lock. */
extern void jsonl_save_progress(JsonlLoadProgress *progress);
extern void jsonl_close_progress(JsonlLoadProgress *progress);

/* For all roots, under the lock.  Returns how many files were known. */
extern int64 jsonl_forget_progress(Oid target);

#endif
