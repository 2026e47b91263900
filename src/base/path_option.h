/*
 * path_option.h
 *	  The options path and root: jsonpaths of member and index steps.
 */
#ifndef JSONL_PATH_OPTION_H
#define JSONL_PATH_OPTION_H

#include "nodes/pg_list.h"

typedef enum JsonlPathStepKind
{
	JSONL_TO_MEMBER,
	JSONL_TO_ELEMENT,
	JSONL_TO_EACH, /* [*] */
	JSONL_TO_LAST
} JsonlPathStepKind;

typedef struct JsonlPathStep
{
	JsonlPathStepKind kind;
	const char *key; /* in the server's encoding; NULL unless a member's */
	uint32 index;
} JsonlPathStep;

/* A list of JsonlPathStep, empty for "$".  Raises on any other jsonpath. */
extern List *jsonl_parse_path_option(const char *option, const char *path);

#endif
