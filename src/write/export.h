/*
 * export.h
 *	  Writes the rows of a query to a sink, as lines.
 */
#ifndef JSONL_EXPORT_H
#define JSONL_EXPORT_H

#include "tcop/dest.h"

#include "store/sink.h"

typedef struct JsonlExport JsonlExport;

/* "named" is a list of JsonlNamedColumn.  Raises unless they fit the rows. */
extern JsonlExport *jsonl_begin_export(TupleDesc columns, List *named);

/* For the executor, or for SPI_execute_extended(). */
extern DestReceiver *jsonl_export_receiver(JsonlExport *export,
										   JsonlSink *sink);

/* Finish the sink, once nothing else can fail.  Returns the number of rows. */
extern uint64 jsonl_finish_export(JsonlExport *export);

#endif
