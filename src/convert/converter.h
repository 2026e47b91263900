/*
 * converter.h
 *	  What the files of this folder share.  Private to src/convert and src/row.
 */
#ifndef JSONL_CONVERTER_H
#define JSONL_CONVERTER_H

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "nodes/execnodes.h"

#include "json/isotime.h"
#include "convert/convert.h"

typedef enum JsonlTypeKind
{
	JSONL_AS_INPUT, /* only through its input function */
	JSONL_AS_TEXT,	/* text and varchar, where the server stores UTF-8 */
	JSONL_AS_OTHER_TEXT,
	JSONL_AS_INTEGER,
	JSONL_AS_FLOAT4,
	JSONL_AS_FLOAT8,
	JSONL_AS_NUMERIC,
	JSONL_AS_BOOLEAN,
	JSONL_AS_UUID,
	JSONL_AS_TIMESTAMP, /* with or without time zone, and date */
	JSONL_AS_TIME,
	JSONL_AS_INTERVAL,
	JSONL_AS_BYTES,
	JSONL_AS_JSON,
	JSONL_AS_JSONB,
	JSONL_AS_ARRAY,
	JSONL_AS_RANGE,
	JSONL_AS_MULTIRANGE,
	JSONL_AS_COMPOSITE,
	JSONL_AS_DOMAIN
} JsonlTypeKind;

/* What a number counts, by a datetime_format. */
typedef struct JsonlTimeUnit
{
	const char *name;
	int scale; /* the power of ten that gives microseconds, but for days */
	bool is_day;
} JsonlTimeUnit;

struct JsonlConverter
{
	JsonlTypeKind kind;
	Oid type;
	int32 typmod;
	int16 length;
	bool by_value;
	char alignment;
	int risks; /* JsonlRisks, its parts' included */
	bool uses_datetime_format;
	bool uses_binary_format;
	MemoryContext context;

	/* Set at first use, as most conversions need neither. */
	FmgrInfo *input;
	Oid input_parameter;
	const char *refusal;

	int64 greatest;			/* integers */
	size_t most_characters; /* text */
	const JsonlTimeUnit *unit;
	text *template;
	JsonlBinaryFormat binary_format;
	bool has_several_shapes; /* arrays */

	/* An element, a bound, a range, a domain's base, or jsonb's numeric. */
	JsonlConverter *inner;
	struct JsonlComposite *composite;
	struct JsonlDomain *domain;

	/* Used again for each value: no type is a part of itself. */
	JsonlBuffer items;	/* jsonb's tokens */
	JsonlBuffer extras; /* jsonb's members, or an array's nulls */
	StringInfoData quoted;
};

static inline JsonlConverter *
jsonl_base_of(JsonlConverter *converter)
{
	return converter->kind == JSONL_AS_DOMAIN ? converter->inner : converter;
}

/* convert.c */
extern JsonlConverter *
jsonl_converter_for_part(Oid type, int32 typmod,
						 const JsonlColumnOptions *options,
						 JsonlConverter *whole);
extern bool jsonl_null_bad_value(JsonlConversion *conversion,
								 JsonlConverter *part, bool *isnull);
extern const char *jsonl_refusal(JsonlConverter *converter);
extern bool jsonl_refuse(JsonlConversion *conversion,
						 JsonlConverter *converter);
extern bool jsonl_call_input(JsonlConversion *conversion,
							 JsonlConverter *converter, const char *string,
							 Datum *value);
extern bool jsonl_convert_by_input(JsonlConversion *conversion,
								   JsonlConverter *converter, JsonlText json,
								   Datum *value);

/* literal.c */
extern char *jsonl_skip_spaces(char *at);
extern char jsonl_cut_part(char **cursor, const char *ends, char **part);
extern bool jsonl_convert_literal(JsonlConversion *conversion,
								  JsonlConverter *converter, const char *part,
								  Datum *value, bool *isnull);

/* text.c */
extern char *jsonl_utf8_string(JsonlConversion *conversion, JsonlText json);
extern char *jsonl_string_to_server(JsonlConversion *conversion, char *utf8);
extern bool jsonl_server_text(JsonlConversion *conversion, JsonlText json,
							  JsonlText *result);
extern char *jsonl_server_string(JsonlConversion *conversion, JsonlText json);
extern bool jsonl_convert_text(JsonlConversion *conversion,
							   JsonlConverter *converter, JsonlText json,
							   Datum *value);
extern bool jsonl_convert_json(JsonlConversion *conversion, JsonlText json,
							   Datum *value);

/* number.c */
extern bool jsonl_convert_number(JsonlConversion *conversion,
								 JsonlConverter *converter, JsonlText json,
								 Datum *value);

/* other.c */
extern bool jsonl_uuid_shortcut(JsonlConversion *conversion, JsonlText json,
								Datum *value);
extern bool jsonl_convert_other(JsonlConversion *conversion,
								JsonlConverter *converter, JsonlText json,
								Datum *value);

/* bytes.c */
extern bool jsonl_convert_bytes(JsonlConversion *conversion,
								JsonlConverter *converter, JsonlText json,
								Datum *value);

/* interval.c */
extern bool jsonl_convert_interval(JsonlConversion *conversion,
								   JsonlConverter *converter, JsonlText json,
								   Datum *value);

/* range.c */
extern bool jsonl_convert_range(JsonlConversion *conversion,
								JsonlConverter *converter, JsonlText json,
								Datum *value);

/* time.c */
extern bool jsonl_count_micros(const JsonlTimeUnit *unit, JsonlText count,
							   int64_t *micros);
extern void jsonl_set_datetime_format(JsonlConverter *converter,
									  const char *format);
extern bool jsonl_timestamp_shortcut(const JsonlConverter *converter,
									 JsonlText json, Datum *value);
extern bool jsonl_convert_time(JsonlConversion *conversion,
							   JsonlConverter *converter, JsonlText json,
							   Datum *value);

/* time_text.c */
extern void jsonl_make_spaces_plain(char *utf8);
extern bool jsonl_convert_time_text(JsonlConversion *conversion,
									JsonlConverter *converter, char *string,
									Datum *value);
extern bool jsonl_refuse_unclear_time(JsonlConversion *conversion,
									  const char *reason);

/* jsonb.c; "omitted" points to the values of members to drop */
extern bool jsonl_convert_jsonb(JsonlConversion *conversion,
								JsonlConverter *converter, JsonlText json,
								const char *const *omitted, int omitted_count,
								Datum *value);

/* array_shortcut.c */
extern bool jsonl_array_shortcut(JsonlConversion *conversion,
								 const JsonlConverter *converter,
								 JsonlText json, Datum *value);

/* array.c */
extern void jsonl_prepare_array(JsonlConverter *converter, Oid element,
								const JsonlColumnOptions *options);
extern bool jsonl_convert_array(JsonlConversion *conversion,
								JsonlConverter *converter, JsonlText json,
								Datum *value);

/* composite.c */
extern void jsonl_prepare_composite(JsonlConverter *converter,
									const JsonlColumnOptions *options);
extern bool jsonl_convert_composite(JsonlConversion *conversion,
									JsonlConverter *converter, JsonlText json,
									Datum *value);

/* domain.c */
extern void jsonl_prepare_domain(JsonlConverter *converter);
extern bool jsonl_check_domain(JsonlConversion *conversion,
							   JsonlConverter *converter, Datum value,
							   bool isnull);

#endif
