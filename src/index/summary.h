/*
 * summary.h
 *	  What is known of one facet's values in one block, and how it is gathered.
 */
#ifndef JSONL_SUMMARY_H
#define JSONL_SUMMARY_H

#include "index/definition.h"
#include "row/reader.h"

typedef enum JsonlSide
{
	JSONL_LOWER,
	JSONL_UPPER,
	JSONL_SIDES
} JsonlSide;

/* No value lies beyond a bound, but none need be equal to it. */
typedef struct JsonlSummary
{
	bool has_nulls;
	bool has_values;
	bool is_bounded[JSONL_SIDES];
	uint32 buckets; /* of its Bloom filter; 0 if it has none */

	Datum bounds[JSONL_SIDES];
	const uint8 *filter; /* NULL while it lies in a pack's stripes, */
	size_t stripe_at;	 /* at this place in each */
} JsonlSummary;

typedef struct JsonlGatherer JsonlGatherer;

/* It lives in the current memory context. */
extern JsonlGatherer *jsonl_gatherer_create(const JsonlFacet *facet);
extern void jsonl_gather(JsonlGatherer *gatherer, const JsonlBatch *batch);

/* How many values its Bloom filter would be for. */
extern size_t jsonl_gathered_hashes(const JsonlGatherer *gatherer);

/* Sum up in the current context, and start afresh. */
extern JsonlSummary jsonl_take_summary(JsonlGatherer *gatherer,
									   double bits_per_value);

#endif
