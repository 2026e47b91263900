/*
 * export.h
 *	  Writes the rows of a query to a sink, as lines.
 */
#ifndef JSONL_EXPORT_H
#define JSONL_EXPORT_H

#include "tcop/dest.h"

#include "store/store.h"

typedef struct JsonlExport JsonlExport;

/* "named" is a list of JsonlNamedColumn.  Raises unless they fit the rows. */
extern JsonlExport *jsonl_begin_export(TupleDesc columns, List *named);

/*
 * compress.c: the store's "create", with gzip or zstd if the name asks for it.
 * Raises if it asks for another codec.
 */
extern JsonlSink *jsonl_create_export_file(JsonlStore *store, const char *path,
										   bool may_replace);

/* For the executor, or for SPI_execute_extended(). */
extern DestReceiver *jsonl_export_receiver(JsonlExport *export,
										   JsonlSink *sink);

/* Finish the sink, once nothing else can fail.  Returns the number of rows. */
extern uint64 jsonl_finish_export(JsonlExport *export);

#endif
