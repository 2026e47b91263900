/*
 * file_filter.c
 *	  Passes over files and folders by clauses on their file columns.
 *
 * Its state is in the memory context that is current when it is set up.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "fdw/clauses.h"
#include "fdw/scan.h"

typedef struct FileClause
{
	ExprState *state;
	Bitmapset *columns;
	bool may_raise;
} FileClause;

typedef struct FileFilter
{
	List *clauses;
	ExprContext *context;
} FileFilter;

/*
 * A clause cannot judge a bad value, but others may still drop the file.  One
 * that could raise waits for those before it, which may be there to guard it.
 */
static bool
may_pass(void *argument, const Datum *values, const bool *nulls,
		 const Bitmapset *unknown, const Bitmapset *bad)
{
	FileFilter *filter = argument;
	TupleTableSlot *slot = filter->context->ecxt_scantuple;
	bool is_waiting = false;
	ListCell *cell;

	memcpy(slot->tts_values, values, slot->tts_nvalid * sizeof(Datum));
	memcpy(slot->tts_isnull, nulls, slot->tts_nvalid * sizeof(bool));
	foreach(cell, filter->clauses)
	{
		const FileClause *clause = lfirst(cell);

		if (bms_overlap(clause->columns, unknown) ||
			bms_overlap(clause->columns, bad) ||
			(is_waiting && clause->may_raise))
			is_waiting = true;
		else if (!ExecQualAndReset(clause->state, filter->context))
			return false;
	}
	return true;
}

JsonlFileTest
jsonl_file_test_for(List *clauses, const JsonlShape *shape, EState *estate)
{
	FileFilter *filter;
	ListCell *cell;

	if (clauses == NIL)
		return (JsonlFileTest){0};
	filter = palloc0(sizeof(FileFilter));
	filter->context =
		estate ? CreateExprContext(estate) : CreateStandaloneExprContext();
	filter->context->ecxt_scantuple = jsonl_shape_slot(shape);
	foreach(cell, clauses)
	{
		FileClause *clause = palloc(sizeof(FileClause));

		*clause = (FileClause){ExecInitQual(list_make1(lfirst(cell)), NULL),
							   jsonl_columns_in(shape, lfirst(cell)),
							   jsonl_clause_may_raise(lfirst(cell))};
		filter->clauses = lappend(filter->clauses, clause);
	}
	return (JsonlFileTest){jsonl_columns_in(shape, (Node *) clauses), may_pass,
						   filter,
						   jsonl_has_parameter((Node *) clauses, PARAM_EXEC)};
}
