/*
 * from.h
 *	  COPY FROM.
 */
#ifndef JSONL_FROM_H
#define JSONL_FROM_H

#include "copy/command.h"

/* Returns the number of rows loaded. */
extern uint64 jsonl_copy_from(JsonlCopy *copy);

#endif
