/*
 * keys.c
 *	  Which of a line's values a column, or a composite's field, reads.
 *
 * A name nearly always has one loose path to itself, in which the scanner
 * keeps the best of the other spellings.  Where it must share those keys with
 * other paths, it gets one for each kind of match, and this file chooses.
 *
 * Keys are copied to the current memory context, which must outlast the tree.
 */
#include "postgres.h"

#include "base/encoding.h"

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
jsonl_rule_for_key(JsonlPaths *paths, JsonlPath *parent, const char *key)
{
	return rule_for(add_member(paths, parent, key));
}

JsonlKeyRule
jsonl_rule_for_path(JsonlPaths *paths, JsonlPath *parent, JsonlPathSteps path)
{
	for (; path.count > 0 && jsonl_step_has_path(path.steps); path.count--)
		parent = jsonl_path_for_step(paths, parent, path.steps++);

	/* Part of a value is not the value, which other columns may still take. */
	return path.count == 0 ? rule_for(parent) :
							 (JsonlKeyRule){.exact = parent, .further = path};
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
jsonl_rule_for_name(JsonlPaths *paths, JsonlPath *parent, const char *name)
{
	JsonlKeyRule rule = jsonl_rule_for_key(paths, parent, name);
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

	rule.nested = parent;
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

/* A path without a key takes any value. */
static bool
was_met(const JsonlPath *path)
{
	for (; path->parent; path = path->parent)
	{
		if (path->key && (path->parent->leads_on || !path->parent->parent ||
						  path->parent->slot != JSONL_NO_SLOT))
			return path->was_met;
	}
	return true;
}

bool
jsonl_rule_has_matched(const JsonlKeyRule *rule)
{
	ListCell *cell;

	foreach(cell, rule->spellings)
	{
		if (was_met(lfirst(cell)))
			return true;
	}
	return was_met(rule->exact) || (rule->loose && was_met(rule->loose)) ||
		   (rule->nested && was_met(rule->nested));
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
	if (rule->further.count > 0)
		*json = jsonl_follow_path(*json, rule->further);
	return true;
}
