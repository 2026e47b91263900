/*
 * hook.c
 *	  Takes COPY ... (FORMAT jsonl), and passes every other statement on.
 *
 * Each COPY runs in a memory context of its own, under the statement's.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/memutils.h"

#include "copy/command.h"
#include "copy/from.h"
#include "copy/hook.h"
#include "copy/to.h"

static ProcessUtility_hook_type next_hook;

static bool
is_our_copy(Node *statement)
{
	ListCell *cell;

	if (!IsA(statement, CopyStmt))
		return false;
	foreach(cell, castNode(CopyStmt, statement)->options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (strcmp(option->defname, "format") == 0)
			return strcmp(defGetString(option), "jsonl") == 0;
	}
	return false;
}

static uint64
run_copy(PlannedStmt *planned, const char *source, QueryEnvironment *tables)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw COPY", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlCopy copy;
	uint64 rows;

	check_stack_depth();
	jsonl_begin_copy(&copy, planned, source, tables);
	rows = copy.statement->is_from ? jsonl_copy_from(&copy) :
									 jsonl_copy_to(&copy);
	jsonl_end_copy(&copy);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);

	/* As after any utility statement, the next one must see the effects. */
	CommandCounterIncrement();
	return rows;
}

static void
process_utility(PlannedStmt *planned, const char *source, bool is_read_only,
				ProcessUtilityContext context, ParamListInfo parameters,
				QueryEnvironment *tables, DestReceiver *destination,
				QueryCompletion *completion)
{
	uint64 rows;

	if (!is_our_copy(planned->utilityStmt))
	{
		next_hook(planned, source, is_read_only, context, parameters, tables,
				  destination, completion);
		return;
	}
	rows = run_copy(planned, source, tables);
	if (completion)
		SetQueryCompletion(completion, CMDTAG_COPY, rows);
}

void
jsonl_install_copy_hook(void)
{
	next_hook =
		ProcessUtility_hook ? ProcessUtility_hook : standard_ProcessUtility;
	ProcessUtility_hook = process_utility;
}
