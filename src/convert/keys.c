/*
 * keys.c
 *	  Which of a line's values a column, or a composite's field, reads.
 *
 * A name nearly always has one loose path to itself, in which the scanner
 *keeps the best of the other spellings.  Where it must share those keys with
 *other paths, it gets one for each kind of match, and the choice is made here.
 *
 * Keys are copied to the current memory context, which must outlast the tree.
 */
#include "postgres.h"

#include "base/encoding.h"
#include "base/path_option.h"
#include "convert/keys.h"

static JsonlKeyRule
rule_for(JsonlPath *path)
{
	path->has_reader = true;
	return (JsonlKeyRule){.exact = path};
}

static JsonlPath *
add_member(JsonlPaths *paths, JsonlPath *parent, const char *key)
{
	const char *utf8 = pstrdup(jsonl_to_utf8(key));

	return jsonl_path_member(paths, parent, utf8, strlen(utf8));
}

JsonlKeyRule
jsonl_rule_for_key(JsonlPaths *paths, const char *key)
{
	return rule_for(add_member(paths, &paths->root, key));
}

JsonlKeyRule
jsonl_rule_for_path(JsonlPaths *paths, const char *path)
{
	List *steps = jsonl_parse_path_option("path", path);
	JsonlPath *at = &paths->root;
	ListCell *cell;

	foreach(cell, steps)
	{
		const JsonlPathStep *step = lfirst(cell);

		at = step->key ? add_member(paths, at, step->key) :
						 jsonl_path_element(paths, at, step->index);
	}
	return rule_for(at);
}

/* Capitals in a name show that its author spelled the key out. */
static bool
matches_loosely(const char *name)
{
	return !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

bool
jsonl_name_takes_key(const char *name, JsonlText key)
{
	return jsonl_match_key((JsonlText){name, strlen(name)}, key) <=
		   (matches_loosely(name) ? JSONL_MATCH_SEPARATORS :
									JSONL_MATCH_EXACT);
}

static JsonlPath *
add_loose(JsonlPaths *paths, const JsonlPath *like, JsonlKeyMatch loosest)
{
	return jsonl_path_loose(paths, like->parent, jsonl_path_key(like),
							loosest);
}

JsonlKeyRule
jsonl_rule_for_name(JsonlPaths *paths, const char *name)
{
	JsonlKeyRule rule = jsonl_rule_for_key(paths, name);
	const char *key = rule.exact->key;
	size_t length = rule.exact->key_length;

	if (matches_loosely(key))
		rule.loose = add_loose(paths, rule.exact, JSONL_MATCH_SEPARATORS);

	/* An earlier name differs from this one only in its separators. */
	if (rule.loose && rule.loose->key != key)
	{
		add_loose(paths, rule.loose, JSONL_MATCH_CASE);
		add_loose(paths, rule.exact, JSONL_MATCH_CASE);
	}
	if (!strchr(key, '.'))
		return rule;

	rule.nested = &paths->root;
	for (const char *part = key; part <= key + length;)
	{
		size_t part_length = strcspn(part, ".");

		rule.nested = jsonl_path_member(paths, rule.nested, part, part_length);
		part += part_length + 1;
	}
	return rule;
}

static List *
other_spellings(const JsonlPaths *paths, const JsonlKeyRule *rule)
{
	List *spellings = NIL;
	JsonlPath *path = NULL;

	while ((path = jsonl_path_next_alike(paths, rule->loose, path)))
	{
		if (!path->has_reader)
			spellings = lappend(spellings, path);
	}
	return spellings;
}

void
jsonl_rule_capture(JsonlPaths *paths, JsonlKeyRule *rule)
{
	ListCell *cell;

	rule->slot = jsonl_path_capture(paths, rule->exact);
	if (rule->nested)
		jsonl_path_capture(paths, rule->nested);
	if (rule->loose)
		rule->merged_slot = jsonl_path_capture(paths, rule->loose);
	if (rule->loose && other_spellings(paths, rule) != NIL)
	{
		add_loose(paths, rule->exact, JSONL_MATCH_CASE);
		rule->spellings = other_spellings(paths, rule);
	}
	foreach(cell, rule->spellings)
		jsonl_path_capture(paths, lfirst(cell));

	/* The choice must not overwrite a slot that other rules may read. */
	if (rule->spellings != NIL || (rule->nested && !rule->loose))
		rule->merged_slot = paths->slot_count++;
}

static void
add_candidate(JsonlSpan *chosen, JsonlSpan span)
{
	if (span.length > 0 && chosen->length > 0)
		chosen->length = JSONL_AMBIGUOUS;
	else if (span.length > 0)
		*chosen = span;
}

static JsonlSpan
choose_span(const JsonlKeyRule *rule, const JsonlSpan *spans)
{
	JsonlSpan by_case = {0, 0};
	JsonlSpan chosen = rule->loose ? spans[rule->loose->slot] : by_case;
	ListCell *cell;

	if (spans[rule->exact->slot].length > 0)
		return spans[rule->exact->slot];
	foreach(cell, rule->spellings)
	{
		const JsonlPath *path = lfirst(cell);
		JsonlKeyMatch match =
			jsonl_match_key(jsonl_path_key(rule->exact), jsonl_path_key(path));

		add_candidate(match <= JSONL_MATCH_CASE ? &by_case : &chosen,
					  spans[path->slot]);
	}
	if (by_case.length > 0)
		chosen = by_case;
	if (chosen.length == JSONL_AMBIGUOUS)
		return (JsonlSpan){JSONL_AMBIGUOUS_START, 0};
	return chosen.length == 0 && rule->nested ? spans[rule->nested->slot] :
												chosen;
}

void
jsonl_rule_resolve(JsonlKeyRule *rule, JsonlScannedLines *lines)
{
	JsonlSpan *spans = lines->spans;

	/* In most files no other spelling ever occurs. */
	if (!rule->nested && rule->spellings == NIL &&
		(!rule->loose || rule->loose->spelling == 0))
		return;
	rule->slot = rule->merged_slot;
	for (int line = 0; line < lines->count; line++)
	{
		spans[rule->slot] = choose_span(rule, spans);
		spans += lines->slot_count;
	}
}

bool
jsonl_rule_value(const JsonlKeyRule *rule, const JsonlScannedLines *lines,
				 int line, JsonlText *json, JsonlProblem *problem)
{
	JsonlSpan span = lines->spans[line * lines->slot_count + rule->slot];

	*json = (JsonlText){lines->text, span.length};
	if (span.length == 0 && span.start == JSONL_AMBIGUOUS_START)
		return jsonl_set_problem(
			problem, ERRCODE_DUPLICATE_JSON_OBJECT_KEY_VALUE,
			"two keys that differ only in case or separators both fit the name",
			"Name the one to read with the key option.");
	json->start += span.start;
	return true;
}
