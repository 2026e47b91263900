/*
 * check_scanner.c
 *	  The scanner's variants against each other and against the reference.
 *
 * Memory lasts until free_all().
 */
#include <strings.h>

#include "checks.h"
#include "json/scanner.h"
#include "json/tokens.h"
#include "json/variant.h"
#include "reference.h"

/*
 * The paths whose values are wanted.  "#N" is an element, and "~key" the other
 * spellings of a key.  A choice leaves some of them out.
 */
static const char *const wanted[][4] = {
	{NULL},
	{"a"},
	{"b"},
	{""},
	{"~name"},
	{"a", "b"},
	{"a", "~id"},
	{"a", "#1"},
	{"b", "#0", "a"},
	{"c", "c", "c"},
	{"#0"},
	{"#2", "a"},
	{"caf\xC3\xA9"},
	{"q\"\\/"},
	{"a key that is longer than any one vector"},
};

static const Value ambiguous;

typedef struct Run
{
	JsonlScanner *scanner;
	uint32_t slots[LENGTH_OF(wanted)];
	const JsonlScannedLines *lines;
} Run;

static JsonlPath *
add_step(JsonlPaths *paths, JsonlPath *parent, const char *step)
{
	if (*step == '#')
		return jsonl_path_element(paths, parent, atoi(step + 1));
	if (*step != '~')
		return jsonl_path_member(paths, parent, step, strlen(step));
	jsonl_path_member(paths, parent, step + 1, strlen(step + 1));
	return jsonl_path_loose(paths, parent,
							(JsonlText){step + 1, strlen(step + 1)},
							JSONL_MATCH_SEPARATORS);
}

static void
begin_run(Run *run, const JsonlChunk *chunk, unsigned choice)
{
	JsonlPaths *paths = jsonl_paths_create(&test_allocator, 4);

	for (size_t i = 0; i < LENGTH_OF(wanted); i++)
	{
		JsonlPath *path = &paths->root;

		run->slots[i] = JSONL_NO_SLOT;
		if (choice % 4 != 0 && (choice * 2654435761U >> (i + 8)) % 2)
			continue;
		for (const char *const *step = wanted[i]; *step; step++)
			path = add_step(paths, path, *step);
		run->slots[i] = jsonl_path_capture(paths, path);
	}
	run->scanner = jsonl_scanner_create(paths, false);
	jsonl_scanner_feed(run->scanner, chunk);
}

/* For a name of letters alone, with up to "gap" separators between any two. */
static bool
spells(JsonlText key, JsonlText name, size_t gap)
{
	const char *at = terminated_copy(key);
	const char *end = at + key.length;

	for (size_t i = 0; i < name.length; i++, at++)
	{
		if (i > 0 && strspn(at, "_- ") <= gap)
			at += strspn(at, "_- ");
		if (strncasecmp(at, name.start + i, 1) != 0)
			return false;
	}
	return at == end;
}

static const Value *
find_other_spelling(const Value *object, JsonlText name, size_t gap)
{
	const Value *found = NULL;
	JsonlText spelling = {NULL, 0};

	for (const Value *item = object->first; item && item->key.start;
		 item = item->next)
	{
		bool ignored;
		JsonlText key = reference_unescape(item->key, &ignored);

		if (same_text(key, name) || !spells(key, name, gap))
			continue;
		if (found && !same_text(key, spelling))
			return &ambiguous;
		found = item;
		spelling = key;
	}
	return found;
}

static const Value *
follow_step(const Value *value, const char *step)
{
	if (*step == '~')
	{
		JsonlText name = {step + 1, strlen(step + 1)};
		const Value *by_case = find_other_spelling(value, name, 0);

		return by_case ? by_case : find_other_spelling(value, name, 3);
	}
	if (*step != '#')
		return reference_member(value, (JsonlText){step, strlen(step)});
	value = *value->text.start == '[' ? value->first : NULL;
	for (int i = atoi(step + 1); i > 0 && value; i--)
		value = value->next;
	return value;
}

static void
check_spans(const Run *run, int line, const Value *root)
{
	const JsonlScannedLines *lines = run->lines;

	for (size_t i = 0; i < LENGTH_OF(wanted); i++)
	{
		JsonlSpan span =
			lines->spans[line * lines->slot_count + run->slots[i]];
		const Value *value = root;

		if (run->slots[i] == JSONL_NO_SLOT)
			continue;
		for (const char *const *step = wanted[i]; *step && value; step++)
			value = follow_step(value, *step);
		if (!value || value == &ambiguous)
			REQUIRE(span.length == (value ? JSONL_AMBIGUOUS : 0), root->text);
		else
			REQUIRE(lines->text + span.start == value->text.start &&
						span.length == value->text.length,
					root->text);
	}
}

static void
check_flags(const JsonlScannedLines *lines, JsonlText token)
{
	bool is_bad = false;

	if (*token.start == '"')
		reference_unescape(token, &is_bad);
	REQUIRE(!is_bad || lines->has_bad_character, token);
	REQUIRE(jsonl_kind_of(token.start) != JSONL_NONFINITE ||
				lines->has_nonfinite,
			token);
}

/* The walk that conversions make over accepted text meets the same items. */
static void
check_tokens(const JsonlScannedLines *lines, const Value *value)
{
	const char *cursor = value->text.start + 1;
	JsonlText token;

	check_flags(lines, value->text);
	if (!jsonl_is_opening(*value->text.start))
		return;
	for (const Value *item = value->first; item; item = item->next)
	{
		if (item->key.start)
		{
			REQUIRE(jsonl_next_item(&cursor, &token), value->text);
			REQUIRE(same_text(token, item->key), value->text);
			check_flags(lines, token);
		}
		REQUIRE(jsonl_next_item(&cursor, &token), value->text);
		REQUIRE(same_text(token, item->text), value->text);
		check_tokens(lines, item);
	}
	REQUIRE(!jsonl_next_item(&cursor, &token), value->text);
}

static JsonlText
without_lead_in(JsonlText text)
{
	const char *end = text.start + text.length;
	const char *at = text.start;

	for (int marks = 0; at < end;)
	{
		if (*at == 0 || *at == 0x1E)
			at++;
		else if (strncmp(at, "\xEF\xBB\xBF", 3) == 0 && marks++ == 0)
			at += 3;
		else
			break;
	}
	return (JsonlText){at, end - at};
}

static bool
check_line(const Run *runs, int run_count, int line, JsonlText text)
{
	const JsonlScannedLines *first = runs[0].lines;
	JsonlText body = without_lead_in(text);
	const Value *value = reference_parse(body);
	bool is_blank = strspn(terminated_copy(body), " \t\r") == body.length;

	for (const Run *run = runs; run < runs + run_count; run++)
	{
		const JsonlScannedLines *lines = run->lines;

		REQUIRE(lines->text + lines->start[line] == text.start, text);
		REQUIRE(lines->start[line + 1] == lines->start[line] + text.length + 1,
				text);
		REQUIRE((lines->status[line] == JSONL_OK) == (value != NULL), text);
		REQUIRE((lines->status[line] == JSONL_BLANK) == is_blank, text);
		REQUIRE(lines->status[line] == first->status[line], text);
		if (value)
		{
			check_spans(run, line, value);
			check_tokens(lines, value);
		}
		else
			REQUIRE(lines->error_at[line] == first->error_at[line] &&
						lines->error_at[line] <= text.length,
					text);
	}
	return value != NULL;
}

/* Under repair, a line reads as if the reference had repaired it first. */
static void
check_repaired_chunk(const JsonlChunk *chunk, int limit)
{
	JsonlScanner *scanner =
		jsonl_scanner_create(jsonl_paths_create(&test_allocator, 0), false);
	JsonlText all = {chunk->text, chunk->length};
	const JsonlDocumentValue *value = chunk->values;
	const JsonlScannedLines *lines;
	const char *at = chunk->text;

	jsonl_scanner_replace_bad_utf8(scanner);
	jsonl_scanner_feed(scanner, chunk);
	while ((lines = jsonl_scanner_next(scanner, limit))->count > 0)
	{
		for (int line = 0; line < lines->count; line++)
		{
			const char *end =
				value ? all.start + value++->end : rawmemchr(at, '\n');
			JsonlText expected = reference_repair((JsonlText){at, end - at});
			JsonlText found = {lines->text + lines->start[line],
							   lines->start[line + 1] - lines->start[line] -
								   1};
			bool is_ok = lines->status[line] == JSONL_OK;

			REQUIRE(same_text(found, expected), all);
			REQUIRE(all.start + lines->input_start[line] == at, all);
			REQUIRE(is_ok == !!reference_parse(without_lead_in(expected)),
					all);
			REQUIRE(is_ok || at + lines->error_at[line] <= end, all);
			at = end + 1;
		}
	}
	REQUIRE(at == all.start + all.length, all);
}

size_t
check_chunk(const JsonlChunk *chunk, unsigned choice)
{
	const JsonlVariant *const *variants = jsonl_usable_variants();
	JsonlText all = {chunk->text, chunk->length};
	const JsonlDocumentValue *value = chunk->values;
	int limit = choice % 3 ? JSONL_BATCH_LINES : (int) (choice % 7) + 1;
	size_t accepted = 0;
	int count = 0;
	Run runs[JSONL_MOST_VARIANTS];

	jsonl_variant = variants[0];
	check_repaired_chunk(chunk, limit);
	for (; (jsonl_variant = variants[count]); count++)
		begin_run(&runs[count], chunk, choice);
	for (const char *at = all.start; at < all.start + all.length;)
	{
		int valid = 0;

		for (int i = 0; i < count; i++)
		{
			jsonl_variant = variants[i];
			runs[i].lines = jsonl_scanner_next(runs[i].scanner, limit);
			REQUIRE(runs[i].lines->count == runs[0].lines->count, all);
		}
		REQUIRE(runs[0].lines->count > 0, all);
		for (int line = 0; line < runs[0].lines->count; line++)
		{
			const char *end =
				value ? all.start + value++->end : rawmemchr(at, '\n');

			valid += check_line(runs, count, line, (JsonlText){at, end - at});
			at = end + 1;
		}
		for (int i = 0; i < count; i++)
			REQUIRE(runs[i].lines->irregular == runs[i].lines->count - valid,
					all);
		accepted += valid;
	}
	return accepted;
}

size_t
check_lines(JsonlText text, unsigned choice)
{
	char *ended = terminated_copy(text);

	ended[text.length] = '\n';
	text = padded_copy((JsonlText){ended, text.length + 1},
					   misleading_byte(choice));
	return check_chunk(&(JsonlChunk){text.start, text.length, NULL}, choice);
}
