/*
 * calendar.h
 *	  Spares functions such as date_trunc() the times between two of their own.
 */
#ifndef JSONL_EXEC_CALENDAR_H
#define JSONL_EXEC_CALENDAR_H

#include "exec/source.h"

/* Logs are nearly in order, so this many rows tend to share their minute. */
#define JSONL_CALENDAR_ROWS 32

/* Whether it cuts down, or takes a field of, its argument at this position. */
extern bool jsonl_is_calendar_function(Oid function, int position);

/*
 * Find the rows with the earliest and the latest time.  True if a calendar
 * function that gives the same for these two must do so for all.
 */
extern bool jsonl_find_close_bounds(JsonlVector times, const uint16 *rows,
									int count, uint16 bounds[2]);

#endif
