/*
 * spill.h
 *	  Rows put by in temporary files, in parts that keep equal keys together.
 */
#ifndef JSONL_EXEC_SPILL_H
#define JSONL_EXEC_SPILL_H

#include "exec/exchange.h"
#include "exec/source.h"

typedef struct JsonlSpill JsonlSpill;

/* It keeps the values of the Vars in "valued", and the NULLs of "counted". */
extern JsonlSpill *jsonl_spill_create(List *valued, List *counted);
extern void jsonl_spill_row(JsonlSpill *spill, const JsonlBatch *batch,
							int row, uint32 hash);

/*
 * Before any row: share the parts with the other processes, until a reset.
 * False if they have already read all the input.
 */
extern bool jsonl_spill_share(JsonlSpill *spill, JsonlExchange *exchange);

/*
 * Turn to another part, if one is left.  Rows that are put by while it is read
 * make smaller parts.
 */
extern bool jsonl_spill_next_part(JsonlSpill *spill);

/* That part's next rows, in their order, or NULL.  Their text is padded. */
extern const JsonlBatch *jsonl_spill_next_batch(JsonlSpill *spill);

/* Drop all rows and files. */
extern void jsonl_spill_reset(JsonlSpill *spill);

#endif
