/*
 * summary.c
 *	  Gathers the bounds, the NULLs and the hashes of one facet's values.
 *
 * The distinct hashes are kept until the block ends, to size its filter by.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/sortsupport.h"

#include "index/bloom.h"
#include "index/summary.h"
#include "json/scanner.h"

#define LEAST_SLOTS 64

/* Longer text is cut, and any other long value is no bound. */
#define LONGEST_TEXT_BOUND 96
#define LONGEST_BOUND 256

/*
 * Collating costs more than the rest of a scan, and bounds are of no use for
 * values in no order.  So it is given up once too few of them move a bound.
 */
#define FIRST_COLLATIONS 64
#define COLLATIONS_PER_MOVE 6

struct JsonlGatherer
{
	const JsonlFacet *facet;
	MemoryContext context;
	SortSupportData order;

	JsonlSummary summary; /* its bounds are in "context" */
	int64 collations_left;

	uint64 *slots; /* a hash table, at most half full; 0 is free */
	size_t slot_count;
	size_t hash_count;
};

static void
allocate_slots(JsonlGatherer *gatherer, size_t hashes)
{
	gatherer->slot_count = pg_nextpower2_64(Max(2 * hashes + 1, LEAST_SLOTS));
	gatherer->slots = MemoryContextAllocZero(
		gatherer->context, gatherer->slot_count * sizeof(uint64));
	gatherer->hash_count = 0;
}

JsonlGatherer *
jsonl_gatherer_create(const JsonlFacet *facet)
{
	JsonlGatherer *gatherer = palloc0(sizeof(JsonlGatherer));

	gatherer->facet = facet;
	gatherer->context = gatherer->order.ssup_cxt = CurrentMemoryContext;
	gatherer->order.ssup_collation = facet->collation;
	gatherer->collations_left = FIRST_COLLATIONS;
	PrepareSortSupportFromOrderingOp(facet->type->lt_opr, &gatherer->order);
	allocate_slots(gatherer, 0);
	return gatherer;
}

static inline void
add_hash(JsonlGatherer *gatherer, uint64 hash)
{
	size_t mask = gatherer->slot_count - 1;
	size_t slot = hash >> 1 & mask;

	while (gatherer->slots[slot] != hash && gatherer->slots[slot] != 0)
		slot = (slot + 1) & mask;
	gatherer->hash_count += gatherer->slots[slot] == 0;
	gatherer->slots[slot] = hash;
}

static void
gather_hashes(JsonlGatherer *gatherer, const Datum *values, int count)
{
	const TypeCacheEntry *type = gatherer->facet->type;
	size_t most = gatherer->hash_count + count;
	uint64 hashes[JSONL_BATCH_LINES];

	if (2 * most >= gatherer->slot_count)
	{
		uint64 *old = gatherer->slots;
		size_t old_count = gatherer->slot_count;

		allocate_slots(gatherer, most);
		for (size_t i = 0; i < old_count; i++)
		{
			if (old[i] != 0)
				add_hash(gatherer, old[i]);
		}
		pfree(old);
	}
	for (int i = 0; i < count; i++)
	{
		hashes[i] = jsonl_bloom_hash(type->type_id, type->typlen, values[i]);
		__builtin_prefetch(
			&gatherer->slots[hashes[i] >> 1 & (gatherer->slot_count - 1)]);
	}
	for (int i = 0; i < count; i++)
		add_hash(gatherer, hashes[i]);
}

static inline int
compare(JsonlGatherer *gatherer, Datum left, Datum right)
{
	JsonlText a;
	JsonlText b;
	int order;

	if (!gatherer->facet->is_bytewise)
		return gatherer->order.comparator(left, right, &gatherer->order);
	a = jsonl_bytes_of(left, -1);
	b = jsonl_bytes_of(right, -1);
	order = memcmp(a.start, b.start, Min(a.length, b.length));
	return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

/* False if they have been given up. */
static bool
widen_bounds(JsonlGatherer *gatherer, Datum *bounds, const Datum *values,
			 int count)
{
	bool is_collated = gatherer->facet->is_collated;

	for (int i = 0; i < count; i++)
	{
		JsonlSide side = JSONL_SIDES;

		if (is_collated && i > 0 &&
			datumIsEqual(values[i], values[i - 1], false,
						 gatherer->facet->type->typlen))
			continue;
		if (compare(gatherer, values[i], bounds[JSONL_UPPER]) > 0)
			side = JSONL_UPPER;
		else if (compare(gatherer, values[i], bounds[JSONL_LOWER]) < 0)
			side = JSONL_LOWER;
		if (side != JSONL_SIDES)
			bounds[side] = values[i];
		if (!is_collated)
			continue;
		gatherer->collations_left +=
			side != JSONL_SIDES ? COLLATIONS_PER_MOVE : -1;
		if (gatherer->collations_left < 0)
			return false;
	}
	return true;
}

static void
gather_bounds(JsonlGatherer *gatherer, const Datum *values, int count)
{
	const TypeCacheEntry *type = gatherer->facet->type;
	JsonlSummary *summary = &gatherer->summary;
	Datum bounds[JSONL_SIDES] = {values[0], values[0]};
	MemoryContext caller;

	if (summary->has_values)
		memcpy(bounds, summary->bounds, sizeof(bounds));
	if (!widen_bounds(gatherer, bounds, values, count) && summary->has_values)
		return;
	caller = MemoryContextSwitchTo(gatherer->context);
	for (JsonlSide side = 0; side < JSONL_SIDES; side++)
	{
		if (summary->has_values && bounds[side] == summary->bounds[side])
			continue;
		if (summary->has_values && !type->typbyval)
			pfree(DatumGetPointer(summary->bounds[side]));
		summary->bounds[side] =
			datumCopy(bounds[side], type->typbyval, type->typlen);
	}
	MemoryContextSwitchTo(caller);
	summary->has_values = true;
}

void
jsonl_gather(JsonlGatherer *gatherer, const JsonlBatch *batch)
{
	JsonlVector vector = batch->columns[gatherer->facet->column];
	Datum values[JSONL_BATCH_LINES] = {0};
	int count = 0;

	for (int i = 0; i < batch->count; i++)
	{
		values[count] = vector.values[batch->rows[i]];
		count += !vector.nulls[batch->rows[i]];
	}
	gatherer->summary.has_nulls |= count < batch->count;
	if (count > 0 && gatherer->collations_left >= 0)
		gather_bounds(gatherer, values, count);
	if (gatherer->facet->is_hashed)
		gather_hashes(gatherer, values, count);
}

/* The bounds say nearly as much of numbers that fill their range. */
size_t
jsonl_gathered_hashes(const JsonlGatherer *gatherer)
{
	Oid type = gatherer->facet->type->type_id;
	const Datum *bounds = gatherer->summary.bounds;
	size_t count = gatherer->hash_count;

	if (count > 0 && jsonl_is_integer_type(type) &&
		jsonl_sign_extended(type, bounds[JSONL_UPPER]) -
				jsonl_sign_extended(type, bounds[JSONL_LOWER]) <
			count + count / 8)
		return 0;
	return count;
}

/* By bytes, a value's start is below it, and above it once that is raised. */
static bool
cut_text(Datum *bound, JsonlSide side)
{
	const char *whole = DatumGetPointer(*bound);
	int length = (int) Min(VARSIZE_ANY_EXHDR(whole), LONGEST_TEXT_BOUND);
	text *cut = cstring_to_text_with_len(VARDATA_ANY(whole), length);
	uint8 *last = (uint8 *) VARDATA(cut) + length - 1;

	*bound = PointerGetDatum(cut);
	if (side == JSONL_LOWER || VARSIZE_ANY_EXHDR(whole) <= LONGEST_TEXT_BOUND)
		return true;
	return ++*last != 0;
}

static void
take_bound(JsonlGatherer *gatherer, JsonlSummary *summary, JsonlSide side)
{
	const TypeCacheEntry *type = gatherer->facet->type;
	Datum *bound = &summary->bounds[side];
	Datum gathered = *bound;

	if (gatherer->facet->is_bytewise)
		summary->is_bounded[side] = cut_text(bound, side);
	else if (gatherer->collations_left >= 0 &&
			 datumGetSize(gathered, type->typbyval, type->typlen) <=
				 LONGEST_BOUND)
	{
		*bound = datumCopy(gathered, type->typbyval, type->typlen);
		summary->is_bounded[side] = true;
	}
	if (!type->typbyval)
		pfree(DatumGetPointer(gathered));
}

static void
make_filter(JsonlGatherer *gatherer, JsonlSummary *summary, double bits)
{
	uint32 buckets = (uint32) ceil(bits / (JSONL_BUCKET_SIZE * BITS_PER_BYTE));
	uint64 *hashes = gatherer->slots;
	size_t count = 0;
	uint8 *filter;

	if (buckets > JSONL_STRIPES)
		buckets = TYPEALIGN(JSONL_STRIPES, buckets);
	filter = palloc0(buckets * JSONL_BUCKET_SIZE);

	/* Closing the table's gaps first spares a branch that none can predict. */
	for (size_t i = 0; i < gatherer->slot_count; i++)
	{
		hashes[count] = hashes[i];
		count += hashes[i] != 0;
	}
	for (size_t i = 0; i < count; i++)
		jsonl_add_to_bucket(filter + jsonl_bucket_of(hashes[i], buckets) *
										 JSONL_BUCKET_SIZE,
							hashes[i]);
	summary->buckets = buckets;
	summary->filter = filter;
}

JsonlSummary
jsonl_take_summary(JsonlGatherer *gatherer, double bits_per_value)
{
	JsonlSummary summary = gatherer->summary;
	size_t hashes = jsonl_gathered_hashes(gatherer);

	if (hashes > 0)
		make_filter(gatherer, &summary, (double) hashes * bits_per_value);
	for (JsonlSide side = 0; summary.has_values && side < JSONL_SIDES; side++)
		take_bound(gatherer, &summary, side);

	gatherer->summary = (JsonlSummary){0};
	gatherer->collations_left = FIRST_COLLATIONS;
	pfree(gatherer->slots);
	allocate_slots(gatherer, gatherer->hash_count);
	return summary;
}
