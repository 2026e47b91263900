/*
 * progress.c
 *	  The table jsonl_progress: what each target has had of each file.
 *
 * It is read and written as a catalog is, so it needs no privileges.  One lock
 * for each target lets only one transaction change its rows.  That one reads
 * the latest snapshot, as under REPEATABLE READ its own would be too old.
 *
 * An event trigger deletes a dropped target's rows.  It does not see a session
 * end, so a temporary table's rows name their session, and are swept up later.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relscan.h"
#include "access/table.h"
#include "catalog/indexing.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "base/catalog.h"
#include "base/compat.h"
#include "load/progress.h"

/* In the table's order. */
typedef enum Column
{
	TARGET,
	SESSION,
	ROOT,
	PATH,
	TAG,
	IS_COPY,
	IS_DRAINED,
	FIRST_NUMBER
} Column;

/* The other columns are bigints. */
static const size_t number_fields[] = {
	offsetof(JsonlKnownFile, mark.offset),
	offsetof(JsonlKnownFile, lines),
	offsetof(JsonlKnownFile, waiting),
	offsetof(JsonlKnownFile, mark.head),
	offsetof(JsonlKnownFile, mark.tail),
	offsetof(JsonlKnownFile, digest),
	offsetof(JsonlKnownFile, file.state.size),
	offsetof(JsonlKnownFile, file.state.modified),
	offsetof(JsonlKnownFile, file.state.changed),
	offsetof(JsonlKnownFile, file.state.inode),
	offsetof(JsonlKnownFile, file.state.birth),
};

#define COLUMN_COUNT (FIRST_NUMBER + (int) lengthof(number_fields))

typedef struct Rows
{
	Snapshot snapshot;
	SysScanDesc scan;
	HeapTuple tuple;
	Datum values[COLUMN_COUNT];
} Rows;

static Relation
open_table(LOCKMODE mode)
{
	return jsonl_open_extension_table(
		jsonl_require_extension_table("jsonl_progress"), COLUMN_COUNT, mode);
}

/* Of all the targets, for InvalidOid. */
static void
begin_rows(Rows *rows, Relation table, Oid target)
{
	ScanKeyData key;

	ScanKeyInit(&key, TARGET + 1, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(target));
	rows->snapshot = RegisterSnapshot(GetLatestSnapshot());
	rows->scan = systable_beginscan(
		table, linitial_oid(RelationGetIndexList(table)), OidIsValid(target),
		rows->snapshot, OidIsValid(target), &key);
}

/* Ends the scan when it returns false. */
static bool
next_row(Rows *rows)
{
	bool nulls[COLUMN_COUNT];

	CHECK_FOR_INTERRUPTS();
	rows->tuple = systable_getnext(rows->scan);
	if (rows->tuple)
	{
		heap_deform_tuple(rows->tuple, RelationGetDescr(rows->scan->heap_rel),
						  rows->values, nulls);
		return true;
	}
	systable_endscan(rows->scan);
	UnregisterSnapshot(rows->snapshot);
	return false;
}

/* The table's own lock has another tag, so its other users do not wait. */
void
jsonl_lock_progress(Oid target)
{
	LockDatabaseObject(RelationRelationId, target, 0, ExclusiveLock);
}

static int64 *
number_in(JsonlKnownFile *known, size_t field)
{
	return (int64 *) ((char *) known + number_fields[field]);
}

/* Paths and tags are bytea, which is laid out as text is. */
static JsonlKnownFile *
read_known(const Rows *rows)
{
	JsonlKnownFile *known = palloc0(sizeof(JsonlKnownFile));
	char *tag = TextDatumGetCString(rows->values[TAG]);

	known->row = rows->tuple->t_self;
	known->file.path = TextDatumGetCString(rows->values[PATH]);
	known->file.tag = *tag ? tag : NULL;
	known->is_copy = DatumGetBool(rows->values[IS_COPY]);
	known->is_drained = DatumGetBool(rows->values[IS_DRAINED]);
	for (size_t i = 0; i < lengthof(number_fields); i++)
		*number_in(known, i) = DatumGetInt64(rows->values[FIRST_NUMBER + i]);
	return known;
}

/* However it was spelled. */
static const char *
canonical_root(const char *root)
{
	const char *text = DatumGetCString(OidFunctionCall1(
		F_JSONPATH_OUT,
		OidFunctionCall1(F_JSONPATH_IN, CStringGetDatum(root ? root : "$"))));

	/* The word "strict" before it changes no row. */
	return strchr(text, '$');
}

JsonlLoadProgress *
jsonl_open_progress(Relation target, const char *root)
{
	JsonlLoadProgress *progress = palloc(sizeof(JsonlLoadProgress));
	Rows rows;

	*progress = (JsonlLoadProgress){
		open_table(AccessShareLock), RelationGetRelid(target),
		canonical_root(root), target->rd_islocaltemp ? MyStartTimestamp : 0};
	begin_rows(&rows, progress->table, progress->target);
	while (next_row(&rows))
	{
		if (DatumGetInt64(rows.values[SESSION]) == progress->session &&
			strcmp(TextDatumGetCString(rows.values[ROOT]), progress->root) ==
				0)
			progress->known = lappend(progress->known, read_known(&rows));
	}
	return progress;
}

static int64
delete_rows(Relation table, Oid target)
{
	int64 count = 0;
	Rows rows;

	for (begin_rows(&rows, table, target); next_row(&rows); count++)
		CatalogTupleDelete(table, &rows.tuple->t_self);
	CommandCounterIncrement();
	return count;
}

static bool
is_dropped(Oid target)
{
	return !SearchSysCacheExists1(RELOID, ObjectIdGetDatum(target));
}

/* Whoever holds a dropped target's lock is deleting its rows already. */
static void
sweep(Relation table)
{
	List *targets = NIL;
	ListCell *cell;
	Rows rows;

	for (begin_rows(&rows, table, InvalidOid); next_row(&rows);)
	{
		if (is_dropped(DatumGetObjectId(rows.values[TARGET])))
			targets = list_append_unique_oid(
				targets, DatumGetObjectId(rows.values[TARGET]));
	}

	/* Our cache may not know yet of a table that has just been made. */
	AcceptInvalidationMessages();
	foreach(cell, targets)
	{
		LOCKTAG tag;

		SET_LOCKTAG_OBJECT(tag, MyDatabaseId, RelationRelationId,
						   lfirst_oid(cell), 0);
		if (is_dropped(lfirst_oid(cell)) &&
			LockAcquire(&tag, ExclusiveLock, false, true) !=
				LOCKACQUIRE_NOT_AVAIL)
			delete_rows(table, lfirst_oid(cell));
	}
}

static void
write_known(const JsonlLoadProgress *progress, JsonlKnownFile *known)
{
	Datum values[COLUMN_COUNT] = {
		[TARGET] = ObjectIdGetDatum(progress->target),
		[SESSION] = Int64GetDatum(progress->session),
		[ROOT] = CStringGetTextDatum(progress->root),
		[PATH] = CStringGetTextDatum(known->file.path),
		[TAG] = CStringGetTextDatum(known->file.tag ? known->file.tag : ""),
		[IS_COPY] = BoolGetDatum(known->is_copy),
		[IS_DRAINED] = BoolGetDatum(known->is_drained)};
	bool nulls[COLUMN_COUNT] = {0};
	HeapTuple tuple;

	for (size_t i = 0; i < lengthof(number_fields); i++)
		values[FIRST_NUMBER + i] = Int64GetDatum(*number_in(known, i));
	tuple = heap_form_tuple(RelationGetDescr(progress->table), values, nulls);
	if (ItemPointerIsValid(&known->row))
		CatalogTupleUpdate(progress->table, &known->row, tuple);
	else
		CatalogTupleInsert(progress->table, tuple);
	heap_freetuple(tuple);
}

void
jsonl_save_progress(JsonlLoadProgress *progress)
{
	bool is_first = true;
	ListCell *cell;

	LockRelation(progress->table, RowExclusiveLock);
	foreach(cell, progress->known)
	{
		JsonlKnownFile *known = lfirst(cell);
		bool is_stored = ItemPointerIsValid(&known->row);

		CHECK_FOR_INTERRUPTS();
		is_first &= !is_stored;
		if (known->is_dropped && is_stored)
			CatalogTupleDelete(progress->table, &known->row);
		else if (known->is_changed && !known->is_dropped)
			write_known(progress, known);
	}
	CommandCounterIncrement();
	if (is_first && progress->known != NIL)
		sweep(progress->table);
}

void
jsonl_close_progress(JsonlLoadProgress *progress)
{
	table_close(progress->table, NoLock);
}

int64
jsonl_forget_progress(Oid target)
{
	Relation table = open_table(RowExclusiveLock);
	int64 count;

	Assert(OidIsValid(target));
	count = delete_rows(table, target);
	table_close(table, NoLock);
	return count;
}
