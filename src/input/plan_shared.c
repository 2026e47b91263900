/*
 * plan_shared.c
 *	  Shares a plan among the processes of a parallel scan.
 *
 * One process makes each pass's arrays in its own memory, and then copies them
 * to the query's shared area.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/condition_variable.h"
#include "utils/wait_event.h"

#include "input/plan_state.h"

/* A JsonlTally follows it. */
typedef struct Shared
{
	pg_atomic_uint32 stage;
	ConditionVariable listed;
	dsa_pointer arrays;
	size_t lengths[PART_COUNT];
} Shared;

static void
use_shared_arrays(JsonlPlan *plan)
{
	char *at = dsa_get_address(plan->area, plan->shared->arrays);

	for (Part part = 0; part < PART_COUNT; part++)
	{
		plan->arrays[part] = at;
		plan->lengths[part] = plan->shared->lengths[part];
		at += MAXALIGN(plan->lengths[part]);
	}
	plan->files_chosen = COUNT_OF(plan, WANTED, uint32);
}

static void
copy_shared_arrays(JsonlPlan *plan)
{
	if (!DsaPointerIsValid(plan->shared->arrays))
		return;
	use_shared_arrays(plan);
	for (Part part = 0; part < PART_COUNT; part++)
	{
		const char *array = plan->arrays[part];

		plan->arrays[part] = plan->buffers[part].bytes;
		plan->lengths[part] = 0;
		jsonl_plan_append(plan, part, array, plan->shared->lengths[part]);
	}
}

static void
publish_arrays(JsonlPlan *plan)
{
	Shared *shared = plan->shared;
	size_t size = 1;

	if (DsaPointerIsValid(shared->arrays))
		dsa_free(plan->area, shared->arrays);
	for (Part part = 0; part < PART_COUNT; part++)
		size += MAXALIGN(shared->lengths[part] = plan->lengths[part]);
	shared->arrays = dsa_allocate_extended(plan->area, size, DSA_ALLOC_HUGE);
	use_shared_arrays(plan);
	for (Part part = 0; part < PART_COUNT; part++)
	{
		if (plan->lengths[part] > 0)
			memcpy(plan->arrays[part], plan->buffers[part].bytes,
				   plan->lengths[part]);
	}
}

/* If the process that lists fails, so does the query, which ends the wait. */
void
jsonl_plan_list_together(JsonlPlan *plan)
{
	Shared *shared = plan->shared;
	uint32 stage = pg_atomic_read_u32(&shared->stage);

	if ((stage == UNLISTED || stage == UNCHOSEN) &&
		pg_atomic_compare_exchange_u32(&shared->stage, &stage, LISTING))
	{
		copy_shared_arrays(plan);
		jsonl_plan_forget_units(plan);
		plan->stage = stage == UNCHOSEN ? LISTED : UNLISTED;
		jsonl_plan_fill_queue(plan, PG_INT64_MAX);
		publish_arrays(plan);
		pg_atomic_exchange_u32(&shared->stage, LISTED);
		ConditionVariableBroadcast(&shared->listed);
	}
	while (pg_atomic_fetch_or_u32(&shared->stage, 0) != LISTED)
		ConditionVariableSleep(&shared->listed, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
	use_shared_arrays(plan);
	plan->stage = LISTED;
}

size_t
jsonl_plan_shared_size(const JsonlPlan *plan)
{
	return MAXALIGN(sizeof(Shared)) + tally_size(plan);
}

void
jsonl_plan_attach(JsonlPlan *plan, void *memory, dsa_area *area)
{
	plan->shared = memory;
	plan->area = area;
	plan->tally = (JsonlTally *) ((char *) memory + MAXALIGN(sizeof(Shared)));
	jsonl_plan_forget_listing(plan);
}

/* An earlier Gather may have left us files, and rows that were reported. */
void
jsonl_plan_share(JsonlPlan *plan, void *memory, dsa_area *area)
{
	Shared *shared = memory;
	bool is_listed = plan->stage == LISTED;

	/* With no shared memory to be had, there are no workers either. */
	if (!area)
		return;
	jsonl_plan_attach(plan, memory, area);
	memcpy(plan->tally, plan->own_tally, tally_size(plan));
	pg_atomic_init_u32(&shared->stage, is_listed ? LISTED : UNLISTED);
	ConditionVariableInit(&shared->listed);
	shared->arrays = InvalidDsaPointer;
	if (is_listed || plan->lengths[FILES] > 0)
		publish_arrays(plan);
	jsonl_plan_rewind_shared(plan);
}

void
jsonl_plan_rewind_shared(JsonlPlan *plan)
{
	if (!plan->shared)
		return;
	pg_atomic_write_u64(&plan->tally->units_claimed, 0);
	if (plan->spec.verdicts_vary)
		pg_atomic_write_u32(&plan->shared->stage, UNLISTED);
	else if (plan->spec.chooser.choose &&
			 pg_atomic_read_u32(&plan->shared->stage) == LISTED)
		pg_atomic_write_u32(&plan->shared->stage, UNCHOSEN);
}

/* Workers may still run, and one of them may be replacing the arrays. */
void
jsonl_plan_withdraw(JsonlPlan *plan)
{
	if (!plan->shared)
		return;
	plan->stage = pg_atomic_fetch_or_u32(&plan->shared->stage, 0) == LISTED ?
					  LISTED :
					  UNLISTED;
	if (plan->stage == LISTED)
		copy_shared_arrays(plan);
	else
	{
		plan->known = NULL;
		for (Part part = 0; part < PART_COUNT; part++)
		{
			plan->arrays[part] = plan->buffers[part].bytes;
			plan->lengths[part] = 0;
		}
	}
	plan->tally = memcpy(plan->own_tally, plan->tally, tally_size(plan));
	plan->shared = NULL;
}
