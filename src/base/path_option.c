/*
 * path_option.c
 *	  Reads the path option with PostgreSQL's jsonpath parser.
 *
 * The result is in the current memory context.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/jsonpath.h"

#include "base/path_option.h"
#include "json/json.h"

static bool
read_index(JsonPathItem *item, uint32 *index)
{
	JsonPathItem from;
	JsonPathItem to;
	char *digits;

	if (item->content.array.nelems != 1 ||
		jspGetArraySubscript(item, &from, &to, 0) || from.type != jpiNumeric ||
		jspHasNext(&from))
		return false;
	digits = DatumGetCString(DirectFunctionCall1(
		numeric_out, NumericGetDatum(jspGetNumeric(&from))));
	*index = (uint32) strtoul(digits, NULL, 10);
	return strlen(digits) <= 9 &&
		   strspn(digits, "0123456789") == strlen(digits);
}

List *
jsonl_parse_path_option(const char *path)
{
	Datum parsed = DirectFunctionCall1(jsonpath_in, CStringGetDatum(path));
	JsonPathItem item;
	JsonPathItem next;
	List *steps = NIL;
	bool valid;

	jspInit(&item, DatumGetJsonPathP(parsed));
	valid = item.type == jpiRoot;
	while (valid && jspGetNext(&item, &next))
	{
		JsonlPathStep *step = palloc0(sizeof(JsonlPathStep));

		item = next;
		if (item.type == jpiKey)
			step->key = jspGetString(&item, NULL);
		else
			valid =
				item.type == jpiIndexArray && read_index(&item, &step->index);
		steps = lappend(steps, step);
	}
	if (!valid || list_length(steps) > JSONL_MAX_DEPTH)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("invalid value for option \"path\": \"%s\"", path),
			 errhint(
				 "A path has only member and index steps, as in $.actor.login or $.tags[0].")));
	return steps;
}
