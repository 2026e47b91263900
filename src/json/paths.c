/*
 * paths.c
 *	  The tree of places in a line whose values the caller wants.
 *
 * Members are found through one hash table that ignores ASCII case, so a key
 * and its other spellings share a bucket.  The allocator owns all memory.
 */
#include "json/paths.h"

static char
lower_case(char c)
{
	return (char) (c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static JsonlPath **
bucket_of(const JsonlPaths *paths, const JsonlPath *parent, const char *key,
		  size_t length)
{
	uint64_t hash = (uintptr_t) parent;

	for (size_t i = 0; i < length; i++)
		hash = hash * 31 + (unsigned char) lower_case(key[i]);
	hash *= UINT64_C(0x9E3779B97F4A7C15);
	return &paths->buckets[(hash >> 32) & (paths->bucket_count - 1)];
}

static bool
key_fits(const JsonlPath *path, const char *key)
{
	for (size_t i = 0; i < path->key_length; i++)
	{
		if (path->key[i] != (path->other_case ? lower_case(key[i]) : key[i]))
			return false;
	}
	return true;
}

static JsonlPath *
find_member(const JsonlPaths *paths, const JsonlPath *parent, const char *key,
			size_t length, bool other_case)
{
	JsonlPath *path = *bucket_of(paths, parent, key, length);

	while (path && !(path->parent == parent && path->key_length == length &&
					 path->other_case == other_case && key_fits(path, key)))
		path = path->same_bucket;
	return path;
}

static JsonlPath *
insert_path(JsonlPaths *paths, JsonlPath *parent, JsonlPath **list)
{
	JsonlPath *path =
		jsonl_allocate_zeroed(&paths->allocator, sizeof(JsonlPath));

	path->parent = parent;
	path->sibling = *list;
	*list = path;
	return path;
}

static JsonlPath *
add_member(JsonlPaths *paths, JsonlPath *parent, const char *key,
		   size_t length, bool other_case)
{
	JsonlPath **bucket = bucket_of(paths, parent, key, length);
	JsonlPath *path = find_member(paths, parent, key, length, other_case);

	if (path)
		return path;
	path = insert_path(paths, parent, &parent->members);
	path->key = key;
	path->key_length = length;
	path->other_case = other_case;
	path->same_bucket = *bucket;
	*bucket = path;
	if (length > paths->longest_key)
		paths->longest_key = length;
	return path;
}

JsonlPaths *
jsonl_paths_create(const JsonlAllocator *allocator, size_t expected_count)
{
	JsonlPaths *paths = jsonl_allocate_zeroed(allocator, sizeof(JsonlPaths));

	paths->allocator = *allocator;
	paths->slot_count = JSONL_NO_SLOT + 1;
	paths->bucket_count = 16;
	while (paths->bucket_count < expected_count * 2)
		paths->bucket_count *= 2;
	paths->buckets = jsonl_allocate_zeroed(allocator, paths->bucket_count *
														  sizeof(JsonlPath *));
	return paths;
}

JsonlPath *
jsonl_path_member(JsonlPaths *paths, JsonlPath *parent, const char *key,
				  size_t length)
{
	return add_member(paths, parent, key, length, false);
}

JsonlPath *
jsonl_path_other_case(JsonlPaths *paths, JsonlPath *parent, const char *key,
					  size_t length)
{
	return add_member(paths, parent, key, length, true);
}

JsonlPath *
jsonl_path_element(JsonlPaths *paths, JsonlPath *parent, uint32_t index)
{
	JsonlPath **link = &parent->elements;

	while (*link && (*link)->index < index)
		link = &(*link)->sibling;
	if (!*link || (*link)->index != index)
		insert_path(paths, parent, link)->index = index;
	return *link;
}

uint32_t
jsonl_path_capture(JsonlPaths *paths, JsonlPath *path)
{
	if (path->slot == JSONL_NO_SLOT)
		path->slot = paths->slot_count++;

	/* A slot on each key above lets the scanner notice that it is repeated. */
	for (JsonlPath *above = path->parent; above; above = above->parent)
	{
		above->leads_on = true;
		if (above->key && above->slot == JSONL_NO_SLOT)
			above->slot = paths->slot_count++;
	}
	return path->slot;
}

JsonlPath *
jsonl_path_find(const JsonlPaths *paths, const JsonlPath *parent,
				const char *key, size_t length)
{
	JsonlPath *path = find_member(paths, parent, key, length, false);

	return path ? path : find_member(paths, parent, key, length, true);
}

JsonlPath *
jsonl_path_next_spelling(const JsonlPaths *paths, const JsonlPath *other_case,
						 const JsonlPath *previous)
{
	JsonlPath *path = previous ?
						  previous->same_bucket :
						  *bucket_of(paths, other_case->parent,
									 other_case->key, other_case->key_length);

	while (path &&
		   !(path != other_case && path->parent == other_case->parent &&
			 path->key_length == other_case->key_length &&
			 key_fits(other_case, path->key)))
		path = path->same_bucket;
	return path;
}

uint64_t
jsonl_key_spelling(const char *key, size_t length)
{
	uint64_t spelling = 0;

	/* Only ASCII can differ, and a name has fewer than 64 such bytes. */
	for (size_t i = 0; i < length; i++)
	{
		if ((unsigned char) key[i] < 0x80)
			spelling = spelling << 1 | (lower_case(key[i]) != key[i]);
	}
	return spelling;
}
