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
	bool hides_other_case; /* a line had its exact key and another spelling */

	/* Each is NULL, or says where and why this first happened. */
	const char *bad_value;
	const char *missing_value; /* in spite of NOT NULL */
	const char *two_spellings;
} JsonlColumnFit;

typedef struct JsonlFit
{
	JsonlProfile *profile;
	JsonlColumns columns;
	JsonlColumnFit *fits; /* by attribute number - 1 */
	int64 rows;			  /* the lines that the table can take at all */
} JsonlFit;

/* Read the table's whole input.  The result is in the current context. */
extern JsonlFit *jsonl_measure_fit(Relation table);

/* The topmost fields that no column reads, in whole or by their members. */
extern List *jsonl_unread_fields(const JsonlFit *fit);

#endif
