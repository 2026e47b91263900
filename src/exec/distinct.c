/*
 * distinct.c
 *	  count(DISTINCT), by a set of the pairs of group and value seen so far.
 *
 * There may be a pair for each row, so they take a quarter of the room that
 * groups would.  Once they fill their memory, which is the set's own context,
 * new pairs wait in temporary files until the input has ended.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/hashing.h"
#include "exec/distinct.h"
#include "exec/spill.h"

#define FIRST_BITS 11

/* Keeps offsets and the table's size within 32 bits. */
#define MOST_MEMORY ((size_t) 1024 * 1024 * 1024)

enum
{
	PLACE,
	VALUE
};

/* For a value by reference, "word" is its pair's hash and then its offset. */
typedef struct pg_attribute_packed() Pair
{
	uint64 word;
	uint32 place; /* plus one; 0 if the entry is free */
}
Pair;

struct JsonlDistinct
{
	int16 length;
	bool by_value;

	MemoryContext context;
	Pair *pairs; /* by the top "bits" of their hashes */
	int bits;
	uint32 count;
	char *bytes; /* of the values by reference, each after a uint32 length */
	size_t bytes_used;
	size_t bytes_room;

	bool is_closed;
	JsonlSpill *spill;
	Datum places[JSONL_BATCH_LINES];
	bool no_nulls[JSONL_BATCH_LINES];
};

static void
forget_pairs(JsonlDistinct *distinct)
{
	MemoryContextReset(distinct->context);
	distinct->bits = FIRST_BITS;
	distinct->pairs =
		MemoryContextAllocZero(distinct->context, sizeof(Pair) << FIRST_BITS);
	distinct->bytes = MemoryContextAlloc(distinct->context, 0);
	distinct->count = distinct->bytes_used = distinct->bytes_room = 0;
	distinct->is_closed = false;
}

JsonlDistinct *
jsonl_distinct_create(Oid type)
{
	JsonlDistinct *distinct = palloc0(sizeof(JsonlDistinct));

	get_typlenbyval(type, &distinct->length, &distinct->by_value);
	distinct->context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw distinct", ALLOCSET_DEFAULT_SIZES);
	distinct->spill = jsonl_spill_create(
		list_make2(makeVar(1, PLACE + 1, INT8OID, -1, InvalidOid, 0),
				   makeVar(1, VALUE + 1, type, -1, InvalidOid, 0)),
		NIL);
	forget_pairs(distinct);
	return distinct;
}

/* The table takes the upper half, and the spill the lower. */
static inline uint64
hash_pair(uint64 word, uint32 place)
{
	return jsonl_mix(jsonl_mix(0, word), (uint64) place << 16);
}

static void
grow(JsonlDistinct *distinct)
{
	Pair *old = distinct->pairs;
	size_t old_size = (size_t) 1 << distinct->bits;
	int bits = distinct->bits + (distinct->bits < 17 ? 2 : 1);
	size_t mask = ((size_t) 1 << bits) - 1;
	Pair *pairs =
		MemoryContextAllocExtended(distinct->context, sizeof(Pair) << bits,
								   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

	for (size_t i = 0; i < old_size; i++)
	{
		size_t at =
			(distinct->by_value ? hash_pair(old[i].word, old[i].place) :
								  old[i].word) >>
			(64 - bits);

		if (old[i].place == 0)
			continue;
		while (pairs[at].place != 0)
			at = (at + 1) & mask;
		pairs[at] = old[i];
	}
	pfree(old);
	distinct->pairs = pairs;
	distinct->bits = bits;
}

/* Make room for a batch, or close.  A table that has grown may be filled. */
static void
make_room(JsonlDistinct *distinct)
{
	size_t limit = Min(get_hash_memory_limit(), MOST_MEMORY);
	size_t size = (size_t) 1 << distinct->bits;
	size_t used = size * sizeof(Pair) + distinct->bytes_used;
	bool has_room = distinct->count + JSONL_BATCH_LINES <= size / 4 * 3;

	distinct->is_closed |= used / (has_room ? 2 : 1) >= limit;
	if (!has_room && !distinct->is_closed)
		grow(distinct);
}

/* Returns the offset, in units of the length. */
static uint32
keep_bytes(JsonlDistinct *distinct, JsonlText bytes)
{
	size_t at = distinct->bytes_used;

	distinct->bytes_used += sizeof(uint32) + INTALIGN(bytes.length);
	if (distinct->bytes_used > distinct->bytes_room)
	{
		distinct->bytes_room = distinct->bytes_used * 2;
		distinct->bytes = repalloc_huge(distinct->bytes, distinct->bytes_room);
	}
	*(uint32 *) (distinct->bytes + at) = (uint32) bytes.length;
	memcpy(distinct->bytes + at + sizeof(uint32), bytes.start, bytes.length);
	return (uint32) (at / sizeof(uint32));
}

static inline bool
holds_value(const JsonlDistinct *distinct, uint64 word, uint64 hash,
			Datum value)
{
	const uint32 *kept;

	if ((word ^ hash) >> 32 != 0)
		return false;
	kept = (const uint32 *) distinct->bytes + (uint32) word;
	return jsonl_same_bytes((JsonlText){(const char *) (kept + 1), *kept},
							jsonl_bytes_of(value, distinct->length));
}

/* With all entries asked for first, the waits for memory overlap. */
JSONL_INLINE void
add_pairs(JsonlDistinct *distinct, const JsonlBatch *batch,
		  JsonlPartial *states, bool by_value)
{
	const Datum *places = batch->columns[PLACE].values;
	const Datum *values = batch->columns[VALUE].values;
	Pair *pairs = distinct->pairs;
	int shift = 64 - distinct->bits;
	size_t mask = PG_UINT64_MAX >> shift;
	uint64 hashes[JSONL_BATCH_LINES];

	for (int i = 0; i < batch->count; i++)
	{
		Datum value = values[batch->rows[i]];

		hashes[i] = hash_pair(by_value ? value :
										 jsonl_hash_bytes(jsonl_bytes_of(
											 value, distinct->length)),
							  places[batch->rows[i]] + 1);
		__builtin_prefetch(&pairs[hashes[i] >> shift]);
	}
	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		Pair pair = {values[row], (uint32) places[row] + 1};
		size_t at = hashes[i] >> shift;

		while (pairs[at].place != 0 &&
			   !(pairs[at].place == pair.place &&
				 (by_value ? pairs[at].word == pair.word :
							 holds_value(distinct, pairs[at].word, hashes[i],
										 values[row]))))
			at = (at + 1) & mask;
		if (pairs[at].place != 0)
			continue;
		if (unlikely(distinct->is_closed))
		{
			jsonl_spill_row(distinct->spill, batch, row, (uint32) hashes[i]);
			continue;
		}
		if (!by_value)
			pair.word = hashes[i] >> 32 << 32 |
						keep_bytes(distinct, jsonl_bytes_of(values[row],
															distinct->length));
		pairs[at] = pair;
		distinct->count++;
		states[places[row]].count++;
	}
}

static void
count_new_pairs(JsonlDistinct *distinct, const JsonlBatch *batch,
				JsonlPartial *states)
{
	make_room(distinct);
	if (distinct->by_value)
		add_pairs(distinct, batch, states, true);
	else
		add_pairs(distinct, batch, states, false);
}

void
jsonl_distinct_add(JsonlDistinct *distinct, const JsonlBatch *batch,
				   JsonlVector vector, JsonlPartial *states,
				   const uint32 *places)
{
	JsonlVector columns[] = {
		[PLACE] = {distinct->places, distinct->no_nulls}, [VALUE] = vector};
	uint16 rows[JSONL_BATCH_LINES];
	JsonlBatch pairs = {0, rows, columns};

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];

		distinct->places[row] = Int64GetDatum(places ? places[row] : 0);
		rows[pairs.count] = (uint16) row;
		pairs.count += !vector.nulls[row];
	}
	count_new_pairs(distinct, &pairs, states);
}

void
jsonl_distinct_finish(JsonlDistinct *distinct, JsonlPartial *states)
{
	const JsonlBatch *batch;

	while (jsonl_spill_next_part(distinct->spill))
	{
		forget_pairs(distinct);
		while (states &&
			   (batch = jsonl_spill_next_batch(distinct->spill)) != NULL)
		{
			CHECK_FOR_INTERRUPTS();
			count_new_pairs(distinct, batch, states);
		}
	}
	forget_pairs(distinct);
}
