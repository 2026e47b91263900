/*
 * guard.h
 *	  Turns the errors of input functions and expressions into bad values.
 */
#ifndef JSONL_GUARD_H
#define JSONL_GUARD_H

#include "nodes/execnodes.h"

#include "convert/convert.h"

/* What can go wrong in code that is not ours, as bits. */
typedef enum JsonlRisk
{
	/* Its errors may leave state that only a subtransaction cleans up. */
	JSONL_UNAUDITED = 1 << 0,
	JSONL_PARALLEL_UNSAFE = 1 << 1,

	/* Its errors may leave a tuple descriptor pinned, and nothing else. */
	JSONL_PINS = 1 << 2
} JsonlRisk;

extern int jsonl_input_risks(Oid type);
extern int jsonl_expression_risks(Expr *expression);

/* False, with the conversion's problem set, if the action raised. */
extern bool jsonl_guard(JsonlConversion *conversion, int risks,
						void (*action)(void *argument), void *argument,
						const char *reason);

extern bool jsonl_guard_expression(JsonlConversion *conversion, int risks,
								   ExprState *expression, ExprContext *context,
								   Datum *value, bool *isnull,
								   const char *reason);

#endif
