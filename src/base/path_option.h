/*
 * path_option.h
 *	  The path option: a jsonpath of member and index steps.
 */
#ifndef JSONL_PATH_OPTION_H
#define JSONL_PATH_OPTION_H

#include "nodes/pg_list.h"

typedef struct JsonlPathStep
{
	const char *key; /* in the server's encoding; NULL for an index */
	uint32 index;
} JsonlPathStep;

/* A list of JsonlPathStep, empty for "$".  Raises on any other jsonpath. */
extern List *jsonl_parse_path_option(const char *path);

#endif
