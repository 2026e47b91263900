/*
 * line_scan.h
 *	  From chunks to scanned lines that know where they are, by either parser.
 */
#ifndef JSONL_LINE_SCAN_H
#define JSONL_LINE_SCAN_H

#include "input/input.h"
#include "json/jsonc.h"
#include "row/rejects.h"

typedef struct JsonlLineScan
{
	JsonlInput *input;
	const JsonlOptions *options;
	size_t max_line;
	JsonlScanner *scanner;
	bool objects_only;
	JsonlJsonc *jsonc;
	JsonlScannedLines *lines; /* the current batch, or NULL */

	JsonlChunk chunk;
	const uint32_t *starts;	 /* of the batch's lines in the chunk */
	uint32_t line_bounds[2]; /* what "starts" points to under json-c */
	size_t next_start;
	size_t earlier_in_chunk; /* lines before the batch */
	int64 earlier_in_unit;
	uint64 unit_offset; /* of the unit's first line */
	int batch_size;
} JsonlLineScan;

extern void jsonl_line_scan_init(JsonlLineScan *scan, JsonlInput *input,
								 JsonlPaths *paths, bool objects_only);

/* Scan the next lines, never none, or return NULL. */
extern JsonlScannedLines *jsonl_line_scan_next(JsonlLineScan *scan);

extern void jsonl_line_scan_rewind(JsonlLineScan *scan);

/* These take the number of a line in the current batch. */
extern int64 jsonl_line_offset(const JsonlLineScan *scan, int line);
extern int64 jsonl_line_number(JsonlLineScan *scan, int line);
extern JsonlLocation jsonl_line_location(JsonlLineScan *scan, int line);

/* As it is in the input, without its line end or the filler before it. */
extern JsonlText jsonl_line_raw(const JsonlLineScan *scan, int line);

/* As the scanner accepted it, without the space around it. */
extern JsonlText jsonl_line_json(const JsonlLineScan *scan, int line);

/* diagnose.c: fill in why the line is malformed, given reject->raw. */
extern void jsonl_diagnose(JsonlLineScan *scan, int line, JsonlReject *reject);

/* A number, not 0, for the wrong kind of file that a bad line suggests. */
extern uint32 jsonl_find_advice(JsonlText raw, JsonlStatus status);
extern const char *jsonl_advice_text(const JsonlLineScan *scan, uint32 advice);

#endif
