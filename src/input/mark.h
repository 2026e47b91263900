/*
 * mark.h
 *	  Tells whether a file still starts with what was once read from it.
 *
 * Marks are stored, so they are the same on every machine and version.
 */
#ifndef JSONL_MARK_H
#define JSONL_MARK_H

#include "store/source.h"

/* A mark covers this many bytes at each end of what was read. */
#define JSONL_MARK_SPAN 1024

typedef struct JsonlMark
{
	uint64 offset;
	uint64 head; /* the digest of the first bytes, */
	uint64 tail; /* and of those just before the offset */
} JsonlMark;

/* Start from 0.  The result does not depend on how the bytes are cut up. */
extern uint64 jsonl_digest(uint64 earlier, const char *bytes, size_t length);

/* These need a source that can seek, and leave it anywhere. */
extern JsonlMark jsonl_mark_at(JsonlSource *source, uint64 offset);
extern bool jsonl_has_mark(JsonlSource *source, const JsonlMark *mark);

/* Take *digest on from the source's position; false if it ends too soon. */
extern bool jsonl_digest_to(JsonlSource *source, uint64 stop, uint64 *digest);

#endif
