/*
 * groups.c
 *	  A hash table from keys, compared by their bytes, to aggregate states.
 *
 * Each key is first boiled down to a cell of two words, which for most is the
 * whole key.  The groups' context holds all that grows.
 */
#include "postgres.h"

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "base/hashing.h"
#include "exec/groups.h"
#include "exec/terms.h"

#define FIRST_CAPACITY 64

/* A cell's last byte is the length of a short value, or one of these. */
#define LONGEST_SHORT 15
#define TAG_SHIFT 56
#define NULL_TAG (UINT64CONST(0xFE) << TAG_SHIFT)
#define LONG_TAG (UINT64CONST(0xFF) << TAG_SHIFT)

/* A long value's cell is a pointer to it, and its hash under the tag. */
typedef struct JsonlKeyCell
{
	uint64 low;
	uint64 high;
} JsonlKeyCell;

typedef struct JsonlBucket
{
	uint32 hash;
	uint32 group; /* plus one; 0 if the bucket is free */
} JsonlBucket;

/* A collision costs a mispredicted branch, so small tables are kept sparse. */
static inline size_t
bucket_count(const JsonlGroups *groups)
{
	return (size_t) groups->capacity * (groups->capacity <= 2048 ? 16 : 2);
}

static inline uint64
first_bytes(const char *start, size_t count)
{
	return jsonl_load_word(start) &
		   ~(PG_UINT64_MAX << (4 * count) << (4 * count));
}

static inline JsonlKeyCell
make_cell(const JsonlTerm *key, Datum value, bool isnull)
{
	char copy[LONGEST_SHORT + 1];
	JsonlText bytes;
	size_t low_length;

	if (isnull)
		return (JsonlKeyCell){0, NULL_TAG};
	if (key->by_value)
		return (JsonlKeyCell){value, 0};
	bytes = jsonl_bytes_of(value, key->length);
	if (bytes.length > LONGEST_SHORT)
		return (JsonlKeyCell){value, jsonl_hash_bytes(bytes) | LONG_TAG};
	if (!key->is_padded)
		bytes.start =
			memcpy(memset(copy, 0, sizeof(copy)), bytes.start, bytes.length);
	low_length = Min(bytes.length, 8);
	return (JsonlKeyCell){
		first_bytes(bytes.start, low_length),
		first_bytes(bytes.start + 8, bytes.length - low_length) |
			(uint64) bytes.length << TAG_SHIFT};
}

static inline bool
is_long(JsonlKeyCell cell)
{
	return cell.high >= LONG_TAG;
}

static inline bool
long_keys_match(const JsonlTerm *key, Datum left, Datum right)
{
	return jsonl_same_bytes(jsonl_bytes_of(left, key->length),
							jsonl_bytes_of(right, key->length));
}

JSONL_INLINE bool
group_matches(const JsonlGroups *groups, uint32 group, int row, int key_count)
{
	for (int key = 0; key < key_count; key++)
	{
		JsonlKeyCell stored = groups->cells[(size_t) group * key_count + key];
		JsonlKeyCell cell = groups->row_cells[row * key_count + key];

		if (stored.high != cell.high ||
			(is_long(cell) ? !long_keys_match(list_nth(groups->keys, key),
											  stored.low, cell.low) :
							 stored.low != cell.low))
			return false;
	}
	return true;
}

static void
insert_bucket(JsonlGroups *groups, JsonlBucket bucket)
{
	uint32 mask = bucket_count(groups) - 1;
	uint32 at = bucket.hash & mask;

	while (groups->buckets[at].group != 0)
		at = (at + 1) & mask;
	groups->buckets[at] = bucket;
}

static void *
resize(const JsonlGroups *groups, void *array, size_t group_size)
{
	size_t size = groups->capacity * group_size;

	return array ? repalloc_huge(array, size) :
				   MemoryContextAllocHuge(groups->context, size);
}

static void
grow(JsonlGroups *groups)
{
	size_t key_count = list_length(groups->keys);
	JsonlBucket *old = groups->buckets;
	size_t old_count = bucket_count(groups);

	groups->capacity =
		key_count == 0 ? 1 : Max(groups->capacity * 2, FIRST_CAPACITY);
	groups->states = resize(groups, groups->states,
							groups->state_count * sizeof(JsonlPartial));
	groups->cells =
		resize(groups, groups->cells, key_count * sizeof(JsonlKeyCell));

	groups->buckets = MemoryContextAllocExtended(
		groups->context, bucket_count(groups) * sizeof(JsonlBucket),
		MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (size_t i = 0; i < old_count; i++)
	{
		if (old[i].group != 0)
			insert_bucket(groups, old[i]);
	}
	if (old)
		pfree(old);
}

static Datum
keep_long_key(const JsonlGroups *groups, const JsonlTerm *key, Datum value)
{
	size_t size = datumGetSize(value, false, key->length);

	return PointerGetDatum(memcpy(MemoryContextAlloc(groups->context, size),
								  DatumGetPointer(value), size));
}

static uint32
add_group(JsonlGroups *groups, int row, uint32 hash)
{
	int key_count = list_length(groups->keys);
	size_t group = groups->count;

	if (group == groups->capacity)
		grow(groups);
	Assert(group < groups->capacity);
	for (int key = 0; key < key_count; key++)
	{
		JsonlKeyCell cell = groups->row_cells[row * key_count + key];

		if (is_long(cell))
			cell.low =
				keep_long_key(groups, list_nth(groups->keys, key), cell.low);
		groups->cells[group * key_count + key] = cell;
	}
	memset(groups->states + group * groups->state_count, 0,
		   groups->state_count * sizeof(JsonlPartial));
	insert_bucket(groups, (JsonlBucket){hash, ++groups->count});
	return (uint32) group;
}

JSONL_INLINE uint32
hash_row(const JsonlGroups *groups, int row, int key_count)
{
	const JsonlKeyCell *cells = &groups->row_cells[row * key_count];
	uint64 hash = 0;

	for (int key = 0; key < key_count; key++)
		hash = jsonl_mix(hash + jsonl_mix(0, cells[key].high),
						 is_long(cells[key]) ? 0 : cells[key].low);

	/* Only a product's upper half depends on every bit, as a bucket must. */
	return (uint32) (hash * JSONL_HASH_MIXER >> 32);
}

JSONL_INLINE uint32
find_place(JsonlGroups *groups, int row, int key_count)
{
	uint32 hash = groups->hashes[row];
	uint32 mask = bucket_count(groups) - 1;

	for (uint32 at = hash & mask;; at = (at + 1) & mask)
	{
		JsonlBucket bucket = groups->buckets[at];

		if (unlikely(bucket.group == 0))
			return groups->is_closed ?
					   JSONL_NO_PLACE :
					   add_group(groups, row, hash) * groups->state_count;
		if (bucket.hash == hash &&
			group_matches(groups, bucket.group - 1, row, key_count))
			return (bucket.group - 1) * groups->state_count;
	}
}

/* With all buckets asked for first, the waits for memory overlap. */
JSONL_INLINE void
find_places(JsonlGroups *groups, JsonlBatch batch, int key_count)
{
	uint32 mask = bucket_count(groups) - 1;

	for (int i = 0; i < batch.count; i++)
	{
		uint32 hash = hash_row(groups, batch.rows[i], key_count);

		groups->hashes[batch.rows[i]] = hash;
		__builtin_prefetch(&groups->buckets[hash & mask]);
	}
	for (int i = 0; i < batch.count; i++)
		groups->places[batch.rows[i]] =
			find_place(groups, batch.rows[i], key_count);
}

static void
make_cells(JsonlGroups *groups, JsonlBatch *batch, int key)
{
	int key_count = list_length(groups->keys);
	JsonlTerm *term = list_nth(groups->keys, key);
	JsonlVector vector = jsonl_term_evaluate(term, batch);
	const JsonlTerm copy = *term;

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];

		groups->row_cells[row * key_count + key] =
			make_cell(&copy, vector.values[row], vector.nulls[row]);
	}
}

const uint32 *
jsonl_groups_find(JsonlGroups *groups, JsonlBatch *batch)
{
	int key_count = list_length(groups->keys);

	if (groups->capacity == 0)
		grow(groups);
	if (key_count == 0)
	{
		if (groups->count == 0)
			add_group(groups, 0, 0);
		return NULL;
	}
	for (int key = 0; key < key_count; key++)
		make_cells(groups, batch, key);
	groups->is_closed |= groups->spill && jsonl_groups_are_full(groups);
	if (key_count == 1)
		find_places(groups, *batch, 1);
	else if (key_count == 2)
		find_places(groups, *batch, 2);
	else
		find_places(groups, *batch, key_count);
	return groups->places;
}

void
jsonl_groups_spill_unplaced(JsonlGroups *groups, JsonlBatch *batch)
{
	int kept = 0;

	if (!groups->is_closed)
		return;
	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];

		if (groups->places[row] == JSONL_NO_PLACE)
			jsonl_spill_row(groups->spill, batch, row, groups->hashes[row]);
		else
			groups->rows[kept++] = (uint16) row;
	}
	batch->rows = groups->rows;
	batch->count = kept;
}

/* A table that has just doubled has paid for its room, and may fill it. */
bool
jsonl_groups_are_full(const JsonlGroups *groups)
{
	size_t limit = get_hash_memory_limit();
	size_t used = MemoryContextMemAllocated(groups->context, false);
	bool has_room = groups->count + JSONL_BATCH_LINES <= groups->capacity;
	uint64 places = ((uint64) groups->count + JSONL_BATCH_LINES) *
					Max(groups->state_count, 1);

	return groups->count > 1 && (used / (has_room ? 2 : 1) >= limit ||
								 places >= JSONL_NO_PLACE / 4);
}

Datum
jsonl_group_key(const JsonlGroups *groups, uint32 group, int key, bool *isnull)
{
	const JsonlTerm *term = list_nth(groups->keys, key);
	JsonlKeyCell cell =
		groups->cells[(size_t) group * list_length(groups->keys) + key];
	char *value;
	char *bytes;

	Assert(group < groups->count);
	*isnull = cell.high == NULL_TAG;
	if (*isnull || term->by_value || is_long(cell))
		return cell.low;
	bytes = value = palloc(VARHDRSZ + sizeof(cell));
	if (term->length == -1)
	{
		SET_VARSIZE(value, VARHDRSZ + (cell.high >> TAG_SHIFT));
		bytes = VARDATA(value);
	}
	for (int i = 0; i < 8; i++)
	{
		bytes[i] = (char) (cell.low >> 8 * i);
		bytes[i + 8] = (char) ((cell.high & ~LONG_TAG) >> 8 * i);
	}
	return PointerGetDatum(value);
}

void
jsonl_groups_init(JsonlGroups *groups, List *keys, int state_count,
				  JsonlSpill *spill)
{
	size_t key_count = list_length(keys);

	groups->context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw groups", ALLOCSET_DEFAULT_MINSIZE,
		ALLOCSET_DEFAULT_INITSIZE, (Size) 256 * 1024);
	groups->keys = keys;
	groups->spill = spill;
	groups->state_count = state_count;
	groups->row_cells =
		palloc(key_count * JSONL_BATCH_LINES * sizeof(JsonlKeyCell));
}

void
jsonl_groups_reset(JsonlGroups *groups)
{
	MemoryContextReset(groups->context);
	groups->count = groups->capacity = 0;
	groups->is_closed = false;
	groups->states = NULL;
	groups->cells = NULL;
	groups->buckets = NULL;
}
