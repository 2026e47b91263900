/*
 * insert.h
 *	  Puts a reader's rows into a table, as COPY would.
 *
 * An insert lives in the memory context that was current when it was begun.
 */
#ifndef JSONL_INSERT_H
#define JSONL_INSERT_H

#include "parser/parse_node.h"

#include "row/reader.h"

typedef struct JsonlInsert JsonlInsert;

/* Which of the reader's columns fills one of the table's. */
typedef struct JsonlOrigin
{
	int index;
	Expr *cast; /* of a CaseTestExpr, or NULL */
} JsonlOrigin;

typedef struct JsonlTarget
{
	ParseState *parse; /* its range table holds just "table" */
	Relation table;	   /* locked */
	List *columns;	   /* attribute numbers; the others get their defaults */
	List *where;	   /* conditions that must all hold */

	/* A JsonlOrigin for each of "columns"; NIL if numbered as the table is. */
	List *origins;
	int reader_width;
} JsonlTarget;

/*
 * Lock a table and raise unless COPY could fill it for this user, here and
 * now.  "names" are String nodes, or NIL for all columns; "where" is a raw
 * expression or NULL.  The caller closes the table.
 */
extern JsonlTarget jsonl_open_target(ParseState *parse, const RangeVar *name,
									 List *names, Node *where);

/* The same for a table that is open, with RowExclusiveLock. */
extern JsonlTarget jsonl_make_target(ParseState *parse, Relation table,
									 List *names, Node *where);

/*
 * Heeds the options freeze and reject_table.  The latter changes the reject
 * mode from raise to skip, so make the reader afterwards.
 */
extern JsonlInsert *jsonl_begin_insert(const JsonlTarget *target,
									   JsonlOptions *options);

/* To be the reader's on_reject, with the insert as its argument. */
extern void jsonl_insert_reject(void *argument, const JsonlReject *reject);

/* Insert all the reader's rows, end the insert, and say how many were kept. */
extern uint64 jsonl_insert_rows(JsonlInsert *insert, JsonlReader *reader);

/* Whether an error that is being reported arose in the reader. */
extern bool jsonl_insert_is_reading(const JsonlInsert *insert);

#endif
