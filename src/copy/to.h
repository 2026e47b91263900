/*
 * to.h
 *	  COPY TO.
 */
#ifndef JSONL_TO_H
#define JSONL_TO_H

#include "copy/command.h"

/* Returns the number of rows written. */
extern uint64 jsonl_copy_to(JsonlCopy *copy);

#endif
