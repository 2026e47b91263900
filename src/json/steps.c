/*
 * steps.c
 *	  Parses the steps that the scanner failed to guess, and learns them.
 *
 * A learned step belongs to one parent, which fixes both its grammar and the
 * path of its value.  Maps with endless keys would make endless steps, so
 * learning stops at a budget; past it, keys are parsed each time they occur.
 * The allocator of the path tree owns all memory.
 */
#include "json/scanner_state.h"
#include "json/strings.h"

#define MOST_STEPS 16384
#define MOST_TOP_LEVEL_STEPS 8192
#define MOST_NESTED_STEPS 192

/* Longer than any comparison can confirm. */
#define NEVER_MATCHES (JSONL_STEP_BYTES + 1)

/* An escape takes at most this many bytes for each one that it stands for. */
#define ESCAPE_GROWTH 6

static void
aim_step(JsonlStep *step, JsonlPath *path)
{
	if (!path ||
		(path->parent && path->slot == JSONL_NO_SLOT && !path->leads_on))
		return;
	step->path = path;
	step->slot = path->slot;
	step->watched =
		path->key && (path->leads_on || path->loosest != JSONL_MATCH_EXACT);
}

static JsonlStep *
new_step(JsonlScanner *scanner, JsonlPath *path)
{
	JsonlStep *step =
		jsonl_allocate_zeroed(&scanner->paths->allocator, sizeof(JsonlStep));
	JsonlStep *no_guess = scanner->unknown ? scanner->unknown : step;

	step->length = NEVER_MATCHES;
	step->after = step->inside = (JsonlGuesses){no_guess, no_guess, 0};
	aim_step(step, path);
	return step;
}

void
jsonl_steps_init(JsonlScanner *scanner)
{
	scanner->unknown = new_step(scanner, NULL);
	scanner->unknown->element = scanner->unknown;
	scanner->closing = new_step(scanner, NULL);
	scanner->closing->closes = true;
	scanner->root = new_step(scanner, &scanner->paths->root);
	scanner->learned_size = 64;
	scanner->learned =
		jsonl_allocate_zeroed(&scanner->paths->allocator,
							  scanner->learned_size * sizeof(JsonlStep *));
}

/* A step that leads to the path whatever its bytes are. */
JsonlStep *
jsonl_path_step(JsonlScanner *scanner, JsonlPath *path)
{
	if (!path->step)
		path->step = new_step(scanner, path);
	return path->step;
}

/* Make the step for an array's unwanted elements. */
JsonlStep *
jsonl_element_step(JsonlScanner *scanner, JsonlStep *array)
{
	array->element = scanner->unknown;
	if (scanner->learned_count < MOST_STEPS)
	{
		scanner->learned_count++;
		array->element = new_step(scanner, NULL);
	}
	return array->element;
}

/* The entry of the hash table that holds the step, or that would. */
JSONL_INLINE JsonlStep **
entry_for(const JsonlScanner *scanner, const JsonlStep *parent,
		  const char *bytes, size_t length)
{
	size_t mask = scanner->learned_size - 1;
	size_t last = length > 8 ? length - 8 : 0;
	unsigned excess = length < 8 ? (unsigned) (8 - length) * 8 : 0;
	uint64_t head = jsonl_load_word(bytes) << excess;
	uint64_t tail = jsonl_load_word(bytes + last) << excess;
	uint64_t middle = jsonl_load_word(bytes + last / 2) << excess;
	uint64_t hash =
		(head + (uintptr_t) parent) * JSONL_HASH_MIXER + (middle >> 7);

	hash = (hash ^ (hash >> 32) ^ (tail >> 16)) * JSONL_HASH_MIXER;
	for (size_t i = (hash >> 40) & mask;; i = (i + 1) & mask)
	{
		const JsonlStep *step = scanner->learned[i];

		if (!step || (step->parent == parent && step->length == length &&
					  jsonl_load_word(step->bytes) << excess == head &&
					  jsonl_load_word(step->bytes + last) << excess == tail &&
					  (length <= 16 || !memcmp(step->bytes, bytes, length))))
			return &scanner->learned[i];
	}
}

static void
remember_step(JsonlScanner *scanner, JsonlStep *step)
{
	if (++scanner->learned_count * 4 > scanner->learned_size)
	{
		JsonlStep **old = scanner->learned;
		size_t old_size = scanner->learned_size;

		scanner->learned = jsonl_allocate_zeroed(
			&scanner->paths->allocator, 4 * old_size * sizeof(JsonlStep *));
		scanner->learned_size = 4 * old_size;
		for (size_t i = 0; i < old_size; i++)
		{
			if (old[i])
				*entry_for(scanner, old[i]->parent, old[i]->bytes,
						   old[i]->length) = old[i];
		}
	}
	*entry_for(scanner, step->parent, step->bytes, step->length) = step;
	step->parent->child_count++;
}

/* The path that a key, as written with its quotes, leads to. */
static JsonlPath *
path_of_key(JsonlScanner *scanner, const JsonlPath *parent, JsonlText key,
			JsonlSpelling *spelling)
{
	const char *name = key.start + 1;
	ptrdiff_t length = (ptrdiff_t) key.length - 2;
	JsonlPath *path;

	if (!parent || !parent->members ||
		(size_t) length > scanner->paths->longest_key * ESCAPE_GROWTH)
		return NULL;
	if (memchr(name, '\\', length))
	{
		jsonl_buffer_reserve(&scanner->key, &scanner->paths->allocator,
							 length);
		length = jsonl_unescape(scanner->key.bytes, key, false);
		name = scanner->key.bytes;
		if (length < 0)
			return NULL;
	}
	if ((size_t) length > scanner->paths->longest_key)
		return NULL;
	path = jsonl_path_find(scanner->paths, parent, name, length);
	if (path)
		*spelling = jsonl_key_spelling(path, (JsonlText){name, length});
	return path;
}

/* A step for bytes never seen under this parent; "key" is empty for a "}". */
static JsonlStep *
step_for_new_bytes(JsonlScanner *scanner, JsonlStep *parent, JsonlText bytes,
				   JsonlText key)
{
	JsonlPaths *paths = scanner->paths;
	int budget = parent->path && !parent->path->parent ? MOST_TOP_LEVEL_STEPS :
														 MOST_NESTED_STEPS;
	JsonlSpelling spelling = 0;
	JsonlPath *path =
		key.length ? path_of_key(scanner, parent->path, key, &spelling) : NULL;
	JsonlStep *step;

	if (path)
		path->was_met = true;
	else if (paths->on_unread_key && key.length && parent->path &&
			 parent->path->members)
		paths->on_unread_key(paths->argument, parent->path,
							 (JsonlText){key.start + 1, key.length - 2},
							 bytes.start + bytes.length);

	/* A guess skips the parsing that would flag a key's bad character. */
	if (bytes.length <= JSONL_STEP_BYTES &&
		!(scanner->lines.has_bad_character &&
		  memchr(bytes.start, '\\', bytes.length)) &&
		scanner->learned_count < MOST_STEPS &&
		(path || parent->child_count < budget))
	{
		step = new_step(scanner, path);
		memcpy(step->bytes, bytes.start, bytes.length);
		step->length = (uint8_t) bytes.length;
		step->closes = key.length == 0;
		step->parent = parent;
		remember_step(scanner, step);
	}
	else if (path)
		step = jsonl_path_step(scanner, path);
	else
		return key.length ? scanner->unknown : scanner->closing;
	step->spelling = spelling;
	return step;
}

JSONL_INLINE size_t
pass_any_space(const JsonlScanner *scanner, const char *text, size_t at)
{
	if (JSONL_LIKELY(text[at] > ' '))
		return at;
	if (text[at] == ' ' && text[at + 1] > ' ')
		return at + 1;
	return jsonl_pass_space(scanner, at);
}

JSONL_INLINE size_t
parse_step(JsonlScanner *scanner, bool is_first, size_t at, JsonlText *key)
{
	const char *text = scanner->chunk.text;
	size_t key_at;

	at = pass_any_space(scanner, text, at);
	if (text[at] == '}')
		return at + 1;
	if (!is_first)
	{
		if (text[at] != ',')
			return jsonl_fail(scanner, JSONL_EXPECTED_SEPARATOR, at);
		at = pass_any_space(scanner, text, at + 1);
	}
	if (text[at] != '"')
		return jsonl_fail(scanner, JSONL_EXPECTED_KEY, at);
	key_at = at;
	at = jsonl_pass_string(scanner, text, at);
	if (at == JSONL_FAILED)
		return JSONL_FAILED;
	*key = (JsonlText){text + key_at, at - key_at};
	at = pass_any_space(scanner, text, at);
	if (text[at] != ':')
		return jsonl_fail(scanner, JSONL_EXPECTED_COLON, at);
	return pass_any_space(scanner, text, at + 1);
}

/*
 * Parse the step at "at", leave it in scanner->found, make it a guess for the
 * next time, and return the position after it.
 */
size_t
jsonl_read_step(JsonlScanner *scanner, JsonlStep *parent,
				JsonlGuesses *guesses, size_t at)
{
	JsonlText key = {NULL, 0};
	size_t end = parse_step(scanner, guesses == &parent->inside, at, &key);
	JsonlText bytes = {scanner->chunk.text + at, end - at};
	JsonlStep *step = NULL;

	if (end == JSONL_FAILED)
		return JSONL_FAILED;
	if (bytes.length <= JSONL_STEP_BYTES)
		step = *entry_for(scanner, parent, bytes.start, bytes.length);
	if (JSONL_UNLIKELY(!step))
		step = step_for_new_bytes(scanner, parent, bytes, key);

	/* The unknown step occurs under any parent, so nothing follows from it. */
	if (step->length != NEVER_MATCHES && guesses != &scanner->unknown->after)
	{
		guesses->second = step;
		if (guesses->first == scanner->unknown)
			guesses->first = step;
	}
	scanner->found = step;
	return end;
}

static void
forget_below(const JsonlPath *path, JsonlSpan *spans)
{
	const JsonlPath *lists[] = {path->members, path->elements};

	for (int i = 0; i < 2; i++)
	{
		for (const JsonlPath *below = lists[i]; below; below = below->sibling)
		{
			spans[below->slot] = (JsonlSpan){0, 0};
			if (below->leads_on)
				forget_below(below, spans);
		}
	}
}

/*
 * A watched path has come again in one line.  The better match wins.  Among
 * equals the last does, with all that is below it, unless they are spelled
 * differently.  Returns the slot to use.
 */
uint32_t
jsonl_repeat_key(const JsonlStep *step, JsonlSpan *spans)
{
	JsonlPath *path = step->path;
	JsonlSpan *span = &spans[step->slot];
	JsonlKeyMatch earlier = JSONL_SPELLING_MATCH(path->spelling);
	JsonlKeyMatch match = JSONL_SPELLING_MATCH(step->spelling);

	JSONL_ASSERT(step->watched && step->slot != JSONL_NO_SLOT);
	if (match == earlier && path->spelling != step->spelling)
		span->length = JSONL_AMBIGUOUS;
	if (match > earlier ||
		(match == earlier && span->length == JSONL_AMBIGUOUS))
		return JSONL_NO_SLOT;
	path->spelling = step->spelling;
	forget_below(path, spans);
	return step->slot;
}
