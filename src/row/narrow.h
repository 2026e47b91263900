/*
 * narrow.h
 *	  Leaves out of a JSON value the members that a query cannot see.
 *
 * What it can see of a value is given as a node, so that a plan can hold it:
 *
 *	a String				all of it
 *	a List of DefElems		of an object, only the members that these name, and
 *							of each, what its "arg" says; all of anything else
 *
 * But if the only one is named JSONL_ELEMENTS, its "arg" is for each element
 *of an array.
 */
#ifndef JSONL_NARROW_H
#define JSONL_NARROW_H

#include "lib/stringinfo.h"
#include "nodes/parsenodes.h"

#include "json/scanner.h"

/* No key can be this, as it is not UTF-8. */
#define JSONL_ELEMENTS "\xFF"

typedef struct JsonlNarrowing JsonlNarrowing;

static inline bool
jsonl_sees_all(const Node *seen)
{
	return seen && IsA(seen, String);
}

/*
 * Have the scanner find what shows of the value at "path".  This comes after
 * all rules for keys are declared, and before any is captured.
 */
extern JsonlNarrowing *
jsonl_narrowing_create(JsonlPaths *paths, JsonlPath *path, const Node *seen);

/*
 * The narrow form of that value in a row with these spans, padded.  It lasts
 * until the next call.
 */
extern JsonlText jsonl_narrow(JsonlNarrowing *narrowing, JsonlScanner *scanner,
							  const char *text, const JsonlSpan *spans);

#endif
