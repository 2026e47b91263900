/*
 * time.c
 *	  Dates and times from ISO 8601, epochs and templates.
 *
 * All three are read into a JsonlIsoTime, which one function then turns into
 * the column's type.  Other text goes to time_text.c.  Memory is the current
 * context's.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "common/int.h"
#include "common/string.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"

#include "json/duration.h"
#include "convert/guard.h"
#include "convert/shortcuts.h"
#include "convert/wrapper.h"

#define UNIX_EPOCH_DAYS (UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE)

typedef struct TemplateMatch
{
	text *template;
	text *input;
	bool fits;
	Datum value;
	Oid type;
	int zone; /* seconds west of Greenwich */
} TemplateMatch;

static const JsonlTimeUnit units[] = {{"epoch_days", 0, true},
									  {"epoch_s", 6},
									  {"epoch_ms", 3},
									  {"epoch_us", 0},
									  {"epoch_ns", -3}};

static const JsonlTimeUnit *
find_unit(const char *format)
{
	for (size_t i = 0; i < lengthof(units); i++)
	{
		if (pg_strcasecmp(format, units[i].name) == 0)
			return &units[i];
	}
	return NULL;
}

static void
match_template(void *argument)
{
	TemplateMatch *match = argument;

	match->fits =
		jsonl_parse_datetime(match->input, match->template, C_COLLATION_OID,
							 &match->value, &match->type, &match->zone);
}

void
jsonl_check_datetime_format(const char *format)
{
	TemplateMatch match = {cstring_to_text(format), cstring_to_text("")};

	if (find_unit(format))
		return;
	if (pg_strncasecmp(format, "epoch", strlen("epoch")) == 0 ||
		strchr(format, '%'))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("invalid value for option \"datetime_format\": \"%s\"",
					format),
			 errhint(
				 "Valid values are: epoch_days, epoch_s, epoch_ms, epoch_us, epoch_ns, or a template such as DD/MM/YYYY.")));
	match_template(&match);
}

void
jsonl_set_datetime_format(JsonlConverter *converter, const char *format)
{
	converter->unit = find_unit(format);
	if (!converter->unit)
		converter->template = cstring_to_text(format);

	/* An epoch has a time of day only in some zone. */
	converter->uses_datetime_format =
		converter->kind !=
		(converter->unit ? JSONL_AS_TIME : JSONL_AS_INTERVAL);
}

uint64 jsonl_session_zone_uses;

/* Seconds east of Greenwich of the session's zone at a local time. */
static int32
session_offset(const JsonlIsoTime *time)
{
	struct pg_tm fields = {0};
	int seconds = (int) (time->micros / USECS_PER_SEC);
	long offset;

	jsonl_session_zone_uses++;
	if (pg_get_timezone_offset(session_timezone, &offset))
		return (int32) offset;

	Assert(seconds < SECS_PER_DAY);
	j2date(time->days + POSTGRES_EPOCH_JDATE, &fields.tm_year, &fields.tm_mon,
		   &fields.tm_mday);
	fields.tm_hour = seconds / SECS_PER_HOUR;
	fields.tm_min = seconds / SECS_PER_MINUTE % MINS_PER_HOUR;
	fields.tm_sec = seconds % SECS_PER_MINUTE;
	return -DetermineTimeZoneOffset(&fields, session_timezone);
}

/* False if it is out of range, or is left to the input function. */
static inline bool
make_datum(const JsonlConverter *converter, const JsonlIsoTime *time,
		   Datum *value)
{
	int64 offset = time->offset;
	int64 result;

	if (converter->type == DATEOID)
	{
		*value = DateADTGetDatum(time->days);
		return IS_VALID_DATE(time->days);
	}
	if (time->days >= TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE ||
		!IS_VALID_DATE(time->days))
		return false;
	if (!time->has_offset && converter->type == TIMESTAMPTZOID)
	{
		/* Rounding may have left the second that decides the offset. */
		if (unlikely(time->rounded) && time->micros % USECS_PER_SEC == 0)
			return false;
		offset = session_offset(time);
	}
	result =
		time->days * USECS_PER_DAY + time->micros - offset * USECS_PER_SEC;
	*value = TimestampGetDatum(result);
	if (unlikely(converter->typmod >= 0))
		*value = DirectFunctionCall2(timestamp_scale, *value,
									 Int32GetDatum(converter->typmod));
	return IS_VALID_TIMESTAMP(DatumGetTimestamp(*value));
}

static JsonlIsoTime
split_micros(int64 micros, int32 first_day)
{
	int64 days = micros / USECS_PER_DAY - (micros % USECS_PER_DAY < 0);
	int64 rest = micros % USECS_PER_DAY;

	return (JsonlIsoTime){.days = (int32) days + first_day,
						  .micros = rest < 0 ? rest + USECS_PER_DAY : rest};
}

/* False unless it is a number, and not too great a one. */
static inline bool
count_micros(const JsonlTimeUnit *unit, JsonlText count, int64_t *micros)
{
	JsonlDecimal number;
	int64 scaled;

	if (unit->scale >= 0 && jsonl_read_plain_integer(count, micros) &&
		!pg_mul_s64_overflow(*micros,
							 unit->is_day ?
								 USECS_PER_DAY :
								 (int64) jsonl_powers_of_ten[unit->scale],
							 &scaled))
	{
		*micros = scaled;
		return true;
	}
	if (!jsonl_split_number(count, &number))
		return false;
	if (unit->is_day)
		return jsonl_days_to_micros(&number, micros);
	return jsonl_scale_number(&number, unit->scale, micros) != JSONL_OVERFLOW;
}

bool
jsonl_count_micros(const JsonlTimeUnit *unit, JsonlText count, int64_t *micros)
{
	return count_micros(unit, count, micros);
}

/* The offset, in seconds east of Greenwich, says only which day it was. */
static inline bool
read_epoch(const JsonlTimeUnit *unit, JsonlText count, int32 offset,
		   JsonlIsoTime *time)
{
	int64_t micros;
	int64 local;

	if (!count_micros(unit, count, &micros) ||
		pg_add_s64_overflow(micros, offset * USECS_PER_SEC, &local))
		return false;
	*time = split_micros(local, UNIX_EPOCH_DAYS);
	time->offset = offset;
	time->has_offset = true;
	return true;
}

/* For a count that came to a midnight: whether it was just short of that. */
static bool
is_before_midnight(const JsonlTimeUnit *unit, JsonlText count)
{
	JsonlDecimal number;
	int64_t micros;
	int last_digit;

	if (unit->is_day || !jsonl_split_number(count, &number) ||
		jsonl_scale_number(&number, unit->scale, &micros) != JSONL_ROUNDED)
		return false;
	last_digit =
		jsonl_digit_at(&number, (int64_t) number.whole.length +
									number.exponent + unit->scale - 1);
	return last_digit == (number.negative ? 0 : 9);
}

bool
jsonl_timestamp_shortcut(const JsonlConverter *converter, JsonlText json,
						 Datum *value)
{
	JsonlIsoTime time;
	bool is_read;

	if (converter->uses_datetime_format)
	{
		JsonlText count = jsonl_unquoted(json);

		is_read =
			converter->unit && read_epoch(converter->unit, count, 0, &time);
		if (is_read && converter->type == DATEOID && time.micros == 0)
			time.days -= is_before_midnight(converter->unit, count);
	}
	else
		is_read = *json.start == '"' &&
				  jsonl_read_iso_time(
					  (JsonlText){json.start + 1, json.length - 2}, &time);
	return is_read && make_datum(converter, &time, value);
}

/* The date and time as written; the match must have a date. */
static JsonlIsoTime
time_of_match(const TemplateMatch *match)
{
	JsonlIsoTime time = {0};
	int32 offset = match->type == TIMESTAMPTZOID ? -match->zone : 0;

	if (match->type == DATEOID)
		time.days = DatumGetDateADT(match->value);
	else
		time = split_micros(
			DatumGetTimestamp(match->value) + offset * USECS_PER_SEC, 0);
	time.offset = offset;
	time.has_offset = match->type == TIMESTAMPTZOID;
	return time;
}

/* False if the match has no date. */
static bool
find_date(const TemplateMatch *match, struct pg_tm *date)
{
	if (!match->fits || match->type == TIMEOID || match->type == TIMETZOID)
		return false;
	j2date(time_of_match(match).days + POSTGRES_EPOCH_JDATE, &date->tm_year,
		   &date->tm_mon, &date->tm_mday);
	return true;
}

/*
 * parse_datetime() takes day or month 0 as 1, a missing year or year 0 as 1
 * BC, and 24 for YYYY as the year 24.  Only it knows which digits make a
 * field, so a zero is found by putting a 3 in its place and asking again.
 */
static bool
has_invented_date(JsonlConversion *conversion, const TemplateMatch *match,
				  const char *string)
{
	struct pg_tm date;
	struct pg_tm other;

	if (!find_date(match, &date))
		return false;
	if (date.tm_year >= 0 && date.tm_year < 100 &&
		!strstr(string, psprintf("%04d", Max(date.tm_year, 1))))
		return true;
	for (int i = 0; string[i] && (date.tm_mday == 1 || date.tm_mon == 1); i++)
	{
		char before = i > 0 ? string[i - 1] : ' ';
		TemplateMatch probe = {match->template};

		if (string[i] != '0' ||
			(before != '0' &&
			 (jsonl_is_digit(before) || jsonl_is_digit(string[i + 1]))))
			continue;
		probe.input = cstring_to_text(string);
		VARDATA(probe.input)[i] = '3';
		if (jsonl_guard(conversion, 0, match_template, &probe, "") &&
			find_date(&probe, &other) && other.tm_year == date.tm_year &&
			((date.tm_mday == 1 && other.tm_mday == 3) ||
			 (date.tm_mon == 1 && other.tm_mon == 3)))
			return true;
	}
	return false;
}

static bool
use_match(const JsonlConverter *converter, const TemplateMatch *match,
		  Datum *value)
{
	JsonlIsoTime time;

	if (converter->kind == JSONL_AS_TIME)
	{
		if (match->type == converter->type)
			*value = DirectFunctionCall2(
				match->type == TIMEOID ? time_scale : timetz_scale,
				match->value, Int32GetDatum(converter->typmod));
		return match->type == converter->type;
	}
	if (match->type == TIMEOID || match->type == TIMETZOID)
		return false;
	time = time_of_match(match);
	return make_datum(converter, &time, value);
}

static bool
convert_by_template(JsonlConversion *conversion, JsonlConverter *converter,
					const char *string, Datum *value)
{
	const char *const misfit = "does not fit datetime_format";
	TemplateMatch match = {converter->template, cstring_to_text(string)};

	if (!jsonl_guard(conversion, 0, match_template, &match, misfit))
		return false;
	if (!match.fits || *string == '\0')
		return jsonl_set_problem(&conversion->problem,
								 ERRCODE_INVALID_DATETIME_FORMAT, misfit,
								 NULL);
	if (has_invented_date(conversion, &match, string))
		return jsonl_set_problem(
			&conversion->problem, ERRCODE_DATETIME_FIELD_OVERFLOW,
			"the day or month is zero, or the year is missing or short", NULL);
	return use_match(converter, &match, value) ||
		   jsonl_set_problem(
			   &conversion->problem, ERRCODE_INVALID_DATETIME_FORMAT,
			   "what datetime_format gives does not fit the column's type",
			   NULL);
}

static bool
convert_milliseconds(JsonlConversion *conversion, JsonlConverter *converter,
					 JsonlText count, int32 offset, Datum *value)
{
	JsonlIsoTime time;

	return (converter->kind == JSONL_AS_TIMESTAMP &&
			read_epoch(find_unit("epoch_ms"), count, offset, &time) &&
			make_datum(converter, &time, value)) ||
		   jsonl_refuse(conversion, converter);
}

/* After .NET's "/Date(": milliseconds in UTC, perhaps an offset, and ")/". */
static bool
convert_net_date(JsonlConversion *conversion, JsonlConverter *converter,
				 const char *rest, Datum *value)
{
	JsonlText count = jsonl_padded_copy(rest);
	const char *at = count.start + (*rest == '-');
	int64_t clock = 0;

	at += strspn(at, "0123456789");
	count.length = at - count.start;
	if ((*at == '+' || *at == '-') &&
		jsonl_read_plain_integer((JsonlText){at + 1, strlen("hhmm")},
								 &clock) &&
		clock >= 0)
	{
		clock = *at == '-' ? -clock : clock;
		at += strlen("+hhmm");
	}
	if (strcmp(at, ")/") != 0)
		return jsonl_refuse(conversion, converter);
	return convert_milliseconds(
		conversion, converter, count,
		(int32) (clock / 100 * SECS_PER_HOUR + clock % 100 * SECS_PER_MINUTE),
		value);
}

static bool
refuse_count(JsonlConversion *conversion)
{
	return jsonl_set_problem(
		&conversion->problem, ERRCODE_INVALID_DATETIME_FORMAT,
		"not a number in the range of its datetime_format", NULL);
}

static bool
convert_string(JsonlConversion *conversion, JsonlConverter *converter,
			   JsonlText json, bool heeds_format, Datum *value)
{
	const char *const net_date = "/Date(";
	char *string = jsonl_utf8_string(conversion, json);

	if (!string)
		return false;
	if (strncmp(string, net_date, strlen(net_date)) == 0)
		return convert_net_date(conversion, converter,
								string + strlen(net_date), value);
	if (heeds_format && converter->unit)
		return refuse_count(conversion);

	/* A template may spell out the very space that the text has. */
	if (!heeds_format || pg_is_ascii(text_to_cstring(converter->template)))
		jsonl_make_spaces_plain(string);
	string = jsonl_string_to_server(conversion, string);
	if (!string)
		return false;
	if (heeds_format)
		return convert_by_template(conversion, converter, string, value);
	return jsonl_convert_time_text(conversion, converter, string, value);
}

bool
jsonl_convert_time(JsonlConversion *conversion, JsonlConverter *converter,
				   JsonlText json, Datum *value)
{
	JsonlWrapper wrapper = jsonl_unwrap(&json);
	bool has_format = converter->uses_datetime_format;

	/* MongoDB's dates have one meaning, whatever the column's format. */
	if (wrapper == JSONL_WRAPPED_DATE && *json.start != '"')
		return convert_milliseconds(conversion, converter, json, 0, value);
	if (wrapper == JSONL_WRAPPED_DATE && has_format)
		return convert_string(conversion, converter, json, false, value);
	if (wrapper != JSONL_NOT_WRAPPED &&
		converter->kind == JSONL_AS_TIMESTAMP &&
		jsonl_timestamp_shortcut(converter, json, value))
		return true;

	if (*json.start == '"' || converter->template)
		return convert_string(conversion, converter, json, has_format, value);
	if (has_format)
		return refuse_count(conversion);
	if (jsonl_is_digit(json.start[*json.start == '-']))
		return jsonl_refuse_unclear_time(conversion,
										 "a number could be in any unit");
	return jsonl_refuse(conversion, converter);
}
