/*
 * keys.h
 *	  Which of a line's values a column, or a composite's field, reads.
 */
#ifndef JSONL_KEYS_H
#define JSONL_KEYS_H

#include "nodes/pg_list.h"

#include "json/scanner.h"
#include "convert/problem.h"

/* The start of an empty span that stands for two keys that both fit. */
#define JSONL_AMBIGUOUS_START 1

typedef struct JsonlKeyRule
{
	/* In order of precedence; all but the first may be missing. */
	JsonlPath *exact;
	JsonlPath *loose;
	List *spellings; /* the other paths that take keys which fit the name */
	JsonlPath *nested;

	/* The steps from that value on that the scanner cannot take. */
	JsonlPathSteps further;

	bool is_outer; /* it lies outside the root's rows, so several share it */

	uint32 merged_slot;
	uint32 slot; /* where jsonl_rule_resolve() left the values */
} JsonlKeyRule;

/* Declare every rule first, as one can take a key away from another. */
extern JsonlKeyRule jsonl_rule_for_name(JsonlPaths *paths, JsonlPath *parent,
										const char *name);
extern JsonlKeyRule jsonl_rule_for_key(JsonlPaths *paths, JsonlPath *parent,
									   const char *key);
extern JsonlKeyRule jsonl_rule_for_path(JsonlPaths *paths, JsonlPath *parent,
										JsonlPathSteps path);

/*
 * Whether a column of this name would read the key if no other column did
 * exactly, and the line had no better one.  Both are in UTF-8.
 */
extern bool jsonl_name_takes_key(const char *name, JsonlText key);

/* Then have the scanner find the values of those that are needed. */
extern void jsonl_rule_capture(JsonlPaths *paths, JsonlKeyRule *rule);

/* Whether the scanner has met its key, as far down as it has looked. */
extern bool jsonl_rule_has_matched(const JsonlKeyRule *rule);

/* Choose the rule's value in each of the lines. */
extern void jsonl_rule_resolve(JsonlKeyRule *rule, JsonlScannedLines *lines);

/* False if the choice was ambiguous. */
extern bool jsonl_rule_value(const JsonlKeyRule *rule,
							 const JsonlScannedLines *lines, int line,
							 JsonlText *json, JsonlProblem *problem);

/* gather.c: empty if it leads nowhere, and an array if the path has a [*]. */
extern JsonlText jsonl_follow_path(JsonlText json, JsonlPathSteps path);

#endif
