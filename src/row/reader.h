/*
 * reader.h
 *	  The one path from input to rows, for scans, ANALYZE, COPY and functions.
 *
 * A reader lives in the memory context that was current when it was created.
 * Files and programs are let go when that context ends, also after an error.
 */
#ifndef JSONL_READER_H
#define JSONL_READER_H

#include "input/input.h"
#include "json/scanner.h"
#include "row/rejects.h"
#include "row/shape.h"

typedef struct JsonlReader JsonlReader;

/* Passes over files and folders by the values of their file columns. */
typedef struct JsonlFileTest
{
	Bitmapset *columns;

	/*
	 * False if no row there can be wanted.  The columns in "unknown" have no
	 * value yet.  Those in "bad" lack a good one, and so reject each line.
	 */
	bool (*may_pass)(void *argument, const Datum *values, const bool *nulls,
					 const Bitmapset *unknown, const Bitmapset *bad);
	void *argument;
	bool varies; /* from one pass to the next */
} JsonlFileTest;

struct JsonlColumns;

/* Drops more rows after the filters, and returns how many are left. */
typedef struct JsonlScreen
{
	int (*keep_rows)(void *argument, struct JsonlColumns *columns,
					 uint16 *rows, int count);
	void *argument;
	List *peeks; /* its JsonlPeeks (row/peek.h), at needed columns */
} JsonlScreen;

/* Zero is a sound default for all but "options" and "shape". */
typedef struct JsonlReaderSpec
{
	const JsonlOptions *options;
	const JsonlShape *shape;

	/* Read one of these in place of the options' filename or program. */
	JsonlSource *client;
	JsonlPattern *pattern;
	List *files; /* JsonlFiles that the pattern means, to save a listing */

	/* With "pattern": the caller opens what is to be read. */
	JsonlSupplier supply;
	void *supplier;

	/* Read about this many stored bytes, spread over the input; 0 for all. */
	int64 sample_size;

	bool in_ranges; /* cut plain files up, for parallel workers to share */
	bool is_lazy;	/* only the first few rows may be wanted */

	/* Columns whose values are wanted, and those whose NULLs alone are. */
	Bitmapset *needed;
	Bitmapset *counted;

	JsonlFileTest file_test;
	JsonlChooser chooser;
	List *filters; /* JsonlFilters, in the order in which to apply them */
	JsonlScreen screen;

	/* If only the first rows in some order are wanted (row/top.h); or NULL. */
	struct JsonlTopN *top;

	/* What is wanted of each column (row/narrow.h); or NULL for all. */
	Node **seen;

	/* Keeps some of the rows before they are converted; returns how many. */
	int (*choose_rows)(void *argument, uint16 *rows, int count);

	/* Find the needed values, but leave converting them to the caller. */
	bool only_finds;

	bool may_show_text;

	/* No closing messages, and no NOTICE that no file matched. */
	bool is_quiet;

	/* In a load, input that matches nothing is then only warned of. */
	bool has_matched_before;

	/*
	 * Called for each row that log or skip passes over, in a context that is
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

	/* If set, a batch leaves values unbuilt; see row/narrow.h. */
	struct JsonlNarrowing *narrowing;
} JsonlVector;

/* With room for a batch, and no NULLs. */
static inline JsonlVector
jsonl_make_vector(void)
{
	return (JsonlVector){palloc0(JSONL_BATCH_LINES * sizeof(Datum)),
						 palloc0(JSONL_BATCH_LINES * sizeof(bool))};
}

typedef struct JsonlBatch
{
	int count;
	const uint16 *rows;
	const JsonlVector *columns; /* only the needed ones have values */
} JsonlBatch;

/* Nothing is listed or opened until the first row is asked for. */
extern JsonlReader *jsonl_reader_create(const JsonlReaderSpec *spec);

/*
 * Store the next row's needed columns, and leave the other entries alone.  The
 * values last until the next call.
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

/* False if that row surely has no \u0000, lone surrogate or huge exponent. */
extern bool jsonl_reader_may_hold_oddity(const JsonlReader *reader);

/* Where that row is.  In a range or a sample, this may count line ends. */
extern JsonlLocation jsonl_reader_location(JsonlReader *reader);

/* For those who convert values themselves: that row's number in its batch. */
extern int jsonl_reader_row(const JsonlReader *reader);
extern struct JsonlColumns *jsonl_reader_columns(JsonlReader *reader);

/* For its plan, its progress and whether it sampled. */
extern JsonlInput *jsonl_reader_input(JsonlReader *reader);

/* Whether it can run in parallel mode, with the types as they are now. */
extern bool jsonl_reader_is_parallel_safe(const JsonlReader *reader);

/* The rows that filters have dropped since the last call. */
extern int64 jsonl_reader_take_filtered(JsonlReader *reader);

/* Start again, with the same files at the same sizes. */
extern void jsonl_reader_rescan(JsonlReader *reader);

/* Give the closing messages, let go of the input and free the reader. */
extern void jsonl_reader_end(JsonlReader *reader);

#endif
