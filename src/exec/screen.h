/*
 * screen.h
 *	  Drops rows that surely fail a scan's conditions, before building them.
 *
 * The reader's filters each test one column, and have the last word.  This
 * takes members of jsonb, OR and the like, and never raises: it keeps a row
 * when in doubt.  So the conditions must still be tested on the rows it keeps.
 */
#ifndef JSONL_EXEC_SCREEN_H
#define JSONL_EXEC_SCREEN_H

#include "exec/source.h"

/* For a reader that is yet to be made, if the node's quals allow. */
extern void jsonl_add_screen(JsonlReaderSpec *spec, PlanState *node);

#endif
