/*
 * time_text.c
 *	  Dates and times in free text, read only where they have one meaning.
 *
 * PostgreSQL's input functions guess: they follow DateStyle, read "now" and
 * runs of digits, and pick one meaning of "IST".  So its tokenizer splits the
 * text first, the fields are judged here, the zone is made explicit, and only
 * then does the input function see them.  Memory is the current context's.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/datetime.h"

#include "convert/guard.h"
#include "convert/shortcuts.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define YEAR_DIGITS 4
#define DATE_DIGITS 8 /* YYYYMMDD */

typedef struct Reading
{
	StringInfoData local; /* all fields but the zone's */
	const char *offset;
	const char *zone; /* a name or an abbreviation */
	bool has_compact_offset;
	bool has_clock;
	bool has_month_name;
	bool has_date_field;
	bool is_infinite;
	bool is_relative;
	bool is_malformed;
	int number_count; /* outside the clock */
	size_t number_lengths[2];
} Reading;

typedef struct Parse
{
	PGFunction input;
	const char *string;
	int32 typmod;
	Datum value;
} Parse;

/* Each of these is in use for zones that are hours apart. */
static const char *const ambiguous_abbreviations[] = {
	"act", "adt", "amst", "amt", "ast", "bst", "cdt",
	"cst", "ect", "gst",  "ist", "sst", "wst"};

bool
jsonl_refuse_unclear_time(JsonlConversion *conversion, const char *reason)
{
	return jsonl_set_problem(
		&conversion->problem, ERRCODE_INVALID_DATETIME_FORMAT, reason,
		"Set the column's options, such as 'epoch_ms' or 'DD/MM/YYYY'.");
}

static bool
refuse(JsonlConversion *conversion, const char *reason, const char *hint)
{
	return jsonl_set_problem(&conversion->problem,
							 ERRCODE_INVALID_DATETIME_FORMAT, reason, hint);
}

/* Drop a closing comment, as in "+0200 (CEST)"; make 00:00:01,5 a fraction. */
static void
tidy(char *string)
{
	char *comment = strchr(string, '(');
	char *colon = strrchr(string, ',') ? strchr(string, ':') : NULL;

	if (comment && comment - string > 5 && string[strlen(string) - 1] == ')' &&
		(comment[-6] == '+' || comment[-6] == '-'))
		*comment = '\0';
	if (colon && strlen(colon) > 7 && colon[3] == ':' && colon[6] == ',' &&
		jsonl_is_digit(colon[7]))
		colon[6] = '.';
}

static int
keyword_type(const char *word, size_t length, int *meaning)
{
	return DecodeSpecial(0, pnstrdup(word, length), meaning);
}

static void
note_numbers(Reading *reading, const char *field)
{
	for (; *(field += strcspn(field, DIGITS)); field += strspn(field, DIGITS))
	{
		if (reading->number_count < 2)
			reading->number_lengths[reading->number_count] =
				strspn(field, DIGITS);
		reading->number_count++;
	}
}

/* These return false for a field that is the zone's. */
static bool
note_zone(Reading *reading, const char *field)
{
	size_t letters = strspn(field, LETTERS);
	bool is_signed = field[letters] == '+' || field[letters] == '-';
	bool is_greenwich = letters == 0 || strncmp(field, "gmt", letters) == 0 ||
						strncmp(field, "utc", letters) == 0;

	/* PostgreSQL would read GMT+2 as POSIX does: two hours west. */
	if (is_signed && is_greenwich && letters != 1)
	{
		reading->is_malformed |= reading->offset != NULL;
		reading->offset = field + letters;
	}
	else
	{
		reading->is_malformed |=
			reading->zone ||
			(strpbrk(field, DIGITS) && !strchr(field, '/') &&
			 !isalpha((unsigned char) field[strlen(field) - 1]));
		reading->zone = field;
	}
	return false;
}

static bool
note_word(Reading *reading, const char *field)
{
	int meaning;
	int type = keyword_type(field, strlen(field), &meaning);

	if (type == UNKNOWN_FIELD)
		return note_zone(reading, field);
	if (type == RESERV && (meaning == DTK_LATE || meaning == DTK_EARLY))
		reading->is_infinite = true;
	else if (type == RESERV)
		reading->is_relative = true;
	reading->has_month_name |= type == MONTH;
	reading->has_clock |= type == ISOTIME;
	reading->is_malformed |= type == UNITS;
	return true;
}

/* A field such as 2024-01-31, 31-jan-2024, europe/oslo, gmt+2 or 101500-05. */
static bool
note_date_field(Reading *reading, const char *field)
{
	const char *word = field + strcspn(field, LETTERS);
	int meaning;
	bool has_month =
		*word && keyword_type(word, strspn(word, LETTERS), &meaning) == MONTH;

	if (word == field && !has_month)
		return note_zone(reading, field);
	if (!*word && strchr(field, '-') == strrchr(field, '-') &&
		strchr(field, '-') &&
		(reading->has_clock || reading->number_count > 0 ||
		 strspn(field, DIGITS) == 6))
		reading->has_compact_offset = true;
	else
	{
		reading->has_date_field = true;
		reading->has_month_name |= has_month;
		note_numbers(reading, field);
	}
	return true;
}

static bool
note_field(Reading *reading, const char *field, int type)
{
	switch (type)
	{
		case DTK_DATE:
			return note_date_field(reading, field);
		case DTK_TZ:
			return note_zone(reading, field);
		case DTK_TIME:
			/* PostgreSQL would read 10:15.5 as minutes and seconds. */
			reading->is_malformed |= strchr(field, '.') &&
									 strchr(field, ':') == strrchr(field, ':');
			reading->has_clock = true;
			return true;
		case DTK_NUMBER:
			note_numbers(reading, field);
			return true;
		default:
			return note_word(reading, field);
	}
}

static bool
has_clear_date(const Reading *reading)
{
	size_t first = reading->number_lengths[0];

	if (reading->has_month_name)
		return first >= YEAR_DIGITS ||
			   reading->number_lengths[1] >= YEAR_DIGITS;
	if (reading->has_date_field)
		return first >= YEAR_DIGITS;
	if (strchr(reading->local.data, '.') && !reading->has_clock)
		return false;
	return first == DATE_DIGITS ||
		   (first == YEAR_DIGITS && reading->number_count == 3);
}

static void
call_parser(void *argument)
{
	Parse *parse = argument;

	parse->value = DirectFunctionCall3(
		parse->input, CStringGetDatum(parse->string),
		ObjectIdGetDatum(InvalidOid), Int32GetDatum(parse->typmod));
}

static bool
parse_with(JsonlConversion *conversion, PGFunction input, const char *local,
		   const char *zone, int32 typmod, Datum *value)
{
	Parse parse = {input, zone ? psprintf("%s %s", local, zone) : local,
				   typmod};
	bool succeeded = jsonl_guard(conversion, 0, call_parser, &parse,
								 "not a valid date or time");

	*value = parse.value;
	return succeeded;
}

/* Turn an abbreviation that the session's zone uses into its offset. */
static bool
resolve_abbreviation(JsonlConversion *conversion,
					 const JsonlConverter *converter, Reading *reading)
{
	char *upper = asc_toupper(reading->zone, strlen(reading->zone));
	Datum local = TimestampGetDatum(GetCurrentTransactionStartTimestamp());
	pg_time_t when;
	long east;
	int is_dst;

	if (converter->kind == JSONL_AS_TIMESTAMP &&
		!parse_with(conversion, timestamp_in, reading->local.data, NULL, -1,
					&local))
		return false;
	when = timestamptz_to_time_t(DatumGetTimestamp(local));
	if (pg_interpret_timezone_abbrev(upper, &when, &east, &is_dst,
									 session_timezone))
	{
		reading->zone = psprintf("%c%ld:%02ld:%02ld", east < 0 ? '-' : '+',
								 labs(east) / SECS_PER_HOUR,
								 labs(east) / SECS_PER_MINUTE % MINS_PER_HOUR,
								 labs(east) % SECS_PER_MINUTE);
		return true;
	}
	for (size_t i = 0; i < lengthof(ambiguous_abbreviations); i++)
	{
		if (strcmp(reading->zone, ambiguous_abbreviations[i]) == 0)
			return refuse(
				conversion, "the time zone abbreviation has several meanings",
				"Set TimeZone to the zone that the file was written in.");
	}
	return true;
}

static bool
parse_reading(JsonlConversion *conversion, const JsonlConverter *converter,
			  Reading *reading, Datum *value)
{
	bool has_zone =
		reading->offset || reading->zone || reading->has_compact_offset;
	PGFunction input = timestamptz_in;

	if (converter->type == TIMEOID && has_zone)
		return refuse(conversion, "type time cannot hold an offset",
					  "Use type timetz.");

	/* In "+0100 CET" the offset decides, but the rest must be a zone too. */
	if (reading->offset && reading->zone &&
		!parse_with(conversion, timestamptz_in, "2000-01-01", reading->zone,
					-1, value))
		return false;
	if (!reading->offset && reading->zone && converter->type != DATEOID &&
		!reading->is_infinite &&
		!resolve_abbreviation(conversion, converter, reading))
		return false;

	if (converter->type == DATEOID)
		input = date_in;
	else if (converter->type == TIMESTAMPOID && !has_zone)
		input = timestamp_in;
	else if (converter->kind == JSONL_AS_TIME)
		input = converter->type == TIMEOID ? time_in : timetz_in;
	return parse_with(conversion, input, reading->local.data,
					  reading->offset ? reading->offset : reading->zone,
					  converter->typmod, value);
}

bool
jsonl_convert_time_text(JsonlConversion *conversion, JsonlConverter *converter,
						char *string, Datum *value)
{
	char work[MAXDATELEN + MAXDATEFIELDS];
	char *fields[MAXDATEFIELDS];
	int types[MAXDATEFIELDS];
	int count;
	Reading reading = {0};
	bool needs_date;

	tidy(string);
	if (ParseDateTime(string, work, sizeof(work), fields, types, MAXDATEFIELDS,
					  &count) != 0)
		return jsonl_refuse(conversion, converter);
	initStringInfo(&reading.local);
	for (int i = 0; i < count; i++)
	{
		if (note_field(&reading, fields[i], types[i]))
			appendStringInfo(&reading.local, "%s%s",
							 reading.local.len > 0 ? " " : "", fields[i]);
	}

	needs_date = converter->kind == JSONL_AS_TIMESTAMP && !reading.is_infinite;
	if (reading.is_relative)
		return refuse(conversion,
					  "words such as \"now\" do not name a date or time",
					  NULL);
	if (reading.is_malformed || (reading.is_infinite && count > 1) ||
		(needs_date && !strpbrk(string, DIGITS)))
		return jsonl_refuse(conversion, converter);
	if (needs_date && !has_clear_date(&reading))
		return jsonl_refuse_unclear_time(
			conversion, "the date could be read in more than one way");
	return parse_reading(conversion, converter, &reading, value);
}
