/*
 * bloom.h
 *	  Split-block Bloom filters.
 *
 * A filter is an array of buckets.  A hash's upper half picks one, and sets a
 * bit in each of its words.  So the hash's first bits also tell in which part
 * of a filter its bucket lies, whatever the filter's size.
 */
#ifndef JSONL_BLOOM_H
#define JSONL_BLOOM_H

#include "base/hashing.h"
#include "row/filter.h"

#define JSONL_BUCKET_WORDS 8
#define JSONL_BUCKET_SIZE (JSONL_BUCKET_WORDS * sizeof(uint32))

/* A filter of at least so many buckets has a multiple of them. */
#define JSONL_STRIPES 16

static inline uint64
jsonl_scramble(uint64 bits)
{
	bits = (bits ^ bits >> 31) * JSONL_HASH_MIXER;
	bits = (bits ^ bits >> 29) * UINT64CONST(0xD6E8FEB86659FD93);
	return bits ^ bits >> 32;
}

/* Of a whole number of any width, or of a value's bytes.  Never 0. */
static inline uint64
jsonl_bloom_hash(Oid type, int length, Datum value)
{
	if (jsonl_is_integer_type(type))
		return jsonl_scramble(jsonl_sign_extended(type, value)) | 1;
	return jsonl_scramble(jsonl_hash_bytes(jsonl_bytes_of(value, length))) | 1;
}

static inline size_t
jsonl_bucket_of(uint64 hash, uint32 buckets)
{
	return (hash >> 32) * buckets >> 32;
}

/* Filters are stored unaligned, so they are handled as bytes. */
#define JSONL_BYTE_IN_BUCKET(bits, word)                                      \
	((word) * sizeof(uint32) + ((bits) >> 5 * (word) &3))
#define JSONL_BIT_IN_BUCKET(bits, word) (1 << ((bits) >> (5 * (word) + 2) & 7))

static inline void
jsonl_add_to_bucket(uint8 *bucket, uint64 hash)
{
	uint64 bits = jsonl_scramble(hash);

	for (int word = 0; word < JSONL_BUCKET_WORDS; word++)
		bucket[JSONL_BYTE_IN_BUCKET(bits, word)] |=
			JSONL_BIT_IN_BUCKET(bits, word);
}

static inline bool
jsonl_bucket_may_hold(const uint8 *bucket, uint64 hash)
{
	uint64 bits = jsonl_scramble(hash);

	for (int word = 0; word < JSONL_BUCKET_WORDS; word++)
	{
		if (!(bucket[JSONL_BYTE_IN_BUCKET(bits, word)] &
			  JSONL_BIT_IN_BUCKET(bits, word)))
			return false;
	}
	return true;
}

#endif
