/*
 * arguments.c
 *	  The arguments of a SQL function, as options.
 *
 * Names and types come from the catalog, so one C function serves every
 * version of its declaration.  Results are in the current memory context.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "base/arguments.h"
#include "base/roles.h"

/* Returns how many inputs it has. */
static int
describe_arguments(Oid function, Oid **types, char ***names)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	char *modes;
	int count;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	count = ((Form_pg_proc) GETSTRUCT(tuple))->pronargs;
	get_func_arg_info(tuple, types, names, &modes);
	ReleaseSysCache(tuple);
	for (int i = 0; i < count; i++)
	{
		if (!*names || (modes && modes[i] != PROARGMODE_IN))
			elog(ERROR, "function %u must start with named inputs", function);
	}
	return count;
}

int
jsonl_argument_number(Oid function, const char *name)
{
	Oid *types;
	char **names;

	for (int i = describe_arguments(function, &types, &names) - 1; i >= 0; i--)
	{
		if (strcmp(names[i], name) == 0)
			return i;
	}
	elog(ERROR, "function %u has no argument \"%s\"", function, name);
	return -1;
}

JsonlOptions
jsonl_argument_options(JsonlOptions options, Oid function,
					   const NullableDatum *arguments, JsonlPlace place)
{
	List *definitions = NIL;
	Oid *types;
	char **names;
	int count = describe_arguments(function, &types, &names);

	for (int i = 0; i < count; i++)
	{
		Oid output;
		bool is_varlena;
		char *value;

		if (arguments[i].isnull)
			continue;
		getTypeOutputInfo(types[i], &output, &is_varlena);
		if (types[i] == BOOLOID)
			value =
				pstrdup(DatumGetBool(arguments[i].value) ? "true" : "false");
		else
			value = OidOutputFunctionCall(output, arguments[i].value);
		definitions =
			lappend(definitions,
					makeDefElem(names[i], (Node *) makeString(value), -1));
	}
	jsonl_apply_call_options(&options, definitions, place);
	options.are_arguments = true;
	return options;
}

void
jsonl_require_call_input(const JsonlOptions *options)
{
	if (!options->filename && !options->program)
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("either filename or program is required")));
	jsonl_require_input_role(options);
}
