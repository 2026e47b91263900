/*
 * unnest.h
 *	  A source with a row for each element of jsonb_array_elements().
 */
#ifndef JSONL_EXEC_UNNEST_H
#define JSONL_EXEC_UNNEST_H

#include "exec/source.h"

/*
 * "array" is a column of "outer", or a member of one.  Rows have the columns
 * of the Vars in "kept", and then the element, as the Var with
 * "element_attno".
 */
extern JsonlBatchSource jsonl_unnest(const JsonlBatchSource *outer,
									 Expr *array, List *kept,
									 AttrNumber element_attno);

/* Call this with its "argument" when the outer source starts again. */
extern void jsonl_unnest_restart(void *argument);

#endif
