/*
 * claims.c
 *	  The units that one process has claimed, and what it will read of them.
 *
 * Where the store can fetch ahead, units are claimed before their turn and
 * announced to it.  Elsewhere the ring never holds more than one.
 *
 *	ring:  | the store knows of these | it had no room for these |
 *		   ^ taken                    ^ announced                ^ claimed
 *
 * Nothing is allocated here.
 */
#include "postgres.h"

#include "input/claims.h"

uint64
jsonl_sampled_part(const JsonlClaims *claims, uint64 size)
{
	double wanted = (double) claims->spec->sample_size;
	double all =
		wanted > 0 ? (double) jsonl_plan_stored_bytes(claims->plan) : 0;

	return all <= wanted ?
			   size :
			   (uint64) ((double) size * wanted / all) + (size > 0);
}

static bool
claim_unit(JsonlClaims *claims)
{
	int64 number = jsonl_plan_claim(claims->plan);

	Assert(claims->claimed - claims->taken < JSONL_MOST_CLAIMS);
	if (number < 0)
		return false;
	claims->ring[claims->claimed++ % JSONL_MOST_CLAIMS] = number;
	return true;
}

/* False if the store has no room for it. */
static bool
announce_unit(const JsonlClaims *claims, JsonlStore *store, int64 number)
{
	JsonlUnit unit = *jsonl_plan_unit(claims->plan, number);
	uint64 length = jsonl_sampled_part(claims, unit.stop - unit.start);
	JsonlFile file = jsonl_plan_file(claims->plan, unit.file);

	/* The byte before a range tells whether a line starts with it. */
	return store->expect(store, &file, unit.start - (unit.start > 0),
						 unit.start + length, claims->spec->is_read_whole);
}

static void
announce_units(JsonlClaims *claims, JsonlStore *store)
{
	for (claims->announced = Max(claims->announced, claims->taken);
		 claims->announced - claims->taken < JSONL_MOST_CLAIMS;
		 claims->announced++)
	{
		if (claims->announced == claims->claimed &&
			!(jsonl_plan_has_spare_units(claims->plan) && claim_unit(claims)))
			return;
		if (!announce_unit(
				claims, store,
				claims->ring[claims->announced % JSONL_MOST_CLAIMS]))
			return;
	}
}

int64
jsonl_take_unit(JsonlClaims *claims)
{
	const JsonlPattern *pattern = claims->spec->plan.listing.pattern;

	if (claims->taken == claims->claimed && !claim_unit(claims))
		return -1;
	if (pattern && pattern->store->expect)
		announce_units(claims, pattern->store);
	return claims->ring[claims->taken++ % JSONL_MOST_CLAIMS];
}
