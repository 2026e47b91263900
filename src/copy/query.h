/*
 * query.h
 *	  The query whose rows COPY TO writes.
 */
#ifndef JSONL_QUERY_H
#define JSONL_QUERY_H

#include "copy/command.h"

extern PlannedStmt *jsonl_plan_copy_query(const JsonlCopy *copy);

#endif
