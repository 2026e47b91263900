/*
 * pairing.h
 *	  Pairs the columns of a source and a target by name, and checks both.
 */
#ifndef JSONL_PAIRING_H
#define JSONL_PAIRING_H

#include "load/insert.h"

typedef struct JsonlPairing
{
	JsonlTarget target; /* the caller closes its table */
	Bitmapset *read;	/* of the shape's columns */
} JsonlPairing;

/* In the current memory context. */
extern JsonlPairing jsonl_pair_tables(Relation source, const JsonlShape *shape,
									  Oid target);

#endif
