/*
 * coverage.h
 *	  Which of the stored blocks hold good for the files as they are now.
 */
#ifndef JSONL_COVERAGE_H
#define JSONL_COVERAGE_H

#include "index/pack.h"

typedef struct JsonlVerdictOnBlock
{
	bool may_match;
	int64 rank;		  /* of its best row, for ORDER BY */
	int64 worst_rank; /* of a value, for estimates */
} JsonlVerdictOnBlock;

typedef struct JsonlKnownBlock
{
	JsonlBlock block;
	JsonlVerdictOnBlock verdict;
} JsonlKnownBlock;

/*
 * The first "count" blocks hold good.  If there are some, but the file has
 * grown, the next one is the border at which the rest of it starts.
 */
typedef struct JsonlCoveredFile
{
	JsonlFile file;
	int count;
	bool is_whole;
	JsonlKnownBlock *blocks;

	/* While the packs are being read. */
	int capacity;
	int found;
	JsonlMark mark;
} JsonlCoveredFile;

typedef struct JsonlCoverage
{
	const JsonlDefinition *definition;
	JsonlStore *store; /* to check files that have grown; or NULL */

	/* If not NULL, it narrows the verdicts on a pack's blocks. */
	void (*judge)(void *argument, const JsonlPack *pack,
				  JsonlVerdictOnBlock *verdicts);
	void *argument;
	uint64 facets_stamp; /* that a pack must have, or 0 for any */

	int count;
	JsonlCoveredFile *files;

	MemoryContext context;
	JsonlCoveredFile **by_path;
	int latest; /* there */
} JsonlCoverage;

/* Start on these JsonlFiles, in the current context. */
extern JsonlCoverage *jsonl_coverage_create(const JsonlDefinition *definition,
											List *files);
extern void jsonl_find_coverage(JsonlCoverage *coverage,
								const JsonlStorage *storage);

/* These give where reading starts, and leave the rest of the unit as zeros. */
extern JsonlUnit jsonl_unit_at(const JsonlBlock *border);
extern JsonlUnit jsonl_uncovered_part(const JsonlCoveredFile *covered);

/* NULL if the path is not among the files. */
extern JsonlCoveredFile *jsonl_covered_file(JsonlCoverage *coverage,
											const char *path);

/* Whether its blocks can be read at all. */
extern bool jsonl_pack_is_current(const JsonlCoverage *coverage,
								  const JsonlPack *pack);

/* At that offset of a plain file, or at 0 if it cannot be read. */
extern JsonlMark jsonl_mark_file(JsonlStore *store, const JsonlFile *file,
								 uint64 offset);

#endif
