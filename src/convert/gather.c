/*
 * gather.c
 *	  Follows the steps of a path that the scanner cannot: [*] and [last].
 *
 * A gathered array is written as JSON, in the current memory context, so that
 * it converts as any other does.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "convert/keys.h"
#include "json/strings.h"
#include "json/tokens.h"

static bool
is_key(JsonlText quoted, JsonlText key)
{
	JsonlText text = {quoted.start + 1, quoted.length - 2};

	if (text.length > key.length && jsonl_has_escape(text.start, text.length))
	{
		char *unescaped = palloc(quoted.length + JSONL_UNESCAPE_SLACK);
		bool is_same = jsonl_unescape(unescaped, quoted, false) ==
						   (ptrdiff_t) key.length &&
					   memcmp(unescaped, key.start, key.length) == 0;

		pfree(unescaped);
		return is_same;
	}
	return text.length == key.length &&
		   memcmp(text.start, key.start, key.length) == 0 &&
		   !jsonl_has_escape(text.start, text.length);
}

/* Empty if it leads nowhere.  Of repeated keys, the last wins. */
static JsonlText
take_step(JsonlText json, const JsonlPathStep *step)
{
	const char *cursor = json.start + 1;
	JsonlText found = {json.start, 0};
	JsonlText item;

	if (json.length == 0 ||
		*json.start != (step->kind == JSONL_TO_MEMBER ? '{' : '['))
		return found;
	for (uint32 index = 0; jsonl_next_item(&cursor, &item); index++)
	{
		bool is_wanted =
			step->kind == JSONL_TO_MEMBER ?
				is_key(item, step->key) :
				step->kind == JSONL_TO_LAST || index == step->index;

		if (step->kind == JSONL_TO_MEMBER)
			jsonl_next_item(&cursor, &item);
		if (is_wanted)
			found = item;
	}
	return found;
}

/* Take the steps up to the first [*]. */
static JsonlText
take_single_steps(JsonlText json, JsonlPathSteps *path)
{
	for (; path->count > 0 && path->steps->kind != JSONL_TO_EACH;
		 path->steps++, path->count--)
		json = take_step(json, path->steps);
	return json;
}

/* Add what the path reaches, each value with a comma after it. */
static void
add_values(StringInfo out, JsonlText json, JsonlPathSteps path)
{
	const char *cursor;
	JsonlText item;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	json = take_single_steps(json, &path);
	if (path.count == 0)
	{
		appendBinaryStringInfo(out, json.length > 0 ? json.start : "null",
							   json.length > 0 ? (int) json.length : 4);
		appendStringInfoCharMacro(out, ',');
		return;
	}

	/* As under a root, a value that is no array is its own one element. */
	path = (JsonlPathSteps){path.steps + 1, path.count - 1};
	if (json.length == 0 || *json.start == 'n')
		return;
	if (*json.start != '[')
		add_values(out, json, path);
	for (cursor = json.start + 1;
		 *json.start == '[' && jsonl_next_item(&cursor, &item);)
		add_values(out, item, path);
}

JsonlText
jsonl_follow_path(JsonlText json, JsonlPathSteps path)
{
	StringInfoData out;

	json = take_single_steps(json, &path);
	if (path.count == 0 || json.length == 0 || *json.start == 'n')
		return json;
	initStringInfo(&out);
	appendStringInfoSpaces(&out, JSONL_PADDING);
	appendStringInfoChar(&out, '[');
	add_values(&out, json, path);
	out.len -= out.data[out.len - 1] == ',';
	appendStringInfoChar(&out, ']');
	appendStringInfoSpaces(&out, JSONL_PADDING);
	return (JsonlText){out.data + JSONL_PADDING, out.len - 2 * JSONL_PADDING};
}
