/*
 * live_names.h
 *	  The names that rotation and compression give to a log.
 */
#ifndef JSONL_LIVE_NAMES_H
#define JSONL_LIVE_NAMES_H

#include "nodes/pg_list.h"

/* How a file's path is related to one that it may have had before. */
typedef enum JsonlKinship
{
	JSONL_UNRELATED,
	JSONL_MOVED,  /* as below, but in another folder */
	JSONL_ROTATED /* the same, or rotated, compressed or unpacked */
} JsonlKinship;

extern JsonlKinship jsonl_kinship(const char *path, const char *earlier);

/* The paths of the files that this one would be a copy or an archive of. */
extern List *jsonl_original_paths(const char *path);

/* Whether the first is the second with a codec's extension. */
extern bool jsonl_is_archive_path(const char *path, const char *plain);

/* What follows the last slash. */
extern const char *jsonl_base_name(const char *path);

#endif
