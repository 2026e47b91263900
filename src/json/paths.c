/*
 * paths.c
 *	  The tree of places in a line whose values the caller wants.
 *
 * Members are found through one hash table that ignores ASCII case and
 * separators, so a key and its other spellings share a bucket.  The allocator
 * owns all memory.
 */
#include "json/paths.h"

/* As in "a - b".  A limit lets long keys be passed over unread. */
#define LONGEST_SEPARATOR 3

static char
lower_case(char c)
{
	return (char) (c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static bool
is_separator(char c)
{
	return c == '_' || c == '-' || c == ' ';
}

static bool
is_in_word(char c)
{
	return (unsigned char) c >= 0x80 || jsonl_is_digit(c) ||
		   (lower_case(c) >= 'a' && lower_case(c) <= 'z');
}

/*
 * Take a key's next byte in lower case, passing a separator between words.
 * Digits have no capitals to show where it was, so "1-12" is not "11-2".
 */
static char
take_folded(JsonlText key, size_t *at)
{
	size_t start = *at;
	size_t end = start;

	while (end + 1 < key.length && end - start < LONGEST_SEPARATOR &&
		   is_separator(key.start[end]))
		end++;
	if (end > start && start > 0 && is_in_word(key.start[start - 1]) &&
		is_in_word(key.start[end]))
	{
		*at = end;
		if (jsonl_is_digit(key.start[start - 1]) &&
			jsonl_is_digit(key.start[end]))
			return '_';
	}
	return lower_case(key.start[(*at)++]);
}

JsonlKeyMatch
jsonl_match_key(JsonlText name, JsonlText key)
{
	size_t in_name = 0;
	size_t in_key = 0;

	if (name.length == key.length)
	{
		size_t at = 0;

		if (memcmp(name.start, key.start, key.length) == 0)
			return JSONL_MATCH_EXACT;
		while (at < key.length &&
			   lower_case(name.start[at]) == lower_case(key.start[at]))
			at++;
		if (at == key.length)
			return JSONL_MATCH_CASE;
	}
	while (in_name < name.length && in_key < key.length)
	{
		if (take_folded(name, &in_name) != take_folded(key, &in_key))
			return JSONL_MATCH_NONE;
	}
	return in_name == name.length && in_key == key.length ?
			   JSONL_MATCH_SEPARATORS :
			   JSONL_MATCH_NONE;
}

JsonlSpelling
jsonl_key_spelling(const JsonlPath *path, JsonlText key)
{
	uint64_t hash = 0;

	if (path->loosest == JSONL_MATCH_EXACT)
		return 0;
	for (size_t i = 0; i < key.length; i++)
	{
		hash = (hash + (unsigned char) key.start[i]) * JSONL_HASH_MIXER;
		hash ^= hash >> 32;
	}
	return (uint64_t) jsonl_match_key(jsonl_path_key(path), key) << 62 |
		   hash >> 2;
}

static JsonlPath **
bucket_of(const JsonlPaths *paths, const JsonlPath *parent, JsonlText key)
{
	uint64_t hash = (uintptr_t) parent;

	for (size_t i = 0; i < key.length; i++)
	{
		if (!is_separator(key.start[i]))
			hash = hash * 31 + (key.start[i] | 0x20);
	}
	hash *= JSONL_HASH_MIXER;
	return &paths->buckets[(hash >> 32) & (paths->bucket_count - 1)];
}

static bool
takes_key(const JsonlPath *path, const JsonlPath *parent, JsonlText key)
{
	if (path->parent != parent || (path->loosest < JSONL_MATCH_SEPARATORS &&
								   path->key_length != key.length))
		return false;
	return jsonl_match_key(jsonl_path_key(path), key) <= path->loosest;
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

JsonlPath *
jsonl_path_loose(JsonlPaths *paths, JsonlPath *parent, JsonlText key,
				 JsonlKeyMatch loosest)
{
	JsonlPath **bucket = bucket_of(paths, parent, key);
	size_t longest = loosest == JSONL_MATCH_SEPARATORS ?
						 key.length * (1 + LONGEST_SEPARATOR) :
						 key.length;
	JsonlPath *path;

	JSONL_ASSERT(loosest != JSONL_MATCH_NONE);
	for (path = *bucket; path; path = path->same_bucket)
	{
		if (path->loosest == loosest && takes_key(path, parent, key))
			return path;
	}
	path = insert_path(paths, parent, &parent->members);
	path->key = key.start;
	path->key_length = key.length;
	path->loosest = loosest;
	path->same_bucket = *bucket;
	*bucket = path;
	if (longest > paths->longest_key)
		paths->longest_key = longest;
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
	return jsonl_path_loose(paths, parent, (JsonlText){key, length},
							JSONL_MATCH_EXACT);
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

JsonlPath *
jsonl_path_for_step(JsonlPaths *paths, JsonlPath *parent,
					const JsonlPathStep *step)
{
	JSONL_ASSERT(jsonl_step_has_path(step));
	if (step->kind == JSONL_TO_ELEMENT)
		return jsonl_path_element(paths, parent, step->index);
	return jsonl_path_loose(paths, parent, step->key, JSONL_MATCH_EXACT);
}

JsonlPath *
jsonl_path_apart(JsonlPaths *paths)
{
	return jsonl_allocate_zeroed(&paths->allocator, sizeof(JsonlPath));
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
	JsonlText text = {key, length};
	JsonlPath *best = NULL;

	for (JsonlPath *path = *bucket_of(paths, parent, text); path;
		 path = path->same_bucket)
	{
		if ((!best || path->loosest < best->loosest) &&
			takes_key(path, parent, text))
			best = path;
	}
	return best;
}

JsonlPath *
jsonl_path_next_alike(const JsonlPaths *paths, const JsonlPath *path,
					  const JsonlPath *previous)
{
	JsonlText key = jsonl_path_key(path);
	JsonlPath *next = previous ? previous->same_bucket :
								 *bucket_of(paths, path->parent, key);

	while (next &&
		   (next == path || next->parent != path->parent ||
			jsonl_match_key(key, jsonl_path_key(next)) == JSONL_MATCH_NONE))
		next = next->same_bucket;
	return next;
}
