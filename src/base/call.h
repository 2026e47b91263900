/*
 * call.h
 *	  Readies a function for many calls through FunctionCallInvoke().
 */
#ifndef JSONL_CALL_H
#define JSONL_CALL_H

#include "fmgr.h"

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
