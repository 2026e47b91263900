/*
 * content.h
 *	  The text that a source holds, and a look at the start of it.
 */
#ifndef JSONL_CONTENT_H
#define JSONL_CONTENT_H

#include "store/store.h"

/* gzip.c and zstd.c */
extern JsonlSource *jsonl_open_gzip(JsonlSource *compressed);
extern JsonlSource *jsonl_open_zstd(JsonlSource *compressed);

/*
 * The text, decompressed if need be.  Raises if the first bytes show a kind of
 * file that we do not read.
 */
extern JsonlSource *jsonl_open_content(JsonlSource *source,
									   const JsonlOptions *options,
									   bool *is_plain);

/* The start of a file's text. */
typedef struct JsonlPeek
{
	size_t length;
	bool is_whole;
	bool is_plain;
	double expansion; /* bytes of text for each byte of the file */
} JsonlPeek;

/* peek.c: false, with no error, if the file cannot be opened or decoded. */
extern bool jsonl_peek_file(JsonlStore *store, const JsonlFile *file,
							char *into, size_t size, JsonlPeek *peek);

#endif
