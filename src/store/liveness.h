/*
 * liveness.h
 *	  What a reader expects of a file that changes, or that stops short.
 */
#ifndef JSONL_LIVENESS_H
#define JSONL_LIVENESS_H

#include "base/options.h"
#include "store/source.h"

/* A source shares one with the decoders on top of it. */
typedef struct JsonlLiveness
{
	const JsonlOptions *options;
	bool was_cut; /* under "live", an archive has ended within a frame */
} JsonlLiveness;

/* In the current memory context. */
extern JsonlLiveness *jsonl_liveness(const JsonlOptions *options);

/* For text that stops within a value; NULL where "live" is no way out. */
extern const char *jsonl_advise_on_open_end(const JsonlOptions *options);

/* For ereport().  The liveness may be NULL. */
extern int jsonl_hint_at_change(const JsonlLiveness *liveness);

/* "how" completes "the file was". */
extern void jsonl_raise_changed(const JsonlLiveness *liveness,
								const char *label, const char *how);

#endif
