/*
 * lookup.h
 *	  A source that joins each row with those of a small table, by hashing.
 */
#ifndef JSONL_EXEC_LOOKUP_H
#define JSONL_EXEC_LOOKUP_H

#include "exec/source.h"

typedef struct JsonlLookupSpec
{
	JoinType type; /* inner, left, semi or anti */
	PlanState *inner;

	/* Over each side's columns.  They are equal just where their bytes are. */
	List *outer_keys;
	List *inner_keys;

	AttrNumber first_attno; /* of the inner columns, after the outer ones */
} JsonlLookupSpec;

/* All the inner rows are held in memory. */
extern JsonlBatchSource jsonl_lookup(const JsonlBatchSource *outer,
									 const JsonlLookupSpec *spec);

#endif
