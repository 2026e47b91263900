/*
 * paths.h
 *	  The tree of places in a line whose values the caller wants.
 */
#ifndef JSONL_PATHS_H
#define JSONL_PATHS_H

#include "json/json.h"

/* The slot that takes the values nobody wants, which saves a branch. */
#define JSONL_NO_SLOT 0

typedef struct JsonlPath
{
	struct JsonlPath *parent;
	struct JsonlPath *members;
	struct JsonlPath *elements; /* in order of index */
	struct JsonlPath *sibling;
	struct JsonlPath *same_bucket;
	const char *key; /* unescaped UTF-8; NULL for an element */
	size_t key_length;
	uint32_t index;
	bool other_case;   /* stands for the key's spellings that have no path */
	bool has_reader;   /* the caller's note that a column reads this value */
	bool leads_on;	   /* a path below it has a slot */
	uint32_t slot;	   /* where the scanner puts its span */
	uint64_t spelling; /* of the last key that other_case matched */
	struct JsonlStep *step; /* the scanner's way here, when it has no other */
} JsonlPath;

typedef struct JsonlPaths
{
	JsonlAllocator allocator;
	JsonlPath root;
	JsonlPath **buckets;
	size_t bucket_count;
	size_t longest_key;
	uint32_t slot_count;
} JsonlPaths;

extern JsonlPaths *jsonl_paths_create(const JsonlAllocator *allocator,
									  size_t expected_count);

/* These three find the path or add it.  The key must outlive the tree. */
extern JsonlPath *jsonl_path_member(JsonlPaths *paths, JsonlPath *parent,
									const char *key, size_t length);
extern JsonlPath *jsonl_path_element(JsonlPaths *paths, JsonlPath *parent,
									 uint32_t index);

/* "key" has no ASCII capitals and at most 64 ASCII bytes. */
extern JsonlPath *jsonl_path_other_case(JsonlPaths *paths, JsonlPath *parent,
										const char *key, size_t length);

/* Have the scanner record the path's value, and return its slot. */
extern uint32_t jsonl_path_capture(JsonlPaths *paths, JsonlPath *path);

/* The member with this key, else the other_case path that fits, else NULL. */
extern JsonlPath *jsonl_path_find(const JsonlPaths *paths,
								  const JsonlPath *parent, const char *key,
								  size_t length);

/* After "previous", or first if NULL, a member that other_case would fit. */
extern JsonlPath *jsonl_path_next_spelling(const JsonlPaths *paths,
										   const JsonlPath *other_case,
										   const JsonlPath *previous);

/* A bit for each ASCII byte of the key, set for the capitals. */
extern uint64_t jsonl_key_spelling(const char *key, size_t length);

#endif
