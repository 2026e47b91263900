/*
 * report.h
 *	  Accounts for what a reader could not give: as it goes, and at the end.
 */
#ifndef JSONL_REPORT_H
#define JSONL_REPORT_H

#include "row/columns.h"

/*
 * Raise, or count and pass on, a bad row of the batch.  With no column, it is
 * malformed; else the conversion has the problem of that column's value.
 */
extern void jsonl_reject_row(const JsonlReaderSpec *spec,
							 JsonlColumns *columns, int row,
							 const JsonlColumn *column, JsonlText value);

/* Count what bad_value made NULL in a good row, by column. */
extern void jsonl_count_nulled(JsonlColumns *columns, int row,
							   const int64 *nulled);

/* The NOTICEs of rejected rows and of values made NULL. */
extern void jsonl_report_totals(const JsonlReaderSpec *spec,
								const JsonlColumns *columns);

#endif
