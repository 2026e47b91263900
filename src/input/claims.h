/*
 * claims.h
 *	  The units that one process has claimed, and what it will read of them.
 */
#ifndef JSONL_CLAIMS_H
#define JSONL_CLAIMS_H

#include "input/input.h"

#define JSONL_MOST_CLAIMS 128

/* The last three are counts, which start each pass at zero. */
typedef struct JsonlClaims
{
	const JsonlInputSpec *spec;
	JsonlPlan *plan;
	int64 ring[JSONL_MOST_CLAIMS];
	uint64 taken;
	uint64 announced;
	uint64 claimed;
} JsonlClaims;

/* The number of the unit to read next, or -1. */
extern int64 jsonl_take_unit(JsonlClaims *claims);

/* The part of so many stored bytes that belongs to the sample, if any. */
extern uint64 jsonl_sampled_part(const JsonlClaims *claims, uint64 size);

#endif
