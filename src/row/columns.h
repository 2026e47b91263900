/*
 * columns.h
 *	  A table's columns: where each gets its value, and its values in a batch.
 */
#ifndef JSONL_COLUMNS_H
#define JSONL_COLUMNS_H

#include "nodes/execnodes.h"

#include "convert/convert.h"
#include "convert/keys.h"
#include "row/reader.h"
#include "row/line_scan.h"

typedef enum JsonlOrigin
{
	JSONL_FROM_NOTHING, /* dropped, virtual, or left out of a COPY */
	JSONL_FROM_KEY,
	JSONL_FROM_FILENAME,
	JSONL_FROM_PARTITION,
	JSONL_FROM_LINE,
	JSONL_FROM_OFFSET,
	JSONL_FROM_REST,
	JSONL_FROM_EXPRESSION
} JsonlOrigin;

/* How much a scan needs of a column, from least to most. */
typedef enum JsonlUse
{
	JSONL_UNUSED,
	JSONL_TESTED,  /* by a filter only */
	JSONL_CHECKED, /* whether it is bad, and whether NULL */
	JSONL_WANTED
} JsonlUse;

typedef struct JsonlColumn
{
	const char *name;
	int index; /* attribute number - 1 */
	JsonlOrigin origin;
	JsonlUse use;
	bool not_null;
	bool null_if_bad;
	bool is_input; /* of a generated column that is in use */
	int risks;
	JsonlColumnOptions options;
	JsonlConverter *converter;
	JsonlKeyRule rule;
	ExprState *expression;

	/* What the open file's path gives. */
	const char *file_string;
	bool file_value_is_good;
	Datum file_value;
	bool file_isnull;

	/* The current batch. */
	JsonlVector vector;
	bool is_filled;	  /* the shortcuts have run */
	bool has_pending; /* and have left some values to jsonl_settle_value() */
} JsonlColumn;

typedef struct JsonlColumns
{
	int count;
	JsonlColumn *all;
	JsonlPaths *paths;
	bool reads_keys;
	int risks; /* of those in use */

	List *used;		/* in order, but generated columns last */
	List *captured; /* those whose keys the scanner finds */
	int wanted_count;
	JsonlColumn **wanted;

	/* For generated columns. */
	ExprContext *context;
	const char **omitted; /* room for the rest column's work */

	JsonlConversion conversion;
	JsonlLineScan *scan;
	bool is_lenient; /* bad lines are passed over */

	/* For each line of the batch: a value of it is still to be converted. */
	bool pending[JSONL_BATCH_LINES];
	bool any_pending;
} JsonlColumns;

/* columns.c */
extern void jsonl_columns_init(JsonlColumns *columns,
							   const JsonlReaderSpec *spec);

/* Whether a column's value depends on the file's path alone. */
extern bool jsonl_is_file_column(const JsonlColumnOptions *options);

/* Whether workers can read the table with the results of a serial scan. */
extern bool jsonl_table_is_parallel_safe(Relation table,
										 const JsonlOptions *options);

/* vectors.c */
extern void jsonl_begin_batch(JsonlColumns *columns);

/* Fill the vector for these rows by shortcuts, and mark the others pending. */
extern void jsonl_fill_vector(JsonlColumns *columns, JsonlColumn *column,
							  const uint16 *rows, int count,
							  bool needs_values);

/* Whether a value that is not too long is sure to be good text. */
extern bool jsonl_is_sure_text(const JsonlColumns *columns,
							   const JsonlColumn *column);

/* settle.c */
/* False only if the problem is fatal. */
extern bool jsonl_set_file_value(JsonlColumns *columns, JsonlColumn *column,
								 const char *path);

/* Convert one value in full.  False sets the problem, and *json if it can. */
extern bool jsonl_settle_value(JsonlColumns *columns, JsonlColumn *column,
							   int row, JsonlText *json);

/* The value of a line or offset column. */
static inline int64
jsonl_position_value(const JsonlColumns *columns, const JsonlColumn *column,
					 int row)
{
	return column->origin == JSONL_FROM_LINE ?
			   jsonl_line_number(columns->scan, row) :
			   jsonl_line_offset(columns->scan, row);
}

/* Copy one row of the wanted columns' vectors. */
static inline void
jsonl_store_row(const JsonlColumns *columns, int row, Datum *values,
				bool *nulls)
{
	for (int i = 0; i < columns->wanted_count; i++)
	{
		const JsonlColumn *column = columns->wanted[i];

		values[column->index] = column->vector.values[row];
		nulls[column->index] = column->vector.nulls[row];
	}
}

#endif
