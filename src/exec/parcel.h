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

/*
 * Take up to "most" values from a parcel, which they point into, and return
 * their count.  *offset starts at 0.
 */
extern int jsonl_parcel_take(const JsonlParcels *parcels, const bytea *parcel,
							 size_t *offset, Datum *values, int most);

#endif
