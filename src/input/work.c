/*
 * work.c
 *	  A scan's files, cut into units of work, and its running totals.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "input/work.h"

/* Ranges grow so that there are never many more than this. */
#define MOST_RANGES (UINT64CONST(256) * 1024)

static void
cut_into_units(JsonlWork *work, uint64 range_size)
{
	work->range_size = range_size > 0 ?
						   Max(range_size, work->stored_bytes / MOST_RANGES) :
						   PG_INT64_MAX;
	for (uint64 i = 0; i < work->file_count; i++)
	{
		uint64 size = work->files[i].identity.size;

		work->files[i].first_unit = work->unit_count;
		work->unit_count += size > 0 ? (size - 1) / work->range_size + 1 : 1;
	}
}

JsonlWork *
jsonl_work_create(MemoryContext context, List *paths, uint64 range_size)
{
	size_t size = offsetof(JsonlWork, files) +
				  list_length(paths) * sizeof(JsonlWorkFile);
	JsonlWork *work = MemoryContextAllocExtended(
		context, size, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	size_t marks_size;
	size_t paths_size = 0;
	ListCell *cell;

	foreach(cell, paths)
	{
		JsonlWorkFile *file = &work->files[work->file_count++];

		CHECK_FOR_INTERRUPTS();
		if (!lfirst(cell))
			continue;
		file->identity = jsonl_identify_file(lfirst(cell));
		work->stored_bytes += file->identity.size;
		paths_size += strlen(lfirst(cell)) + 1;
	}
	cut_into_units(work, range_size);

	marks_size = work->unit_count * sizeof(uint64);
	work = repalloc_huge(work, size + marks_size + paths_size);
	memset((char *) work + size, 0, marks_size);
	work->size = size + marks_size;
	foreach(cell, paths)
	{
		size_t length = lfirst(cell) ? strlen(lfirst(cell)) + 1 : 0;

		work->files[foreach_current_index(cell)].path_at = work->size;
		if (length > 0)
			memcpy((char *) work + work->size, lfirst(cell), length);
		work->size += length;
	}

	pg_atomic_init_u64(&work->next_unit, 0);
	pg_atomic_init_u32(&work->advice, 0);
	for (int i = 0; i < JSONL_TOTAL_COUNT; i++)
		pg_atomic_init_u64(&work->totals[i], 0);
	return work;
}

bool
jsonl_claim_unit(JsonlWork *work, JsonlUnit *unit)
{
	uint64 number = pg_atomic_fetch_add_u64(&work->next_unit, 1);
	uint64 low = 0;
	uint64 high = work->file_count;

	if (number >= work->unit_count)
		return false;
	while (high - low > 1)
	{
		uint64 middle = low + (high - low) / 2;

		if (work->files[middle].first_unit <= number)
			low = middle;
		else
			high = middle;
	}
	unit->number = number;
	unit->file = low;
	unit->start = (number - work->files[low].first_unit) * work->range_size;
	unit->stop =
		Min(unit->start + work->range_size, work->files[low].identity.size);
	return true;
}
