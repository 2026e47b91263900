/*
 * groups.h
 *	  A hash table from keys to zeroed states.
 */
#ifndef JSONL_EXEC_GROUPS_H
#define JSONL_EXEC_GROUPS_H

#include "exec/functions.h"

typedef struct JsonlGroups
{
	MemoryContext context; /* of the groups, and of what they point to */
	List *keys;			   /* JsonlTerms */
	int state_count;	   /* for each group */
	uint32 count;
	uint32 capacity;
	JsonlPartial *states;
	struct JsonlKeyCell *cells;
	Datum *key_values;
	struct JsonlBucket *buckets;

	/* For the batch. */
	JsonlVector *vectors;
	struct JsonlKeyCell *row_cells;
	uint32 places[JSONL_BATCH_LINES];
} JsonlGroups;

extern void jsonl_groups_init(JsonlGroups *groups, List *keys,
							  int state_count);
extern void jsonl_groups_reset(JsonlGroups *groups);

/*
 * Where in "states" each row's group starts; NULL if there are no keys.  Large
 * keys cut the batch short.
 */
extern const uint32 *jsonl_groups_find(JsonlGroups *groups, JsonlBatch *batch);
extern Datum jsonl_group_key(const JsonlGroups *groups, uint32 group, int key,
							 bool *isnull);

#endif
