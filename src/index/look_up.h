/*
 * look_up.h
 *	  Opens a table's index, and asks it about files.
 *
 * It lives in the memory context that was current when it was opened.
 */
#ifndef JSONL_LOOK_UP_H
#define JSONL_LOOK_UP_H

#include "index/condition.h"

typedef struct JsonlLookUp
{
	Oid table; /* of summaries */
	Oid source;
	Snapshot snapshot;
	const JsonlDefinition *definition;
	MemoryContext context; /* for one look-up; the caller resets it */

	/* The question, which the caller sets.  Any of these may be NULL. */
	JsonlStore *live_store;
	JsonlCondition *condition;
	ExprContext *expressions; /* for its operands */
	const JsonlTopN *top;
	const JsonlFacet *top_facet;

	bool has_operands;
	bool operands_failed;
} JsonlLookUp;

/* A block at a border, with those after it that are not: read all or none. */
typedef struct JsonlBlockSpan
{
	JsonlUnit unit; /* but for its file */
	int64 rows;
	int64 worst_rank;
	bool is_clean;
	bool may_match;
} JsonlBlockSpan;

/* NULL if there is no index, or if it cannot vouch for the used columns. */
extern JsonlLookUp *jsonl_open_index(const JsonlShape *shape,
									 const JsonlOptions *options,
									 const Bitmapset *used, Snapshot snapshot);

/* Rank blocks for this, which may be NULL, if its column has summaries. */
extern void jsonl_ask_for_top(JsonlLookUp *index, const JsonlTopN *top);

/* Judge the blocks of these JsonlFiles. */
extern JsonlCoverage *jsonl_look_up(JsonlLookUp *index, List *files);

/* The span at the block *next, which then goes on to the following border. */
extern JsonlBlockSpan jsonl_take_span(const JsonlCoveredFile *covered,
									  int *next);

#endif
