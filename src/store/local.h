/*
 * local.h
 *	  The server's own files as a store.
 */
#ifndef JSONL_LOCAL_H
#define JSONL_LOCAL_H

#include <sys/stat.h>

#include "store/store.h"

/* In the current memory context, with "" as its base. */
extern JsonlStore *jsonl_local_store(void);

/* Examine a path from AT_FDCWD, or with an empty path a descriptor. */
extern JsonlFileState jsonl_local_state(int descriptor, const char *path,
										int flags, mode_t *mode);

/* local_source.c */
extern JsonlSource *jsonl_open_local_file(JsonlStore *store,
										  const JsonlFile *listed);

#endif
