/*
 * reject_table.h
 *	  The table that keeps the lines that COPY or jsonl_load rejects.
 */
#ifndef JSONL_REJECT_TABLE_H
#define JSONL_REJECT_TABLE_H

#include "row/rejects.h"

typedef struct JsonlRejectTable JsonlRejectTable;

/* Takes a name in SQL.  Raises unless the user can insert rejects there. */
extern JsonlRejectTable *jsonl_open_reject_table(const char *name);

extern void jsonl_keep_reject(JsonlRejectTable *table,
							  const JsonlReject *reject);

/* Insert the rejects that are still waiting. */
extern void jsonl_flush_rejects(JsonlRejectTable *table);

#endif
