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
 * But if the only one is named JSONL_ELEMENTS, its "arg" is what shows of
 * each element of an array.
 */
#ifndef JSONL_NARROW_H
#define JSONL_NARROW_H

#include "lib/stringinfo.h"
#include "nodes/parsenodes.h"

#include "convert/convert.h"
#include "json/scanner.h"
#include "row/reader.h"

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
jsonl_narrowing_create(JsonlPaths *paths, JsonlPath *path, const Node *seen,
					   JsonlConversion *conversion, JsonlConverter *converter);

/*
 * Turn to a batch.  In it, a value that is not NULL yet is 0 in the vector has
 * been found good, and is left for the following to take from its spans.
 */
extern void jsonl_narrowing_begin(JsonlNarrowing *narrowing,
								  JsonlScanner *scanner,
								  const JsonlScannedLines *lines);

/* Build those values, for these rows.  Any vector will do. */
extern void jsonl_build_values(JsonlVector vector, const uint16 *rows,
							   int count);

/* Where a member of the unbuilt values is, for each row. */
typedef struct JsonlMemberSpans
{
	const JsonlPath *path; /* NULL if the scanner does not look for it */
	const char *text;
	const JsonlSpan *spans;
	size_t stride;
	JsonlConversion *conversion;
} JsonlMemberSpans;

extern JsonlMemberSpans jsonl_member_spans(JsonlVector vector,
										   const List *keys);

/* For one without a span.  In an array, a key such as "0" might find it. */
static inline bool
jsonl_is_absent(const JsonlPath *path, const char *text,
				const JsonlSpan *spans)
{
	while (spans[path->slot].length == 0)
		path = path->parent;
	return text[spans[path->slot].start] == '{';
}

/*
 * For a vector of the elements of the array at these keys, or NULL if they
 * cannot be left unbuilt.
 */
extern JsonlNarrowing *jsonl_narrow_elements(JsonlVector vector,
											 const List *keys);

/* False if that row's array must be built.  *first is NULL for none. */
extern bool jsonl_open_elements(JsonlNarrowing *elements, JsonlVector vector,
								int row, const char **first);

/* Make an element this row of their vector.  Returns the next one, or NULL. */
extern const char *jsonl_take_element(JsonlNarrowing *elements,
									  const char *element, int row);

#endif
