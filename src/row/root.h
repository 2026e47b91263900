/*
 * root.h
 *	  The option root: which values of a line are rows.
 *
 * In $.a[*].b[*], each [*] or [last] starts a level.  A level's paths are a
 * tree of their own, which the scanner enters once for each element.  Leading
 * levels of a document may instead be streamed, by the framer: the scanner
 * then gets each element as if it were a line.
 */
#ifndef JSONL_ROOT_H
#define JSONL_ROOT_H

#include "base/path_option.h"
#include "convert/keys.h"
#include "row/shape.h"

typedef struct JsonlRoot
{
	const char *text; /* "$" if the option is not set */
	JsonlPathSteps path;
	int streamed; /* how many of its steps */

	/* Where each number of steps leads, from "streamed" on. */
	JsonlPath **places;
} JsonlRoot;

/* In the current memory context. */
extern JsonlRoot *jsonl_root_create(const JsonlOptions *options,
									const JsonlShape *shape);

/* Add its steps to an empty tree. */
extern void jsonl_root_plant(JsonlRoot *root, JsonlPaths *paths);

/* The rule for a column's name, key or path. */
extern JsonlKeyRule jsonl_root_rule(const JsonlRoot *root, JsonlPaths *paths,
									const JsonlColumnSpec *column);

static inline JsonlPath *
jsonl_row_path(const JsonlRoot *root)
{
	return root->places[root->path.count];
}

#endif
