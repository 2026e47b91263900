/*
 * hashing.h
 *	  Hashes values by their bytes.
 */
#ifndef JSONL_HASHING_H
#define JSONL_HASHING_H

#include "base/compat.h"
#include "json/json.h"

/* Of a value that is passed by reference, where the type has this length. */
static inline JsonlText
jsonl_bytes_of(Datum value, int length)
{
	const char *start = DatumGetPointer(value);

	Assert(length != -1 ||
		   !(VARATT_IS_EXTERNAL(start) || VARATT_IS_COMPRESSED(start)));
	if (length == -1)
		return (JsonlText){VARDATA_ANY(start), VARSIZE_ANY_EXHDR(start)};
	return (JsonlText){start, length > 0 ? (size_t) length : strlen(start)};
}

static inline uint64
jsonl_mix(uint64 hash, uint64 word)
{
	hash = (hash ^ word) * JSONL_HASH_MIXER;
	return hash ^ hash >> 32;
}

static inline uint64
jsonl_hash_bytes(JsonlText bytes)
{
	uint64 hash = bytes.length;
	uint64 last = 0;

	for (size_t at = 0; at + 8 < bytes.length; at += 8)
		hash = jsonl_mix(hash, jsonl_load_word(bytes.start + at));
	if (bytes.length >= 8)
		last = jsonl_load_word(bytes.start + bytes.length - 8);
	for (size_t at = 0; bytes.length < 8 && at < bytes.length; at++)
		last = last << 8 | (unsigned char) bytes.start[at];
	return jsonl_mix(hash, last * JSONL_HASH_MIXER);
}

#endif
