/*
 * memory.c
 *	  Memory contexts as allocators, clean-up on error, and an arena.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/memory.h"

#define FIRST_BLOCK_SIZE ((size_t) 8 * 1024)
#define GREATEST_BLOCK_SIZE ((size_t) 1024 * 1024)

static void *
resize_in_context(void *context, void *old, size_t size)
{
	return old ? repalloc_huge(old, size) :
				 MemoryContextAllocHuge(context, size);
}

JsonlAllocator
jsonl_context_allocator(MemoryContext context)
{
	return (JsonlAllocator){resize_in_context, context};
}

void
jsonl_at_context_end(MemoryContextCallbackFunction function, void *argument)
{
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));

	callback->func = function;
	callback->arg = argument;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
}

JsonlText
jsonl_padded_copy(const char *string)
{
	size_t length = strlen(string);
	char *block = palloc0(JSONL_PADDING + length + JSONL_PADDING);

	return (JsonlText){memcpy(block + JSONL_PADDING, string, length + 1),
					   length};
}

void
jsonl_arena_init(JsonlArena *arena)
{
	*arena = (JsonlArena){.owner = CurrentMemoryContext};
	arena->context = AllocSetContextCreate(arena->owner, "jsonl_fdw values",
										   ALLOCSET_DEFAULT_SIZES);
}

/* The block grows until a batch fits, so that the steady state is free. */
void
jsonl_arena_reset(JsonlArena *arena)
{
	size_t wanted = Max(arena->block_size * 4, FIRST_BLOCK_SIZE * 4);

	if (arena->overflowed && arena->block_size < GREATEST_BLOCK_SIZE)
	{
		jsonl_arena_release(arena);
		arena->block = MemoryContextAlloc(arena->owner, wanted);
		arena->block_size = wanted;
	}
	MemoryContextReset(arena->context);
	arena->overflowed = false;
	arena->next = arena->block;
	arena->end = arena->block ? arena->block + arena->block_size : NULL;
	ASAN_POISON_MEMORY_REGION(arena->block, arena->block_size);
}

void
jsonl_arena_release(JsonlArena *arena)
{
	MemoryContextReset(arena->context);
	if (arena->block)
		pfree(arena->block);
	*arena = (JsonlArena){.owner = arena->owner, .context = arena->context};
}

void
jsonl_arena_extend(JsonlArena *arena, size_t size)
{
	size = Max(size, FIRST_BLOCK_SIZE);
	arena->next = MemoryContextAllocHuge(arena->context, size);
	arena->end = arena->next + size;
	arena->overflowed = true;
	ASAN_POISON_MEMORY_REGION(arena->next, size);
}
