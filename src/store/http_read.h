/*
 * http_read.h
 *	  Reading the files of a remote store, ahead of the scan.
 */
#ifndef JSONL_HTTP_READ_H
#define JSONL_HTTP_READ_H

#include "store/http_transfer.h"

/* Give the store its methods for reading, in the current context. */
extern void jsonl_init_remote(JsonlRemote *remote);

#endif
