/*
 * matching.h
 *	  Spares LIKE, ILIKE and regular expressions the texts that cannot match.
 */
#ifndef JSONL_MATCHING_H
#define JSONL_MATCHING_H

#include "fmgr.h"

#include "json/json.h"

extern bool jsonl_is_matcher(Oid function);

/*
 * If the call is of one of those, make it quicker, with the same results.  Its
 * pattern must be set and stay as it is, and its texts padded.  It keeps what
 * it needs in the current memory context.  True if it now seeks literals that
 * are never escaped.
 */
extern bool jsonl_spare_matcher(FunctionCallInfo call);

/*
 * Whether a literal's absence from the inside of a JSON string, as it is
 * written, proves its absence from the text, if that has no \u escape.
 */
extern bool jsonl_is_never_escaped(JsonlText literal);

/*
 * For such a string, and a call that seeks such literals: true, with the
 * result, if the text cannot match.
 */
extern bool jsonl_cannot_match(FunctionCallInfo call, JsonlText written,
							   bool *result);

#endif
