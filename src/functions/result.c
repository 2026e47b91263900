/*
 * result.c
 *	  The rows that a SQL function returns.
 *
 * They go to a tuplestore in the query's memory, which spills past work_mem.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/tuplestore.h"

#include "functions/result.h"

ReturnSetInfo *
jsonl_begin_result(FunctionCallInfo fcinfo)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext caller;

	if (!result || !IsA(result, ReturnSetInfo) ||
		!(result->allowedModes & SFRM_Materialize))
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg(
				 "set-valued function called in context that cannot accept a set")));

	if (get_call_result_type(fcinfo, NULL, &result->setDesc) !=
		TYPEFUNC_COMPOSITE)
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("a column definition list is required"),
			 errhint(
				 "Call the function in FROM, as in: AS t(id bigint, name text).")));

	caller = MemoryContextSwitchTo(result->econtext->ecxt_per_query_memory);

	/* The caller frees this, and may have given us its own. */
	result->setDesc = CreateTupleDescCopy(result->setDesc);
	result->returnMode = SFRM_Materialize;
	result->setResult = tuplestore_begin_heap(
		(result->allowedModes & SFRM_Materialize_Random) != 0, false,
		work_mem);
	MemoryContextSwitchTo(caller);
	return result;
}

void
jsonl_add_result_row(ReturnSetInfo *result, Datum *values, bool *nulls)
{
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

void
jsonl_add_result_strings(ReturnSetInfo *result, const char **strings)
{
	tuplestore_puttuple(
		result->setResult,
		BuildTupleFromCStrings(TupleDescGetAttInMetadata(result->setDesc),
							   (char **) strings));
}
