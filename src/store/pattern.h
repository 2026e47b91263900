/*
 * pattern.h
 *	  A file name, a folder or a pattern, as a machine that follows paths.
 *
 * It takes a path a name at a time, and is in a set of states between names.
 * So no folder is visited twice, however many alternatives lead through it.
 */
#ifndef JSONL_PATTERN_H
#define JSONL_PATTERN_H

#include "store/store.h"

/* What one name must be like. */
typedef struct JsonlPatternPart
{
	const char *text; /* as written */
	bool is_glob;	  /* false if the text is literal */
	bool is_any_depth;
	struct JsonlPatternPart *next; /* NULL if a file's name ends the path */
} JsonlPatternPart;

/* The text of a ${name}, or the value of a NAME=value folder. */
typedef struct JsonlPathValue
{
	const char *name;
	const char *value; /* NULL for Hive's default partition */
} JsonlPathValue;

typedef struct JsonlPatternState
{
	const JsonlPatternPart *part; /* for the next name */
	List *captures;				  /* JsonlPathValues */
} JsonlPatternState;

/* It lives in the context that was current when it was created. */
typedef struct JsonlPattern
{
	JsonlStore *store;
	const char *text; /* with the store's base */
	MemoryContext context;

	/* Set by jsonl_pattern_prepare(). */
	const char *top;  /* the folder that all matches are in */
	List *states;	  /* in that folder */
	JsonlEntry *only; /* the one file that is named, if it is so */
} JsonlPattern;

/* These do not yet touch the store.  The text is below the store's base. */
extern JsonlPattern *jsonl_pattern_create(JsonlStore *store, const char *text);
extern JsonlPattern *jsonl_pattern_of(const JsonlOptions *options);

/* Raises if a file or a folder that it names outright is missing. */
extern void jsonl_pattern_prepare(JsonlPattern *pattern);

/* The states within the folder of this name; NIL if it holds no match. */
extern List *jsonl_pattern_enter(List *states, const char *name);

/* The state that takes the file at this path from here, or NULL. */
extern JsonlPatternState *jsonl_pattern_accept(List *states, const char *path);

/*
 * The ${name}s of a listed file.  For a folder's path, which ends with a
 * slash, those that all files below it share.
 */
extern List *jsonl_pattern_captures(JsonlPattern *pattern, const char *path);

/* Some of the pattern's text, such as a capture's name, as UTF-8. */
extern const char *jsonl_pattern_utf8(const JsonlPattern *pattern,
									  const char *text);

/* Whether it has a ${name} of this name. */
extern bool jsonl_pattern_may_capture(JsonlPattern *pattern, const char *name);

/* Whether folders and wildcards pass over this name. */
extern bool jsonl_is_hidden_name(const char *name);

/* The length of the ${name} that starts here, or 0. */
extern size_t jsonl_capture_length(const char *at);

/* glob.c: "captures", unless NULL, gets a longer copy for each ${name}. */
extern bool jsonl_glob_matches(const char *text, const char *name,
							   List **captures);

/*
 * partition.c: all of a path's JsonlPathValues, with names that differ.  A
 * folder has those that every file below it is sure to have.
 */
extern List *jsonl_path_values(JsonlPattern *pattern, const char *path);
extern const JsonlPathValue *jsonl_find_path_value(List *values,
												   const char *name);

#endif
