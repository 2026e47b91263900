/*
 * call.h
 *	  Readies a function for many calls through FunctionCallInvoke().
 */
#ifndef JSONL_CALL_H
#define JSONL_CALL_H

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "base/compat.h"

/* What the executor checks of a function that a query names. */
static inline void
jsonl_check_function(Oid function, ObjectType kind)
{
	AclResult result =
		jsonl_function_aclcheck(function, GetUserId(), ACL_EXECUTE);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, kind, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

/* In the current memory context.  The arguments start as zero, not NULL. */
static inline FunctionCallInfo
jsonl_prepare_call(Oid function, int argument_count, Oid collation)
{
	FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(argument_count));
	FmgrInfo *information = palloc(sizeof(FmgrInfo));

	fmgr_info(function, information);
	InitFunctionCallInfoData(*call, information, argument_count, collation,
							 NULL, NULL);
	return call;
}

#endif
