/*
 * duration.h
 *	  Lengths of time as Go and .NET write them, and as counts of days.
 */
#ifndef JSONL_DURATION_H
#define JSONL_DURATION_H

#include "json/numbers.h"

/* The two have the same sign. */
typedef struct JsonlDuration
{
	int32_t days;
	int64_t micros;
} JsonlDuration;

/*
 * Read a C string in UTF-8 such as -1h30m0s, 12.5us or 1.12:30:00, to the
 * nearest microsecond.  False for any other text, and for too great a length.
 */
extern bool jsonl_read_duration(const char *text, JsonlDuration *duration);

/* False on overflow. */
extern bool jsonl_days_to_micros(const JsonlDecimal *days, int64_t *micros);

#endif
