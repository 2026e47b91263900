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
#include "utils/fmgroids.h"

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

/* Each of these is in use for zones that are hours apart. */
static const char *const ambiguous_abbreviations[] = {
	"act", "adt", "amst", "amt", "ast", "bst", "cdt",
	"cst", "ect", "gst",  "ist", "sst", "wst"};

bool
jsonl_refuse_unclear_time(JsonlConversion *conversion, const char *reason)
{
	return jsonl_set_problem(
		&conversion->problem, ERRCODE_INVALID_DATETIME_FORMAT, reason,
		"Set the column's datetime_format, such as 'epoch_ms' or 'DD/MM/YYYY'.");
}

static bool
refuse(JsonlConversion *conversion, const char *reason, const char *hint)
{
	return jsonl_set_problem(&conversion->problem,
							 ERRCODE_INVALID_DATETIME_FORMAT, reason, hint);
}

/* CLDR puts U+202F or U+00A0 before AM and PM.  Also trims the ends. */
void
jsonl_make_spaces_plain(char *utf8)
{
	char *out = utf8;

	for (const char *at = jsonl_skip_spaces(utf8); *at;)
	{
		size_t length = strncmp(at, "\xE2\x80\xAF", 3) == 0 ? 3 :
						strncmp(at, "\xC2\xA0", 2) == 0		? 2 :
															  1;

		*out++ = (char) (length > 1 ? ' ' : *at);
		at += length;
	}
	while (out > utf8 && jsonl_is_space(out[-1]))
		out--;
	*out = '\0';
}

/* Whether the text before "end" fits the shape, in which 0 is any digit. */
static bool
ends_in(const char *string, const char *end, const char *shape)
{
	size_t length = strlen(shape);

	if ((size_t) (end - string) < length)
		return false;
	for (const char *at = end - length; at < end; at++, shape++)
	{
		if (*shape == '0' ? !jsonl_is_digit(*at) :
							*at != *shape && !(*shape == '+' && *at == '-'))
			return false;
	}
	return true;
}

/* An offset decides, so drop the zone that Java writes after it: Z[UTC]. */
static void
drop_java_zone(char *string)
{
	char *bracket = strchr(string, '[');

	if (bracket && string[strlen(string) - 1] == ']' &&
		(ends_in(string, bracket, "0Z") || ends_in(string, bracket, "+00:00")))
		*bracket = '\0';
}

/* The same for Go, which may add a clock: -0300 -03 m=+0.004. */
static void
drop_go_zone(char *string)
{
	char *clock = strstr(string, " m=");
	char *space;
	const char *name;
	size_t length;

	if (clock && (clock[3] == '+' || clock[3] == '-') &&
		clock[4 + strspn(clock + 4, DIGITS ".")] == '\0')
		*clock = '\0';
	space = strrchr(string, ' ');
	if (!space || !ends_in(string, space, "0 +0000"))
		return;
	name = space + 1;
	length = strlen(name);
	if (length < 3 || length > 5)
		return;
	if (strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == length ||
		strncmp(name, space - strlen("+0000"), length) == 0)
		*space = '\0';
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

static bool
parse_with(JsonlConversion *conversion, Oid function, const char *local,
		   const char *zone, int32 typmod, Datum *value)
{
	FmgrInfo input;

	fmgr_info(function, &input);
	return jsonl_guard_input(
		conversion, 0, &input, zone ? psprintf("%s %s", local, zone) : local,
		InvalidOid, typmod, value, "not a valid date or time");
}

/* Turn an abbreviation that the session's zone uses into its offset. */
static bool
resolve_abbreviation(JsonlConversion *conversion,
					 const JsonlConverter *converter, Reading *reading)
{
	char *upper = asc_toupper(reading->zone, strlen(reading->zone));
	Datum instant = TimestampTzGetDatum(GetCurrentTransactionStartTimestamp());
	pg_time_t when;
	long east;
	int is_dst;

	/* Its meaning may have changed, so find the instant in the zone itself. */
	if (converter->kind == JSONL_AS_TIMESTAMP &&
		!parse_with(conversion, F_TIMESTAMPTZ_IN, reading->local.data, NULL,
					-1, &instant))
		return false;
	when = timestamptz_to_time_t(DatumGetTimestampTz(instant));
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
	Oid input = F_TIMESTAMPTZ_IN;

	if (converter->type == TIMEOID && has_zone)
		return refuse(conversion, "type time cannot hold an offset",
					  "Use type timetz.");

	/* In "+0100 CET" the offset decides, but the rest must be a zone too. */
	if (reading->offset && reading->zone &&
		!parse_with(conversion, F_TIMESTAMPTZ_IN, "2000-01-01", reading->zone,
					-1, value))
		return false;
	if (!reading->offset && reading->zone && converter->type != DATEOID &&
		!reading->is_infinite &&
		!resolve_abbreviation(conversion, converter, reading))
		return false;

	if (converter->type == DATEOID)
		input = F_DATE_IN;
	else if (converter->type == TIMESTAMPOID && !has_zone)
		input = F_TIMESTAMP_IN;
	else if (converter->kind == JSONL_AS_TIME)
		input = converter->type == TIMEOID ? F_TIME_IN : F_TIMETZ_IN;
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

	drop_java_zone(string);
	drop_go_zone(string);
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
