/*
 * input.h
 *	  From a scan's files, program or client to chunks of whole lines.
 */
#ifndef JSONL_INPUT_H
#define JSONL_INPUT_H

#include "base/options.h"
#include "input/framer.h"
#include "store/source.h"
#include "input/work.h"

typedef struct JsonlInput
{
	/* The caller sets these, and zeros the rest, before jsonl_input_init(). */
	const JsonlOptions *options;
	List *paths;
	JsonlSource *client;
	int64 sample_size;
	size_t max_line;
	bool in_ranges;
	bool is_quiet;

	/*
	 * Called before each file or stream is opened, in a context that lasts
	 * while it is read.  False passes over it.  A stream's path is NULL.
	 */
	bool (*begin_file)(void *argument, const char *path);
	void *argument;

	/* The caller may read these. */
	JsonlWork *work; /* NULL until the files are listed */
	JsonlUnit unit;
	JsonlSource *source; /* as stored; NULL if the file is passed over */
	bool sampled;

	MemoryContext context;
	MemoryContext buffer_context;
	MemoryContext file_context;
	JsonlWork *own_work;
	int64 open_file;
	JsonlSource *content;
	bool is_seekable;
	bool in_unit;
	uint64 sample_stop; /* for a source that can only be read from the start */
	JsonlFeed feed;
	JsonlLineFramer lines;
	JsonlDocumentFramer document;
	uint64 counted_to; /* the open file has this many line ends before there */
	int64 line_ends;
} JsonlInput;

extern void jsonl_input_init(JsonlInput *input);

/* The files are listed at the first call. */
extern JsonlWork *jsonl_input_work(JsonlInput *input);

/* Use this shared copy of the work or, given NULL, the private one again. */
extern void jsonl_input_share_work(JsonlInput *input, JsonlWork *shared);

/* *starts_unit tells that the chunk does not follow the one before. */
extern bool jsonl_input_next(JsonlInput *input, JsonlChunk *chunk,
							 bool *starts_unit);

/* The lines of the open file before an offset, which must never decrease. */
extern int64 jsonl_input_lines_before(JsonlInput *input, uint64 offset);

/* Let go of the file and the buffers, and start private work again. */
extern void jsonl_input_rewind(JsonlInput *input);

#endif
