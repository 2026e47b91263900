/*
 * source.h
 *	  Where bytes come from: a file, a program, a client, or a decoder.
 *
 * A source lives in the memory context that was current when it was opened,
 * and lets go of what it holds when that context is reset.
 */
#ifndef JSONL_SOURCE_H
#define JSONL_SOURCE_H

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

	struct JsonlLiveness *liveness; /* whoever opens it may set this */
} JsonlSource;

/* Less than "size" only at the end. */
static inline size_t
jsonl_read_fully(JsonlSource *source, char *into, size_t size)
{
	size_t length = 0;
	size_t count;

	while (length < size &&
		   (count = source->read(source, into + length, size - length)) > 0)
		length += count;
	return length;
}

/* program.c: a "label" stands in for a command that messages must not show. */
extern JsonlSource *jsonl_open_labeled_program(const char *command,
											   const char *label);
#define jsonl_open_program(command) jsonl_open_labeled_program(command, NULL)

/* codecs.c: what gzip and zstd are known by.  Four bytes are enough. */
extern bool jsonl_is_gzip(const char *head, size_t length);
extern bool jsonl_is_zstd(const char *head, size_t length);

/* A name is only a hint: content decides. */
extern bool jsonl_is_named_as_compressed(const char *path);

#endif
