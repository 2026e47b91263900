/*
 * plan_state.h
 *	  What plan.c and plan_shared.c both know of a plan.
 *
 *	  files    each file that any pass has listed, with its state then
 *	  wanted   the numbers of the files that this pass has listed
 *	  units    this pass's, after the earlier ones that have reported rows
 *	  queue    the numbers of the units that this pass reads, in order
 *	  names    the files' paths and tags
 *
 * These arrays hold no pointers.  They are in the plan's context, or during a
 * parallel scan in the query's shared area, where they never grow.
 */
#ifndef JSONL_PLAN_STATE_H
#define JSONL_PLAN_STATE_H

#include "base/memory.h"
#include "input/plan.h"

typedef enum Part
{
	FILES,
	WANTED,
	UNITS,
	QUEUE,
	NAMES,
	PART_COUNT
} Part;

typedef enum Stage
{
	UNLISTED, /* for this pass */
	LISTING,
	UNCHOSEN, /* only when shared: the files stay, and the units do not */
	LISTED
} Stage;

struct JsonlPlan
{
	JsonlPlanSpec spec;
	MemoryContext context;
	JsonlTally *tally;

	Stage stage;
	JsonlListing *listing;
	struct known_hash *known; /* the files by path, if listed more than once */
	uint64 stored_bytes;
	size_t files_chosen;  /* of the wanted ones, those that have their units */
	size_t earlier_units; /* sorted by place */

	/* What is in use: the private buffers' bytes, or the shared arrays. */
	char *arrays[PART_COUNT];
	size_t lengths[PART_COUNT];

	JsonlBuffer buffers[PART_COUNT];
	JsonlTally *own_tally;
	struct Shared *shared;
	dsa_area *area;
};

#define COUNT_OF(plan, part, type) ((plan)->lengths[part] / sizeof(type))

static inline size_t
tally_size(const JsonlPlan *plan)
{
	return offsetof(JsonlTally, totals) +
		   (JSONL_VALUES_NULLED + plan->spec.extra_totals) *
			   sizeof(pg_atomic_uint64);
}

/* plan.c */
extern void jsonl_plan_append(JsonlPlan *plan, Part part, const void *item,
							  size_t size);
extern void jsonl_plan_fill_queue(JsonlPlan *plan, int64 most);
extern void jsonl_plan_forget_units(JsonlPlan *plan);
extern void jsonl_plan_forget_listing(JsonlPlan *plan);

/* plan_shared.c */
extern void jsonl_plan_list_together(JsonlPlan *plan);

#endif
