/*
 * reject_table.c
 *	  Inserts the lines that COPY or jsonl_load rejects into a table.
 *
 * They go in by an ordinary INSERT, so the user's privileges and the table's
 * policies, defaults and triggers all apply.  A batch waits as one array for
 * each column, in a context that is reset after the INSERT.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "load/reject_table.h"

#define BATCH_SIZE ((size_t) 1024 * 1024)

static const struct
{
	const char *name;
	Oid type;
} reject_columns[JSONL_REJECT_COLUMNS] = {
	{"filename", TEXTOID},	  {"line", INT8OID},   {"byte_offset", INT8OID},
	{"column_name", TEXTOID}, {"reason", TEXTOID}, {"raw", TEXTOID},
};

struct JsonlRejectTable
{
	const char *insert;
	MemoryContext batch_context;
	ArrayBuildState *batch[JSONL_REJECT_COLUMNS];
};

static const char *
make_insert(Oid relid)
{
	StringInfo names = makeStringInfo();
	StringInfo values = makeStringInfo();
	char *table = quote_qualified_identifier(
		get_namespace_name(get_rel_namespace(relid)), get_rel_name(relid));

	for (int i = 0; i < JSONL_REJECT_COLUMNS; i++)
	{
		const char *comma = i > 0 ? ", " : "";

		if (get_attnum(relid, reject_columns[i].name) == InvalidAttrNumber)
			ereport(
				ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("reject table %s has no column \"%s\"", table,
						reject_columns[i].name),
				 errhint(
					 "It needs the columns filename text, line bigint, byte_offset bigint, column_name text, reason text, raw text.")));
		appendStringInfo(names, "%s%s", comma, reject_columns[i].name);
		appendStringInfo(values, "%spg_catalog.unnest($%d)", comma, i + 1);
	}
	return psprintf("INSERT INTO %s (%s) SELECT %s", table, names->data,
					values->data);
}

static void
start_batch(JsonlRejectTable *table)
{
	MemoryContextReset(table->batch_context);
	for (int i = 0; i < JSONL_REJECT_COLUMNS; i++)
		table->batch[i] = initArrayResult(reject_columns[i].type,
										  table->batch_context, false);
}

static void
insert_batch(JsonlRejectTable *table)
{
	Oid types[JSONL_REJECT_COLUMNS];
	Datum arrays[JSONL_REJECT_COLUMNS];
	int status;

	for (int i = 0; i < JSONL_REJECT_COLUMNS; i++)
	{
		ArrayBuildState *column = table->batch[i];
		int lower_bound = 1;

		types[i] = get_array_type(column->element_type);
		arrays[i] = makeMdArrayResult(column, 1, &column->nelems, &lower_bound,
									  table->batch_context, false);
	}
	SPI_connect();
	status = SPI_execute_with_args(table->insert, JSONL_REJECT_COLUMNS, types,
								   arrays, NULL, false, 0);
	if (status < 0)
		elog(ERROR, "could not insert rejects: %s",
			 SPI_result_code_string(status));
	SPI_finish();
	start_batch(table);
}

JsonlRejectTable *
jsonl_open_reject_table(const char *name)
{
	JsonlRejectTable *table = palloc(sizeof(JsonlRejectTable));
	RangeVar *relation = makeRangeVarFromNameList(
		textToQualifiedNameList(cstring_to_text(name)));

	table->insert =
		make_insert(RangeVarGetRelid(relation, RowExclusiveLock, false));
	table->batch_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw rejects", ALLOCSET_DEFAULT_SIZES);

	/* An INSERT of no rows fails now, rather than hours into a load. */
	start_batch(table);
	insert_batch(table);
	return table;
}

void
jsonl_keep_reject(JsonlRejectTable *table, const JsonlReject *reject)
{
	Datum values[JSONL_REJECT_COLUMNS];
	bool nulls[JSONL_REJECT_COLUMNS];

	jsonl_reject_values(reject, true, values, nulls);
	for (int i = 0; i < JSONL_REJECT_COLUMNS; i++)
		accumArrayResult(table->batch[i], values[i], nulls[i],
						 reject_columns[i].type, table->batch_context);
	if (MemoryContextMemAllocated(table->batch_context, false) >= BATCH_SIZE)
		insert_batch(table);
}

void
jsonl_flush_rejects(JsonlRejectTable *table)
{
	if (table->batch[0]->nelems > 0)
		insert_batch(table);
}
