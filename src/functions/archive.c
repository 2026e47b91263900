/*
 * archive.c
 *	  jsonl_archive(): moves a partition's rows to a file.
 *
 * Export, read back and compare, then swap.  Only the swap locks the parent.
 * Each step is SQL that runs with the caller's privileges.  The file belongs
 * to the transaction: if that is rolled back, the file is removed.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/partition.h"
#include "executor/spi.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "base/memory.h"
#include "base/roles.h"
#include "store/store.h"
#include "write/export.h"

PG_FUNCTION_INFO_V1(jsonl_archive);

typedef struct Archive
{
	Oid relid;
	const char *name;  /* for messages */
	const char *table; /* the rest are SQL */
	const char *parent;
	const char *probe;
	const char *clauses; /* SERVER and OPTIONS */
	TupleDesc columns;	 /* without the dropped ones */
} Archive;

typedef struct NewFile
{
	JsonlStore *store;
	const char *path;
	TransactionId owner;
} NewFile;

#define GRANTEE                                                               \
	"CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::pg_catalog.regrole::pg_catalog.text END"

/* The statements that take back what default privileges gave on table %s. */
static const char *const defaults_query =
	"SELECT COALESCE(pg_catalog.string_agg(pg_catalog.format('REVOKE ALL ON %%s FROM %%s',"
	"  oid::pg_catalog.regclass, " GRANTEE "), ';'), '')"
	" FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)"
	" WHERE oid = %s::pg_catalog.regclass AND grantee <> relowner";

/* The statements that give a new table the owner and grants of table %u. */
static const char *const rights_query =
	"SELECT pg_catalog.string_agg(statement, ';') FROM pg_catalog.pg_class c, LATERAL ("
	"  SELECT pg_catalog.format('ALTER TABLE %%s OWNER TO %%s',"
	"    c.oid::pg_catalog.regclass, c.relowner::pg_catalog.regrole)"
	"  UNION ALL"
	"  SELECT pg_catalog.format('GRANT %%s %%s ON %%s TO %%s %%s',"
	"    privilege_type, list, c.oid::pg_catalog.regclass,"
	"    " GRANTEE ", CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)"
	"  FROM (SELECT '', c.relacl UNION ALL"
	"    SELECT pg_catalog.format('(%%I)', attname), attacl FROM pg_catalog.pg_attribute"
	"    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) a (list, acl),"
	"    pg_catalog.aclexplode(acl)"
	") s (statement) WHERE c.oid = %u";

static void
run(const char *sql)
{
	int result = SPI_execute(sql, false, 0);

	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", sql,
			 SPI_result_code_string(result));
}

/* The first value of its first row. */
static char *
ask(const char *sql)
{
	run(sql);
	Assert(SPI_processed == 1);
	return SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
}

static char *
qualified_name(Oid relid)
{
	return quote_qualified_identifier(
		get_namespace_name(get_rel_namespace(relid)), get_rel_name(relid));
}

static void
refuse_table(const char *name, const char *reason)
{
	ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("cannot archive \"%s\"", name),
					errdetail_internal("%s", reason)));
}

/* The swap would find these too, but only after all the work. */
static void
check_parent(const Archive *archive, Oid parent_id)
{
	Relation parent = table_open(parent_id, AccessShareLock);
	ListCell *cell;

	jsonl_require_owner(parent);
	foreach(cell, RelationGetIndexList(parent))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);

		if (index->rd_index->indisunique)
			ereport(
				ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("cannot archive \"%s\"", archive->name),
				 errdetail(
					 "Table \"%s\" has the unique index \"%s\", and PostgreSQL allows no foreign partition below one.",
					 RelationGetRelationName(parent),
					 RelationGetRelationName(index)),
				 errhint(
					 "Put the primary key or unique constraint on each partition instead.")));
		index_close(index, AccessShareLock);
	}
	table_close(parent, AccessShareLock);
}

static TupleDesc
live_columns(TupleDesc all)
{
	TupleDesc live;
	int count = 0;

	for (int i = 0; i < all->natts; i++)
		count += !TupleDescAttr(all, i)->attisdropped;
	live = CreateTemplateTupleDesc(count);
	for (int i = 0, next = 1; i < all->natts; i++)
	{
		if (!TupleDescAttr(all, i)->attisdropped)
			TupleDescCopyEntry(live, (AttrNumber) next++, all,
							   (AttrNumber) (i + 1));
	}
	return live;
}

/* Readers may go on; writers wait from here to the transaction's end. */
static void
hold_partition(Archive *archive)
{
	Relation table = table_open(archive->relid, AccessShareLock);
	Oid parent_id;

	jsonl_require_owner(table);
	archive->name = pstrdup(RelationGetRelationName(table));
	if (table->rd_rel->relkind != RELKIND_RELATION ||
		!table->rd_rel->relispartition)
		refuse_table(
			archive->name,
			"Only a partition that holds its own rows can be archived.");
	LockRelation(table, ShareRowExclusiveLock);
	if (table->rd_rel->relrowsecurity)
		refuse_table(
			archive->name,
			"It has row security of its own, which a foreign table cannot have.");

	parent_id = get_partition_parent(archive->relid, false);
	check_parent(archive, parent_id);
	archive->table = qualified_name(archive->relid);
	archive->parent = qualified_name(parent_id);
	archive->probe = quote_qualified_identifier(
		get_namespace_name(RelationGetNamespace(table)),
		psprintf("jsonl_archive_%u", archive->relid));
	archive->columns = live_columns(RelationGetDescr(table));
	table_close(table, NoLock);
}

/* The only server of ours without a location. */
static char *
default_server(void)
{
	char *name = ask(
		"SELECT CASE pg_catalog.count(*) WHEN 1 THEN pg_catalog.min(srvname::pg_catalog.text) END"
		" FROM pg_catalog.pg_foreign_server s"
		" JOIN pg_catalog.pg_foreign_data_wrapper w ON w.oid = srvfdw"
		" JOIN pg_catalog.pg_proc p ON p.oid = fdwhandler AND proname = 'jsonl_fdw_handler'"
		" WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_options_to_table(srvoptions)"
		" WHERE option_name = 'location')");

	if (!name)
		ereport(
			ERROR,
			(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			 errmsg("the argument \"server\" is required"),
			 errdetail(
				 "It may be left out only if exactly one jsonl_fdw server has no location.")));
	return name;
}

/* A server's defaults may change, and must not change the archive's rows. */
static void
choose_file(Archive *archive, JsonlOptions *options, char *server,
			const char *path)
{
	jsonl_apply_call_options(
		options,
		list_make1(makeDefElem("server", (Node *) makeString(server), -1)),
		JSONL_ON_COPY_TO);
	jsonl_set_filename(options, path);
	jsonl_require_output_role(options, "write files on the server");
	jsonl_require_input_role(options);

	/* The table would take it for a pattern, which other files may fit. */
	if (strpbrk(options->filename, "*?[{\\"))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_NAME),
			 errmsg(
				 "the path of an archive must not have wildcards or braces")));
	archive->clauses = psprintf(
		"SERVER %s OPTIONS (%s %s, missing 'default', reject 'raise', layout 'lines', parser 'strict')",
		quote_identifier(server), options->is_confined ? "files" : "filename",
		quote_literal_cstr(path));
}

static const char *
column_name(const Archive *archive, int i)
{
	return NameStr(TupleDescAttr(archive->columns, i)->attname);
}

static char *
column_list(const Archive *archive)
{
	StringInfo list = makeStringInfo();

	for (int i = 0; i < archive->columns->natts; i++)
		appendStringInfo(list, "%s%s", i > 0 ? ", " : "",
						 quote_identifier(column_name(archive, i)));
	return list->data;
}

static void
remove_if_aborted(void *argument)
{
	const NewFile *file = argument;

	if (TransactionIdIsValid(file->owner) &&
		TransactionIdDidAbort(file->owner))
		file->store->remove(file->store, file->path);
}

static void
export_rows(const Archive *archive, const JsonlOptions *options)
{
	TransactionId transaction = GetCurrentTransactionId();
	MemoryContext caller = MemoryContextSwitchTo(CurTransactionContext);
	NewFile *file = palloc0(sizeof(NewFile));
	SPIExecuteOptions execution = {0};
	MemoryContext context;
	JsonlExport *export;
	const char *pattern;
	char *query;

	file->store = jsonl_open_store(options, &pattern);
	file->path = psprintf("%s%s", file->store->base, pattern);
	jsonl_at_context_end(remove_if_aborted, file);

	context = AllocSetContextCreate(CurTransactionContext, "jsonl_fdw archive",
									ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(context);
	export = jsonl_begin_export(archive->columns, NIL);
	execution.dest = jsonl_export_receiver(
		export, jsonl_create_export_file(file->store, file->path, false));
	query =
		psprintf("SELECT %s FROM %s", column_list(archive), archive->table);
	if (SPI_execute_extended(query, &execution) < 0)
		elog(ERROR, "could not run \"%s\"", query);
	MemoryContextSwitchTo(context);
	jsonl_finish_export(export);
	file->owner = transaction;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

/* So that renaming a column later does not lose its values. */
static void
pin_keys(const Archive *archive, const char *table)
{
	StringInfo sql = makeStringInfo();

	appendStringInfo(sql, "ALTER FOREIGN TABLE %s", table);
	for (int i = 0; i < archive->columns->natts; i++)
		appendStringInfo(sql, "%s ALTER %s OPTIONS (key %s)", i > 0 ? "," : "",
						 quote_identifier(column_name(archive, i)),
						 quote_literal_cstr(column_name(archive, i)));
	run(sql->data);
}

/* A scan computes such a column anew, by the parent's expression of today. */
static char *
generation_clause(const Archive *archive, int i)
{
	return ask(psprintf(
		"SELECT COALESCE(pg_catalog.min(pg_catalog.format('GENERATED ALWAYS AS (%%s) STORED',"
		"  pg_catalog.pg_get_expr(adbin, adrelid))), '')"
		" FROM pg_catalog.pg_attrdef JOIN pg_catalog.pg_attribute ON attrelid = adrelid AND attnum = adnum"
		" WHERE adrelid = %s::pg_catalog.regclass AND attname = %s AND attgenerated <> ''",
		quote_literal_cstr(archive->parent),
		quote_literal_cstr(column_name(archive, i))));
}

static void
create_probe(const Archive *archive)
{
	StringInfo list = makeStringInfo();

	for (int i = 0; i < archive->columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(archive->columns, i);

		appendStringInfo(
			list, "%s%s %s %s", i > 0 ? ", " : "",
			quote_identifier(column_name(archive, i)),
			format_type_with_typemod(column->atttypid, column->atttypmod),
			generation_clause(archive, i));
	}
	run(psprintf("CREATE FOREIGN TABLE %s (%s) %s", archive->probe, list->data,
				 archive->clauses));
	pin_keys(archive, archive->probe);
}

/*
 * Not every type has equality, and some that do call 1.0 and 1.00 equal, so
 * compare text.  A sum of hashes needs neither an order nor memory.
 */
static bool
come_back_equal(const Archive *archive, const char *columns)
{
	char *summary = psprintf(
		"SELECT ROW(pg_catalog.count(*), pg_catalog.sum(pg_catalog.hashtextextended("
		"ROW(%s)::pg_catalog.text, 0)))::pg_catalog.text FROM",
		columns);

	return strcmp(ask(psprintf("%s %s", summary, archive->table)),
				  ask(psprintf("%s %s", summary, archive->probe))) == 0;
}

static void
compare_rows(const Archive *archive)
{
	const char *culprit = NULL;

	create_probe(archive);
	if (come_back_equal(archive, column_list(archive)))
	{
		run(psprintf("DROP FOREIGN TABLE %s", archive->probe));
		return;
	}
	for (int i = 0; i < archive->columns->natts && !culprit; i++)
	{
		if (!come_back_equal(archive,
							 quote_identifier(column_name(archive, i))))
			culprit = column_name(archive, i);
	}
	ereport(
		ERROR,
		(errcode(ERRCODE_DATA_EXCEPTION),
		 errmsg("cannot archive \"%s\"", archive->name),
		 culprit ?
			 errdetail("A value of column \"%s\" would not come back equal.",
					   culprit) :
			 errdetail("Its rows would not come back equal.")));
}

static void
swap_partition(const Archive *archive)
{
	char *bound = ask(psprintf(
		"SELECT pg_catalog.pg_get_expr(relpartbound, oid) FROM pg_catalog.pg_class WHERE oid = %u",
		archive->relid));
	char *rights = ask(psprintf(rights_query, archive->relid));

	run(psprintf("DROP TABLE %s", archive->table));
	run(psprintf("CREATE FOREIGN TABLE %s PARTITION OF %s %s %s",
				 archive->table, archive->parent, bound, archive->clauses));
	pin_keys(archive, archive->table);
	run(ask(psprintf(defaults_query, quote_literal_cstr(archive->table))));
	run(rights);

	/* It has inherited more than the probe had, which a scan might refuse. */
	run(psprintf("SELECT * FROM %s LIMIT 1", archive->table));
}

Datum
jsonl_archive(PG_FUNCTION_ARGS)
{
	JsonlOptions options = jsonl_default_options;
	Archive archive = {0};

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				 errmsg("the partition and the path must not be null")));
	PreventCommandIfReadOnly("jsonl_archive()");

	/* An older snapshot would miss rows that came before the lock. */
	if (IsolationUsesXactSnapshot())
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_TRANSACTION_STATE),
			 errmsg(
				 "jsonl_archive() needs the isolation level READ COMMITTED")));

	SPI_connect();
	choose_file(&archive, &options,
				PG_ARGISNULL(2) ? default_server() :
								  text_to_cstring(PG_GETARG_TEXT_PP(2)),
				text_to_cstring(PG_GETARG_TEXT_PP(1)));
	archive.relid = PG_GETARG_OID(0);
	hold_partition(&archive);
	export_rows(&archive, &options);
	compare_rows(&archive);
	swap_partition(&archive);
	SPI_finish();
	PG_RETURN_VOID();
}
