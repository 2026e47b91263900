/*
 * support.c
 *	  Failing, and memory, for the property tests and the fuzz targets.
 *
 * Each block is malloc's own, so that a sanitizer sees its ends.
 */
#include "support.h"

#define MOST_BYTES_SHOWN 4000

static void **blocks;
static size_t block_count;
static size_t block_capacity;

void
fail_test(const char *file, int line, const char *condition, JsonlText input)
{
	fprintf(stderr, "%s:%d: %s is false for:\n", file, line, condition);
	for (size_t i = 0; i < input.length && i < MOST_BYTES_SHOWN; i++)
	{
		unsigned char c = input.start[i];

		fprintf(stderr, c >= ' ' && c < 0x7F ? "%c" : "<%02X>", c);
	}
	fputc('\n', stderr);
	abort();
}

void *
allocate(size_t size)
{
	if (block_count == block_capacity)
	{
		block_capacity = block_capacity * 2 + 64;
		blocks = realloc(blocks, block_capacity * sizeof(void *));
	}
	return blocks[block_count++] = memset(malloc(size), 0xA5, size);
}

static void *
resize(void *owner, void *old, size_t size)
{
	size_t i = block_count - 1;

	if (!old)
		return allocate(size);
	while (blocks[i] != old)
		i--;
	return blocks[i] = realloc(old, size);
}

const JsonlAllocator test_allocator = {resize, NULL};

void
free_all(void)
{
	while (block_count > 0)
		free(blocks[--block_count]);
}

JsonlText
padded_copy(JsonlText text, char filler)
{
	size_t size = JSONL_PADDING + text.length + JSONL_PADDING;
	char *block = memset(allocate(size), filler, size);

	memcpy(block + JSONL_PADDING, text.start, text.length);
	return (JsonlText){block + JSONL_PADDING, text.length};
}

char *
terminated_copy(JsonlText text)
{
	char *copy = memcpy(allocate(text.length + 1), text.start, text.length);

	copy[text.length] = '\0';
	return copy;
}

char
misleading_byte(unsigned choice)
{
	static const char bytes[] = "\"\\9 }e\n\x80\xF0";

	return bytes[choice % sizeof(bytes)];
}

bool
same_text(JsonlText a, JsonlText b)
{
	return a.length == b.length &&
		   (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}
