/*
 * memory.h
 *	  Memory contexts as allocators, clean-up on error, and an arena.
 */
#ifndef JSONL_MEMORY_H
#define JSONL_MEMORY_H

#include "json/json.h"

/*
 * Under ASan, an arena's memory is poisoned until it is reserved.  Callers
 * read the slack that they reserve but do not claim, so there a reservation is
 * kept whole, with a poisoned gap after it.  Core passes these blocks to
 * free(), which ends the poison; a server that wipes them first would trip
 * over it.
 */
#if defined(__SANITIZE_ADDRESS__) && !defined(CLOBBER_FREED_MEMORY)
#include <sanitizer/asan_interface.h>
#define JSONL_ARENA_GAP 64
#else
#define JSONL_ARENA_GAP 0
#define ASAN_POISON_MEMORY_REGION(start, size) ((void) 0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void) 0)
#endif

/* Memory for one batch of values: taking some is an addition and a test. */
typedef struct JsonlArena
{
	char *next;
	char *end;
	char *block; /* kept from batch to batch */
	size_t block_size;
	bool overflowed;
	MemoryContext owner;   /* of the block */
	MemoryContext context; /* for the batch's other allocations */
} JsonlArena;

extern JsonlAllocator jsonl_context_allocator(MemoryContext context);

/*
 * Have the current context call this when it goes, which is the only notice
 * that we get of an error.  The function must not raise one.
 */
extern void jsonl_at_context_end(MemoryContextCallbackFunction function,
								 void *argument);

/* A copy in the current context, with the padding that src/json needs. */
extern JsonlText jsonl_padded_copy(const char *string);

extern void jsonl_arena_init(JsonlArena *arena);
extern void jsonl_arena_reset(JsonlArena *arena);
extern void jsonl_arena_release(JsonlArena *arena);
extern void jsonl_arena_extend(JsonlArena *arena, size_t size);

/* Aligned room for at least "size" bytes, to be claimed by the next call. */
static inline char *
jsonl_arena_reserve(JsonlArena *arena, size_t size)
{
	size_t room = MAXALIGN(size) + JSONL_ARENA_GAP;
	char *start;

	if (unlikely(room > (size_t) (arena->end - arena->next)))
		jsonl_arena_extend(arena, room);
	start = arena->next;
	ASAN_UNPOISON_MEMORY_REGION(start, size);
	if (JSONL_ARENA_GAP > 0)
		arena->next += room;
	return start;
}

static inline void
jsonl_arena_claim(JsonlArena *arena, size_t size)
{
	if (JSONL_ARENA_GAP == 0)
		arena->next += MAXALIGN(size);
	Assert(arena->next <= arena->end);
}

static inline void *
jsonl_arena_allocate(JsonlArena *arena, size_t size)
{
	char *start = jsonl_arena_reserve(arena, size);

	jsonl_arena_claim(arena, size);
	return start;
}

/* Give back the end of an allocation, if it is still the last one. */
static inline void
jsonl_arena_shrink(JsonlArena *arena, char *start, size_t size, size_t used)
{
	if (arena->next == start + MAXALIGN(size))
		arena->next = start + MAXALIGN(used);
}

#endif
