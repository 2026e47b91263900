/*
 * pack.h
 *	  A few hundred blocks, of one file or of many, stored a facet at a time.
 *
 *				  head							body
 *	  directory   stamps, first and last path   each block, and its file's path
 *	  a facet     each block's summary			its large filters, in stripes
 *
 * A look-up so reads no pack whose paths it does not list, no facet that it
 * does not test, and for one value only one stripe of the filters.
 *
 * The blocks under one path, in whatever packs, are of one version of a file.
 */
#ifndef JSONL_PACK_H
#define JSONL_PACK_H

#include "index/bloom.h"
#include "index/storage.h"
#include "index/summary.h"
#include "input/mark.h"

typedef struct JsonlBlock
{
	/* Where it begins, if it is a border. */
	uint64 start;
	uint64 text_offset;
	int64 first_line;

	int64 rows;
	int number;	 /* in its file, from 0 */
	uint8 codec; /* a JsonlCodec; unknown if the file cannot be cut */

	/* Reading can start here.  Else it is read with the block before it. */
	bool is_border;

	/* Some row matches a column, and a scan would report nothing. */
	bool is_clean;

	bool is_zoned; /* some value depends on the session's zone */
	bool is_last;
} JsonlBlock;

typedef struct JsonlPackedBlock
{
	JsonlBlock block;

	/* Only a file's last block has more than its path. */
	JsonlFile file;
	JsonlMark mark; /* at its end, if it may grow; else at offset 0 */
} JsonlPackedBlock;

typedef struct JsonlPackHead
{
	uint64 stamp;
	uint64 zone_stamp;
	uint64 facets_stamp;
	int block_count;
	int file_count; /* that begin here */
	bool is_small;	/* and so worth merging with the next to be written */
} JsonlPackHead;

/* All that is read of it is in the context that it was opened in. */
typedef struct JsonlPack
{
	const JsonlStorage *storage;
	JsonlStoredRow directory;
	JsonlPackHead head;
	const char *least_path;
	const char *greatest_path;
} JsonlPack;

/* One facet's part of a pack. */
typedef struct JsonlPackedFacet
{
	int number;
	JsonlSummary *summaries; /* by block */
	Datum body;
	size_t stripe_size;
	const uint8 *stripes[JSONL_STRIPES]; /* those that have been fetched */
} JsonlPackedFacet;

/* Call back for each of the source's packs, in a context that then ends. */
extern void jsonl_visit_packs(const JsonlStorage *storage,
							  void (*visit)(void *argument, JsonlPack *pack),
							  void *argument);

/* These are only for a pack whose stamp is current. */
extern JsonlPackedBlock *jsonl_packed_blocks(const JsonlPack *pack);

/* NULL if the facet was left out. */
extern JsonlPackedFacet *jsonl_packed_facet(const JsonlPack *pack,
											const JsonlFacet *facet);
extern bool jsonl_summary_may_hold(JsonlPackedFacet *facet, int block,
								   uint64 hash);

/* With all of its filter. */
extern JsonlSummary jsonl_whole_summary(JsonlPackedFacet *facet, int block);

typedef struct JsonlPackWriter JsonlPackWriter;

/* Its packs get these stamps, and numbers that "taken" does not hold. */
extern JsonlPackWriter *jsonl_pack_writer_create(const JsonlStorage *storage,
												 JsonlPackHead stamps,
												 List *facets,
												 Bitmapset *taken);

/* With a summary for each of its facets. */
extern void jsonl_write_block(JsonlPackWriter *writer,
							  const JsonlPackedBlock *block,
							  const JsonlSummary *summaries);
extern void jsonl_flush_pack(JsonlPackWriter *writer);

#endif
