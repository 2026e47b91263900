/*
 * reader.h
 *	  The one path from input to rows, for scans, ANALYZE, COPY and functions.
 *
 * A reader lives in the memory context that was current when it was created.
 * Files and programs are let go when that context ends, also after an error.
 */
#ifndef JSONL_READER_H
#define JSONL_READER_H

#include "access/tupdesc.h"
#include "nodes/bitmapset.h"
#include "utils/relcache.h"

#include "base/options.h"
#include "input/input.h"
#include "row/rejects.h"

typedef struct JsonlReader JsonlReader;

/* Zero is a sound default for all but "options". */
typedef struct JsonlReaderSpec
{
	const JsonlOptions *options;

	/* Read these in place of the options' filename or program. */
	List *paths;
	JsonlSource *client;

	/* Read about this many stored bytes, spread over the input; 0 for all. */
	int64 sample_size;

	/* Cut plain files into ranges that parallel workers can share. */
	bool in_ranges;

	/*
	 * The table that gives the columns, or NULL for lines with no columns.
	 * With copy_columns, a list of attribute numbers, only those are read, by
	 * name, and NOT NULL and generated columns are left to COPY.  Otherwise
	 * it is a foreign table, and its column options apply.
	 */
	Relation table;
	List *copy_columns;

	/* The attribute numbers whose values are wanted; 0 means all of them. */
	Bitmapset *needed;

	/* Those of which it only matters whether they are NULL. */
	Bitmapset *counted;

	/* JsonlFilters, whose operands may be set as late as the first row. */
	List *filters;

	/*
	 * Given the values of the needed and counted filename and partition
	 * columns, false passes over a file.  "bad" has the attribute numbers of
	 * those that lack a good value, and so reject each line that is read.
	 */
	bool (*want_file)(void *argument, const Datum *values, const bool *nulls,
					  const Bitmapset *bad);

	/* Keeps some of the rows before they are converted; returns how many. */
	int (*choose_rows)(void *argument, uint16 *rows, int count);

	bool may_show_text;

	/* No closing NOTICE of the total, and none that no file matched. */
	bool is_quiet;

	/*
	 * Called for each line that log or skip passes over, in a context that is
	 * reset afterwards.
	 */
	void (*on_reject)(void *argument, const JsonlReject *reject);
	void *argument;
} JsonlReaderSpec;

/* One column's values, indexed by a batch's row numbers. */
typedef struct JsonlVector
{
	Datum *values;
	bool *nulls;
} JsonlVector;

typedef struct JsonlBatch
{
	int count;
	const uint16 *rows;
	const JsonlVector *columns; /* by attribute number - 1; the needed ones */
} JsonlBatch;

/* Nothing is listed or opened until the first row is asked for. */
extern JsonlReader *jsonl_reader_create(const JsonlReaderSpec *spec);

/*
 * Store the next row's needed columns, by attribute number - 1, and leave the
 * other entries alone.  The values last until the next call.
 */
extern bool jsonl_reader_next_row(JsonlReader *reader, Datum *values,
								  bool *nulls);

/*
 * The next rows, never none, or NULL.  They last until the next call.  This is
 * for those who read to the end: bad lines after them may be reported first.
 */
extern const JsonlBatch *jsonl_reader_next_batch(JsonlReader *reader);

/*
 * The JSON of the row that jsonl_reader_next_row() just gave: checked, padded
 * and without the space around it, as json/tokens.h wants.
 */
extern JsonlText jsonl_reader_json(JsonlReader *reader);

/* False if that row surely holds no \u0000 and no lone surrogate. */
extern bool jsonl_reader_may_hold_bad_character(const JsonlReader *reader);

/* Where that row is.  In a range or a sample, this may count line ends. */
extern JsonlLocation jsonl_reader_location(JsonlReader *reader);

/* Whether sample_size has made the reader leave anything out. */
extern bool jsonl_reader_sampled(const JsonlReader *reader);

/* What want_file says of this path.  Nothing is opened. */
extern bool jsonl_reader_wants_file(JsonlReader *reader, const char *path);

/* For sharing its work among processes, and for its totals. */
extern JsonlInput *jsonl_reader_input(JsonlReader *reader);

/* The rows that filters have dropped since the last call. */
extern int64 jsonl_reader_take_filtered(JsonlReader *reader);

/* Start again, with the same files at the same sizes. */
extern void jsonl_reader_rescan(JsonlReader *reader);

/* Give the closing NOTICE, let go of the input and free the reader. */
extern void jsonl_reader_end(JsonlReader *reader);

#endif
