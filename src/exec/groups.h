/*
 * groups.h
 *	  A hash table from keys to zeroed states.
 */
#ifndef JSONL_EXEC_GROUPS_H
#define JSONL_EXEC_GROUPS_H

#include "exec/functions.h"
#include "exec/spill.h"

/* The place of a row whose group a closed table lacks. */
#define JSONL_NO_PLACE PG_UINT32_MAX

typedef struct JsonlGroups
{
	MemoryContext context; /* of the groups, and of what they point to */
	List *keys;			   /* JsonlTerms */
	int state_count;	   /* for each group */
	uint32 count;
	uint32 capacity;
	JsonlPartial *states;
	struct JsonlKeyCell *cells;
	struct JsonlBucket *buckets;

	/* With a spill, a full table closes, and puts other groups' rows by. */
	JsonlSpill *spill;
	bool is_closed;

	/* For the batch. */
	struct JsonlKeyCell *row_cells;
	uint32 hashes[JSONL_BATCH_LINES];
	uint32 places[JSONL_BATCH_LINES];
	uint16 rows[JSONL_BATCH_LINES];
} JsonlGroups;

extern void jsonl_groups_init(JsonlGroups *groups, List *keys, int state_count,
							  JsonlSpill *spill);
extern void jsonl_groups_reset(JsonlGroups *groups);

/*
 * Where in "states" each row's group starts; NULL if there are no keys.  Large
 * keys cut the batch short.
 */
extern const uint32 *jsonl_groups_find(JsonlGroups *groups, JsonlBatch *batch);

/* Then, move the rows that found no room from that batch to the spill. */
extern void jsonl_groups_spill_unplaced(JsonlGroups *groups,
										JsonlBatch *batch);

extern bool jsonl_groups_are_full(const JsonlGroups *groups);

/* It may be in the current memory context. */
extern Datum jsonl_group_key(const JsonlGroups *groups, uint32 group, int key,
							 bool *isnull);

#endif
