/*
 * continuation.h
 *	  Finds the known file that a text continues, where no inode tells.
 */
#ifndef JSONL_CONTINUATION_H
#define JSONL_CONTINUATION_H

#include "load/identity.h"

/* *digest is of the text up to its position, and is taken on to the mark. */
extern bool jsonl_continues(JsonlSource *text, const JsonlKnownFile *known,
							uint64 *digest);

/*
 * Sets *continued to an unclaimed known file, or to NULL if the file is new.
 * False if it is too soon to tell.
 */
extern bool jsonl_find_continued(JsonlSurvey *survey, const JsonlFile *file,
								 JsonlSource *text,
								 JsonlKnownFile **continued);

/* Files under other partition values are never the same file. */
extern bool jsonl_differ_in_partition(JsonlPattern *pattern, const char *path,
									  const char *other);

#endif
