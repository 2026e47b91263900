/*
 * isotime.c
 *	  The usual spellings of ISO 8601 dates and times.
 */
#include "json/isotime.h"

#include <math.h>

#include "json/numbers.h"

#define DATE_LENGTH 10

/* PostgreSQL refuses greater offsets. */
#define MOST_OFFSET_HOURS 15

/* Read "12-34-56", with any one separator, as three numbers. */
JSONL_INLINE bool
read_three_pairs(const char *text, char separator, unsigned pairs[3])
{
	const uint64_t separators = UINT64_C(0x0000010000010000);
	uint64_t values = jsonl_load_word(text) ^ JSONL_EACH_BYTE('0') ^
					  separators * (uint8_t) (separator ^ '0');
	uint64_t joined = values * 10 + (values >> 8);

	pairs[0] = (uint8_t) joined;
	pairs[1] = (uint8_t) (joined >> 24);
	pairs[2] = (uint8_t) (joined >> 48);
	return (jsonl_non_digit_bytes(values) | (values & separators * 0xFF)) == 0;
}

/* Two digits, or a number too great for any field. */
JSONL_INLINE unsigned
read_pair(const char *text)
{
	if (!jsonl_is_digit(text[0]) || !jsonl_is_digit(text[1]))
		return 100;
	return (text[0] - '0') * 10 + (text[1] - '0');
}

JSONL_INLINE bool
read_date(const char *text, int32_t *days)
{
	static const uint8_t month_lengths[] = {31, 29, 31, 30, 31, 30,
											31, 31, 30, 31, 30, 31};

	/* Years start in March here, which puts the leap day last. */
	static const uint16_t month_starts[] = {306, 337, 0,   31,	61,	 92,
											122, 153, 184, 214, 245, 275};
	const int32_t days_to_2000 = 730425;
	unsigned century = read_pair(text);
	unsigned fields[3];
	unsigned year;
	unsigned month;
	unsigned day;

	if (!read_three_pairs(text + 2, '-', fields) || century > 99)
		return false;
	year = century * 100 + fields[0];
	month = fields[1] - 1;
	day = fields[2] - 1;
	if (year == 0 || month >= 12 || day >= month_lengths[month])
		return false;
	if (JSONL_UNLIKELY(month * 32 + day == 32 + 28) &&
		(fields[0] ? fields[0] : century) % 4 != 0)
		return false;
	year -= month < 2;
	*days = (int32_t) (year * 365 + year / 4 - year / 100 + year / 400 +
					   month_starts[month] + day) -
			days_to_2000;
	return true;
}

/* These return the position after what they read, or NULL. */
JSONL_INLINE const char *
read_fraction(const char *at, const char *end, JsonlIsoTime *time)
{
	uint64_t others =
		jsonl_non_digit_bytes(jsonl_load_word(at) ^ JSONL_EACH_BYTE('0'));
	size_t count = others ? (size_t) __builtin_ctzll(others) / 8 :
							(size_t) 8 + jsonl_is_digit(at[8]);
	uint64_t faults = 0;
	uint64_t digits;

	if (count == 0 || at + count > end)
		return NULL;
	digits = jsonl_read_digits(at + count, count, &faults);
	if (count <= 6)
		time->micros += (int64_t) (digits * jsonl_powers_of_ten[6 - count]);
	else
	{
		/* The same arithmetic as PostgreSQL's, so that ties agree. */
		time->micros += (int64_t) rint(
			(double) digits / (double) jsonl_powers_of_ten[count] * 1e6);
		time->rounded = digits % jsonl_powers_of_ten[count - 6] != 0;
	}
	return at + count;
}

JSONL_INLINE const char *
read_clock(const char *at, const char *end, JsonlIsoTime *time)
{
	unsigned fields[3];
	bool has_seconds = end - at >= 8 && read_three_pairs(at, ':', fields);

	if (!has_seconds)
	{
		if (end - at < 5 || at[2] != ':')
			return NULL;
		fields[0] = read_pair(at);
		fields[1] = read_pair(at + 3);
		fields[2] = 0;
	}
	if (fields[0] > 23 || fields[1] > 59 || fields[2] > 59)
		return NULL;
	time->micros =
		(int64_t) (fields[0] * 3600 + fields[1] * 60 + fields[2]) * 1000000;
	if (!has_seconds)
		return at + 5;
	if (end - at > 8 && at[8] == '.')
		return read_fraction(at + 9, end, time);
	return at + 8;
}

JSONL_INLINE bool
read_offset(const char *at, const char *end, int32_t *offset)
{
	unsigned hours;
	unsigned minutes = 0;

	if (end - at == 1)
		return *at == 'Z';
	at += *at == ' ';
	if (end - at == 3 && memcmp(at, "UTC", 3) == 0)
		return true;
	if (end - at == 5 || (end - at == 6 && at[3] == ':'))
		minutes = read_pair(end - 2);
	else if (end - at != 3)
		return false;
	hours = read_pair(at + 1);
	*offset = (int32_t) (hours * 3600 + minutes * 60) * (*at == '-' ? -1 : 1);
	return (*at == '+' || *at == '-') && hours <= MOST_OFFSET_HOURS &&
		   minutes <= 59;
}

bool
jsonl_read_iso_time(JsonlText text, JsonlIsoTime *time)
{
	const char *at = text.start + DATE_LENGTH;
	const char *end = text.start + text.length;

	*time = (JsonlIsoTime){0};
	if (text.length < DATE_LENGTH || !read_date(text.start, &time->days))
		return false;
	if (at == end)
		return true;
	if (*at != 'T' && *at != ' ')
		return false;
	at = read_clock(at + 1, end, time);
	if (!at)
		return false;
	time->has_time = true;
	time->has_offset = at < end;
	return at == end || read_offset(at, end, &time->offset);
}
