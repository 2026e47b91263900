/*
 * tally.h
 *	  What a scan has met so far.  It has no pointers, so workers can share it.
 */
#ifndef JSONL_TALLY_H
#define JSONL_TALLY_H

#include "mb/pg_wchar.h"
#include "port/atomics.h"

#define JSONL_NOTE_SIZE 640

typedef enum JsonlTotal
{
	JSONL_FILES_READ,
	JSONL_FILES_PRUNED,
	JSONL_FOLDERS_PRUNED,
	JSONL_BYTES_READ, /* after decompression */
	JSONL_LINES_REJECTED,
	JSONL_BLOCKS_SKIPPED,

	/* Of these it only matters whether they are zero. */
	JSONL_ROOTS_REACHED,
	JSONL_KEYS_MATCHED,

	/* Then one for each column. */
	JSONL_VALUES_NULLED
} JsonlTotal;

/* Hints for the closing messages, which only the leader gives. */
typedef enum JsonlNote
{
	JSONL_NOTE_ON_REJECTS,
	JSONL_NOTE_ON_ROOT,
	JSONL_NOTE_ON_KEYS,
	JSONL_NOTE_COUNT
} JsonlNote;

typedef struct JsonlTally
{
	pg_atomic_uint64 units_claimed; /* in this pass */
	pg_atomic_uint32 notes_taken;	/* a bit for each */
	char notes[JSONL_NOTE_COUNT][JSONL_NOTE_SIZE];
	pg_atomic_uint64 totals[FLEXIBLE_ARRAY_MEMBER];
} JsonlTally;

/* Returns the new total. */
static inline int64
jsonl_add_to_total(JsonlTally *tally, JsonlTotal total, int64 amount)
{
	return (int64) pg_atomic_add_fetch_u64(&tally->totals[total], amount);
}

static inline int64
jsonl_total(JsonlTally *tally, JsonlTotal total)
{
	return (int64) pg_atomic_read_u64(&tally->totals[total]);
}

/* The first text stays.  A note that was never taken is empty. */
static inline void
jsonl_take_note(JsonlTally *tally, JsonlNote note, const char *text)
{
	if (text &&
		!(pg_atomic_fetch_or_u32(&tally->notes_taken, 1 << note) & 1 << note))
		memcpy(tally->notes[note], text,
			   pg_mbcliplen(text, (int) strlen(text), JSONL_NOTE_SIZE - 1));
}

#endif
