/*
 * storage.h
 *	  The rows of the table jsonl_summaries.
 *
 * A row is known by its source, a facet and a pack, and has a head and a body.
 * The table is reached directly, as a catalog is: users have no right to it.
 */
#ifndef JSONL_INDEX_STORAGE_H
#define JSONL_INDEX_STORAGE_H

#include "access/genam.h"
#include "lib/stringinfo.h"
#include "nodes/bitmapset.h"
#include "utils/snapshot.h"

#define JSONL_SUMMARIES "jsonl_summaries"

/* In place of a facet's number. */
#define JSONL_DIRECTORY 0

typedef struct JsonlStorage
{
	Relation table;
	Oid source;
	Snapshot snapshot;
} JsonlStorage;

/* Head and body are bytea values, which may still be toasted. */
typedef struct JsonlStoredRow
{
	int pack;
	Datum head;
	Datum body;
} JsonlStoredRow;

/* The lock is kept to the end of the transaction. */
extern JsonlStorage *jsonl_storage_open(Oid table, Oid source,
										Snapshot snapshot, LOCKMODE lock);
extern void jsonl_storage_close(JsonlStorage *storage);

/* End it with systable_endscan().  Rows are copied to the current context. */
extern SysScanDesc jsonl_scan_directories(const JsonlStorage *storage);
extern bool jsonl_next_stored_row(SysScanDesc scan, JsonlStoredRow *row);
extern bool jsonl_fetch_stored_row(const JsonlStorage *storage, int facet,
								   int pack, JsonlStoredRow *row);

extern void jsonl_insert_stored_row(const JsonlStorage *storage, int facet,
									int pack, StringInfo head,
									StringInfo body);

/* Delete all of the source's packs but those with these numbers. */
extern void jsonl_delete_packs(const JsonlStorage *storage,
							   const Bitmapset *kept);

/* The size of the source's rows. */
extern int64 jsonl_stored_size(const JsonlStorage *storage);

#endif
