/*
 * planted.c
 *	  One fault of each kind that the checking servers must notice.
 */
#include "postgres.h"

#include <zstd.h>

#include "fmgr.h"

#include "base/memory.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(fail_assertion);
PG_FUNCTION_INFO_V1(leak);
PG_FUNCTION_INFO_V1(overrun_arena);
PG_FUNCTION_INFO_V1(read_reset_arena);

Datum
fail_assertion(PG_FUNCTION_ARGS)
{
	Assert(PG_NARGS() > 0);
	PG_RETURN_INT32(0);
}

/* Several, as a stale pointer may keep one of them in reach. */
Datum
leak(PG_FUNCTION_ARGS)
{
	for (int i = 0; i < 10; i++)
		ZSTD_createDCtx();
	PG_RETURN_INT32(0);
}

Datum
overrun_arena(PG_FUNCTION_ARGS)
{
	JsonlArena arena;
	char *first;

	jsonl_arena_init(&arena);
	first = jsonl_arena_allocate(&arena, 16);
	jsonl_arena_allocate(&arena, 16);
	PG_RETURN_INT32(first[16]);
}

Datum
read_reset_arena(PG_FUNCTION_ARGS)
{
	JsonlArena arena;
	char *value = NULL;

	/* The second batch is in the block that is kept. */
	jsonl_arena_init(&arena);
	for (int batch = 0; batch < 2; batch++)
	{
		value = jsonl_arena_allocate(&arena, 16);
		jsonl_arena_reset(&arena);
	}
	PG_RETURN_INT32(value[0]);
}
