/*
 * index.c
 *	  jsonl_index() and jsonl_drop_index().
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/roles.h"
#include "functions/result.h"
#include "index/index.h"

PG_FUNCTION_INFO_V1(jsonl_index);
PG_FUNCTION_INFO_V1(jsonl_drop_index);

static Relation
open_source(FunctionCallInfo fcinfo, const char *function)
{
	PreventCommandIfReadOnly(function);
	if (PG_ARGISNULL(0))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("the table must not be null")));
	return jsonl_open_owned_table(PG_GETARG_OID(0));
}

static Bitmapset *
named_columns(Relation table, ArrayType *array)
{
	Bitmapset *columns = NULL;
	Datum *names;
	int count;

	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &names, NULL,
					  &count);
	if (count == 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("\"columns\" must name a column"),
						errhint("Leave it out to index them all.")));
	for (int i = 0; i < count; i++)
	{
		const char *name = TextDatumGetCString(names[i]);
		AttrNumber attnum = get_attnum(RelationGetRelid(table), name);

		if (attnum <= 0)
			ereport(ERROR,
					(errcode(ERRCODE_UNDEFINED_COLUMN),
					 errmsg("column \"%s\" of relation \"%s\" does not exist",
							name, RelationGetRelationName(table))));
		columns = bms_add_member(columns, attnum - 1);
	}
	return columns;
}

Datum
jsonl_index(PG_FUNCTION_ARGS)
{
	Relation table = open_source(fcinfo, "jsonl_index()");
	ReturnSetInfo *result = jsonl_begin_result(fcinfo);
	JsonlIndexChange change = jsonl_refresh_index(
		table, PG_ARGISNULL(1) ?
				   NULL :
				   named_columns(table, PG_GETARG_ARRAYTYPE_P(1)));
	Datum values[] = {Int64GetDatum(change.files_added),
					  Int64GetDatum(change.files_dropped),
					  Int64GetDatum(change.size)};
	bool nulls[lengthof(values)] = {0};

	jsonl_add_result_row(result, values, nulls);
	table_close(table, NoLock);
	return (Datum) 0;
}

Datum
jsonl_drop_index(PG_FUNCTION_ARGS)
{
	Relation table = open_source(fcinfo, "jsonl_drop_index()");

	jsonl_remove_index(table);
	table_close(table, NoLock);
	PG_RETURN_VOID();
}
