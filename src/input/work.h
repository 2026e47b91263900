/*
 * work.h
 *	  A scan's files, cut into units of work, and its running totals.
 *
 * It is one block without pointers.  A parallel scan copies it to shared
 * memory and back, and runs the same code on it as a serial one.
 */
#ifndef JSONL_WORK_H
#define JSONL_WORK_H

#include "port/atomics.h"

#include "store/listing.h"

typedef enum JsonlTotal
{
	JSONL_FILES_READ,
	JSONL_FILES_PRUNED,
	JSONL_BYTES_READ, /* after decompression */
	JSONL_LINES_REJECTED,
	JSONL_TOTAL_COUNT
} JsonlTotal;

typedef struct JsonlWorkFile
{
	JsonlFileIdentity identity;
	uint64 first_unit;
	size_t path_at; /* bytes from the start of the block */
} JsonlWorkFile;

typedef struct JsonlWork
{
	size_t size;
	uint64 file_count;
	uint64 unit_count;
	uint64 range_size;
	uint64 stored_bytes;
	pg_atomic_uint64 next_unit;
	pg_atomic_uint64 totals[JSONL_TOTAL_COUNT];
	pg_atomic_uint32 advice; /* for the closing NOTICE */

	/* Then a uint64 for each unit (see jsonl_unit_mark), then the paths. */
	JsonlWorkFile files[FLEXIBLE_ARRAY_MEMBER];
} JsonlWork;

/* The lines of one file whose first byte is from "start" up to "stop". */
typedef struct JsonlUnit
{
	uint64 number;
	uint64 file;
	uint64 start;
	uint64 stop;
} JsonlUnit;

/* With a range_size of 0, each file is one unit.  A stream has a NULL path. */
extern JsonlWork *jsonl_work_create(MemoryContext context, List *paths,
									uint64 range_size);

extern bool jsonl_claim_unit(JsonlWork *work, JsonlUnit *unit);

static inline const char *
jsonl_work_path(const JsonlWork *work, uint64 file)
{
	return (const char *) work + work->files[file].path_at;
}

/* The offset below which the unit's bad lines have been counted already. */
static inline uint64 *
jsonl_unit_mark(JsonlWork *work, const JsonlUnit *unit)
{
	return (uint64 *) &work->files[work->file_count] + unit->number;
}

/* Returns the new total. */
static inline int64
jsonl_add_to_total(JsonlWork *work, JsonlTotal total, int64 amount)
{
	return (int64) pg_atomic_add_fetch_u64(&work->totals[total], amount);
}

#endif
