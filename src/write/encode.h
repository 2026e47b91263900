/*
 * encode.h
 *	  From a row of Datums to a line of JSON.
 */
#ifndef JSONL_ENCODE_H
#define JSONL_ENCODE_H

#include "access/tupdesc.h"

#include "write/output.h"

typedef struct JsonlObjectEncoder JsonlObjectEncoder;

/* In the current memory context.  Without "keys", the columns' names serve. */
extern JsonlObjectEncoder *jsonl_object_encoder(TupleDesc columns,
												const char **keys);

/* For rows of one column, whose value is written with no object around it. */
extern JsonlObjectEncoder *jsonl_bare_encoder(Oid type);

/* Append a row and a line end.  Leaves garbage in the current context. */
extern void jsonl_encode_line(JsonlOutput *out, JsonlObjectEncoder *object,
							  const Datum *values, const bool *nulls);

#endif
