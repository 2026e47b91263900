/*
 * parcel.h
 *	  A group's values in one bytea.
 *
 * That is the partial result of count(DISTINCT) and of a percentile, which
 * nothing smaller can stand for.
 */
#ifndef JSONL_EXEC_PARCEL_H
#define JSONL_EXEC_PARCEL_H

#include "exec/functions.h"

typedef struct JsonlParcels
{
	int16 length; /* of the values' type */
	bool by_value;
	MemoryContext context;
} JsonlParcels;

/* Add each value to the parcel in its state.  Returns the bytes added. */
extern size_t jsonl_parcels_add(const JsonlParcels *parcels,
								const JsonlBatch *batch, JsonlVector vector,
								JsonlPartial *states, const uint32 *places);

/* What is left of a batch of parcels, each with its group's place, if any. */
typedef struct JsonlUnpacking
{
	JsonlBatch batch;
	JsonlVector vector;
	const uint32 *places;
	size_t offset; /* in the first parcel's data */
} JsonlUnpacking;

/* Up to a batch of values, which point into the parcels; returns how many. */
extern int jsonl_parcels_take(const JsonlParcels *parcels,
							  JsonlUnpacking *from, Datum *values,
							  uint32 *places);

#endif
