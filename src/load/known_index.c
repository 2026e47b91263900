/*
 * known_index.c
 *	  Finds known files by path, by inode or by how they begin.
 *
 * One hash table holds all three kinds of key.
 */
#include "postgres.h"

#include "utils/hsearch.h"

#include "input/text.h"
#include "load/known_index.h"

typedef enum KeyKind
{
	BY_PATH,
	BY_INODE,
	BY_HEAD
} KeyKind;

typedef struct Key
{
	uint64 kind;
	uint64 value;
} Key;

typedef struct Entry
{
	Key key;
	List *known;
} Entry;

struct JsonlKnownIndex
{
	HTAB *entries;
	bool has_head_of_length[JSONL_MARK_SPAN + 1];
};

static void
add(JsonlKnownIndex *index, Key key, JsonlKnownFile *known)
{
	bool found;
	Entry *entry = hash_search(index->entries, &key, HASH_ENTER, &found);

	entry->known = lappend(found ? entry->known : NIL, known);
}

static List *
find(const JsonlKnownIndex *index, Key key)
{
	Entry *entry = hash_search(index->entries, &key, HASH_FIND, NULL);

	return entry ? entry->known : NIL;
}

static Key
key_of_path(const char *path)
{
	return (Key){BY_PATH, jsonl_digest(0, path, strlen(path))};
}

JsonlKnownIndex *
jsonl_index_known_files(List *known)
{
	JsonlKnownIndex *index = palloc0(sizeof(JsonlKnownIndex));
	HASHCTL control = {.keysize = sizeof(Key),
					   .entrysize = sizeof(Entry),
					   .hcxt = CurrentMemoryContext};
	ListCell *cell;

	index->entries =
		hash_create("jsonl_fdw known files", 3L * list_length(known) + 1,
					&control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	foreach(cell, known)
	{
		JsonlKnownFile *file = lfirst(cell);

		add(index, key_of_path(file->file.path), file);
		if (file->file.state.inode != 0)
			add(index, (Key){BY_INODE, file->file.state.inode}, file);
		if (file->mark.offset == 0)
			continue;
		add(index, (Key){BY_HEAD, file->mark.head}, file);
		index->has_head_of_length[Min(file->mark.offset, JSONL_MARK_SPAN)] =
			true;
	}
	return index;
}

List *
jsonl_known_at_path(const JsonlKnownIndex *index, const char *path)
{
	return find(index, key_of_path(path));
}

List *
jsonl_known_at_inode(const JsonlKnownIndex *index, uint64 inode)
{
	return find(index, (Key){BY_INODE, inode});
}

List *
jsonl_known_with_head(const JsonlKnownIndex *index, uint64 head)
{
	return find(index, (Key){BY_HEAD, head});
}

static int
compare_offsets(const ListCell *left, const ListCell *right)
{
	uint64 a = ((const JsonlKnownFile *) lfirst(left))->mark.offset;
	uint64 b = ((const JsonlKnownFile *) lfirst(right))->mark.offset;

	return (a > b) - (a < b);
}

List *
jsonl_known_alike(const JsonlKnownIndex *index, JsonlSource *text)
{
	char head[JSONL_MARK_SPAN];
	size_t length = jsonl_read_fully(text, head, sizeof(head));
	size_t digested = 0;
	uint64 digest = 0;
	List *alike = NIL;
	ListCell *cell;

	Assert(text->position == length);
	for (size_t end = 1; end <= length; end++)
	{
		if (!index->has_head_of_length[end])
			continue;
		digest = jsonl_digest(digest, head + digested, end - digested);
		digested = end;
		foreach(cell, jsonl_known_with_head(index, digest))
		{
			JsonlKnownFile *known = lfirst(cell);

			if (!known->is_claimed && !known->is_dropped)
				alike = lappend(alike, known);
		}
	}
	list_sort(alike, compare_offsets);
	return alike;
}
