/*
 * live_end.h
 *	  Tells how much of a text that is still being written is whole.
 */
#ifndef JSONL_LIVE_END_H
#define JSONL_LIVE_END_H

#include "input/input.h"

/* Begin a framer on the values that the spec makes rows of. */
extern void jsonl_begin_document(JsonlDocumentFramer *framer,
								 const JsonlFeed *feed,
								 const JsonlInputSpec *spec);

/* Whether it is one object or array, which more text could only spoil. */
extern bool jsonl_is_whole_line(JsonlText line, const JsonlInputSpec *spec);

/*
 * Where the last whole top-level value ends, reading from the source's
 * position until past "enough".  If the text is broken, that is PG_UINT64_MAX.
 */
extern uint64 jsonl_end_of_whole_values(JsonlSource *source, uint64 enough,
										const JsonlInputSpec *spec);

#endif
