/*
 * known_index.h
 *	  Finds known files by path, by inode or by how they begin.
 *
 * An index lives in the context that was current when it was made.
 */
#ifndef JSONL_KNOWN_INDEX_H
#define JSONL_KNOWN_INDEX_H

#include "load/progress.h"

typedef struct JsonlKnownIndex JsonlKnownIndex;

extern JsonlKnownIndex *jsonl_index_known_files(List *known);

/* These give JsonlKnownFiles, and perhaps more than were asked for. */
extern List *jsonl_known_at_path(const JsonlKnownIndex *index,
								 const char *path);
extern List *jsonl_known_at_inode(const JsonlKnownIndex *index, uint64 inode);
extern List *jsonl_known_with_head(const JsonlKnownIndex *index, uint64 head);

/* The unclaimed ones that begin as the text does, shortest first. */
extern List *jsonl_known_alike(const JsonlKnownIndex *index,
							   JsonlSource *text);

#endif
