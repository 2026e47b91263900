/*
 * source.h
 *	  A source of batches: all that this folder knows of a scan.
 *
 * In expressions over a source, a Var stands for column varattno - 1.
 */
#ifndef JSONL_EXEC_SOURCE_H
#define JSONL_EXEC_SOURCE_H

#include "nodes/execnodes.h"

#include "row/reader.h"

typedef struct JsonlBatchSource
{
	/* The next rows, if any, which last until the next call; or NULL. */
	const JsonlBatch *(*next)(void *argument);
	void (*restart)(void *argument); /* if it can be left before its end */
	void *argument;

	/*
	 * The varattnos whose values the reader made: text among them has a
	 * four-byte header, and may be read a word past its end.
	 */
	Bitmapset *padded;

	List *conditions; /* that the rows have yet to pass, in this order */
	EState *estate;	  /* for parameters */

	/* Where to count the scan's rows and time, or NULL. */
	Instrumentation *instrument;
} JsonlBatchSource;

/* tuples.c: column i is its output i.  It must be read to its end. */
extern JsonlBatchSource jsonl_source_of_plan(PlanState *plan);

/*
 * project.c: the keys and arguments of an aggregation's outputs, which are
 * changed to read them.  It too must be read to its end each time.
 */
extern JsonlBatchSource jsonl_project(const JsonlBatchSource *source,
									  List *outputs);

typedef struct JsonlIntake JsonlIntake;

extern JsonlIntake *jsonl_intake_create(const JsonlBatchSource *source);

/* Those of the source's next rows that pass, if any; false at the end. */
extern bool jsonl_intake_next(JsonlIntake *intake, JsonlBatch *batch);

/* An empty batch, whose rows are the first "count" of the vectors. */
extern JsonlBatch jsonl_make_batch(const JsonlVector *columns);

#endif
