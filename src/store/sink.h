/*
 * sink.h
 *	  Where bytes go: a file, a program, a client, or a compressor.
 *
 * A sink lives in the memory context that was current when it was opened.
 * If that ends before the sink is finished, the output is abandoned.
 */
#ifndef JSONL_SINK_H
#define JSONL_SINK_H

/* Large enough to make system calls rare, small enough to stay in cache. */
#define JSONL_SINK_BATCH_SIZE ((size_t) 128 * 1024)

typedef struct JsonlSink
{
	/* These raise if any byte may have been lost. */
	void (*write)(struct JsonlSink *sink, const char *bytes, size_t length);
	void (*finish)(struct JsonlSink *sink);

	/* Gather lines up to this many bytes before a write. */
	size_t batch_size;
} JsonlSink;

/* file_sink.c: the local store's "create". */
extern JsonlSink *jsonl_create_local_file(const char *path, bool may_replace);

/* program.c */
extern JsonlSink *jsonl_open_program_sink(const char *command);

#endif
