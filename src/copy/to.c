/*
 * to.c
 *	  COPY TO: runs the query, and exports its rows.
 *
 * Everything is in the COPY's memory context.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "executor/executor.h"
#include "pgstat.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "copy/query.h"
#include "copy/to.h"
#include "store/client.h"
#include "store/store.h"
#include "write/export.h"

static JsonlSink *
open_sink(const JsonlOptions *options)
{
	JsonlStore *store;
	const char *path;

	if (options->program)
		return jsonl_open_program_sink(options->program);
	if (!options->filename)
		return jsonl_open_client_sink();
	store = jsonl_open_store(options, &path);
	path = psprintf("%s%s", store->base, path);
	return jsonl_create_export_file(store, path, true);
}

static void
start_progress(const JsonlCopy *copy)
{
	pgstat_progress_start_command(PROGRESS_COMMAND_COPY,
								  copy->table ? RelationGetRelid(copy->table) :
												InvalidOid);
	pgstat_progress_update_param(PROGRESS_COPY_COMMAND,
								 PROGRESS_COPY_COMMAND_TO);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE,
								 jsonl_copy_progress_type(copy));
}

uint64
jsonl_copy_to(JsonlCopy *copy)
{
	List *named = jsonl_named_column_options(&copy->options);
	PlannedStmt *plan = jsonl_plan_copy_query(copy);
	QueryDesc *query;
	JsonlExport *export;
	uint64 rows;

	/* The query must see what this transaction has done so far. */
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();
	query =
		CreateQueryDesc(plan, copy->parse->p_sourcetext, GetActiveSnapshot(),
						InvalidSnapshot, None_Receiver, NULL, NULL, 0);

	/* This checks privileges, so a refused query leaves the file alone. */
	ExecutorStart(query, 0);
	export = jsonl_begin_export(query->tupDesc, named);
	query->dest = jsonl_export_receiver(export, open_sink(&copy->options));
	start_progress(copy);
	jsonl_run_query(query);

	/* Triggers may yet fail, and the output must then be abandoned. */
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
	rows = jsonl_finish_export(export);
	pgstat_progress_end_command();
	return rows;
}
