/*
 * mark.c
 *	  Tells whether a file still starts with what was once read from it.
 *
 * A digest is ISA-L's CRC-64.  Nothing here keeps any memory.
 */
#include "postgres.h"

#include <isa-l/crc64.h>

#include "input/mark.h"

#define BLOCK_SIZE ((size_t) 32 * 1024)

uint64
jsonl_digest(uint64 earlier, const char *bytes, size_t length)
{
	return crc64_ecma_refl(earlier, (const unsigned char *) bytes, length);
}

bool
jsonl_digest_to(JsonlSource *source, uint64 stop, uint64 *digest)
{
	char block[BLOCK_SIZE];

	source->seek(source, source->position, stop);
	while (source->position < stop)
	{
		size_t count = source->read(source, block,
									Min(BLOCK_SIZE, stop - source->position));

		if (count == 0)
			return false;
		*digest = jsonl_digest(*digest, block, count);
	}
	return true;
}

/* Of the span that ends there.  What is missing makes it differ. */
static uint64
digest_before(JsonlSource *source, uint64 offset)
{
	uint64 digest = 0;

	source->seek(source, offset - Min(offset, JSONL_MARK_SPAN), offset);
	return jsonl_digest_to(source, offset, &digest) ? digest : ~digest;
}

/* The source is likely to be near the offset, so that end comes first. */
JsonlMark
jsonl_mark_at(JsonlSource *source, uint64 offset)
{
	JsonlMark mark = {offset, .tail = digest_before(source, offset)};

	mark.head = offset > JSONL_MARK_SPAN ?
					digest_before(source, JSONL_MARK_SPAN) :
					mark.tail;
	return mark;
}

bool
jsonl_has_mark(JsonlSource *source, const JsonlMark *mark)
{
	return (mark->offset <= JSONL_MARK_SPAN ||
			digest_before(source, JSONL_MARK_SPAN) == mark->head) &&
		   digest_before(source, mark->offset) == mark->tail;
}
