/*
 * definition.h
 *	  What can be summarised of a table, and what the summaries depend on.
 */
#ifndef JSONL_INDEX_DEFINITION_H
#define JSONL_INDEX_DEFINITION_H

#include "utils/typcache.h"

#include "row/shape.h"

/*
 * One column's values in one order.  Text has two: by its bytes, which serves
 * equality and prefixes, and by its collation.
 */
typedef struct JsonlFacet
{
	int number; /* from 1 */
	int column;
	const TypeCacheEntry *type; /* never a domain */
	Oid collation;
	bool is_bytewise; /* text, under the collation C */
	bool is_collated; /* and so slow to compare */
	bool is_hashed;	  /* it gets Bloom filters */
} JsonlFacet;

typedef struct JsonlDefinition
{
	uint64 stamp;	   /* of all else that decides what a file's rows are */
	uint64 zone_stamp; /* of what decides a time without an offset */
	List *facets;

	/* Sets of columns. */
	Bitmapset *with_times;
	Bitmapset *unsteady;		  /* may differ though the stamps do not */
	Bitmapset *unsteady_defaults; /* the same, but only for an absent key */
} JsonlDefinition;

/* For a table's shape, in the current memory context. */
extern JsonlDefinition *jsonl_define_index(const JsonlShape *shape);

/* NULL if there is none.  With no collation, the column's first. */
extern const JsonlFacet *jsonl_find_facet(const JsonlDefinition *definition,
										  int column, Oid collation);

#endif
