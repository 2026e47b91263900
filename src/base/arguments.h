/*
 * arguments.h
 *	  The arguments of a SQL function, as options.
 */
#ifndef JSONL_ARGUMENTS_H
#define JSONL_ARGUMENTS_H

#include "base/options.h"

/* Lay each argument that is not NULL over the option of its name. */
extern JsonlOptions jsonl_argument_options(JsonlOptions options, Oid function,
										   const NullableDatum *arguments,
										   JsonlPlace place);

/* Raise unless they name a file or a program that the user may read. */
extern void jsonl_require_call_input(const JsonlOptions *options);

/* From 0. */
extern int jsonl_argument_number(Oid function, const char *name);

#endif
