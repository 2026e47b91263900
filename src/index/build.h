/*
 * build.h
 *	  Reads files, cuts them into blocks, and summarises each.
 */
#ifndef JSONL_INDEX_BUILD_H
#define JSONL_INDEX_BUILD_H

#include "index/coverage.h"

typedef struct JsonlBuildSpec
{
	const JsonlOptions *options;
	const JsonlShape *shape;
	const JsonlDefinition *definition;
	List *facets; /* the writer's */
	JsonlPattern *pattern;
	List *files; /* JsonlCoveredFiles, of which the uncovered parts are read */
	JsonlPackWriter *writer;
} JsonlBuildSpec;

extern void jsonl_summarise_files(const JsonlBuildSpec *spec);

#endif
