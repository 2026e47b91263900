/*
 * location.h
 *	  The stores that jsonl_open_store() chooses among, beside the local one.
 */
#ifndef JSONL_LOCATION_H
#define JSONL_LOCATION_H

#include "store/store.h"

/* location_folder.c: local files, of which none outside "base" is in reach. */
extern JsonlStore *jsonl_folder_store(const char *base);

/* http_store.c: "authorization" goes only below "location". */
extern JsonlStore *jsonl_http_store(const char *query, const char *location,
									const char *authorization);

/* s3_store.c: the bucket that the address lies in. */
extern JsonlStore *jsonl_s3_store(const char *address,
								  const JsonlOptions *options,
								  const JsonlMappingOptions *mapping);

#endif
