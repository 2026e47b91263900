/*
 * arguments.h
 *	  The arguments of a SQL function, as options.
 */
#ifndef JSONL_ARGUMENTS_H
#define JSONL_ARGUMENTS_H

#include "nodes/pg_list.h"

/* A DefElem for each argument that is not NULL, under the argument's name. */
extern List *jsonl_argument_definitions(Oid function,
										const NullableDatum *arguments);

#endif
