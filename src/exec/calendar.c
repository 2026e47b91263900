/*
 * calendar.c
 *	  Spares functions such as date_trunc() the times between two of their own.
 *
 * While the zone's offset stays, each of them only rises with the time, or
 * comes round again after a minute at the soonest.
 */
#include "postgres.h"

#include "pgtime.h"
#include "utils/fmgroids.h"
#include "utils/timestamp.h"

#include "exec/calendar.h"

bool
jsonl_is_calendar_function(Oid function, int position)
{
	switch (function)
	{
		case F_DATE_TIMESTAMP:
		case F_DATE_TIMESTAMPTZ:
			return true;
		case F_DATE_TRUNC_TEXT_TIMESTAMP:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
		case F_DATE_PART_TEXT_TIMESTAMP:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
		case F_EXTRACT_TEXT_TIMESTAMP:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
		case F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP:
		case F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ:
			return position == 1;
		default:
			return false;
	}
}

/* Dividing rounds toward zero, so a second more is allowed at each end. */
static bool
keeps_offset(Timestamp earliest, Timestamp latest)
{
	pg_time_t start = timestamptz_to_time_t(earliest) - 1;
	pg_time_t change;
	long offsets[2];
	int is_summer[2];
	int found =
		pg_next_dst_boundary(&start, &offsets[0], &is_summer[0], &change,
							 &offsets[1], &is_summer[1], session_timezone);

	return found == 0 ||
		   (found > 0 && change > timestamptz_to_time_t(latest) + 1);
}

bool
jsonl_find_close_bounds(JsonlVector times, const uint16 *rows, int count,
						uint16 bounds[2])
{
	Timestamp earliest = DT_NOEND;
	Timestamp latest = DT_NOBEGIN;

	Assert(count > 0);
	bounds[0] = bounds[1] = rows[0];
	for (int i = 0; i < count; i++)
	{
		Timestamp time = DatumGetTimestamp(times.values[rows[i]]);

		if (times.nulls[rows[i]])
			return false;
		bounds[0] = time < earliest ? rows[i] : bounds[0];
		bounds[1] = time > latest ? rows[i] : bounds[1];
		earliest = Min(earliest, time);
		latest = Max(latest, time);
	}
	return IS_VALID_TIMESTAMP(earliest) && IS_VALID_TIMESTAMP(latest) &&
		   latest < earliest + USECS_PER_MINUTE &&
		   keeps_offset(earliest, latest);
}
