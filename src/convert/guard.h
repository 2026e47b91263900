/*
 * guard.h
 *	  Turns the errors of input functions and expressions into bad values.
 */
#ifndef JSONL_GUARD_H
#define JSONL_GUARD_H

#include "nodes/execnodes.h"

#include "convert/convert.h"
#include "convert/risks.h"

/* False, with the conversion's problem set, if the action raised. */
extern bool jsonl_guard(JsonlConversion *conversion, int risks,
						void (*action)(void *argument), void *argument,
						const char *reason);

extern bool jsonl_guard_input(JsonlConversion *conversion, int risks,
							  FmgrInfo *input, const char *string,
							  Oid parameter, int32 typmod, Datum *value,
							  const char *reason);

extern bool jsonl_guard_expression(JsonlConversion *conversion, int risks,
								   ExprState *expression, ExprContext *context,
								   Datum *value, bool *isnull,
								   const char *reason);

#endif
