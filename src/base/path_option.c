/*
 * path_option.c
 *	  Reads the options path and root with PostgreSQL's jsonpath parser.
 *
 * The result is in the current memory context.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/jsonpath.h"

#include "base/encoding.h"
#include "base/path_option.h"

static bool
read_subscript(JsonPathItem *item, JsonlPathStep *step)
{
	JsonPathItem from;
	JsonPathItem to;
	char *digits;

	if (item->content.array.nelems != 1 ||
		jspGetArraySubscript(item, &from, &to, 0) || jspHasNext(&from))
		return false;
	step->kind = from.type == jpiLast ? JSONL_TO_LAST : JSONL_TO_ELEMENT;
	if (from.type != jpiNumeric)
		return from.type == jpiLast;
	digits = DatumGetCString(DirectFunctionCall1(
		numeric_out, NumericGetDatum(jspGetNumeric(&from))));
	step->index = (uint32) strtoul(digits, NULL, 10);
	return strlen(digits) <= 9 &&
		   strspn(digits, "0123456789") == strlen(digits);
}

/* NULL if it is no jsonpath.  The parser holds nothing but memory. */
static JsonPath *
parse_jsonpath(const char *path)
{
	MemoryContext caller = CurrentMemoryContext;
	JsonPath *volatile parsed = NULL;

	PG_TRY();
	{
		parsed = DatumGetJsonPathP(
			DirectFunctionCall1(jsonpath_in, CStringGetDatum(path)));
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		if (geterrcode() != ERRCODE_SYNTAX_ERROR &&
			ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		FlushErrorState();
	}
	PG_END_TRY();
	return parsed;
}

static bool
read_steps(const char *path, JsonlPathSteps *result)
{
	JsonPath *parsed = parse_jsonpath(path);
	JsonlPathStep *steps =
		palloc0(Min(strlen(path), JSONL_MAX_DEPTH) * sizeof(JsonlPathStep));
	JsonPathItem item;
	JsonPathItem next;
	bool valid;

	*result = (JsonlPathSteps){steps, 0};
	if (!parsed)
		return false;
	jspInit(&item, parsed);
	valid = item.type == jpiRoot;
	while (valid && jspGetNext(&item, &next))
	{
		JsonlPathStep *step = &steps[result->count];

		item = next;
		if (result->count++ == JSONL_MAX_DEPTH)
			valid = false;
		else if (item.type == jpiKey)
		{
			step->key.start = jsonl_to_utf8(jspGetString(&item, NULL));
			step->key.length = strlen(step->key.start);
		}
		else if (item.type == jpiAnyArray)
			step->kind = JSONL_TO_EACH;
		else
			valid = item.type == jpiIndexArray && read_subscript(&item, step);
	}
	return valid;
}

/* What a.b, jq's .a[] or $.a[-1] would be as a jsonpath. */
static char *
respell(const char *path)
{
	StringInfo out = makeStringInfo();

	path += *path == '$';
	path += path[0] == '.' && path[1] == '[';
	appendStringInfoString(out, *path == '.' || *path == '[' ? "$" : "$.");
	for (; *path; path++)
	{
		appendStringInfoChar(out, *path);
		if (strncmp(path, "[]", 2) == 0)
			appendStringInfoChar(out, '*');
		else if (strncmp(path, "[-1]", 4) == 0)
		{
			appendStringInfoString(out, "last");
			path += 2;
		}
	}
	return out->data;
}

JsonlPathSteps
jsonl_parse_path_option(const char *option, const char *path)
{
	JsonlPathSteps steps;
	bool can_mend;

	if (read_steps(path, &steps))
		return steps;
	can_mend = read_steps(respell(path), &steps);
	ereport(
		ERROR,
		(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		 errmsg("invalid value for option \"%s\": \"%s\"", option, path),
		 can_mend ?
			 errhint("Write it as %s.", respell(path)) :
			 errhint(
				 "A path has only member and index steps, as in $.actor.login, $.\"user-agent\", $.tags[0], $.tags[last] or $.items[*].")));
	return steps;
}

void
jsonl_append_member_step(StringInfo path, const char *key)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyz"
								"ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

	appendStringInfoChar(path, '.');
	if (*key && !jsonl_is_digit(*key) && !key[strspn(key, plain)])
		appendStringInfoString(path, key);
	else
		escape_json(path, key);
}
