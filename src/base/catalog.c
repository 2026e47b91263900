/*
 * catalog.c
 *	  Finds the extension's own tables, wherever its schema now is.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/pg_class.h"
#include "catalog/pg_extension.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/catalog.h"

Oid
jsonl_extension_table(const char *name)
{
	Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
	Oid table = InvalidOid;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber,
				F_NAMEEQ, CStringGetDatum("jsonl_fdw"));
	scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1,
							  &key);
	tuple = systable_getnext(scan);
	if (HeapTupleIsValid(tuple))
	{
		Form_pg_extension extension = (Form_pg_extension) GETSTRUCT(tuple);

		/* Under a version that lacks it, anyone may have taken the name. */
		table = get_relname_relid(name, extension->extnamespace);
		if (getExtensionOfObject(RelationRelationId, table) != extension->oid)
			table = InvalidOid;
	}
	systable_endscan(scan);
	table_close(extensions, AccessShareLock);
	return table;
}

Oid
jsonl_require_extension_table(const char *name)
{
	Oid table = jsonl_extension_table(name);

	if (!OidIsValid(table))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_TABLE),
				 errmsg("extension \"jsonl_fdw\" has no table \"%s\"", name),
				 errhint("Run ALTER EXTENSION jsonl_fdw UPDATE.")));
	return table;
}

Relation
jsonl_open_extension_table(Oid relid, int columns, LOCKMODE lock)
{
	Relation table = table_open(relid, lock);

	if (RelationGetNumberOfAttributes(table) != columns ||
		RelationGetIndexList(table) == NIL)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("table \"%s\" has been altered",
							   RelationGetRelationName(table))));
	return table;
}
