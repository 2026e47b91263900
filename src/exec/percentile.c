/*
 * percentile.c
 *	  percentile_disc() and percentile_cont(), without sorting if memory
 *allows.
 *
 * Until the end, a state's "value" points to an array of its first
 * "sum.integer" values, among which the wanted ones are then selected.  If the
 * arrays fill their memory, all values go through one sort by group and value.
 * Both are in the percentile's own context.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "executor/executor.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"

#include "exec/percentile.h"
#include "row/filter.h"

struct JsonlPercentile
{
	Oid type;
	Oid less;
	double fraction;
	bool is_continuous;

	MemoryContext context;
	List *places;		  /* of the states that have an array */
	Tuplesortstate *sort; /* or NULL */
	TupleTableSlot *slot;
};

/* The values that the result lies between, from 0, and how far along it is. */
typedef struct Ranks
{
	int64 low;
	int64 high;
	double share;
} Ranks;

static Oid
sorted_type(const Aggref *call)
{
	return exprType((Node *) linitial_node(TargetEntry, call->args)->expr);
}

bool
jsonl_is_plain_percentile(const Aggref *call)
{
	const Const *fraction;

	if (call->aggfnoid != F_PERCENTILE_DISC_FLOAT8_ANYELEMENT &&
		call->aggfnoid != F_PERCENTILE_CONT_FLOAT8_FLOAT8)
		return false;
	fraction = linitial(call->aggdirectargs);
	return IsA(fraction, Const) && !fraction->constisnull &&
		   DatumGetFloat8(fraction->constvalue) >= 0 &&
		   DatumGetFloat8(fraction->constvalue) <= 1 &&
		   jsonl_has_order_key(sorted_type(call)) &&
		   linitial_node(SortGroupClause, call->aggorder)->sortop ==
			   lookup_type_cache(sorted_type(call), TYPECACHE_LT_OPR)->lt_opr;
}

JsonlPercentile *
jsonl_percentile_create(const Aggref *call)
{
	JsonlPercentile *percentile = palloc0(sizeof(JsonlPercentile));
	TupleDesc pair = CreateTemplateTupleDesc(2);

	percentile->type = sorted_type(call);
	percentile->less = linitial_node(SortGroupClause, call->aggorder)->sortop;
	percentile->fraction =
		DatumGetFloat8(linitial_node(Const, call->aggdirectargs)->constvalue);
	percentile->is_continuous =
		call->aggfnoid == F_PERCENTILE_CONT_FLOAT8_FLOAT8;
	percentile->context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw percentile", ALLOCSET_DEFAULT_MINSIZE,
		ALLOCSET_DEFAULT_INITSIZE, (Size) 256 * 1024);
	TupleDescInitEntry(pair, 1, "place", INT4OID, -1, 0);
	TupleDescInitEntry(pair, 2, "value", percentile->type, -1, 0);
	percentile->slot = MakeSingleTupleTableSlot(pair, &TTSOpsMinimalTuple);
	return percentile;
}

static void
begin_sort(JsonlPercentile *percentile)
{
	AttrNumber columns[] = {1, 2};
	Oid operators[] = {Int4LessOperator, percentile->less};
	Oid collations[] = {InvalidOid, InvalidOid};
	bool nulls_first[] = {false, false};

	percentile->sort = tuplesort_begin_heap(
		percentile->slot->tts_tupleDescriptor, lengthof(columns), columns,
		operators, collations, nulls_first, work_mem, NULL, 0);
}

static void
put_in_sort(JsonlPercentile *percentile, uint32 place, Datum value)
{
	TupleTableSlot *slot = ExecClearTuple(percentile->slot);

	slot->tts_values[0] = Int32GetDatum((int32) place);
	slot->tts_values[1] = value;
	slot->tts_isnull[0] = slot->tts_isnull[1] = false;
	tuplesort_puttupleslot(percentile->sort, ExecStoreVirtualTuple(slot));
}

/* An array's room is a power of two. */
static inline void
put_in_array(JsonlPercentile *percentile, JsonlPartial *state, uint32 place,
			 Datum value)
{
	int64 held = state->sum.integer++;
	Datum *array = (Datum *) DatumGetPointer(state->value);

	if (held == 0)
	{
		array = palloc(sizeof(Datum));
		percentile->places = lappend_int(percentile->places, (int) place);
	}
	else if ((held & (held - 1)) == 0)
		array = repalloc_huge(array, 2 * held * sizeof(Datum));
	array[held] = value;
	state->value = PointerGetDatum(array);
}

void
jsonl_percentile_add(JsonlPercentile *percentile, const JsonlBatch *batch,
					 JsonlVector vector, JsonlPartial *states,
					 const uint32 *places)
{
	MemoryContext caller = MemoryContextSwitchTo(percentile->context);

	if (!percentile->sort &&
		MemoryContextMemAllocated(percentile->context, false) >
			get_hash_memory_limit())
		begin_sort(percentile);
	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		uint32 place = places ? places[row] : 0;

		if (vector.nulls[row])
			continue;
		states[place].count++;
		if (percentile->sort)
			put_in_sort(percentile, place, vector.values[row]);
		else
			put_in_array(percentile, &states[place], place,
						 vector.values[row]);
	}
	MemoryContextSwitchTo(caller);
}

static Ranks
ranks_among(const JsonlPercentile *percentile, int64 count)
{
	double position =
		percentile->is_continuous ?
			percentile->fraction * (double) (count - 1) :
			Max(ceil(percentile->fraction * (double) count) - 1, 0);

	Assert(count > 0 && position < count);
	return (Ranks){(int64) floor(position), (int64) ceil(position),
				   position - floor(position)};
}

static Datum
between(Ranks ranks, Datum low, Datum high)
{
	if (ranks.low == ranks.high)
		return low;
	return Float8GetDatum(DatumGetFloat8(low) +
						  ranks.share *
							  (DatumGetFloat8(high) - DatumGetFloat8(low)));
}

/* Hoare's selection, with pivots at random so that no order of input is slow.
 */
static Datum
select_value(Oid type, Datum *values, int64 count, int64 rank)
{
	uint64 chance = (uint64) MyStartTimestamp;
	int64 first = 0;
	int64 last = count - 1;

	while (first < last)
	{
		int64 left = first;
		int64 right = last;
		int64 pivot;

		CHECK_FOR_INTERRUPTS();
		chance = chance * UINT64CONST(0x9E3779B97F4A7C15) + 1;
		pivot = jsonl_order_key(
			type, values[first + (chance >> 24) % (last - first + 1)]);
		while (left <= right)
		{
			Datum swapped;

			while (jsonl_order_key(type, values[left]) < pivot)
				left++;
			while (jsonl_order_key(type, values[right]) > pivot)
				right--;
			if (left > right)
				break;
			swapped = values[left];
			values[left++] = values[right];
			values[right--] = swapped;
		}
		if (rank > right)
			first = left;
		if (rank < left)
			last = right;
	}
	return values[rank];
}

static Datum
result_from_array(const JsonlPercentile *percentile, Datum *values,
				  int64 count)
{
	Ranks ranks = ranks_among(percentile, count);
	Datum low = select_value(percentile->type, values, count, ranks.low);

	/* What is greater now lies after it. */
	return between(ranks, low,
				   ranks.high == ranks.low ?
					   low :
					   select_value(percentile->type, values + ranks.high,
									count - ranks.high, 0));
}

static void
take_results_from_sort(JsonlPercentile *percentile, JsonlPartial *states)
{
	TupleTableSlot *slot = percentile->slot;
	int64 rank = 0;

	tuplesort_performsort(percentile->sort);
	while (tuplesort_gettupleslot(percentile->sort, true, false, slot, NULL))
	{
		JsonlPartial *state;
		Ranks ranks;

		CHECK_FOR_INTERRUPTS();
		slot_getallattrs(slot);
		state = &states[DatumGetInt32(slot->tts_values[0])];
		ranks = ranks_among(percentile, state->count);
		if (rank == ranks.low)
			state->value = slot->tts_values[1];
		if (rank == ranks.high)
			state->value = between(ranks, state->value, slot->tts_values[1]);
		if (++rank == state->count)
			rank = 0;
	}
	Assert(rank == 0);
}

void
jsonl_percentile_finish(JsonlPercentile *percentile, JsonlPartial *states)
{
	ListCell *cell;

	foreach(cell, states ? percentile->places : NIL)
	{
		JsonlPartial *state = &states[lfirst_int(cell)];
		Datum *values = (Datum *) DatumGetPointer(state->value);

		if (!percentile->sort)
			state->value = result_from_array(percentile, values, state->count);
		for (int64 i = 0; percentile->sort && i < state->sum.integer; i++)
			put_in_sort(percentile, lfirst_int(cell), values[i]);
	}
	if (percentile->sort && states)
		take_results_from_sort(percentile, states);
	if (percentile->sort)
		tuplesort_end(percentile->sort);
	percentile->sort = NULL;
	percentile->places = NIL;
	MemoryContextReset(percentile->context);
}
