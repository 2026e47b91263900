/*
 * result.h
 *	  The rows that a SQL function returns.
 */
#ifndef JSONL_RESULT_H
#define JSONL_RESULT_H

#include "fmgr.h"
#include "nodes/execnodes.h"

/* Set the call up to return its rows all at once. */
extern ReturnSetInfo *jsonl_begin_result(FunctionCallInfo fcinfo);

extern void jsonl_add_result_row(ReturnSetInfo *result, Datum *values,
								 bool *nulls);

/* Add a row given as the text of its values, or NULL for none. */
extern void jsonl_add_result_strings(ReturnSetInfo *result,
									 const char **strings);

#endif
