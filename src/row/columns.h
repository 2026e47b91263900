/*
 * columns.h
 *	  A reader's columns: where each gets its value, and its values in a batch.
 *
 * reader.c draws the phases in which the states below change.
 */
#ifndef JSONL_COLUMNS_H
#define JSONL_COLUMNS_H

#include "nodes/execnodes.h"

#include "convert/convert.h"
#include "convert/keys.h"
#include "row/reader.h"
#include "row/rows.h"

typedef enum JsonlOrigin
{
	JSONL_FROM_NOTHING, /* it has no name */
	JSONL_FROM_KEY,
	JSONL_FROM_FILENAME,
	JSONL_FROM_MODIFIED,
	JSONL_FROM_PARTITION,
	JSONL_FROM_LINE,
	JSONL_FROM_OFFSET,
	JSONL_FROM_INDEX,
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

typedef enum JsonlValueState
{
	JSONL_VALUE_PLAIN,	 /* a shortcut has it, or nobody has asked for it */
	JSONL_VALUE_PENDING, /* left to the walk; the vector holds nothing */
	JSONL_VALUE_SETTLED	 /* by the walk, so no filter has seen it yet */
} JsonlValueState;

/* How an outer value was settled, for the other rows that share it. */
typedef struct JsonlOutcome
{
	int row; /* negative if there is none in this batch */
	bool is_good;
	int64 values_nulled;
	JsonlText json;
	JsonlProblem problem;
} JsonlOutcome;

typedef struct JsonlColumn
{
	const char *name;
	int index;
	JsonlOrigin origin;
	JsonlUse use;
	bool not_null;
	bool null_if_bad;
	bool is_input;			  /* of a generated column that is in use */
	bool is_input_of_nulling; /* of one that has bad_value */
	bool is_per_file;		  /* see jsonl_is_file_column() */
	int risks;
	JsonlColumnOptions options;
	JsonlConverter *converter;
	JsonlKeyRule rule;

	/* Its generation or, for a key, its default.  A constant one is ready. */
	ExprState *expression;
	const Const *constant;
	bool has_volatile_default; /* which is not to be run */
	Bitmapset *inputs;

	/* The current batch. */
	JsonlVector vector;
	uint8 *states;	   /* JsonlValueStates */
	bool has_pending;  /* false if they are all plain */
	bool is_converted; /* the shortcuts have run, and not only checks */
	JsonlOutcome outcome;
} JsonlColumn;

/* What a file's path and time give, by column. */
typedef struct JsonlFileValues
{
	Datum *values;
	bool *nulls;
	JsonlProblem *problems; /* of the bad ones */
	Bitmapset *bad;
	Bitmapset *nulled; /* by bad_value */

	/* These are not known yet. */
	Bitmapset *left_to_folders;
	Bitmapset *left_to_files;
} JsonlFileValues;

typedef struct JsonlColumns
{
	int count;
	JsonlColumn *all;
	JsonlPaths *paths;
	JsonlRoot *root;
	bool is_lenient; /* bad lines are passed over */
	bool is_loaded;
	bool gives_batches; /* whose taker builds narrowed values */
	int risks;			/* of those in use */

	List *used;		/* in order, but generated columns last */
	List *captured; /* those whose keys the scanner finds */
	int wanted_count;
	JsonlColumn **wanted;

	ExprContext *context; /* for expressions */
	const char **omitted; /* room for the rest column's work */
	JsonlConversion conversion;
	JsonlFileValues file; /* the open one's */
	JsonlRows *rows;
} JsonlColumns;

/* columns.c */
extern void jsonl_columns_init(JsonlColumns *columns,
							   const JsonlReaderSpec *spec);

/* Whether these would give the results of a serial scan in parallel mode. */
extern bool jsonl_shape_is_parallel_safe(const JsonlShape *shape,
										 const JsonlOptions *options);
extern bool jsonl_columns_are_parallel_safe(const JsonlColumns *columns);

/* NULL if its members cannot be found; see row/narrow.h. */
extern struct JsonlNarrowing *jsonl_narrow_column(JsonlColumns *columns,
												  JsonlColumn *column,
												  const Node *seen);

/* vectors.c */
extern void jsonl_begin_batch(JsonlColumns *columns);

/*
 * Check these rows of a jsonb column, and turn the narrowing to them.  False
 * if there is none, or this batch's values must be built.
 */
extern bool jsonl_leave_unbuilt(JsonlColumns *columns, JsonlColumn *column,
								struct JsonlNarrowing *narrowing,
								const uint16 *rows, int count);

/* Fill in these rows by shortcuts, and leave pending what those decline. */
extern void jsonl_fill_vector(JsonlColumns *columns, JsonlColumn *column,
							  const uint16 *rows, int count,
							  bool needs_values);

/* Whether a value that is not too long is sure to be good text. */
extern bool jsonl_is_sure_text(const JsonlColumns *columns,
							   const JsonlColumn *column);

/* settle.c: convert a pending value.  False sets the problem, and *json. */
extern bool jsonl_settle_value(JsonlColumns *columns, JsonlColumn *column,
							   int row, JsonlText *json);

/*
 * The values of the file columns in use, in the current context.  "path" is a
 * folder's if it ends with a slash, and NULL for a stream.  "state" is NULL if
 * it is not known.  A problem that cannot be passed over is raised.
 */
extern JsonlFileValues jsonl_file_values(JsonlColumns *columns,
										 JsonlPattern *pattern,
										 const char *path,
										 const JsonlFileState *state);

/* A copy in the current context, which filters may read past the end of. */
extern Datum jsonl_keep_value(const JsonlColumn *column, Datum value);

static inline void
jsonl_leave_pending(JsonlColumn *column, int row)
{
	column->states[row] = JSONL_VALUE_PENDING;
	column->has_pending = true;
}

/* Whether two rows of the batch get the column from the same text. */
static inline bool
jsonl_rows_share_value(const JsonlColumns *columns, const JsonlColumn *column,
					   size_t row, size_t other)
{
	const JsonlScannedLines *lines = columns->rows->batch;
	const JsonlSpan *spans = lines->spans + column->rule.slot;

	return memcmp(&spans[row * lines->slot_count],
				  &spans[other * lines->slot_count], sizeof(JsonlSpan)) == 0;
}

/* The value of a line, offset or index column; negative for NULL. */
static inline int64
jsonl_position_value(const JsonlColumns *columns, const JsonlColumn *column,
					 int row)
{
	if (column->origin == JSONL_FROM_INDEX)
		return jsonl_row_index(columns->rows, row);
	return column->origin == JSONL_FROM_LINE ?
			   jsonl_row_line(columns->rows, row) :
			   jsonl_row_offset(columns->rows, row);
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
