/*
 * put_time.c
 *	  Writes dates and timestamps in ISO 8601, as to_json() does.
 *
 * Years of four digits, with offsets in whole minutes, are written directly.
 * PostgreSQL's own encoder is the general case.  Nothing is allocated.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/json.h"

#include "write/output.h"

/* 0001-01-02 and 9999-12-31, which no offset can move out of those years. */
#define FIRST_PLAIN_DAY (-730118)
#define LAST_PLAIN_DAY 2921939

#define UNIX_TO_POSTGRES_SECONDS                                              \
	((pg_time_t) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)

static void
put_any_time(JsonlOutput *out, Datum value, Oid type)
{
	char text[MAXDATELEN + 1];

	jsonl_put_cstring(out, JsonEncodeDateTime(text, value, type, NULL));
}

static inline char *
write_pair(char *to, uint32 number)
{
	to[0] = (char) ('0' + number / 10);
	to[1] = (char) ('0' + number % 10);
	return to + 2;
}

static inline char *
write_field(char *to, char lead, uint32 number)
{
	*to = lead;
	return write_pair(to + 1, number);
}

/* With the opening quote. */
static char *
write_date(char *to, int32 days)
{
	int year;
	int month;
	int day;

	j2date(days + POSTGRES_EPOCH_JDATE, &year, &month, &day);
	to = write_pair(write_field(to, '"', year / 100), year % 100);
	return write_field(write_field(to, '-', month), '-', day);
}

static char *
write_timestamp(char *to, Timestamp time)
{
	uint64 since_first = time - (FIRST_PLAIN_DAY - 1) * USECS_PER_DAY;
	uint32 seconds = since_first % USECS_PER_DAY / USECS_PER_SEC;
	uint32 micros = since_first % USECS_PER_SEC;

	to = write_date(to, (int32) (since_first / USECS_PER_DAY) +
							FIRST_PLAIN_DAY - 1);
	to = write_field(to, 'T', seconds / SECS_PER_HOUR);
	to = write_field(to, ':', seconds / SECS_PER_MINUTE % MINS_PER_HOUR);
	to = write_field(to, ':', seconds % SECS_PER_MINUTE);
	if (micros == 0)
		return to;
	to = write_field(to, '.', micros / 10000);
	to = write_pair(write_pair(to, micros / 100 % 100), micros % 100);
	while (to[-1] == '0')
		to--;
	return to;
}

static inline void
close_string(JsonlOutput *out, char *end)
{
	*end = '"';
	jsonl_output_advance(out, end + 1);
}

static inline bool
is_plain_timestamp(Timestamp time)
{
	return time >= FIRST_PLAIN_DAY * USECS_PER_DAY &&
		   time < LAST_PLAIN_DAY * USECS_PER_DAY;
}

/* Find the offset of the session's time zone, unless "span" has it already. */
static bool
find_offset(JsonlZoneSpan *span, TimestampTz time)
{
	pg_time_t second = time / USECS_PER_SEC - (time % USECS_PER_SEC < 0) +
					   UNIX_TO_POSTGRES_SECONDS;
	long next_offset;
	int is_summer;
	int changes;

	if (span->zone == session_timezone && second >= span->from &&
		second < span->until)
		return true;
	changes =
		pg_next_dst_boundary(&second, &span->offset, &is_summer, &span->until,
							 &next_offset, &is_summer, session_timezone);
	span->zone = changes < 0 ? NULL : session_timezone;
	span->from = second;
	if (changes == 0)
		span->until = PG_INT64_MAX;
	return changes >= 0;
}

void
jsonl_put_date(JsonlOutput *out, Datum value)
{
	DateADT days = DatumGetDateADT(value);

	if (days < FIRST_PLAIN_DAY || days > LAST_PLAIN_DAY)
		put_any_time(out, value, DATEOID);
	else
		close_string(out,
					 write_date(jsonl_output_reserve(out, MAXDATELEN), days));
}

void
jsonl_put_timestamp(JsonlOutput *out, Datum value)
{
	Timestamp time = DatumGetTimestamp(value);

	if (!is_plain_timestamp(time))
		put_any_time(out, value, TIMESTAMPOID);
	else
		close_string(
			out, write_timestamp(jsonl_output_reserve(out, MAXDATELEN), time));
}

void
jsonl_put_timestamptz(JsonlOutput *out, Datum value)
{
	TimestampTz time = DatumGetTimestampTz(value);
	JsonlZoneSpan *zone = &out->last_zone;
	uint32 minutes;
	char *to;

	if (!is_plain_timestamp(time) || !find_offset(zone, time) ||
		zone->offset % SECS_PER_MINUTE != 0 ||
		labs(zone->offset) >= SECS_PER_DAY)
	{
		put_any_time(out, value, TIMESTAMPTZOID);
		return;
	}
	minutes = labs(zone->offset) / SECS_PER_MINUTE;
	to = write_timestamp(jsonl_output_reserve(out, MAXDATELEN),
						 time + zone->offset * USECS_PER_SEC);
	to =
		write_field(to, zone->offset < 0 ? '-' : '+', minutes / MINS_PER_HOUR);
	close_string(out, write_field(to, ':', minutes % MINS_PER_HOUR));
}
