/*
 * source.h
 *	  Where bytes come from: a file, a program, a client, or a decoder.
 *
 * A source lives in the memory context that was current when it was opened,
 * and lets go of what it holds when that context is reset.
 */
#ifndef JSONL_SOURCE_H
#define JSONL_SOURCE_H

#include "store/listing.h"

typedef struct JsonlSource
{
	/* Wait for at least one byte.  0 means a sound end; damage raises. */
	size_t (*read)(struct JsonlSource *source, char *into, size_t size);

	/*
	 * Go on from "offset", or NULL if it can only be read forwards.  Bytes up
	 * to "stop" will be wanted, and perhaps a few after it.
	 */
	void (*seek)(struct JsonlSource *source, uint64 offset, uint64 stop);

	const char *name;  /* for the filename of a row or of a reject */
	const char *label; /* for messages, such as: file "a.jsonl" */
	uint64 position;   /* of the next byte; read() keeps it */

	/* A file's size when it was listed, or 0 where none is known. */
	uint64 size;
} JsonlSource;

/* file.c */
extern JsonlSource *jsonl_open_file(const char *path,
									const JsonlFileIdentity *listed);
extern size_t jsonl_read_file_at(JsonlSource *file, char *into, size_t size,
								 uint64 offset);

/* program.c */
extern JsonlSource *jsonl_open_program(const char *command);

/* gzip.c and zstd.c */
extern JsonlSource *jsonl_open_gzip(JsonlSource *compressed);
extern JsonlSource *jsonl_open_zstd(JsonlSource *compressed);

struct JsonlOptions;

/*
 * content.c: the text that a source holds, decompressed if need be.  Raises
 * if its first bytes show a kind of file that we do not read.
 */
extern JsonlSource *jsonl_open_content(JsonlSource *source,
									   const struct JsonlOptions *options,
									   bool *is_plain);

/* Whether that would decompress what starts so; four bytes are enough. */
extern bool jsonl_looks_compressed(const char *head, size_t length);

/* The start of a file's text. */
typedef struct JsonlPeek
{
	size_t length;
	bool is_whole;
	bool is_plain;
	double expansion; /* bytes of text for each byte of the file */
} JsonlPeek;

/* False, with no error, if the file cannot be opened or decoded. */
extern bool jsonl_peek_file(const char *path, char *into, size_t size,
							JsonlPeek *peek);

#endif
