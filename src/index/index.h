/*
 * index.h
 *	  Summaries of blocks of a table's files, by which scans pass over them.
 *
 *	  definition   what a table's summaries are of, and what they depend on
 *	  summary      gathers one column's bounds, NULLs and Bloom filter
 *	  pack         lays summaries out in the rows that storage keeps
 *	  coverage     matches stored blocks with listed files
 *	  condition    turns clauses into questions, which judge answers
 *	  look_up      puts those together, for scan and estimate
 *	  refresh      keeps what holds good, and has build read the rest
 *
 * The index must never change a result.  So a block is passed over only if its
 * file and the table are as they were, and reading it would report nothing.
 */
#ifndef JSONL_INDEX_H
#define JSONL_INDEX_H

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

#include "row/reader.h"

typedef struct JsonlIndexChange
{
	int64 files_added;
	int64 files_dropped;
	int64 size;
} JsonlIndexChange;

/* refresh.c: summarise these columns of new files; with none, all that fit. */
extern JsonlIndexChange jsonl_refresh_index(Relation table,
											const Bitmapset *columns);
extern void jsonl_remove_index(Relation table);

/* For each of these JsonlFiles, whether its summaries are current. */
extern bool *jsonl_indexed_files(Relation table, List *files);

typedef struct JsonlIndexScan JsonlIndexScan;

/*
 * scan.c: NULL unless the table has an index that could serve the reader.  All
 * of its rows must be going to meet the clauses, which are in the order of
 * testing.  This sets the spec's chooser, and lives in the current context.
 */
extern JsonlIndexScan *jsonl_index_scan_create(JsonlReaderSpec *spec,
											   List *clauses, PlanState *node);

/* In place of jsonl_reader_next_batch(): some rows are then only counted. */
extern const JsonlBatch *jsonl_index_next_batch(JsonlIndexScan *scan,
												JsonlReader *reader);
extern void jsonl_index_rescan(JsonlIndexScan *scan);

typedef struct JsonlIndexEstimate
{
	/* The caller sets these. */
	List *clauses;
	double selectivity;
	const struct JsonlTopN *top; /* or NULL */

	double files; /* of the index, if none were given */
	double bytes;
	double rows_per_byte;  /* as stored */
	double spans_per_byte; /* that workers could share */
	double share_read;
} JsonlIndexEstimate;

/*
 * estimate.c: from these JsonlFiles or, with none, from those that were
 * indexed.  False if the index covers none of them.
 */
extern bool jsonl_estimate_by_index(PlannerInfo *root, const JsonlShape *shape,
									const JsonlOptions *options, List *files,
									JsonlIndexEstimate *estimate);

#endif
