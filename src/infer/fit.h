/*
 * fit.h
 *	  How well the columns of an existing table fit its input.
 */
#ifndef JSONL_FIT_H
#define JSONL_FIT_H

#include "infer/proposals.h"
#include "row/columns.h"

typedef struct JsonlColumnFit
{
	JsonlColumn *column;
	Form_pg_attribute attribute;

	/* What it reads; NULL if it reads neither keys nor folders. */
	JsonlField *values;
	bool is_matched;

	List *spellings; /* the top-level fields that its name could read */
	List *hidden;	 /* those of them that lost to another in some line */

	int64 nulled; /* values that bad_value turns into NULL */

	/* Each is NULL, or says where and why this first happened. */
	const char *bad_value;
	const char *missing_value; /* in spite of NOT NULL */
	const char *two_spellings;
	const char *first_nulled;
} JsonlColumnFit;

typedef struct JsonlFit
{
	JsonlProfile *profile;
	JsonlReader *reader; /* at its end, but still holding the columns */
	JsonlColumns *columns;
	JsonlColumnFit *fits; /* by attribute number - 1 */
	bool has_sought_root; /* in some line */
} JsonlFit;

/* Read the table's whole input.  The result is in the current context. */
extern JsonlFit *jsonl_measure_fit(Relation table);

/* The topmost fields that no column reads, in whole or by their members. */
extern List *jsonl_unread_fields(const JsonlFit *fit);

#endif
