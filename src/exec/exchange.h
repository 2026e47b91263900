/*
 * exchange.h
 *	  Temporary files through which a parallel query's processes trade rows.
 *
 * Each process that enters in time writes a file for each part, and waits for
 * the others.  Then any process may take a part, with all its files.  None may
 * give out a row between entering and waiting: the leader reads no rows while
 * it waits, so a worker could block for good.
 */
#ifndef JSONL_EXEC_EXCHANGE_H
#define JSONL_EXEC_EXCHANGE_H

#include "access/parallel.h"
#include "storage/buffile.h"

/* It is in the query's shared memory, and its files go with that. */
typedef struct JsonlExchange JsonlExchange;

#define JSONL_EXCHANGE_PARTS 16

extern Size jsonl_exchange_size(const ParallelContext *context);
extern void jsonl_exchange_init(JsonlExchange *exchange,
								const ParallelContext *context);
extern void jsonl_exchange_attach(JsonlExchange *exchange);

/* For another pass, while no worker runs. */
extern void jsonl_exchange_reset(JsonlExchange *exchange);

/* False if the others have written all that there is; then do not wait. */
extern bool jsonl_exchange_enter(JsonlExchange *exchange);
extern BufFile *jsonl_exchange_create_file(JsonlExchange *exchange, int part);

/* The caller's files must be closed. */
extern void jsonl_exchange_wait(JsonlExchange *exchange);

/* The open BufFiles of a part that no one has taken; NIL if there is none. */
extern List *jsonl_exchange_take_part(JsonlExchange *exchange);

#endif
