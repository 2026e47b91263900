/*
 * hook.c
 *	  Takes COPY ... (FORMAT jsonl), and passes every other statement on.
 *
 * Hooks that were installed before ours never see those statements, and one
 * may be there to audit.  Any user can load this library by calling one of its
 * functions, so passing them over needs a superuser's consent.
 *
 * Each COPY runs in a memory context of its own, under the statement's.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "tcop/pquery.h"
#include "tcop/utility.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "copy/command.h"
#include "copy/from.h"
#include "copy/hook.h"
#include "copy/to.h"

static ProcessUtility_hook_type next_hook;
static bool has_consent;

static bool
is_this_library(const char *path)
{
	const char *slash = last_dir_separator(path);
	const char *name = slash ? slash + 1 : path;

	return strcmp(name, "jsonl_fdw") == 0 || strcmp(name, "jsonl_fdw.so") == 0;
}

/* Whether the loading that is now going on is a superuser's wish. */
static bool
is_loaded_on_purpose(void)
{
	List *libraries;
	ListCell *cell;

	if (process_shared_preload_libraries_in_progress)
		return true;
	if (ActivePortal && ActivePortal->commandTag == CMDTAG_LOAD)
		return superuser();
	SplitDirectoriesString(pstrdup(session_preload_libraries_string), ',',
						   &libraries);
	foreach(cell, libraries)
	{
		if (is_this_library(lfirst(cell)))
			return true;
	}
	return false;
}

static void
require_consent(void)
{
	if (next_hook != standard_ProcessUtility && !has_consent)
		ereport(
			ERROR,
			(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			 errmsg("COPY in format jsonl is not enabled in this session"),
			 errdetail(
				 "Another library watches utility statements, and would not see this one."),
			 errhint(
				 "A superuser can add jsonl_fdw to shared_preload_libraries or session_preload_libraries, or run LOAD 'jsonl_fdw'.")));
}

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
	Node *statement = planned->utilityStmt;
	uint64 rows;

	/* The library may be in already, and is then not initialized again. */
	if (IsA(statement, LoadStmt) &&
		is_this_library(castNode(LoadStmt, statement)->filename) &&
		superuser())
		has_consent = true;
	if (!is_our_copy(statement))
	{
		next_hook(planned, source, is_read_only, context, parameters, tables,
				  destination, completion);
		return;
	}
	require_consent();
	rows = run_copy(planned, source, tables);
	if (completion)
		SetQueryCompletion(completion, CMDTAG_COPY, rows);
}

void
jsonl_install_copy_hook(void)
{
	has_consent = is_loaded_on_purpose();
	next_hook =
		ProcessUtility_hook ? ProcessUtility_hook : standard_ProcessUtility;
	ProcessUtility_hook = process_utility;
}
