/*
 * path_option.h
 *	  The options path and root: jsonpaths of member and index steps.
 */
#ifndef JSONL_PATH_OPTION_H
#define JSONL_PATH_OPTION_H

#include "lib/stringinfo.h"

#include "json/paths.h"

/* No steps for "$".  Raises on any other jsonpath. */
extern JsonlPathSteps jsonl_parse_path_option(const char *option,
											  const char *path);

/* Write the step to a member, with quotes where its key needs them. */
extern void jsonl_append_member_step(StringInfo path, const char *key);

#endif
