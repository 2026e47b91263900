/*
 * listing.h
 *	  From a file name, a folder or a pattern to the files that it means.
 */
#ifndef JSONL_LISTING_H
#define JSONL_LISTING_H

#include "nodes/pg_list.h"

/* Enough to tell whether a file is still the one that was listed. */
typedef struct JsonlFileIdentity
{
	uint64 size;
	uint64 device;
	uint64 inode;
	uint64 birth; /* as inode numbers are used again; 0 if unknown */
	int error;	  /* errno, if the file could not be examined */
} JsonlFileIdentity;

/*
 * The paths of the files, sorted, in the current context.  A missing file or
 * folder raises, unless "quietly"; then whatever cannot be read is left out.
 */
extern List *jsonl_list_files(const char *filename, bool quietly);

/* file.c */
extern JsonlFileIdentity jsonl_identify_file(const char *path);

/* Whether folders and wildcards pass over this name. */
extern bool jsonl_is_hidden_name(const char *name);

/*
 * partition.c: take the next NAME=value folder of a file's path, and advance
 * *path past it. Both come decoded, with a NULL value for Hive's default
 * partition.
 */
extern bool jsonl_next_partition(const char **path, char **name, char **value);

#endif
