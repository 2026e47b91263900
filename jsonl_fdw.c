/*
 * jsonl_fdw.c
 *	  Where PostgreSQL enters: loading, the handler and the validator.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_user_mapping.h"

#include "base/roles.h"
#include "base/settings.h"
#include "convert/convert.h"
#include "copy/hook.h"
#include "fdw/fdw.h"
#include "fdw/function_scan.h"
#include "import/import.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(jsonl_fdw_handler);
PG_FUNCTION_INFO_V1(jsonl_fdw_validator);

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	jsonl_define_settings();
	jsonl_register_aggregate_node();
	RegisterCustomScanMethods(&jsonl_function_scan_methods);
	jsonl_install_planner_hooks();
	jsonl_install_join_hook();
	jsonl_install_copy_hook();
}

Datum
jsonl_fdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	routine->GetForeignRelSize = jsonl_get_rel_size;
	routine->GetForeignPaths = jsonl_get_paths;
	routine->GetForeignUpperPaths = jsonl_get_upper_paths;
	routine->GetForeignPlan = jsonl_get_plan;
	routine->BeginForeignScan = jsonl_begin_scan;
	routine->IterateForeignScan = jsonl_iterate_scan;
	routine->ReScanForeignScan = jsonl_rescan;
	routine->EndForeignScan = jsonl_end_scan;
	routine->ExplainForeignScan = jsonl_explain_scan;
	routine->AnalyzeForeignTable = jsonl_analyze_table;
	routine->ImportForeignSchema = jsonl_import_schema;
	routine->IsForeignScanParallelSafe = jsonl_is_parallel_safe;
	routine->EstimateDSMForeignScan = jsonl_estimate_shared;
	routine->InitializeDSMForeignScan = jsonl_initialize_shared;
	routine->ReInitializeDSMForeignScan = jsonl_reinitialize_shared;
	routine->InitializeWorkerForeignScan = jsonl_initialize_worker;
	routine->ShutdownForeignScan = jsonl_shut_down_scan;
	PG_RETURN_POINTER(routine);
}

static void
validate_column(List *definitions)
{
	JsonlColumnOptions options = jsonl_default_column_options;

	jsonl_apply_column_options(&options, definitions, JSONL_ON_COLUMN);
	if (options.datetime_format)
		jsonl_check_datetime_format(options.datetime_format);
}

/* A restore runs this too, so the files need not exist. */
static void
validate_table(List *definitions)
{
	JsonlOptions options = jsonl_default_options;

	jsonl_apply_options(&options, definitions, JSONL_ON_TABLE);
	jsonl_require_input(&options);
	jsonl_require_input_role(&options);
	jsonl_note_idle_limit(&options);
}

/* Whoever sets these decides what all the users of the server can reach. */
static void
validate_server(List *definitions)
{
	JsonlOptions options = jsonl_default_options;

	jsonl_apply_options(&options, definitions, JSONL_ON_SERVER);
	if (options.location || options.endpoint)
		jsonl_require_role(ROLE_PG_READ_SERVER_FILES,
						   "set a server's location or endpoint");
	if (options.writable)
		jsonl_require_role(ROLE_PG_WRITE_SERVER_FILES,
						   "make a server writable");
}

static void
validate_mapping(List *definitions)
{
	if (jsonl_mapping_options(definitions).credential_program)
		jsonl_require_role(ROLE_PG_EXECUTE_SERVER_PROGRAM,
						   "run a program on the server");
}

Datum
jsonl_fdw_validator(PG_FUNCTION_ARGS)
{
	List *definitions = untransformRelOptions(PG_GETARG_DATUM(0));
	Oid catalog = PG_GETARG_OID(1);
	JsonlOptions options = jsonl_default_options;

	if (catalog == AttributeRelationId)
		validate_column(definitions);
	else if (catalog == ForeignTableRelationId)
		validate_table(definitions);
	else if (catalog == ForeignServerRelationId)
		validate_server(definitions);
	else if (catalog == UserMappingRelationId)
		validate_mapping(definitions);
	else
		jsonl_apply_options(&options, definitions, JSONL_ON_OTHER);
	PG_RETURN_VOID();
}
