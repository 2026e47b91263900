/*
 * convert.h
 *	  From one checked JSON value to a Datum of any type.
 */
#ifndef JSONL_CONVERT_H
#define JSONL_CONVERT_H

#include "base/memory.h"
#include "base/options.h"
#include "convert/problem.h"

typedef struct JsonlConverter JsonlConverter;

/* What conversions share.  The arena's context must be the current one. */
typedef struct JsonlConversion
{
	JsonlArena arena; /* holds the results */
	bool replace_bad_characters;
	bool may_be_nonfinite; /* false if the value surely holds no NaN */

	/* A bad value will be passed over, so errors must be caught safely. */
	bool must_recover;
	bool may_show_text;

	/* A bad element or field becomes NULL, and is counted. */
	bool null_if_bad;
	int64 values_nulled;

	JsonlProblem problem; /* set when a conversion fails */
} JsonlConversion;

/* In the current memory context.  "options" may be NULL. */
extern JsonlConverter *
jsonl_converter_create(Oid type, int32 typmod,
					   const JsonlColumnOptions *options);

/* Raise if the options have a format that no part of the type can use. */
extern void jsonl_check_formats_fit(const JsonlConverter *converter,
									const JsonlColumnOptions *options,
									const char *column);

/* "json" is padded, and empty for a missing value. */
extern bool jsonl_convert(JsonlConversion *conversion,
						  JsonlConverter *converter, JsonlText json,
						  Datum *value, bool *isnull);

/* Convert a UTF-8 string that is not JSON; NULL stands for a missing one. */
extern bool jsonl_convert_string(JsonlConversion *conversion,
								 JsonlConverter *converter, const char *string,
								 Datum *value, bool *isnull);

/* Grows whenever a shortcut gives a time the offset of the session's zone. */
extern uint64 jsonl_session_zone_uses;

/* Raise unless this can be a column's datetime_format. */
extern void jsonl_check_datetime_format(const char *format);

#endif
