/*
 * isotime.h
 *	  The usual spellings of ISO 8601 dates and times.
 */
#ifndef JSONL_ISOTIME_H
#define JSONL_ISOTIME_H

#include "json/json.h"

typedef struct JsonlIsoTime
{
	int32_t days;	/* since 2000-01-01, as written */
	int64_t micros; /* since midnight, as written */
	int32_t offset; /* seconds east of Greenwich */
	bool has_time;
	bool has_offset;
	bool rounded; /* the fraction had more than microseconds */
} JsonlIsoTime;

/*
 * Read YYYY-MM-DD, then optionally T or a space and HH:MM[:SS[.fraction]],
 * then optionally Z, UTC or an offset.  The text is padded and has no quotes.
 * False for any other text, valid or not, and for 24:00 and leap seconds.
 */
extern bool jsonl_read_iso_time(JsonlText text, JsonlIsoTime *time);

#endif
