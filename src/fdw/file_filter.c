/*
 * file_filter.c
 *	  Passes over files by clauses on their filename and partition columns.
 *
 * Its state is in the memory context that is current when it is set up.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/rel.h"

#include "fdw/clauses.h"
#include "fdw/scan.h"

/* A clause cannot judge a bad value, but others may still drop the file. */
static bool
want_file(void *argument, const Datum *values, const bool *nulls,
		  const Bitmapset *bad)
{
	JsonlFileFilter *filter = argument;
	TupleTableSlot *slot = filter->context->ecxt_scantuple;
	ListCell *clause;
	ListCell *state;

	for (int attnum = -1;
		 (attnum = bms_next_member(filter->columns, attnum)) > 0;)
	{
		slot->tts_values[attnum - 1] = values[attnum - 1];
		slot->tts_isnull[attnum - 1] = nulls[attnum - 1];
	}
	forboth(clause, filter->clauses, state, filter->states)
	{
		if (bad && bms_overlap(bad, jsonl_columns_in(lfirst(clause))))
			continue;
		if (!ExecQualAndReset(lfirst(state), filter->context))
			return false;
	}
	return true;
}

void
jsonl_file_filter_init(JsonlFileFilter *filter, List *clauses, Relation table,
					   PlanState *parent, JsonlReaderSpec *spec)
{
	ListCell *cell;

	if (clauses == NIL)
		return;
	filter->clauses = clauses;
	filter->states = NIL;
	foreach(cell, clauses)
		filter->states = lappend(
			filter->states, ExecInitQual(list_make1(lfirst(cell)), parent));
	filter->context = parent ? CreateExprContext(parent->state) :
							   CreateStandaloneExprContext();

	/* The parent's expressions are compiled for this kind of slot. */
	filter->context->ecxt_scantuple =
		ExecStoreAllNullTuple(MakeSingleTupleTableSlot(
			CreateTupleDescCopy(RelationGetDescr(table)), &TTSOpsHeapTuple));
	filter->columns = jsonl_columns_in((Node *) clauses);

	/* A bad value that a clause could not judge must reject the lines. */
	spec->counted = bms_union(spec->counted, filter->columns);
	spec->want_file = want_file;
	spec->argument = filter;
}
