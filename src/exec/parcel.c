/*
 * parcel.c
 *	  A group's values in one bytea.
 *
 * Each is a Datum, or the value itself aligned as an int.  A state's "value"
 * is its parcel, in the given context, and its sum is the room that that has.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "base/compat.h"
#include "exec/parcel.h"
#include "exec/terms.h"

#define FIRST_ROOM 32

static inline size_t
size_of(const JsonlParcels *parcels, const char *value)
{
	if (parcels->by_value)
		return sizeof(Datum);
	return parcels->length == -1 ? VARSIZE_ANY(value) :
								   (size_t) parcels->length;
}

static void
make_room(const JsonlParcels *parcels, JsonlPartial *state, size_t size)
{
	size_t room = Max(Min(size * 2, MaxAllocSize), Max(size, FIRST_ROOM));

	state->value = PointerGetDatum(
		state->value ? repalloc(DatumGetPointer(state->value), room) :
					   MemoryContextAlloc(parcels->context, room));
	state->sum.integer = (int64) room;
}

size_t
jsonl_parcels_add(const JsonlParcels *parcels, const JsonlBatch *batch,
				  JsonlVector vector, JsonlPartial *states,
				  const uint32 *places)
{
	size_t added = 0;

	Assert(parcels->length != -2);
	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		JsonlPartial *state = places ? &states[places[row]] : states;
		const char *value = DatumGetPointer(vector.values[row]);
		size_t used;
		size_t size;
		char *parcel;

		if (vector.nulls[row])
			continue;
		used = state->count++ ? VARSIZE(state->value) : VARHDRSZ;
		size = size_of(parcels, value);
		if (used + INTALIGN(size) > (size_t) state->sum.integer)
			make_room(parcels, state, used + INTALIGN(size));
		parcel = DatumGetPointer(state->value);
		SET_VARSIZE(parcel, used + INTALIGN(size));
		if (parcels->by_value)
			memcpy(parcel + used, &vector.values[row], sizeof(Datum));
		else
			memcpy(parcel + used, value, size);
		added += size;
	}
	return added;
}

int
jsonl_parcels_take(const JsonlParcels *parcels, JsonlUnpacking *from,
				   Datum *values, uint32 *places)
{
	int count = 0;

	for (; from->batch.count > 0; jsonl_drop_first_rows(&from->batch, 1))
	{
		int row = *from->batch.rows;
		const char *parcel = DatumGetPointer(from->vector.values[row]);
		uint32 place = from->places ? from->places[row] : 0;
		const char *at;
		const char *end;

		if (from->vector.nulls[row])
			continue;
		Assert(VARATT_IS_4B_U(parcel));
		at = VARDATA(parcel) + from->offset;
		end = parcel + VARSIZE(parcel);
		for (; count < JSONL_BATCH_LINES && at < end; count++)
		{
			if (parcels->by_value)
				memcpy(&values[count], at, sizeof(Datum));
			else
				values[count] = PointerGetDatum(at);
			places[count] = place;
			at += INTALIGN(size_of(parcels, at));
		}
		from->offset = at < end ? at - VARDATA(parcel) : 0;
		if (at < end)
			break;
	}
	return count;
}
