/*
 * unmatched.h
 *	  Notices input that the columns or the root do not fit at all.
 */
#ifndef JSONL_UNMATCHED_H
#define JSONL_UNMATCHED_H

#include "row/columns.h"

typedef struct JsonlUnmatched JsonlUnmatched;

/* In the current memory context, once the columns have their rows. */
extern JsonlUnmatched *jsonl_unmatched_create(const JsonlReaderSpec *spec,
											  JsonlColumns *columns);

/* Call this after each batch is scanned, and at the end of the input. */
extern void jsonl_unmatched_look(JsonlUnmatched *unmatched);

/* A load that matched nothing is an error; the rest are WARNINGs. */
extern void jsonl_unmatched_report(JsonlUnmatched *unmatched);

#endif
