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
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "functions/arguments.h"

List *
jsonl_argument_definitions(Oid function, const NullableDatum *arguments)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	List *definitions = NIL;
	Oid *types;
	char **names;
	char *modes;
	int count;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	count = ((Form_pg_proc) GETSTRUCT(tuple))->pronargs;
	get_func_arg_info(tuple, &types, &names, &modes);
	ReleaseSysCache(tuple);
	for (int i = 0; i < count; i++)
	{
		Oid output;
		bool is_varlena;
		char *value;

		if (!names || (modes && modes[i] != PROARGMODE_IN))
			elog(ERROR, "function %u must start with named inputs", function);
		if (arguments[i].isnull)
			continue;
		getTypeOutputInfo(types[i], &output, &is_varlena);
		value = OidOutputFunctionCall(output, arguments[i].value);
		definitions =
			lappend(definitions,
					makeDefElem(names[i], (Node *) makeString(value), -1));
	}
	return definitions;
}
