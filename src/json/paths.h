/*
 * paths.h
 *	  The tree of places in a line whose values the caller wants.
 */
#ifndef JSONL_PATHS_H
#define JSONL_PATHS_H

#include "json/json.h"

/* The slot that takes the values nobody wants, which saves a branch. */
#define JSONL_NO_SLOT 0

typedef enum JsonlPathStepKind
{
	JSONL_TO_MEMBER,
	JSONL_TO_ELEMENT,
	JSONL_TO_EACH, /* takes any value but an array or null as one element */
	JSONL_TO_LAST
} JsonlPathStepKind;

typedef struct JsonlPathStep
{
	JsonlPathStepKind kind;
	JsonlText key; /* unescaped UTF-8 */
	uint32_t index;
} JsonlPathStep;

typedef struct JsonlPathSteps
{
	const JsonlPathStep *steps;
	int count;
} JsonlPathSteps;

/* How nearly a key spells a name, best first. */
typedef enum JsonlKeyMatch
{
	JSONL_MATCH_EXACT,
	JSONL_MATCH_CASE,		/* but for ASCII case */
	JSONL_MATCH_SEPARATORS, /* and for _, - and space between words */
	JSONL_MATCH_NONE
} JsonlKeyMatch;

/* Tells apart the keys that match one path loosely.  0 is the exact key. */
typedef uint64_t JsonlSpelling;

#define JSONL_SPELLING_MATCH(spelling) ((JsonlKeyMatch) ((spelling) >> 62))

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
	JsonlKeyMatch loosest;	/* of the keys that it may take */
	bool has_reader;		/* the caller's note: a column reads this value */
	bool is_only_narrowed;	/* another: its value need not be an object */
	bool was_met;			/* the scanner has given it a key */
	bool leads_on;			/* a path below it has a slot */
	uint32_t slot;			/* where the scanner puts its span */
	JsonlSpelling spelling; /* of the last key that it took */
	struct JsonlStep *step; /* the scanner's way here, when it has no other */
} JsonlPath;

typedef struct JsonlPaths
{
	JsonlAllocator allocator;
	JsonlPath root;
	JsonlPath **buckets;
	size_t bucket_count;
	size_t longest_key; /* that any path takes */
	uint32_t slot_count;

	/*
	 * If set, the scanner tells it of each key that no path takes, at least
	 * once.  The key is as written, and neither it nor the value is checked.
	 */
	void (*on_unread_key)(void *argument, const JsonlPath *parent,
						  JsonlText key, const char *value);
	void *argument;
} JsonlPaths;

extern JsonlPaths *jsonl_paths_create(const JsonlAllocator *allocator,
									  size_t expected_count);

/* These find the path or add it.  The key must outlive the tree. */
extern JsonlPath *jsonl_path_member(JsonlPaths *paths, JsonlPath *parent,
									const char *key, size_t length);
extern JsonlPath *jsonl_path_element(JsonlPaths *paths, JsonlPath *parent,
									 uint32_t index);

/* Whether the step leads to the same place in every line. */
static inline bool
jsonl_step_has_path(const JsonlPathStep *step)
{
	return step->kind == JSONL_TO_MEMBER || step->kind == JSONL_TO_ELEMENT;
}

extern JsonlPath *jsonl_path_for_step(JsonlPaths *paths, JsonlPath *parent,
									  const JsonlPathStep *step);

/* The top of a second tree with the same slots, for revisiting a value. */
extern JsonlPath *jsonl_path_apart(JsonlPaths *paths);

/*
 * A loose path takes the keys that match "key" no worse than "loosest", and
 * have no stricter path.  Of several in one object it keeps the best match.
 */
extern JsonlPath *jsonl_path_loose(JsonlPaths *paths, JsonlPath *parent,
								   JsonlText key, JsonlKeyMatch loosest);

/* Have the scanner record the path's value, and return its slot. */
extern uint32_t jsonl_path_capture(JsonlPaths *paths, JsonlPath *path);

/* The strictest path that takes this key, or NULL. */
extern JsonlPath *jsonl_path_find(const JsonlPaths *paths,
								  const JsonlPath *parent, const char *key,
								  size_t length);

/* After "previous", or first if NULL, a sibling whose key matches at all. */
extern JsonlPath *jsonl_path_next_alike(const JsonlPaths *paths,
										const JsonlPath *path,
										const JsonlPath *previous);

extern JsonlKeyMatch jsonl_match_key(JsonlText name, JsonlText key);
extern JsonlSpelling jsonl_key_spelling(const JsonlPath *path, JsonlText key);

static inline JsonlText
jsonl_path_key(const JsonlPath *path)
{
	return (JsonlText){path->key, path->key_length};
}

#endif
