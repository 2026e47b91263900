/*
 * jsonc.h
 *	  The bridge to json-c, the lenient parser.
 */
#ifndef JSONL_JSONC_H
#define JSONL_JSONC_H

#include "json/scanner.h"

/* A json-c tree can take 264 times its text. */
#define JSONL_JSONC_MAX_LINE ((size_t) 8 * 1024 * 1024)

/* Starts as zeros.  Its memory is malloc's, until jsonl_jsonc_release(). */
typedef struct JsonlJsonc
{
	void (*check_interrupts)(void); /* may longjmp; may be NULL */
	char *copy; /* of a line whose comments had to be changed */
	void *tokener;
	void *tree;
	bool out_of_memory;
	const char *reason; /* why the last line failed; holds none of its text */
	size_t error_at;
} JsonlJsonc;

/*
 * Parse a padded line, given with its LF.  Returns JSONL_OK, JSONL_BLANK,
 * JSONL_TOO_DEEP, JSONL_REFUSED_BY_JSONC or JSONL_ALTERED_BY_JSONC.
 */
extern JsonlStatus jsonl_jsonc_parse(JsonlJsonc *jsonc, JsonlText line);

/* The line just parsed as strict JSON, which lasts until the next call. */
extern JsonlText jsonl_jsonc_compact(JsonlJsonc *jsonc);

extern void jsonl_jsonc_release(JsonlJsonc *jsonc);

#endif
