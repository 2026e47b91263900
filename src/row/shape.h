/*
 * shape.h
 *	  The columns that a reader is to give, whatever they belong to.
 *
 * They are numbered from 0.  The builders number them as attributes are, less
 * one, and leave a column without a name where there is nothing to read.
 */
#ifndef JSONL_SHAPE_H
#define JSONL_SHAPE_H

#include "executor/tuptable.h"
#include "nodes/bitmapset.h"
#include "nodes/primnodes.h"
#include "utils/relcache.h"

#include "base/options.h"

typedef struct JsonlColumnSpec
{
	const char *name;
	Oid type;
	int32 typmod;
	bool not_null;
	JsonlColumnOptions options;
	Expr *generation;	/* over Vars whose numbers are the columns' plus one */
	Expr *when_missing; /* what an absent key gives, or NULL for NULL */
} JsonlColumnSpec;

typedef struct JsonlShape
{
	const char *name; /* of the table, for messages; or NULL */
	Oid relid;		  /* of the table, or InvalidOid */
	bool is_loaded;	  /* each row is read once, and stored */
	int count;
	JsonlColumnSpec *columns;
} JsonlShape;

extern const JsonlShape jsonl_no_columns;

/* These are made in the current memory context. */
extern JsonlShape *jsonl_shape_of_table(Relation table,
										const JsonlOptions *options);

/* COPY itself sees to NOT NULL, generated columns and those not listed. */
extern JsonlShape *jsonl_shape_of_copy(Relation table, List *attnums,
									   const JsonlOptions *options);
extern JsonlShape *jsonl_shape_of_record(TupleDesc record,
										 const JsonlOptions *options);

/* A row of NULLs, to evaluate expressions over. */
extern TupleTableSlot *jsonl_shape_slot(const JsonlShape *shape);

/* The numbers of all its columns. */
extern Bitmapset *jsonl_all_columns(const JsonlShape *shape);

/* The numbers of the columns in an expression; a whole row has them all. */
extern Bitmapset *jsonl_columns_in(const JsonlShape *shape, Node *expression);

/* Whether its value is one for all of a file, and known before reading. */
extern bool jsonl_is_file_column(const JsonlShape *shape, int index);

/*
 * Whether there is such a column, and its values come from the line or its
 * position, and so have the reader's padding.
 */
extern bool jsonl_is_read_column(const JsonlShape *shape, int index);

#endif
