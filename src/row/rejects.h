/*
 * rejects.h
 *	  Rejected lines, as messages and as rows.
 */
#ifndef JSONL_REJECTS_H
#define JSONL_REJECTS_H

#include "json/json.h"
#include "convert/problem.h"

/* filename, line, byte_offset, column_name, reason, raw */
#define JSONL_REJECT_COLUMNS 6

typedef struct JsonlLocation
{
	const char *name;  /* the file's path, or the program's command */
	const char *label; /* for messages, such as: file "a.jsonl" */
	int64 line;		   /* from 1 */
	int64 offset;	   /* of the line's first byte, after decompression */
} JsonlLocation;

typedef struct JsonlReject
{
	JsonlLocation location;
	const char *place;	/* of the row in its line, under a root; or NULL */
	const char *column; /* NULL if the line is malformed */
	JsonlProblem problem;
	JsonlText raw;	 /* without its line end; under a root, the row alone */
	JsonlText value; /* the bad one as written, if it is in the line */
	size_t fault_at; /* where in "raw" a malformed line goes wrong */
} JsonlReject;

/* "passed_limit" is the reject_limit that this line passes, or negative. */
extern void jsonl_report_reject(int level, const JsonlReject *reject,
								bool may_show_text, int64 passed_limit);

/* For a value from the path of a file or a folder; NULL for a stream. */
extern void jsonl_raise_for_path(const char *path, const char *column,
								 const JsonlProblem *problem,
								 bool may_show_text);

/* The row that jsonl_rejects() returns, in the current memory context. */
extern void jsonl_reject_values(const JsonlReject *reject, bool may_show_text,
								Datum *values, bool *nulls);

#endif
