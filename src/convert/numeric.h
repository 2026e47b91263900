/*
 * numeric.h
 *	  Writes and reads small values in numeric's stored form.
 */
#ifndef JSONL_NUMERIC_H
#define JSONL_NUMERIC_H

#include "json/json.h"

/* The longest numeric that jsonl_write_numeric() writes. */
#define JSONL_NUMERIC_ROOM 24

/* The decimal places of a fixed-point number. */
#define JSONL_FIXED_SCALE 8

/* Returns the size, or 0 unless it is a plain decimal of up to 19 digits. */
extern size_t jsonl_write_numeric(char *into, JsonlText number, int32 typmod);

/* False unless it has at most eight digits on each side of the point. */
extern bool jsonl_numeric_to_fixed(Datum numeric, int64 *fixed,
								   int *greatest_scale);

#endif
