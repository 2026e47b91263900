/*
 * matching.h
 *	  Spares LIKE, ILIKE and regular expressions the texts that cannot match.
 */
#ifndef JSONL_MATCHING_H
#define JSONL_MATCHING_H

#include "fmgr.h"

extern bool jsonl_is_matcher(Oid function);

/*
 * If the call is of one of those, make it quicker, with the same results.  Its
 * pattern must be set and stay as it is, and its texts padded.  It keeps what
 * it needs in the current memory context.
 */
extern void jsonl_spare_matcher(FunctionCallInfo call);

#endif
