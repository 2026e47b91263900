/*
 * narrow.h
 *	  Leaves out of a JSON value the members that a query cannot see.
 *
 * What it can see of a value is given as a node, so that a plan can hold it:
 *
 *	a String				all of it
 *	a List of DefElems		of an object, only the members that these name, and
 *							of each, what its "arg" says; all of anything else
 */
#ifndef JSONL_NARROW_H
#define JSONL_NARROW_H

#include "nodes/parsenodes.h"

#include "json/json.h"

static inline bool
jsonl_sees_all(const Node *seen)
{
	return seen && IsA(seen, String);
}

/* Writes no more than the JSON's length, and returns the end. */
extern char *jsonl_narrow(char *into, JsonlText json, const Node *seen);

#endif
