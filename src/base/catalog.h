/*
 * catalog.h
 *	  Finds the extension's own tables, wherever its schema now is.
 */
#ifndef JSONL_CATALOG_H
#define JSONL_CATALOG_H

#include "storage/lockdefs.h"
#include "utils/relcache.h"

/* InvalidOid if the installed version, if any, has no such table. */
extern Oid jsonl_extension_table(const char *name);

/* The same, but its absence is an error. */
extern Oid jsonl_require_extension_table(const char *name);

/* Raises unless it still has so many columns, and an index. */
extern Relation jsonl_open_extension_table(Oid relid, int columns,
										   LOCKMODE lock);

#endif
