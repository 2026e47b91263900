/*
 * keys.c
 *	  Which of a line's values a column, or a composite's field, reads.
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

JsonlKeyRule
jsonl_rule_for_name(JsonlPaths *paths, const char *name)
{
	JsonlKeyRule rule = jsonl_rule_for_key(paths, name);
	const char *key = rule.exact->key;
	size_t length = rule.exact->key_length;

	if (!strpbrk(key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		rule.other_case =
			jsonl_path_other_case(paths, &paths->root, key, length);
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

void
jsonl_rule_capture(JsonlPaths *paths, JsonlKeyRule *rule)
{
	rule->slot = jsonl_path_capture(paths, rule->exact);
	if (rule->nested)
		jsonl_path_capture(paths, rule->nested);

	/* Other rules may share the exact slot, so the choice is put elsewhere. */
	if (rule->other_case)
	{
		JsonlPath *path = NULL;

		rule->merged_slot = jsonl_path_capture(paths, rule->other_case);
		while (
			(path = jsonl_path_next_spelling(paths, rule->other_case, path)))
		{
			if (path->has_reader)
				continue;
			jsonl_path_capture(paths, path);
			rule->spellings = lappend(rule->spellings, path);
		}
	}
	else if (rule->nested)
		rule->merged_slot = paths->slot_count++;
}

static JsonlSpan
choose_span(const JsonlKeyRule *rule, const JsonlSpan *spans)
{
	JsonlSpan chosen = spans[rule->merged_slot];
	ListCell *cell;

	if (spans[rule->exact->slot].length > 0)
		return spans[rule->exact->slot];
	foreach(cell, rule->spellings)
	{
		JsonlSpan span = spans[((JsonlPath *) lfirst(cell))->slot];

		if (span.length > 0 && chosen.length > 0)
			chosen.length = JSONL_AMBIGUOUS;
		else if (span.length > 0)
			chosen = span;
	}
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
		(!rule->other_case || rule->other_case->spelling == 0))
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
			"two keys that differ only in case both fit the name",
			"Name the one to read with the key option.");
	json->start += span.start;
	return true;
}
