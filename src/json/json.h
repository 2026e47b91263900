/*
 * json.h
 *	  The few types that all of src/json shares.
 *
 * Nothing in this folder includes a PostgreSQL header or raises an error, so
 * that it can be property-tested and fuzzed without a server.
 */
#ifndef JSONL_JSON_H
#define JSONL_JSON_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define JSONL_LIKELY(condition) __builtin_expect((condition) != 0, 1)
#define JSONL_UNLIKELY(condition) __builtin_expect((condition) != 0, 0)
#define JSONL_INLINE static inline __attribute__((always_inline))

/* On in the property tests, and for a server that has assertions itself. */
#ifdef JSONL_ASSERTIONS
#define JSONL_ASSERT(condition) assert(condition)
#else
#define JSONL_ASSERT(condition) ((void) 0)
#endif

#define JSONL_MAX_DEPTH 1000

/*
 * Text is read in whole words and vectors, so every buffer given to this
 * folder has this many readable bytes before and after its contents.
 */
#define JSONL_PADDING 192

/* A piece of JSON as written: a string has its quotes and escapes. */
typedef struct JsonlText
{
	const char *start;
	size_t length;
} JsonlText;

/*
 * The owner of all memory.  resize() acts as realloc() does but never returns
 * NULL; it may longjmp.  The owner frees everything at once.
 */
typedef struct JsonlAllocator
{
	void *(*resize)(void *owner, void *old, size_t size);
	void *owner;
} JsonlAllocator;

/* A growing buffer that keeps JSONL_PADDING around "bytes". */
typedef struct JsonlBuffer
{
	char *bytes;
	size_t capacity;
} JsonlBuffer;

/* Where a value that may span lines lies in its chunk and in its stream. */
typedef struct JsonlDocumentValue
{
	uint32_t end; /* position of the LF that follows it in the chunk */
	uint64_t line;
	uint64_t offset;
	int64_t index; /* in the innermost array that was opened for it, or -1 */
} JsonlDocumentValue;

/*
 * Whole lines, each ending in LF.  With "values", those mark the ends
 * instead, and any other LF is white space.
 */
typedef struct JsonlChunk
{
	const char *text;
	size_t length;
	const JsonlDocumentValue *values;
	uint64_t offset; /* in its stream, if it has no "values" */
	uint64_t filler; /* left out of its first line, just before "offset" */
	bool is_cut;	 /* its last line is the start of an overlong one */
} JsonlChunk;

extern void *jsonl_allocate_zeroed(const JsonlAllocator *allocator,
								   size_t size);
extern void jsonl_buffer_reserve(JsonlBuffer *buffer,
								 const JsonlAllocator *allocator,
								 size_t capacity);

/* Eight bytes, the first one lowest. */
JSONL_INLINE uint64_t
jsonl_load_word(const void *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	return word;
}

/* A vector that every 64-bit processor has, for code outside the variants. */
typedef signed char JsonlLanes __attribute__((vector_size(16)));

JSONL_INLINE JsonlLanes
jsonl_load_lanes(const char *bytes)
{
	JsonlLanes lanes;

	memcpy(&lanes, bytes, sizeof(lanes));
	return lanes;
}

/* The first lane in which a comparison held, or 16. */
JSONL_INLINE size_t
jsonl_first_lane(JsonlLanes matches)
{
#ifdef __SSE2__
	return (unsigned) __builtin_ctz(_mm_movemask_epi8((__m128i) matches) |
									1 << 16);
#else
	uint64_t low = jsonl_load_word(&matches);
	uint64_t high = jsonl_load_word((const char *) &matches + 8);

	return low	? __builtin_ctzll(low) / 8 :
		   high ? 8 + __builtin_ctzll(high) / 8 :
				  16;
#endif
}

/* Whether the first and the last "size" of these bytes are the same. */
JSONL_INLINE bool
jsonl_same_ends(const char *left, const char *right, size_t length,
				size_t size)
{
	return (memcmp(left, right, size) == 0) &
		   (memcmp(left + length - size, right + length - size, size) == 0);
}

/* The lengths of most names and ids make no call. */
JSONL_INLINE bool
jsonl_same_bytes(JsonlText left, JsonlText right)
{
	if (left.length != right.length)
		return false;
	if (left.length < 4 || left.length > 32)
		return memcmp(left.start, right.start, left.length) == 0;
	if (left.length < 8)
		return jsonl_same_ends(left.start, right.start, left.length, 4);
	if (left.length < 16)
		return jsonl_same_ends(left.start, right.start, left.length, 8);
	return jsonl_same_ends(left.start, right.start, left.length, 16);
}

/* The shorter comes first. */
static inline int
jsonl_order_texts(JsonlText left, JsonlText right)
{
	if (left.length != right.length)
		return left.length < right.length ? -1 : 1;
	return memcmp(left.start, right.start, left.length);
}

/* 2^64 divided by the golden ratio. */
#define JSONL_HASH_MIXER UINT64_C(0x9E3779B97F4A7C15)

#define JSONL_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

JSONL_INLINE bool
jsonl_is_digit(char c)
{
	return (unsigned char) (c - '0') <= 9;
}

JSONL_INLINE bool
jsonl_is_space(char c)
{
	return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

JSONL_INLINE bool
jsonl_is_byte_order_mark(const char *text)
{
	return memcmp(text, "\xEF\xBB\xBF", 3) == 0;
}

/*
 * What may stand before a line or a value in any amount: the NULs of a hole in
 * a file, and the record separator of RFC 7464.
 */
JSONL_INLINE bool
jsonl_is_filler(char c)
{
	return c == '\0' || c == '\x1E';
}

JSONL_INLINE size_t
jsonl_filler_length(const char *text, size_t length)
{
	size_t at = 0;

	while (at + 8 <= length && jsonl_load_word(text + at) == 0)
		at += 8;
	while (at < length && jsonl_is_filler(text[at]))
		at++;
	return at;
}

/* The filler and the byte order mark at the start of a line. */
JSONL_INLINE size_t
jsonl_lead_in_length(const char *line, size_t length)
{
	size_t at = jsonl_filler_length(line, length);

	if (length - at < 3 || !jsonl_is_byte_order_mark(line + at))
		return at;
	at += 3;
	return at + jsonl_filler_length(line + at, length - at);
}

#endif
