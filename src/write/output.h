/*
 * output.h
 *	  A growing JSON text, in the server's encoding.
 *
 * Unlike other users of StringInfo, these leave the text unterminated.
 */
#ifndef JSONL_OUTPUT_H
#define JSONL_OUTPUT_H

#include "datatype/timestamp.h"
#include "lib/stringinfo.h"
#include "pgtime.h"

#include "json/json.h"

/* A time zone's offset, and a span of time in which it is known to hold. */
typedef struct JsonlZoneSpan
{
	const pg_tz *zone;
	pg_time_t from;
	pg_time_t until;
	long offset; /* seconds east of Greenwich */
} JsonlZoneSpan;

/* Zeroed, but for "text". */
typedef struct JsonlOutput
{
	StringInfoData text;
	JsonlZoneSpan last_zone;
	int settings_level;	  /* of the settings that this line overrides, or 0 */
	int64 rebased_arrays; /* whose bounds JSON could not carry */
} JsonlOutput;

/* Room for "size" bytes; jsonl_output_advance() keeps those written. */
static inline char *
jsonl_output_reserve(JsonlOutput *out, size_t size)
{
	if (unlikely(size >= (size_t) (out->text.maxlen - out->text.len)))
		enlargeStringInfo(&out->text, (int) size);
	return out->text.data + out->text.len;
}

static inline void
jsonl_output_advance(JsonlOutput *out, const char *end)
{
	out->text.len = (int) (end - out->text.data);
}

static inline void
jsonl_put_bytes(JsonlOutput *out, const char *bytes, size_t length)
{
	memcpy(jsonl_output_reserve(out, length), bytes, length);
	out->text.len += (int) length;
}

static inline void
jsonl_put_char(JsonlOutput *out, char c)
{
	jsonl_put_bytes(out, &c, 1);
}

static inline void
jsonl_put_word(JsonlOutput *out, const char *word)
{
	jsonl_put_bytes(out, word, strlen(word));
}

/* put_text.c */
extern void jsonl_put_string(JsonlOutput *out, const char *text,
							 size_t length);
extern void jsonl_put_cstring(JsonlOutput *out, const char *text);
extern void jsonl_put_text(JsonlOutput *out, Datum value);
extern void jsonl_put_name(JsonlOutput *out, Datum value);
extern void jsonl_put_uuid(JsonlOutput *out, Datum value);
extern void jsonl_put_bytea(JsonlOutput *out, Datum value);

/* put_number.c */
extern void jsonl_put_bool(JsonlOutput *out, Datum value);
extern void jsonl_put_int2(JsonlOutput *out, Datum value);
extern void jsonl_put_int4(JsonlOutput *out, Datum value);
extern void jsonl_put_int8(JsonlOutput *out, Datum value);
extern void jsonl_put_float4(JsonlOutput *out, Datum value);
extern void jsonl_put_float8(JsonlOutput *out, Datum value);
extern void jsonl_put_numeric(JsonlOutput *out, Datum value);

/* put_time.c */
extern void jsonl_put_date(JsonlOutput *out, Datum value);
extern void jsonl_put_timestamp(JsonlOutput *out, Datum value);
extern void jsonl_put_timestamptz(JsonlOutput *out, Datum value);

/* put_json.c */
extern void jsonl_put_json(JsonlOutput *out, Datum value);
extern void jsonl_put_jsonb(JsonlOutput *out, Datum value);

#endif
