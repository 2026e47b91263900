/*
 * records.h
 *	  From chunks to scanned lines that know where they are, by either parser.
 */
#ifndef JSONL_RECORDS_H
#define JSONL_RECORDS_H

#include "io/input.h"
#include "json/jsonc.h"
#include "row/rejects.h"

typedef struct JsonlRecords
{
	JsonlInput *input;
	JsonlScanner *scanner;
	bool objects_only;
	JsonlJsonc *jsonc;
	JsonlLines *lines; /* the current batch, or NULL */

	JsonlPiece piece;
	const uint32_t *starts;	 /* of the batch's lines in the piece */
	uint32_t line_bounds[2]; /* what "starts" points to under json-c */
	size_t next_start;
	size_t earlier_in_piece; /* lines before the batch */
	int64 earlier_in_unit;
	uint64 unit_offset; /* of the unit's first line */
	int batch_size;
} JsonlRecords;

extern void jsonl_records_init(JsonlRecords *records, JsonlInput *input,
							   JsonlPaths *paths, bool objects_only);

/* Scan the next lines, never none, or return NULL. */
extern JsonlLines *jsonl_records_next(JsonlRecords *records);

extern void jsonl_records_rewind(JsonlRecords *records);

/* These take the number of a line in the current batch. */
extern int64 jsonl_record_offset(const JsonlRecords *records, int line);
extern int64 jsonl_record_line(JsonlRecords *records, int line);
extern JsonlLocation jsonl_record_location(JsonlRecords *records, int line);

/* As it is in the input, without its line end. */
extern JsonlText jsonl_record_raw(const JsonlRecords *records, int line);

/* As the scanner accepted it, without the space around it. */
extern JsonlText jsonl_record_json(const JsonlRecords *records, int line);

/* diagnose.c: fill in why the line is malformed, given reject->raw. */
extern void jsonl_diagnose(JsonlRecords *records, int line,
						   JsonlReject *reject);

/* A number, not 0, for the wrong kind of file that a bad line suggests. */
extern uint32 jsonl_find_advice(JsonlText raw, JsonlStatus status);
extern const char *jsonl_advice_text(uint32 advice);

#endif
