/*
 * command.h
 *	  A COPY statement that has passed PostgreSQL's checks.
 */
#ifndef JSONL_COMMAND_H
#define JSONL_COMMAND_H

#include "nodes/plannodes.h"
#include "parser/parse_node.h"

#include "base/options.h"
#include "load/insert.h"

typedef struct JsonlCopy
{
	PlannedStmt *planned;
	CopyStmt *statement;
	ParseState *parse; /* its range table holds just "table" */
	JsonlOptions options;

	Relation table;		/* locked; NULL for COPY (query) TO */
	List *columns;		/* COPY TO: its attribute numbers */
	JsonlTarget target; /* COPY FROM */
} JsonlCopy;

/* Raises unless the user may run the statement, here and now. */
extern void jsonl_begin_copy(JsonlCopy *copy, PlannedStmt *planned,
							 const char *source, QueryEnvironment *tables);
extern void jsonl_end_copy(JsonlCopy *copy);

/* The "type" that pg_stat_progress_copy shows. */
extern int jsonl_copy_progress_type(const JsonlCopy *copy);

#endif
