/*
 * rows.h
 *	  The rows of a batch, as spans, and where each is in the input.
 *
 * Without a root, the rows are the lines.  With one, they are the values that
 * it reaches, and the lines that are malformed.
 */
#ifndef JSONL_ROWS_H
#define JSONL_ROWS_H

#include "row/line_scan.h"
#include "row/root.h"

typedef struct JsonlRows
{
	JsonlLineScan scan;
	const JsonlRoot *root;
	JsonlScannedLines *batch; /* the current one, or NULL */
	int64 earlier_in_unit;
	JsonlRootSighting sighting; /* sought in a line that was more than {} */

	/* The walk through the root's levels, if the scanner has any to do. */
	struct JsonlRootWalk *walk;
} JsonlRows;

/* The tree must be complete.  All is in the current memory context. */
extern void jsonl_rows_init(JsonlRows *rows, JsonlInput *input,
							const JsonlRoot *root, JsonlPaths *paths);

/* The next batch, which may be empty under a root, or NULL at the end. */
extern JsonlScannedLines *jsonl_rows_next(JsonlRows *rows);
extern void jsonl_rows_rewind(JsonlRows *rows);

/* These take the number of a row in the current batch. */

/* Its line's number in the line scan's batch. */
extern int jsonl_row_source(const JsonlRows *rows, int row);

/* Checked, and without the space around it.  Its line must be sound. */
extern JsonlText jsonl_row_json(const JsonlRows *rows, int row);

/* Its place in its array, or -1 if it is in none. */
extern int64 jsonl_row_index(const JsonlRows *rows, int row);

/* Such as $.a[3].b[0], or NULL if it is its line. */
extern const char *jsonl_row_place(const JsonlRows *rows, int row);

static inline int64
jsonl_row_line(JsonlRows *rows, int row)
{
	return jsonl_line_number(&rows->scan, jsonl_row_source(rows, row));
}

static inline int64
jsonl_row_offset(const JsonlRows *rows, int row)
{
	return jsonl_line_offset(&rows->scan, jsonl_row_source(rows, row));
}

static inline JsonlLocation
jsonl_row_location(JsonlRows *rows, int row)
{
	return jsonl_line_location(&rows->scan, jsonl_row_source(rows, row));
}

#endif
