/*
 * filter.h
 *	  Tests on one column, applied to a batch before its rows are built.
 */
#ifndef JSONL_FILTER_H
#define JSONL_FILTER_H

#include <math.h>

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "nodes/pg_list.h"

#include "json/json.h"

typedef enum JsonlTest
{
	JSONL_NULL_TEST,
	JSONL_KEY_IN_RANGE, /* by jsonl_order_key() */
	JSONL_KEY_IN_SET,
	JSONL_TEXT_IN_SET,
	JSONL_TEXT_STARTS_WITH,
	JSONL_TEXT_ENDS_WITH,
	JSONL_TEXT_CONTAINS,
	JSONL_CALL /* a strict operator */
} JsonlTest;

typedef struct JsonlFilter
{
	int column;
	Oid type;
	JsonlTest test;
	bool is_negated; /* NULL fails either way, except in JSONL_NULL_TEST */

	/* Sets the rest, for a row that has passed the filters before this one. */
	void (*set_operands)(struct JsonlFilter *filter);
	bool has_operands;

	/* The operands. */
	bool passes_nothing;
	bool passes_everything;
	int64 low;
	int64 high;
	int count;
	int64 *keys;	  /* sorted */
	JsonlText *texts; /* sorted by jsonl_compare_texts() */
	FunctionCallInfo call;
	int column_argument;
	bool searches_as_written; /* escapes other than \u cannot hide a match */
} JsonlFilter;

struct JsonlColumns;

/*
 * A row must pass each filter once.  The first of these tests the values that
 * shortcuts give, keeps the rows of those that are pending, and returns how
 * many are left.  The second tests what the first could not, once settled.
 */
extern int jsonl_filter_batch(List *filters, struct JsonlColumns *columns,
							  uint16 *rows, int count);
extern bool jsonl_filter_settled_row(List *filters,
									 const struct JsonlColumns *columns,
									 int row);

extern int jsonl_compare_keys(const void *left, const void *right);
extern int jsonl_compare_texts(const void *left, const void *right);

static inline bool
jsonl_is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

static inline bool
jsonl_is_float_type(Oid type)
{
	return type == FLOAT4OID || type == FLOAT8OID;
}

static inline bool
jsonl_is_text_type(Oid type)
{
	return type == TEXTOID || type == VARCHAROID;
}

static inline bool
jsonl_has_order_key(Oid type)
{
	return jsonl_is_integer_type(type) || jsonl_is_float_type(type) ||
		   type == BOOLOID || type == DATEOID || type == TIMESTAMPOID ||
		   type == TIMESTAMPTZOID;
}

/*
 * Batches read an integer of any width as an int64.  A Datum that we did not
 * make may have anything above its type's width, as hashtext()'s has.
 */
static inline Datum
jsonl_sign_extended(Oid type, Datum value)
{
	if (type == INT2OID)
		return Int64GetDatum(DatumGetInt16(value));
	if (type == INT4OID || type == DATEOID)
		return Int64GetDatum(DatumGetInt32(value));
	return value;
}

/* An integer that orders as SQL orders the value: NaN last, -0 as 0. */
static inline int64
jsonl_order_key(Oid type, Datum value)
{
	double number;
	int64 bits;

	if (!jsonl_is_float_type(type))
		return DatumGetInt64(value);
	number = type == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value);
	if (isnan(number))
		return PG_INT64_MAX;
	memcpy(&bits, &number, sizeof(bits));
	return bits < 0 ? PG_INT64_MIN - bits : bits;
}

#endif
