/*
 * checks.h
 *	  The properties that the property tests and the fuzz targets share.
 *
 * Each takes any bytes, needs no padding, and aborts if the property fails.
 * A "choice" is any number, and picks among ways to run the check.
 */
#ifndef TEST_CHECKS_H
#define TEST_CHECKS_H

#include "support.h"

/*
 * Every variant accepts the lines that the reference does, finds the same
 * values in them and refuses the others alike.  Returns the number accepted.
 */
extern size_t check_lines(JsonlText text, unsigned choice);
extern size_t check_chunk(const JsonlChunk *chunk, unsigned choice);

/* json-c reads a valid line as the reference does, or the bridge says why. */
extern void check_json_c(JsonlText line);

/* Every variant unescapes, counts and searches as the reference does. */
extern void check_text(JsonlText text, unsigned choice);

/* Ranges of any size, read in any sizes, give each line once. */
extern void check_line_framer(JsonlText text, unsigned choice);

/*
 * Values are framed at their true places whatever the read sizes, under roots
 * too.  Returns their number with no root, or -1 if the syntax between them is
 * broken.
 */
extern long check_document_framer(JsonlText text, unsigned choice);

/* The same under one root, such as "a*" for $.a[*] or "0b" for $[0].b. */
extern long count_under_root(JsonlText text, const char *steps, bool lenient,
							 unsigned choice);

/* The shortcuts agree with the C library.  True if one applied. */
extern bool check_number(JsonlText text, unsigned choice);
extern bool check_time(JsonlText text, unsigned choice);

#endif
