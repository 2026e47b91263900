/*
 * unnest.h
 *	  A source with a row for each element of jsonb_array_elements().
 */
#ifndef JSONL_EXEC_UNNEST_H
#define JSONL_EXEC_UNNEST_H

#include "exec/source.h"

/*
 * "array" is a column of "outer", or a member of one.  Rows have the columns
 * that the expressions in "users" need, and the element as "element_attno".
 */
extern JsonlBatchSource jsonl_unnest(const JsonlBatchSource *outer,
									 Expr *array, List *users,
									 AttrNumber element_attno);

#endif
