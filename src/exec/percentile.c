/*
 * percentile.c
 *	  percentile_disc() and percentile_cont(), without sorting.
 *
 * The values of all groups are stored as they come, and then read a few
 * times.  Each pass counts them in buckets, to narrow the range of order keys
 * in which each group's wanted value lies.  So memory grows only with the
 * groups.  It is in the percentile's own context.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "exec/percentile.h"
#include "row/filter.h"

#define FEWEST_BUCKETS 4
#define MOST_BUCKETS 4096

/* Each takes passes of its own, so for more a sort is quicker. */
#define MOST_FRACTIONS 10

/* Until the end, a state's "value" is the number of its search. */
typedef struct pg_attribute_packed() Entry
{
	uint32 search;
	Datum value;
}
Entry;

typedef struct Search
{
	int64 low;
	int64 high;
	int64 rank;		/* of the wanted value within that range, from 0 */
	int64 *buckets; /* NULL once it is found */
	int shift;		/* from a key, less "low", to its bucket */

	/* Of the values in the range, in the last pass. */
	int64 least;
	int64 greatest;
	Datum value;
} Search;

struct JsonlPercentile
{
	Oid type;
	List *fractions; /* each a pointer to a double */
	bool gives_array;
	bool is_continuous;
	MemoryContext result_context;

	MemoryContext context;
	List *places;			/* of the states with values, by search */
	Tuplestorestate *store; /* a bytea of Entries for each batch; or NULL */
	int64 entry_count;
	TupleTableSlot *slot;
};

static Oid
sorted_type(const Aggref *call)
{
	return llast_oid(call->aggargtypes);
}

static bool
gives_array(const Aggref *call)
{
	return call->aggfnoid == F_PERCENTILE_DISC__FLOAT8_ANYELEMENT ||
		   call->aggfnoid == F_PERCENTILE_CONT__FLOAT8_FLOAT8;
}

/* NIL unless they are a few constants from 0 to 1, in one row from 1. */
static List *
fractions_of(const Aggref *call)
{
	Const *given = linitial(call->aggdirectargs);
	double *values;
	int count = 1;
	List *fractions = NIL;

	if (!IsA(given, Const) || given->constisnull)
		return NIL;
	if (gives_array(call))
	{
		ArrayType *array = DatumGetArrayTypePCopy(given->constvalue);

		if (ARR_NDIM(array) != 1 || ARR_LBOUND(array)[0] != 1 ||
			ARR_DIMS(array)[0] > MOST_FRACTIONS || array_contains_nulls(array))
			return NIL;
		values = (double *) ARR_DATA_PTR(array);
		count = ARR_DIMS(array)[0];
	}
	else
		*(values = palloc(sizeof(double))) = DatumGetFloat8(given->constvalue);
	for (int i = 0; i < count; i++)
	{
		if (!(values[i] >= 0 && values[i] <= 1))
			return NIL;
		fractions = lappend(fractions, &values[i]);
	}
	return fractions;
}

bool
jsonl_is_plain_percentile(const Aggref *call)
{
	return (call->aggfnoid == F_PERCENTILE_DISC_FLOAT8_ANYELEMENT ||
			call->aggfnoid == F_PERCENTILE_CONT_FLOAT8_FLOAT8 ||
			gives_array(call)) &&
		   fractions_of(call) != NIL &&
		   jsonl_has_order_key(sorted_type(call)) &&
		   linitial_node(SortGroupClause, call->aggorder)->sortop ==
			   lookup_type_cache(sorted_type(call), TYPECACHE_LT_OPR)->lt_opr;
}

JsonlPercentile *
jsonl_percentile_create(const Aggref *call, MemoryContext result_context)
{
	JsonlPercentile *percentile = palloc0(sizeof(JsonlPercentile));
	TupleDesc entries = CreateTemplateTupleDesc(1);

	percentile->type = sorted_type(call);
	percentile->fractions = fractions_of(call);
	percentile->gives_array = gives_array(call);
	percentile->is_continuous =
		call->aggfnoid == F_PERCENTILE_CONT_FLOAT8_FLOAT8 ||
		call->aggfnoid == F_PERCENTILE_CONT__FLOAT8_FLOAT8;
	percentile->result_context = result_context;
	percentile->context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw percentile", ALLOCSET_DEFAULT_SIZES);
	TupleDescInitEntry(entries, 1, "entries", BYTEAOID, -1, 0);
	percentile->slot = MakeSingleTupleTableSlot(entries, &TTSOpsMinimalTuple);
	return percentile;
}

void
jsonl_percentile_add(JsonlPercentile *percentile, const JsonlBatch *batch,
					 JsonlVector vector, JsonlPartial *states,
					 const uint32 *places)
{
	bytea *bytes = palloc(VARHDRSZ + batch->count * sizeof(Entry));
	MemoryContext caller = MemoryContextSwitchTo(percentile->context);
	int count = 0;

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		uint32 place = places ? places[row] : 0;

		if (vector.nulls[row])
			continue;
		if (states[place].count++ == 0)
		{
			states[place].value = list_length(percentile->places);
			percentile->places = lappend_int(percentile->places, (int) place);
		}
		((Entry *) VARDATA(bytes))[count++] =
			(Entry){(uint32) states[place].value, vector.values[row]};
	}
	SET_VARSIZE(bytes, VARHDRSZ + count * sizeof(Entry));
	if (!percentile->store)
		percentile->store = tuplestore_begin_heap(
			false, false,
			(int) Min(get_hash_memory_limit() / 1024, MAX_KILOBYTES));
	tuplestore_putvalues(percentile->store,
						 percentile->slot->tts_tupleDescriptor,
						 &(Datum){PointerGetDatum(bytes)}, &(bool){false});
	percentile->entry_count += count;
	pfree(bytes);
	MemoryContextSwitchTo(caller);
}

static void
count_entries(JsonlPercentile *percentile, Search *searches)
{
	Oid type = percentile->type;

	tuplestore_rescan(percentile->store);
	while (tuplestore_gettupleslot(percentile->store, true, false,
								   percentile->slot))
	{
		const char *bytes =
			DatumGetPointer(slot_getattr(percentile->slot, 1, &(bool){false}));
		const Entry *entries = (const Entry *) VARDATA_ANY(bytes);
		size_t count = VARSIZE_ANY_EXHDR(bytes) / sizeof(Entry);

		CHECK_FOR_INTERRUPTS();
		for (size_t i = 0; i < count; i++)
		{
			Search *search = &searches[entries[i].search];
			int64 key = jsonl_order_key(type, entries[i].value);
			uint64 offset = (uint64) key - (uint64) search->low;

			if (offset > (uint64) search->high - (uint64) search->low ||
				!search->buckets)
				continue;
			search->buckets[offset >> search->shift]++;
			search->least = Min(search->least, key);
			search->greatest = Max(search->greatest, key);
			search->value = entries[i].value;
		}
	}
}

/* Go on with the bucket that has the wanted value, unless all are that one. */
static bool
narrow_search(Search *search)
{
	uint64 bucket = 0;
	uint64 width = (UINT64CONST(1) << search->shift) - 1;
	int64 start;

	Assert(search->least <= search->greatest);
	if (search->least == search->greatest)
		return false;
	while (search->rank >= search->buckets[bucket])
		search->rank -= search->buckets[bucket++];
	start = (int64) ((uint64) search->low + (bucket << search->shift));
	search->low = Max(start, search->least);
	search->high =
		(int64) ((uint64) start +
				 Min(width, (uint64) search->greatest - (uint64) start));
	return true;
}

/* One pass for the open searches.  Returns how many of them are still open. */
static int
take_turn(JsonlPercentile *percentile, Search *searches, int *open, int count)
{
	uint64 room = Min(get_hash_memory_limit() / sizeof(int64),
					  (uint64) percentile->entry_count) /
				  count;
	int bits =
		pg_leftmost_one_pos64(Min(Max(room, FEWEST_BUCKETS), MOST_BUCKETS));
	int64 *buckets = palloc_extended(((size_t) count << bits) * sizeof(int64),
									 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	int left = 0;

	for (int i = 0; i < count; i++)
	{
		Search *search = &searches[open[i]];
		uint64 span = (uint64) search->high - (uint64) search->low;

		search->buckets = buckets + ((size_t) i << bits);
		search->shift = Max(pg_leftmost_one_pos64(span | 1) + 1 - bits, 0);
		search->least = PG_INT64_MAX;
		search->greatest = PG_INT64_MIN;
	}
	count_entries(percentile, searches);
	for (int i = 0; i < count; i++)
	{
		if (narrow_search(&searches[open[i]]))
			open[left++] = open[i];
		else
			searches[open[i]].buckets = NULL;
	}
	pfree(buckets);
	return left;
}

/* Where the result lies among so many values in order, from 0. */
static double
position_among(const JsonlPercentile *percentile, double fraction, int64 count)
{
	if (percentile->is_continuous)
		return fraction * (double) (count - 1);
	return Max(ceil(fraction * (double) count) - 1, 0);
}

/* For each group, find the value at its position, rounded one way. */
static Search *
search_all(JsonlPercentile *percentile, const JsonlPartial *states,
		   double fraction, double (*to_rank)(double))
{
	int count = list_length(percentile->places);
	Search *searches =
		palloc_extended(count * sizeof(Search), MCXT_ALLOC_HUGE);
	int *open = palloc_extended(count * sizeof(int), MCXT_ALLOC_HUGE);

	for (int i = 0; i < count; i++)
	{
		int64 values = states[list_nth_int(percentile->places, i)].count;

		searches[i] = (Search){
			PG_INT64_MIN, PG_INT64_MAX,
			(int64) to_rank(position_among(percentile, fraction, values))};
		open[i] = i;
	}
	while (count > 0)
		count = take_turn(percentile, searches, open, count);
	pfree(open);
	return searches;
}

/* Stores each group's at this stride. */
static void
find_results(JsonlPercentile *percentile, const JsonlPartial *states,
			 double fraction, Datum *results, size_t stride)
{
	Search *below = search_all(percentile, states, fraction, floor);
	Search *above = percentile->is_continuous ?
						search_all(percentile, states, fraction, ceil) :
						below;

	for (int i = 0; i < list_length(percentile->places); i++)
	{
		double position =
			position_among(percentile, fraction,
						   states[list_nth_int(percentile->places, i)].count);
		double share = position - floor(position);
		double low = DatumGetFloat8(below[i].value);

		results[i * stride] =
			share == 0 ?
				below[i].value :
				Float8GetDatum(low +
							   share * (DatumGetFloat8(above[i].value) - low));
	}
	if (above != below)
		pfree(above);
	pfree(below);
}

static void
set_results(JsonlPercentile *percentile, JsonlPartial *states)
{
	size_t width = list_length(percentile->fractions);
	Datum *results = palloc_extended(list_length(percentile->places) * width *
										 sizeof(Datum),
									 MCXT_ALLOC_HUGE);
	const TypeCacheEntry *type = lookup_type_cache(percentile->type, 0);
	ListCell *cell;

	foreach(cell, percentile->fractions)
		find_results(percentile, states, *(double *) lfirst(cell),
					 results + foreach_current_index(cell), width);
	MemoryContextSwitchTo(percentile->result_context);
	foreach(cell, percentile->places)
	{
		states[lfirst_int(cell)].value =
			percentile->gives_array ?
				PointerGetDatum(construct_array(results, (int) width,
												percentile->type, type->typlen,
												true, type->typalign)) :
				*results;
		results += width;
	}
}

void
jsonl_percentile_finish(JsonlPercentile *percentile, JsonlPartial *states)
{
	MemoryContext caller = MemoryContextSwitchTo(percentile->context);

	if (states)
		set_results(percentile, states);
	MemoryContextSwitchTo(caller);
	ExecClearTuple(percentile->slot);
	if (percentile->store)
		tuplestore_end(percentile->store);
	percentile->store = NULL;
	percentile->places = NIL;
	percentile->entry_count = 0;
	MemoryContextReset(percentile->context);
}
