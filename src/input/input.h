/*
 * input.h
 *	  From a scan's files, program or client to chunks of whole lines.
 *
 * An input lives in the memory context that was current when it was created.
 */
#ifndef JSONL_INPUT_H
#define JSONL_INPUT_H

#include "input/framer.h"
#include "input/plan.h"

/* Text that the caller has opened, from the position that it is at. */
typedef struct JsonlSuppliedText
{
	const JsonlFile *file;
	JsonlSource *source;
	int64 first_line;
} JsonlSuppliedText;

/*
 * Gives the next one, or false.  "took_open_line" tells that the one before
 * ended in a line that had no LF, and was read as it was whole.
 */
typedef bool (*JsonlSupplier)(void *argument, bool took_open_line,
							  JsonlSuppliedText *text);

typedef struct JsonlInputSpec
{
	const JsonlOptions *options;
	JsonlPlanSpec plan; /* with no pattern, the client or the program */
	JsonlSource *client;
	JsonlSupplier supply; /* in their place, for one pass */
	void *supplier;
	int64 sample_size;	/* stored bytes, spread over the input; 0 for all */
	bool is_read_whole; /* as far as anyone can tell */
	size_t max_line;

	/* For a document; see jsonl_document_follow(). */
	JsonlPathSteps streamed;
	bool keeps_array;

	/*
	 * Called before each file or stream is opened, in a context that lasts
	 * while it is read.  A stream's file is NULL.
	 */
	void (*begin_file)(void *argument, const JsonlFile *file);
	void *argument;
} JsonlInputSpec;

/* How far an input has got. */
typedef struct JsonlProgress
{
	int64 files_begun;
	uint64 bytes_done; /* as stored */
} JsonlProgress;

/* What a root has met so far. */
typedef struct JsonlRootSighting
{
	bool was_reached;
	bool was_sought;
} JsonlRootSighting;

typedef struct JsonlInput JsonlInput;

extern JsonlInput *jsonl_input_create(const JsonlInputSpec *spec);
extern const JsonlInputSpec *jsonl_input_spec(const JsonlInput *input);
extern JsonlPlan *jsonl_input_plan(const JsonlInput *input);

/* *starts_unit tells that the chunk does not follow the one before. */
extern bool jsonl_input_next(JsonlInput *input, JsonlChunk *chunk,
							 bool *starts_unit);

/* These are about the last chunk. */
extern const JsonlSource *jsonl_input_source(const JsonlInput *input);
extern const JsonlSource *jsonl_input_content(const JsonlInput *input);
extern bool jsonl_input_is_seekable(const JsonlInput *input); /* and plain */
extern JsonlUnit *jsonl_input_unit(const JsonlInput *input);
extern const JsonlDocumentFramer *
jsonl_input_document(const JsonlInput *input);
extern JsonlProgress jsonl_input_progress(const JsonlInput *input);

/* Whether the last chunk is a file's last line, and that had no LF. */
extern bool jsonl_input_lacks_line_end(const JsonlInput *input);

/* The lines before the unit's first one, which is at this offset. */
extern int64 jsonl_input_lines_before(JsonlInput *input, uint64 offset);

/* Of the streamed steps, in all the documents. */
extern JsonlRootSighting jsonl_input_root_sighting(const JsonlInput *input);

/* Whether sample_size has made it leave anything out. */
extern bool jsonl_input_sampled(const JsonlInput *input);

/* Let go of the file and the buffers, and start again. */
extern void jsonl_input_rewind(JsonlInput *input);

#endif
