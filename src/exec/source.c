/*
 * source.c
 *	  Takes from a source the rows that pass its conditions.
 *
 * An intake is in the context that it was made in.
 */
#include "postgres.h"

#include "exec/terms.h"

struct JsonlIntake
{
	JsonlBatchSource source;
	List *conditions; /* JsonlTerms */
	uint16 rows[JSONL_BATCH_LINES];
};

JsonlIntake *
jsonl_intake_create(const JsonlBatchSource *source)
{
	JsonlIntake *intake = palloc0(sizeof(JsonlIntake));
	ListCell *cell;

	intake->source = *source;
	foreach(cell, source->conditions)
		intake->conditions = lappend(intake->conditions,
									 jsonl_term_create(lfirst(cell), source));
	return intake;
}

/* The executor does not run the scan, so we count its rows and time. */
bool
jsonl_intake_next(JsonlIntake *intake, JsonlBatch *batch)
{
	Instrumentation *instrument = intake->source.instrument;
	const JsonlBatch *scanned;
	ListCell *cell;

	if (instrument)
		InstrStartNode(instrument);
	scanned = intake->source.next(intake->source.argument);
	batch->count = 0;
	if (scanned)
	{
		*batch = *scanned;
		foreach(cell, intake->conditions)
			*batch = jsonl_term_filter(lfirst(cell), *batch, intake->rows);
		if (instrument)
			instrument->nfiltered1 += scanned->count - batch->count;
	}
	if (instrument)
		InstrStopNode(instrument, batch->count);
	return scanned != NULL;
}

JsonlBatch
jsonl_make_batch(const JsonlVector *columns)
{
	uint16 *rows = palloc(JSONL_BATCH_LINES * sizeof(uint16));

	for (int row = 0; row < JSONL_BATCH_LINES; row++)
		rows[row] = (uint16) row;
	return (JsonlBatch){0, rows, columns};
}
