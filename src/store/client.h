/*
 * client.h
 *	  The client's connection as a source or a sink.
 *
 * Opening either tells the client that the transfer has begun.
 */
#ifndef JSONL_CLIENT_H
#define JSONL_CLIENT_H

#include "store/sink.h"
#include "store/source.h"

extern JsonlSource *jsonl_open_client(void);

/* Whether what the client has sent starts as gzip or zstd does. */
extern bool jsonl_client_is_compressed(const JsonlSource *client);

extern JsonlSink *jsonl_open_client_sink(void);

#endif
