/*
 * framer.h
 *	  Cuts a stream of bytes into chunks of whole lines, or of whole values.
 *
 * The framers include no PostgreSQL header, so that they can be fuzzed.  The
 * feed's allocator owns their memory.
 */
#ifndef JSONL_FRAMER_H
#define JSONL_FRAMER_H

#include "json/paths.h"

/* This much of a line past the limit is kept, for messages. */
#define JSONL_CUT_LENGTH 1024

typedef struct JsonlFeed
{
	/* At least one byte, or 0 at the end. */
	size_t (*read)(void *argument, char *into, size_t size);

	/* Looks ahead, to tell if the line at "offset" is within the limit. */
	bool (*line_fits)(void *argument, uint64_t offset);

	void *argument;
	JsonlAllocator allocator;
	size_t read_size;
	size_t max_line;
} JsonlFeed;

/*
 * Both kinds start as zeros, and can be begun again.  A chunk lasts until its
 * framer is next called.
 */
typedef struct JsonlLineFramer
{
	const JsonlFeed *feed;
	JsonlBuffer buffer;
	JsonlBuffer cut;
	size_t first;	 /* the bytes not yet handed out start here, */
	size_t length;	 /* are this many, */
	uint64_t offset; /* and are here in the stream */
	uint64_t filler; /* dropped from the start of their first line */
	uint64_t stop;
	bool in_others_line;
	bool at_end;
	bool added_line_end; /* the last chunk is one line, which had no LF */
} JsonlLineFramer;

/*
 * Frame the lines whose first byte is from "start" up to "stop".  Unless
 * "start" is 0, the feed must be at the byte before it.  A chunk's lines may
 * still pass the limit by less than a read.  Filler does not count towards it.
 */
extern void jsonl_lines_begin(JsonlLineFramer *framer, const JsonlFeed *feed,
							  uint64_t start, uint64_t stop);
extern bool jsonl_lines_next(JsonlLineFramer *framer, JsonlChunk *chunk);

/* After a chunk that is cut: pass the rest of its line, to see if it ends. */
extern void jsonl_lines_pass_cut(JsonlLineFramer *framer);

/* In place of a step's number: the opening of a top-level array. */
#define JSONL_TOP_LEVEL_STEP (-1)

typedef struct JsonlDocumentFramer
{
	const JsonlFeed *feed;
	bool may_grow; /* the input is still being written */
	bool lenient;  /* with json-c's comments, quotes and trailing commas */
	int depth;

	const JsonlPathStep *steps;
	int step_count;
	int first_step;
	int index_step;		 /* the one that gives a value its index */
	JsonlBuffer indexes; /* of the element that each step is in */
	JsonlBuffer levels;	 /* the open objects and arrays, "depth" of them */
	JsonlBuffer key;

	JsonlBuffer input;
	const char *at;
	const char *end;
	uint64_t end_offset;
	uint64_t stop;
	uint64_t line;
	bool at_end;

	JsonlBuffer output;
	JsonlBuffer values;
	JsonlBuffer value_indexes; /* a copy of "indexes" for each value */
	size_t value_count;
	size_t length;		  /* of the output */
	size_t value_start;	  /* in the output, of the value being read */
	const char *uncopied; /* in the input, while a value is being read */
	bool value_is_cut;

	/* The caller may read these.  An opened array counts by its elements. */
	uint64_t top_level_count;
	uint64_t whole_to;	   /* no top-level value is open here */
	bool root_was_reached; /* if only as an empty array */
	const char *error;	   /* about "line", once the syntax is found broken */
} JsonlDocumentFramer;

/*
 * Frame each top-level value, or each element of a top-level array.  Only the
 * syntax between them is checked.  When the chunks end, look at "error".  To
 * leave out the top-level values from some offset on, then set "stop" to it.
 */
extern void jsonl_document_begin(JsonlDocumentFramer *framer,
								 const JsonlFeed *feed, bool lenient);
extern bool jsonl_document_next(JsonlDocumentFramer *framer,
								JsonlChunk *chunk);

/*
 * Just after jsonl_document_begin(): frame what the steps reach from each
 * top-level value instead.  The rest is checked, though not for its encoding,
 * and is never held.  With "opens_array", the steps start from each element of
 * a top-level array.  They must last as long as the framer.
 */
extern void jsonl_document_follow(JsonlDocumentFramer *framer,
								  const JsonlPathStep *steps, int count,
								  bool opens_array);

/*
 * Which element a value of the last chunk lies in, at a JSONL_TO_EACH step
 * or at JSONL_TOP_LEVEL_STEP.  That gives -1 if no array was opened.
 */
extern int64_t jsonl_document_index(const JsonlDocumentFramer *framer,
									size_t value, int step);

#endif
