/*
 * increment.h
 *	  The new part of a file as a source, which keeps track of what it gives.
 *
 * An increment lives in the context that was current when it was begun.
 */
#ifndef JSONL_INCREMENT_H
#define JSONL_INCREMENT_H

#include "input/input.h"
#include "load/progress.h"

/*
 * The text after the known file's mark.  It ends with the line, or document's
 * value, that uses up the budget.
 */
extern JsonlSource *jsonl_begin_increment(JsonlSource *text,
										  JsonlKnownFile *known, uint64 budget,
										  const JsonlInputSpec *spec);

/* Once it is read: move the mark, and return by how much. */
extern uint64 jsonl_end_increment(JsonlSource *source, bool took_open_line);

#endif
