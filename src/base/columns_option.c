/*
 * columns_option.c
 *	  Reads the option "columns", a JSON object of each column's own options.
 *
 * The result is in the current memory context.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "base/options.h"

/* A NULL name stands for the whole option. */
static void
explain_columns(void *name)
{
	if (name)
		errcontext("column \"%s\" in option \"columns\"", (char *) name);
	else
		errhint(
			"Write the option \"columns\" like {\"at\": {\"datetime_format\": \"epoch_ms\"}, \"doc\": {\"path\": \"$\"}}.");
}

static JsonbIterator *
open_object(const JsonbValue *value)
{
	JsonbIterator *members;
	JsonbValue ignored;

	if (value->type != jbvBinary ||
		!JsonContainerIsObject(value->val.binary.data))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg(
				 "invalid value for option \"columns\": it must be an object of objects")));
	members = JsonbIteratorInit(value->val.binary.data);
	JsonbIteratorNext(&members, &ignored, true);
	return members;
}

/* Returns its key, or NULL at the end. */
static char *
next_member(JsonbIterator **members, JsonbValue *value)
{
	JsonbValue key;

	if (JsonbIteratorNext(members, &key, true) != WJB_KEY)
		return NULL;
	JsonbIteratorNext(members, value, true);
	return pnstrdup(key.val.string.val, key.val.string.len);
}

static List *
definitions_in(const JsonbValue *object)
{
	JsonbIterator *members = open_object(object);
	List *definitions = NIL;
	JsonbValue value;
	char *name;

	while ((name = next_member(&members, &value)) != NULL)
	{
		if (value.type != jbvString)
			ereport(
				ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg(
					 "invalid value for option \"columns\": the value of \"%s\" is not a string",
					 name)));
		definitions = lappend(
			definitions,
			makeDefElem(name,
						(Node *) makeString(pnstrdup(value.val.string.val,
													 value.val.string.len)),
						-1));
	}
	return definitions;
}

List *
jsonl_named_column_options(const JsonlOptions *options)
{
	ErrorContextCallback callback = {error_context_stack, explain_columns};
	JsonlPlace place =
		options->place == JSONL_ON_IMPORT  ? JSONL_ON_INFERRED_COLUMN :
		options->place == JSONL_ON_COPY_TO ? JSONL_ON_EXPORTED_COLUMN :
											 JSONL_ON_COLUMN;
	JsonbValue value = {.type = jbvBinary};
	JsonbIterator *members;
	List *columns = NIL;
	char *name;

	if (!options->columns)
		return NIL;
	error_context_stack = &callback;
	value.val.binary.data =
		&DatumGetJsonbP(
			 DirectFunctionCall1(jsonb_in, CStringGetDatum(options->columns)))
			 ->root;
	members = open_object(&value);
	while ((name = next_member(&members, &value)) != NULL)
	{
		JsonlNamedColumn *column = palloc(sizeof(JsonlNamedColumn));

		*column = (JsonlNamedColumn){name, definitions_in(&value),
									 jsonl_default_column_options};
		callback.arg = name;
		jsonl_apply_column_options(&column->options, column->definitions,
								   place);
		callback.arg = NULL;
		columns = lappend(columns, column);
	}
	error_context_stack = callback.previous;
	return columns;
}
