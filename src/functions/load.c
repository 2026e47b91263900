/*
 * load.c
 *	  jsonl_load(), jsonl_forget() and jsonl_files().
 *
 * All is in the context of the call.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_class.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "base/encoding.h"
#include "base/roles.h"
#include "functions/result.h"
#include "index/index.h"
#include "load/load.h"
#include "load/progress.h"
#include "store/listing.h"

PG_FUNCTION_INFO_V1(jsonl_load);
PG_FUNCTION_INFO_V1(jsonl_forget);
PG_FUNCTION_INFO_V1(jsonl_files);

/* A second part of the progress lock, which is held only during a call. */
#define CALL_IN_PROGRESS 1

static Oid
table_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	if (PG_ARGISNULL(number))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("%s must not be null", name)));
	return PG_GETARG_OID(number);
}

static void
require_privilege(Oid relid, AclMode mode)
{
	if (pg_class_aclcheck(relid, GetUserId(), mode) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(relid, GetUserId(), mode, ACLMASK_ANY) !=
			ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV,
					   get_relkind_objtype(get_rel_relkind(relid)),
					   get_rel_name(relid));
}

static JsonlOptions *
options_of_source(Relation source)
{
	JsonlOptions *options;

	require_privilege(RelationGetRelid(source), ACL_SELECT);
	options = jsonl_table_options(RelationGetRelid(source));
	if (options->program)
		ereport(
			ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("foreign table \"%s\" reads a program, not files",
					RelationGetRelationName(source)),
			 errhint(
				 "Have the program write to a file, and name that in the table.")));
	return options;
}

/* A trigger's call would not see how far the call around it has got. */
static LOCKTAG
begin_call(Oid target, const char *function)
{
	LOCKTAG tag;

	PreventCommandDuringRecovery(function);
	PreventCommandIfReadOnly(function);
	jsonl_lock_progress(target);
	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, RelationRelationId, target,
					   CALL_IN_PROGRESS);
	if (LockAcquire(&tag, ExclusiveLock, false, false) != LOCKACQUIRE_OK)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_IN_USE),
						errmsg("cannot call %s while \"%s\" is being loaded",
							   function, get_rel_name(target))));
	return tag;
}

static uint64
parse_max_bytes(Datum text)
{
	int64 bytes = DatumGetInt64(DirectFunctionCall1(pg_size_bytes, text));

	if (bytes < 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("max_bytes must be greater than zero")));
	return bytes;
}

static char *
name_reject_table(Relation source, Oid relid)
{
	/* Rejected lines show keys that the source hides. */
	jsonl_require_owner(source);
	require_privilege(relid, ACL_INSERT);
	return DatumGetCString(
		DirectFunctionCall1(regclassout, ObjectIdGetDatum(relid)));
}

Datum
jsonl_load(PG_FUNCTION_ARGS)
{
	Oid target = table_argument(fcinfo, 1, "target");
	Relation source;
	JsonlOptions *options;
	JsonlLoadResult result;
	uint64 max_bytes;
	TupleDesc record;
	LOCKTAG call;

	max_bytes =
		PG_ARGISNULL(3) ? PG_INT64_MAX : parse_max_bytes(PG_GETARG_DATUM(3));
	source = jsonl_open_foreign_table(table_argument(fcinfo, 0, "source"));
	options = options_of_source(source);
	if (!PG_ARGISNULL(2))
		options->reject_table = name_reject_table(source, PG_GETARG_OID(2));
	require_privilege(target, ACL_INSERT);

	call = begin_call(target, "jsonl_load()");
	result = jsonl_load_news(source, options, target, max_bytes);
	LockRelease(&call, ExclusiveLock, false);
	table_close(source, NoLock);

	get_call_result_type(fcinfo, NULL, &record);
	return HeapTupleGetDatum(heap_form_tuple(
		BlessTupleDesc(record),
		(Datum[]){Int64GetDatum(result.files), Int64GetDatum(result.rows),
				  Int64GetDatum(result.rejected),
				  Int64GetDatum(result.waiting_bytes)},
		(bool[4]){0}));
}

Datum
jsonl_forget(PG_FUNCTION_ARGS)
{
	Relation target = table_open(PG_GETARG_OID(0), AccessShareLock);
	LOCKTAG call;
	int64 count;

	/* A loader that we wait for may want to truncate it. */
	jsonl_require_owner(target);
	table_close(target, AccessShareLock);
	call = begin_call(PG_GETARG_OID(0), "jsonl_forget()");
	LockRelationOid(PG_GETARG_OID(0), AccessShareLock);
	count = jsonl_forget_progress(PG_GETARG_OID(0));
	LockRelease(&call, ExclusiveLock, false);
	PG_RETURN_INT64(count);
}

static void
return_file(ReturnSetInfo *result, const JsonlFile *file, bool is_indexed,
			const uint64 *loaded)
{
	Datum values[] = {CStringGetTextDatum(jsonl_printable_name(file->path)),
					  Int64GetDatum(file->state.size),
					  TimestampTzGetDatum(time_t_to_timestamptz(0) +
										  file->state.modified / 1000),
					  BoolGetDatum(is_indexed),
					  Int64GetDatum(loaded ? *loaded : 0)};
	bool nulls[] = {
		false, file->state.error || file->state.size == JSONL_UNKNOWN_SIZE,
		file->state.modified == 0, false, !loaded};

	jsonl_add_result_row(result, values, nulls);
}

Datum
jsonl_files(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = jsonl_begin_result(fcinfo);
	Relation source =
		jsonl_open_foreign_table(table_argument(fcinfo, 0, "source"));
	JsonlOptions *options = options_of_source(source);
	JsonlPattern *pattern = jsonl_pattern_of(options);
	uint64 *loaded = NULL;
	List *files;
	bool *indexed;

	if (!PG_ARGISNULL(1))
	{
		Relation target;

		require_privilege(PG_GETARG_OID(1), ACL_SELECT | ACL_INSERT);
		target = table_open(PG_GETARG_OID(1), AccessShareLock);
		options->live = true;
		loaded = jsonl_loaded_bytes(target, pattern, options, &files);
		table_close(target, NoLock);
	}
	else
		files = jsonl_list_files(pattern);
	indexed = jsonl_indexed_files(source, files);
	for (int i = 0; i < list_length(files); i++)
		return_file(result, list_nth(files, i), indexed[i],
					loaded ? &loaded[i] : NULL);
	table_close(source, NoLock);
	return (Datum) 0;
}
