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

static bool
want_file(void *argument, const Datum *values, const bool *nulls)
{
	JsonlFileFilter *filter = argument;
	TupleTableSlot *slot = filter->context->ecxt_scantuple;

	for (int attnum = -1;
		 (attnum = bms_next_member(filter->columns, attnum)) > 0;)
	{
		slot->tts_values[attnum - 1] = values[attnum - 1];
		slot->tts_isnull[attnum - 1] = nulls[attnum - 1];
	}
	return ExecQualAndReset(filter->clauses, filter->context);
}

void
jsonl_file_filter_init(JsonlFileFilter *filter, List *clauses, Relation table,
					   PlanState *parent, JsonlReaderSpec *spec)
{
	if (clauses == NIL)
		return;

	/* The slot is of the kind that the parent's expressions are compiled for.
	 */
	filter->clauses = ExecInitQual(clauses, parent);
	filter->context = parent ? CreateExprContext(parent->state) :
							   CreateStandaloneExprContext();
	filter->context->ecxt_scantuple =
		ExecStoreAllNullTuple(MakeSingleTupleTableSlot(
			CreateTupleDescCopy(RelationGetDescr(table)), &TTSOpsHeapTuple));
	filter->columns = jsonl_columns_in((Node *) clauses);

	/* A file whose path gives a bad value is read, and its lines rejected. */
	spec->counted = bms_union(spec->counted, filter->columns);
	spec->want_file = want_file;
	spec->argument = filter;
}
