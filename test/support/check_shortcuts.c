/*
 * check_shortcuts.c
 *	  The shortcuts for numbers and times against the C library.
 *
 * Memory lasts until free_all().
 */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <time.h>

#include "checks.h"
#include "json/isotime.h"
#include "json/numbers.h"
#include "reference.h"

/* An exponent past this one has the same effect, on any text of a test. */
#define FARTHEST_SHIFT 100000

/* Move the point in the text, as on paper, and round what follows it. */
static JsonlRounding
scale_on_paper(const char *number, int scale, int64_t *result)
{
	const char *at = number + (*number == '-');
	const char *exponent = strpbrk(at, "eE");
	double shift = exponent ? strtod(exponent + 1, NULL) : 0;
	long point = (long) strspn(at, "0123456789") + scale +
				 (long) fmax(-FARTHEST_SHIFT, fmin(FARTHEST_SHIFT, shift));
	__extension__ __int128 whole = 0;
	int tenths = 0;
	bool more = false;

	for (; *at && at != exponent; at++)
	{
		if (*at == '.')
			continue;
		if (point > 0 && whole <= UINT64_MAX)
			whole = whole * 10 + (*at - '0');
		else if (point == 0)
			tenths = *at - '0';
		else if (point < 0)
			more |= *at != '0';
		point--;
	}
	for (; point > 0 && whole > 0 && whole <= UINT64_MAX; point--)
		whole *= 10;
	if (tenths * 2 + (more || whole % 2 == 1) > 10)
		whole++;
	if (*number == '-')
		whole = -whole;
	*result = (int64_t) whole;
	if (whole < INT64_MIN || whole > INT64_MAX)
		return JSONL_OVERFLOW;
	return tenths || more ? JSONL_ROUNDED : JSONL_EXACT;
}

static void
check_scaling(JsonlText text, const JsonlDecimal *number, int scale)
{
	int64_t expected;
	int64_t found;
	JsonlRounding rounding =
		scale_on_paper(terminated_copy(text), scale, &expected);

	REQUIRE(jsonl_scale_number(number, scale, &found) == rounding, text);
	REQUIRE(rounding == JSONL_OVERFLOW || found == expected, text);
}

static bool
check_floats(JsonlText text, bool is_number)
{
	double wide[2] = {strtod(terminated_copy(text), NULL)};
	float narrow[2] = {strtof(terminated_copy(text), NULL)};
	bool applies = jsonl_read_double(text, &wide[1]);

	/* Compare bits, so that the sign of zero counts. */
	REQUIRE(!applies || (is_number && !memcmp(wide, wide + 1, sizeof(*wide))),
			text);
	if (jsonl_number_to_double(text, &wide[1]))
		REQUIRE(is_number && !memcmp(wide, wide + 1, sizeof(*wide)), text);
	if (jsonl_number_to_float(text, &narrow[1]))
		REQUIRE(is_number && isfinite(narrow[1]) &&
					!memcmp(narrow, narrow + 1, sizeof(*narrow)),
				text);
	return applies;
}

bool
check_number(JsonlText text, unsigned choice)
{
	const Value *value = reference_parse(text);
	bool is_value = value && value->text.length == text.length;
	bool is_number = is_value && isdigit(text.start[*text.start == '-']);
	JsonlDecimal number;
	int64_t integer;
	char *end;

	text = padded_copy(text, misleading_byte(choice));
	REQUIRE(jsonl_split_number(text, &number) == is_number, text);
	if (is_number)
		check_scaling(text, &number, (int) (choice % 4) * 3 - 3);
	if (jsonl_read_plain_integer(text, &integer))
	{
		errno = 0;
		REQUIRE(strtoll(terminated_copy(text), &end, 10) == integer, text);
		REQUIRE(errno == 0 && *end == '\0', text);
	}
	if (!is_value)
		return false;

	/* In a line, one of a few bytes follows a value. */
	((char *) text.start)[text.length] = ",]} \n"[choice % 5];
	return check_floats(text, is_number);
}

/* Take text of this form, where each run of 9s is a number for "fields". */
static bool
take_form(const char **text, const char *form, int *fields)
{
	for (size_t i = 0; form[i]; i++)
	{
		if (form[i] == '9' ? !isdigit((unsigned char) (*text)[i]) :
							 (*text)[i] != form[i])
			return false;
	}
	for (; *form; form++, (*text)++)
	{
		if (*form != '9')
			continue;
		*fields = *fields * 10 + (**text - '0');
		fields += form[1] != '9';
	}
	return true;
}

static bool
is_plain_offset(const char *at, JsonlIsoTime *time)
{
	int fields[2] = {0, 0};
	int sign;

	time->has_offset = *at != '\0';
	if (!*at || !strcmp(at, "Z") || !strcmp(at + (*at == ' '), "UTC"))
		return true;
	take_form(&at, " ", NULL);
	sign = take_form(&at, "+", NULL) ? 1 : -take_form(&at, "-", NULL);
	if (!take_form(&at, "99", fields))
		return false;
	if (!take_form(&at, ":99", fields + 1))
		take_form(&at, "99", fields + 1);
	time->offset = sign * (fields[0] * 3600 + fields[1] * 60);
	return sign != 0 && !*at && fields[0] < 16 && fields[1] < 60;
}

static bool
is_plain_clock(const char *at, JsonlIsoTime *time)
{
	int fields[3] = {0, 0, 0};

	if (!take_form(&at, "T99:99", fields) && !take_form(&at, " 99:99", fields))
		return false;
	if (take_form(&at, ":99", fields + 2) && *at == '.')
	{
		size_t count = strspn(at + 1, "0123456789");
		char *fraction = terminated_copy((JsonlText){at, count + 1});

		if (count < 1 || count > 9)
			return false;
		time->micros = llrint(strtod(fraction, NULL) * 1e6);
		time->rounded = count > 6 && atoi(fraction + 7) != 0;
		at += count + 1;
	}
	time->micros += ((fields[0] * 60 + fields[1]) * 60 + fields[2]) * 1000000L;
	time->has_time = true;
	return fields[0] < 24 && fields[1] < 60 && fields[2] < 60 &&
		   is_plain_offset(at, time);
}

static bool
is_plain_time(const char *at, JsonlIsoTime *time)
{
	const long days_to_2000 = 10957;
	int fields[3] = {0, 0, 0};
	struct tm date = {0};

	if (!take_form(&at, "9999-99-99", fields))
		return false;
	date.tm_year = fields[0] - 1900;
	date.tm_mon = fields[1] - 1;
	date.tm_mday = fields[2];

	/* timegm() moves a day that does not exist into another month. */
	time->days = (int32_t) (timegm(&date) / 86400 - days_to_2000);
	if (fields[0] == 0 || date.tm_mon != fields[1] - 1)
		return false;
	return !*at || is_plain_clock(at, time);
}

bool
check_time(JsonlText text, unsigned choice)
{
	JsonlIsoTime expected = {0};
	JsonlIsoTime found;
	bool is_plain = !memchr(text.start, '\0', text.length) &&
					is_plain_time(terminated_copy(text), &expected);

	/* The text is that of a string, so a quote follows it. */
	text = padded_copy(text, misleading_byte(choice));
	((char *) text.start)[text.length] = '"';
	REQUIRE(jsonl_read_iso_time(text, &found) == is_plain, text);
	REQUIRE(!is_plain || (found.days == expected.days &&
						  found.micros == expected.micros &&
						  found.offset == expected.offset &&
						  found.has_time == expected.has_time &&
						  found.has_offset == expected.has_offset &&
						  found.rounded == expected.rounded),
			text);
	return is_plain;
}
