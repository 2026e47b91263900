/*
 * rows.h
 *	  The rows of a batch, as spans, and where each is in the input.
 */
#ifndef JSONL_ROWS_H
#define JSONL_ROWS_H

#include "row/line_scan.h"

typedef struct JsonlRows
{
	JsonlLineScan scan;
	JsonlScannedLines *batch; /* the current one, or NULL */
} JsonlRows;

static inline void
jsonl_rows_init(JsonlRows *rows, JsonlInput *input, JsonlPaths *paths,
				bool objects_only)
{
	jsonl_line_scan_init(&rows->scan, input, paths, objects_only);
}
#define jsonl_rows_next(rows)                                                 \
	((rows)->batch = jsonl_line_scan_next(&(rows)->scan))
#define jsonl_rows_rewind(rows) jsonl_line_scan_rewind(&(rows)->scan)
#define jsonl_row_json(rows, row) jsonl_line_json(&(rows)->scan, row)
#define jsonl_row_line(rows, row) jsonl_line_number(&(rows)->scan, row)
#define jsonl_row_offset(rows, row) jsonl_line_offset(&(rows)->scan, row)
#define jsonl_row_location(rows, row) jsonl_line_location(&(rows)->scan, row)
#define jsonl_row_index(rows, row) (-1)
#define jsonl_row_number(rows, row) ((rows)->scan.earlier_in_unit + (row))

#endif
