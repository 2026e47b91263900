/*
 * load.h
 *	  Inserts the rows of a foreign table that a target has not had yet.
 */
#ifndef JSONL_LOAD_H
#define JSONL_LOAD_H

#include "utils/relcache.h"

#include "store/pattern.h"

typedef struct JsonlLoadResult
{
	int64 files; /* that had something new */
	int64 rows;
	int64 rejected;
	int64 waiting_bytes;
} JsonlLoadResult;

/*
 * The caller has opened the source, and holds the target's progress lock.  The
 * options are the source's, with any reject_table.  This checks the privileges
 * on the columns of both tables.
 */
extern JsonlLoadResult jsonl_load_news(Relation source, JsonlOptions *options,
									   Oid target, uint64 max_bytes);

/* List the JsonlFiles, and say how many stored bytes of each are loaded. */
extern uint64 *jsonl_loaded_bytes(Relation target, JsonlPattern *pattern,
								  const JsonlOptions *options, List **files);

#endif
