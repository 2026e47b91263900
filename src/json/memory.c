/*
 * memory.c
 *	  Zeroed blocks and padded buffers, from the caller's allocator.
 */
#include "json/json.h"

void *
jsonl_allocate_zeroed(const JsonlAllocator *allocator, size_t size)
{
	return memset(allocator->resize(allocator->owner, NULL, size), 0, size);
}

/* Make room for "capacity" bytes, keeping the contents. */
void
jsonl_buffer_reserve(JsonlBuffer *buffer, const JsonlAllocator *allocator,
					 size_t capacity)
{
	char *block = buffer->bytes ? buffer->bytes - JSONL_PADDING : NULL;

	if (block && capacity <= buffer->capacity)
		return;
	if (capacity < buffer->capacity * 2)
		capacity = buffer->capacity * 2;
	block = allocator->resize(allocator->owner, block,
							  JSONL_PADDING + capacity + JSONL_PADDING);
	memset(block, 0, JSONL_PADDING);
	buffer->bytes = block + JSONL_PADDING;
	buffer->capacity = capacity;
}
