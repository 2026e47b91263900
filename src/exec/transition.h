/*
 * transition.h
 *	  Calls of an aggregate's own functions, as the executor would make them.
 */
#ifndef JSONL_EXEC_TRANSITION_H
#define JSONL_EXEC_TRANSITION_H

#include "fmgr.h"
#include "nodes/primnodes.h"

typedef struct JsonlTransition
{
	MemoryContext context;	 /* of what states point to */
	FunctionCallInfo opener; /* makes a partial result a state; or NULL */
	FunctionCallInfo call;	 /* takes a value, or a state to combine */
	FunctionCallInfo closer; /* makes the result of a state; or NULL */
	Datum initial_value;
	bool has_initial_value;
	int16 length; /* of a state */
	bool by_value;
} JsonlTransition;

/* That by which its result sorts before all its other arguments, if any. */
extern Oid jsonl_sort_operator(const Aggref *call);

/* Sets all but the context. */
extern void jsonl_transition_prepare(JsonlTransition *transition,
									 const Aggref *call);
extern Datum jsonl_keep_state(const JsonlTransition *transition, Datum value);

/* The next state.  "is_first" tells that there is none yet. */
extern Datum jsonl_transit(const JsonlTransition *transition, Datum state,
						   bool is_first, Datum value);

#endif
