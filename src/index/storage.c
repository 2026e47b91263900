/*
 * storage.c
 *	  The rows of the table jsonl_summaries, in the current memory context.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/htup_details.h"
#include "access/relscan.h"
#include "access/table.h"
#include "catalog/indexing.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/catalog.h"
#include "base/compat.h"
#include "index/storage.h"

/* The first three make the primary key. */
enum
{
	SOURCE,
	FACET,
	PACK,
	HEAD,
	BODY,
	COLUMN_COUNT
};

JsonlStorage *
jsonl_storage_open(Oid table, Oid source, Snapshot snapshot, LOCKMODE lock)
{
	JsonlStorage *storage = palloc(sizeof(JsonlStorage));

	*storage =
		(JsonlStorage){jsonl_open_extension_table(table, COLUMN_COUNT, lock),
					   source, RegisterSnapshot(snapshot)};
	return storage;
}

void
jsonl_storage_close(JsonlStorage *storage)
{
	UnregisterSnapshot(storage->snapshot);
	table_close(storage->table, NoLock);
}

/* By the key's columns up to "last". */
static SysScanDesc
begin_scan(const JsonlStorage *storage, int last, int facet, int pack)
{
	ScanKeyData keys[PACK + 1];

	ScanKeyInit(&keys[SOURCE], SOURCE + 1, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(storage->source));
	ScanKeyInit(&keys[FACET], FACET + 1, BTEqualStrategyNumber, F_INT4EQ,
				Int32GetDatum(facet));
	ScanKeyInit(&keys[PACK], PACK + 1, BTEqualStrategyNumber, F_INT4EQ,
				Int32GetDatum(pack));
	return systable_beginscan(
		storage->table, linitial_oid(RelationGetIndexList(storage->table)),
		true, storage->snapshot, last + 1, keys);
}

SysScanDesc
jsonl_scan_directories(const JsonlStorage *storage)
{
	return begin_scan(storage, FACET, JSONL_DIRECTORY, 0);
}

static JsonlStoredRow
row_of(Relation table, HeapTuple tuple)
{
	Datum values[COLUMN_COUNT];
	bool nulls[COLUMN_COUNT];

	CHECK_FOR_INTERRUPTS();
	heap_deform_tuple(tuple, RelationGetDescr(table), values, nulls);
	return (JsonlStoredRow){DatumGetInt32(values[PACK]), values[HEAD],
							values[BODY]};
}

bool
jsonl_next_stored_row(SysScanDesc scan, JsonlStoredRow *row)
{
	HeapTuple tuple = systable_getnext(scan);

	if (HeapTupleIsValid(tuple))
		*row = row_of(scan->heap_rel, heap_copytuple(tuple));
	return HeapTupleIsValid(tuple);
}

bool
jsonl_fetch_stored_row(const JsonlStorage *storage, int facet, int pack,
					   JsonlStoredRow *row)
{
	SysScanDesc scan = begin_scan(storage, PACK, facet, pack);
	bool is_found = jsonl_next_stored_row(scan, row);

	systable_endscan(scan);
	return is_found;
}

void
jsonl_insert_stored_row(const JsonlStorage *storage, int facet, int pack,
						StringInfo head, StringInfo body)
{
	Datum values[COLUMN_COUNT] = {
		ObjectIdGetDatum(storage->source), Int32GetDatum(facet),
		Int32GetDatum(pack),
		PointerGetDatum(cstring_to_text_with_len(head->data, head->len)),
		PointerGetDatum(cstring_to_text_with_len(body->data, body->len))};
	bool nulls[COLUMN_COUNT] = {0};

	CatalogTupleInsert(
		storage->table,
		heap_form_tuple(RelationGetDescr(storage->table), values, nulls));
}

void
jsonl_delete_packs(const JsonlStorage *storage, const Bitmapset *kept)
{
	SysScanDesc scan = begin_scan(storage, SOURCE, 0, 0);

	for (HeapTuple tuple; (tuple = systable_getnext(scan));)
	{
		if (!bms_is_member(row_of(storage->table, tuple).pack, kept))
			CatalogTupleDelete(storage->table, &tuple->t_self);
	}
	systable_endscan(scan);
}

static int64
size_outside_row(Datum value)
{
	return VARATT_IS_EXTERNAL(DatumGetPointer(value)) ?
			   (int64) toast_datum_size(value) :
			   0;
}

int64
jsonl_stored_size(const JsonlStorage *storage)
{
	SysScanDesc scan = begin_scan(storage, SOURCE, 0, 0);
	int64 size = 0;

	for (HeapTuple tuple; (tuple = systable_getnext(scan));)
	{
		JsonlStoredRow row = row_of(storage->table, tuple);

		size += tuple->t_len + size_outside_row(row.head) +
				size_outside_row(row.body);
	}
	systable_endscan(scan);
	return size;
}
