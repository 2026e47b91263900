/*
 * peek.h
 *	  A column's values, or a member's, before the rest of their rows.
 */
#ifndef JSONL_ROW_PEEK_H
#define JSONL_ROW_PEEK_H

#include "row/columns.h"
#include "row/members.h"

typedef struct JsonlPeek
{
	int column;
	JsonlMember member; /* without keys, the column itself */

	/* The reader sets these. */
	struct JsonlNarrowing *narrowing; /* NULL if it cannot find the member */
	JsonlVector vector;
} JsonlPeek;

/* At the same point as jsonl_narrowing_create(). */
extern void jsonl_prepare_peek(JsonlColumns *columns, JsonlPeek *peek);

/*
 * Fill its vector for the rows that are left, as far as that cannot raise.
 * Keeps those of "known" that have a value then, and returns their count.
 */
extern int jsonl_peek(JsonlColumns *columns, JsonlPeek *peek,
					  const uint16 *rows, int count, uint16 *known,
					  int known_count);

#endif
