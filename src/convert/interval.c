/*
 * interval.c
 *	  Lengths of time, with the meaning that their writers gave them.
 *
 * interval_in() guesses: it takes a bare number for seconds, 1.12:30:00 for 56
 * hours, and lets IntervalStyle say how far a minus reaches.  So it sees only
 * text that has been judged here, and in a style that is chosen here.  Memory
 * is the current context's.
 */
#include "postgres.h"

#include "common/string.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "json/duration.h"
#include "convert/shortcuts.h"
#include "convert/wrapper.h"

#define DIGITS "0123456789"

static bool
refuse_bare_number(JsonlConversion *conversion)
{
	return jsonl_set_problem(
		&conversion->problem, ERRCODE_INVALID_DATETIME_FORMAT,
		"a number could be in any unit",
		"Set the column's datetime_format to its unit, such as 'epoch_ms'.");
}

static Datum
make_interval_datum(const JsonlConverter *converter, JsonlDuration duration)
{
	Interval *interval = palloc(sizeof(Interval));

	*interval = (Interval){.time = duration.micros, .day = duration.days};
	if (converter->typmod < 0)
		return IntervalPGetDatum(interval);
	return DirectFunctionCall2(interval_scale, IntervalPGetDatum(interval),
							   Int32GetDatum(converter->typmod));
}

static bool
use_duration(JsonlConversion *conversion, const JsonlConverter *converter,
			 bool is_read, JsonlDuration duration, Datum *value)
{
	/* Leave room for rounding to the type's precision. */
	const int64 greatest = PG_INT64_MAX - USECS_PER_SEC;

	if (!is_read || duration.micros > greatest || duration.micros < -greatest)
		return jsonl_set_problem(&conversion->problem,
								 ERRCODE_DATETIME_FIELD_OVERFLOW,
								 "out of range for the column's type", NULL);
	*value = make_interval_datum(converter, duration);
	return true;
}

static bool
convert_count(JsonlConversion *conversion, const JsonlConverter *converter,
			  JsonlText number, Datum *value)
{
	JsonlDuration duration = {0};
	bool is_read;

	if (!converter->unit)
		return refuse_bare_number(conversion);
	is_read = jsonl_count_micros(converter->unit, number, &duration.micros);
	if (converter->unit->is_day)
	{
		duration.days = (int32) (duration.micros / USECS_PER_DAY);
		duration.micros %= USECS_PER_DAY;
	}
	return use_duration(conversion, converter, is_read, duration, value);
}

static bool
call_in_style(JsonlConversion *conversion, JsonlConverter *converter,
			  const char *string, int style, Datum *value)
{
	int session_style = IntervalStyle;
	volatile bool succeeded = false;

	if (style == session_style)
		return jsonl_call_input(conversion, converter, string, value);
	IntervalStyle = style;
	PG_TRY();
	{
		succeeded = jsonl_call_input(conversion, converter, string, value);
	}
	PG_FINALLY();
	{
		IntervalStyle = session_style;
	}
	PG_END_TRY();
	return succeeded;
}

/* PostgreSQL lacks the decimal comma, and the sign before the whole. */
static bool
convert_iso(JsonlConversion *conversion, JsonlConverter *converter,
			char *string, Datum *value)
{
	Interval *interval;

	for (char *at = string; (at = strchr(at, ',')) != NULL;)
		*at = '.';
	if (!strpbrk(string, DIGITS))
		return jsonl_refuse(conversion, converter);

	/* It would take P1 and P1DT2 for the start of P0001-02-03T04:05:06. */
	if (jsonl_is_digit(string[strlen(string) - 1]) &&
		(strpbrk(string, "YMWDHS") || strlen(string) < strlen("PYYYYMMDD")))
		return refuse_bare_number(conversion);
	if (!jsonl_call_input(conversion, converter, strchr(string, 'P'), value))
		return false;
	if (*string != '-')
		return true;
	interval = DatumGetIntervalP(*value);
	if (interval->month == PG_INT32_MIN || interval->day == PG_INT32_MIN ||
		interval->time == PG_INT64_MIN)
		return jsonl_refuse(conversion, converter);
	*interval = (Interval){.time = -interval->time,
						   .day = -interval->day,
						   .month = -interval->month};
	return true;
}

/* Whether a number has a unit after it, or one that its place gives it. */
static bool
has_unit(const char *number, const char *end)
{
	const char *next = end + strspn(end, " ");
	char after_digits = number[strspn(number, DIGITS)];

	if (after_digits == ':' || after_digits == '-')
		return true;
	if (memchr(number, ':', end - number))
		return false;
	if (isalpha((unsigned char) *next))
		return pg_strncasecmp(next, "ago", strlen("ago")) != 0;

	/* The SQL standard's days stand before a clock. */
	next += *next == '+' || *next == '-';
	return after_digits == ' ' && next[strspn(next, DIGITS)] == ':';
}

static bool
convert_fields(JsonlConversion *conversion, JsonlConverter *converter,
			   const char *string, Datum *value)
{
	bool has_words = string[strspn(string, DIGITS " +-.:")] != '\0';
	const char *first = string + strspn(string, "@ ");
	int count = 0;

	for (const char *at = string; (at = strpbrk(at, DIGITS)) != NULL; count++)
	{
		const char *number = at;

		at += strspn(at, DIGITS ".:-");
		if (!has_unit(number, at) && strcmp(first, "0") != 0)
			return refuse_bare_number(conversion);
	}

	/* Python's "-1 day, 23:00:00" is known to be an hour. */
	if (has_words && count > 1 && *first == '-' && !strpbrk(first + 1, "+-") &&
		!(count == 2 && strchr(first, ',') && strchr(first, ':')))
		return jsonl_set_problem(
			&conversion->problem, ERRCODE_INVALID_DATETIME_FORMAT,
			"the minus could belong to the first field or to all", NULL);
	return call_in_style(conversion, converter, string,
						 has_words ? INTSTYLE_POSTGRES : INTSTYLE_SQL_STANDARD,
						 value);
}

bool
jsonl_convert_interval(JsonlConversion *conversion, JsonlConverter *converter,
					   JsonlText json, Datum *value)
{
	JsonlDecimal number;
	JsonlDuration duration;
	char *string;

	if (jsonl_unwrap(&json) == JSONL_WRAPPED_DATE)
		return jsonl_refuse(conversion, converter);

	/* The SQL standard's "0" needs no unit. */
	if (jsonl_split_number(jsonl_unquoted(json), &number) &&
		(converter->unit || *json.start != '"'))
		return convert_count(conversion, converter, jsonl_unquoted(json),
							 value);
	if (*json.start != '"')
		return jsonl_refuse(conversion, converter);

	string = jsonl_utf8_string(conversion, json);
	if (!string)
		return false;
	jsonl_make_spaces_plain(string);
	if (jsonl_read_duration(string, &duration))
		return use_duration(conversion, converter, true, duration, value);
	if (!pg_is_ascii(string))
		return jsonl_refuse(conversion, converter);
	if (string[*string == '-' || *string == '+'] == 'P')
		return convert_iso(conversion, converter, string, value);
	return convert_fields(conversion, converter, string, value);
}
