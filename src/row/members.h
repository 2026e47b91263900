/*
 * members.h
 *	  Reads and tests the members of jsonb values that are not built.
 */
#ifndef JSONL_MEMBERS_H
#define JSONL_MEMBERS_H

#include "row/reader.h"

/* What ->> gives, a cast of that or of what -> gives, or a test by ? or @>. */
typedef struct JsonlMember
{
	List *keys;
	Oid type; /* text, boolean, double precision, an integer or timestamptz */
	struct JsonlConverter *converter; /* for the last */
	bool is_cast;
	bool is_test;
	JsonlText wanted; /* the JSON of a scalar; empty if any value passes */
} JsonlMember;

/* If the expression is such, its jsonb column; else NULL. */
extern Var *jsonl_member_column(Node *expression, JsonlMember *member);

/*
 * Set its results where they are plain to see, without building.  Lists the
 * other rows, and returns their count.
 */
extern int jsonl_read_member(const JsonlMember *member, JsonlVector vector,
							 const JsonlBatch *batch, JsonlVector results,
							 uint16 *others);

#endif
