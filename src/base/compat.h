/*
 * compat.h
 *	  Every difference between PostgreSQL 14 and 18 that the code meets.
 */
#ifndef JSONL_COMPAT_H
#define JSONL_COMPAT_H

#include "access/xact.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_proc.h"
#include "commands/explain.h"
#include "commands/vacuum.h"
#include "nodes/pathnodes.h"
#include "optimizer/pathnode.h"
#include "utils/acl.h"
#include "utils/formatting.h"
#include "utils/guc.h"
#include "utils/sampling.h"

#if PG_VERSION_NUM < 140000
#error "jsonl_fdw needs PostgreSQL 14 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#include "varatt.h"
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#define jsonl_has_server_role(role) is_member_of_role(GetUserId(), role)
#define jsonl_random_fraction(state) sampler_random_fract((state)->randstate)
#else
#define jsonl_has_server_role(role) has_privs_of_role(GetUserId(), role)
#define jsonl_random_fraction(state) sampler_random_fract(&(state)->randstate)
#endif

#if PG_VERSION_NUM < 160000
#define jsonl_server_aclcheck pg_foreign_server_aclcheck
#define jsonl_function_aclcheck pg_proc_aclcheck
#else
#define jsonl_server_aclcheck(server, user, mode)                             \
	object_aclcheck(ForeignServerRelationId, server, user, mode)
#define jsonl_function_aclcheck(function, user, mode)                         \
	object_aclcheck(ProcedureRelationId, function, user, mode)
#endif

/* For those who include storage/buffile.h; "set" is a SharedFileSet. */
#if PG_VERSION_NUM < 150000
#define jsonl_create_shared_file(set, name) BufFileCreateShared(set, name)
#define jsonl_open_shared_file(set, name)                                     \
	BufFileOpenShared(set, name, O_RDONLY)
#else
#define jsonl_create_shared_file(set, name)                                   \
	BufFileCreateFileSet(&(set)->fs, name)
#define jsonl_open_shared_file(set, name)                                     \
	BufFileOpenFileSet(&(set)->fs, name, O_RDONLY, false)
#endif

/* For those who include utils/pg_locale.h. */
#if PG_VERSION_NUM < 180000
#define jsonl_collation_is_c(collation) lc_collate_is_c(collation)
#else
#define jsonl_collation_is_c(collation)                                       \
	(pg_newlocale_from_collation(collation)->collate_is_c)
#endif

/* The version of the default collation, or NULL.  "ask" calls a function. */
#if PG_VERSION_NUM < 150000
#define jsonl_default_collation_version(ask)                                  \
	get_collation_actual_version(COLLPROVIDER_LIBC,                           \
								 setlocale(LC_COLLATE, NULL))
#else
#define jsonl_default_collation_version(ask)                                  \
	ask(F_PG_DATABASE_COLLATION_ACTUAL_VERSION, MyDatabaseId)
#endif

/* Whether type "char" reads \ooo as one byte. */
#define JSONL_CHAR_READS_OCTAL (PG_VERSION_NUM >= 150000)

/* 16 drops the GROUP BY keys that are redundant. */
#if PG_VERSION_NUM < 160000
#define jsonl_group_clause(root) ((root)->parse->groupClause)
#else
#define jsonl_group_clause(root) ((root)->processed_groupClause)
#endif

/* Whose privileges a foreign scan runs with, or InvalidOid for the user's. */
#if PG_VERSION_NUM < 160000
#define jsonl_check_as_user(plan, estate)                                     \
	(exec_rt_fetch((plan)->scan.scanrelid, estate)->checkAsUser)
#else
#define jsonl_check_as_user(plan, estate) ((plan)->checkAsUser)
#endif

#if PG_VERSION_NUM < 170000
#define JSONL_HAS_PARALLEL_SUBTRANSACTIONS false
#else
#define JSONL_HAS_PARALLEL_SUBTRANSACTIONS true
#endif

#if PG_VERSION_NUM < 180000
#define jsonl_analyze_delay_point() vacuum_delay_point()
#else
#define jsonl_analyze_delay_point() vacuum_delay_point(true)
#endif

/*
 * Match text strictly against a template.  False if it does not fit; a faulty
 * template raises an error.
 */
static inline bool
jsonl_parse_datetime(text *input, text *template, Oid collation, Datum *value,
					 Oid *type, int *zone)
{
	int32 typmod;
#if PG_VERSION_NUM < 160000
	bool failed = false;

	*value = parse_datetime(input, template, collation, true, type, &typmod,
							zone, &failed);
	return !failed;
#else
	ErrorSaveContext errors = {.type = T_ErrorSaveContext};

	*value = parse_datetime(input, template, collation, true, type, &typmod,
							zone, (Node *) &errors);
	return !errors.error_occurred;
#endif
}

/*
 * Call a type's input function.  From 16 on most of them report a bad value
 * without raising, which is far cheaper; that report is returned.
 */
static inline ErrorData *
jsonl_input_softly(FmgrInfo *input, char *string, Oid parameter, int32 typmod,
				   Datum *value)
{
#if PG_VERSION_NUM < 160000
	*value = InputFunctionCall(input, string, parameter, typmod);
	return NULL;
#else
	ErrorSaveContext errors = {.type = T_ErrorSaveContext,
							   .details_wanted = true};

	InputFunctionCallSafe(input, string, parameter, typmod, (Node *) &errors,
						  value);
	return errors.error_data;
#endif
}

#if PG_VERSION_NUM < 160000
#define jsonl_make_range(...) make_range(__VA_ARGS__)
#else
#define jsonl_make_range(...) make_range(__VA_ARGS__, NULL)
#endif

/* COPY.  These are macros, so that only their users need the headers. */
#if PG_VERSION_NUM < 150000
#define jsonl_analyze_and_rewrite(raw, source)                                \
	pg_analyze_and_rewrite(raw, source, NULL, 0, NULL)
#else
#define jsonl_analyze_and_rewrite(raw, source)                                \
	pg_analyze_and_rewrite_fixedparams(raw, source, NULL, 0, NULL)
#endif

#if PG_VERSION_NUM < 160000
#define jsonl_permissions_of(item) ((item)->p_rte)
#define jsonl_check_permissions(parse)                                        \
	ExecCheckRTPerms((parse)->p_rtable, true)
#define jsonl_adopt_permissions(query, parse) ((void) 0)
#define jsonl_copy_default(copy, i) ((copy)->defexprs[i])
#define jsonl_copy_is_in_foreign_batch(copy) false
#else
#define jsonl_permissions_of(item) ((item)->p_perminfo)
#define jsonl_check_permissions(parse)                                        \
	ExecCheckPermissions((parse)->p_rtable, (parse)->p_rteperminfos, true)
#define jsonl_adopt_permissions(query, parse)                                 \
	((query)->rteperminfos = (parse)->p_rteperminfos)
#define jsonl_copy_default(copy, i) ((copy)->defexprs[(copy)->defmap[i]])
#define jsonl_copy_is_in_foreign_batch(copy) ((copy)->relname_only)
#endif

#if PG_VERSION_NUM < 170000
#define jsonl_report_skipped_rows(count) ((void) (count))
#else
#define jsonl_report_skipped_rows(count)                                      \
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_SKIPPED, count)
#endif

#if PG_VERSION_NUM < 180000
#define JSONL_COPY_READS_MATERIALIZED_VIEWS false
#define jsonl_run_query(query)                                                \
	ExecutorRun(query, ForwardScanDirection, 0, true)
#else
#define JSONL_COPY_READS_MATERIALIZED_VIEWS true
#define jsonl_run_query(query) ExecutorRun(query, ForwardScanDirection, 0)
#endif

#endif
