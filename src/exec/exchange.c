/*
 * exchange.c
 *	  Temporary files through which a parallel query's processes trade rows.
 *
 * Open files are in the current memory context.
 */
#include "postgres.h"

#include <fcntl.h>

#include "port/atomics.h"
#include "storage/barrier.h"
#include "utils/wait_event.h"

#include "base/compat.h"
#include "exec/exchange.h"

#define WRITING_PHASE 0

struct JsonlExchange
{
	SharedFileSet files;
	dsm_handle segment;
	Barrier barrier;
	pg_atomic_uint32 next_part;
	int process_count;

	/* Set by each process for itself, and read only after the barrier. */
	bool has_file[FLEXIBLE_ARRAY_MEMBER][JSONL_EXCHANGE_PARTS];
};

static char *
file_name(int process, int part)
{
	return psprintf("%d.%d", process, part);
}

static void
start_pass(JsonlExchange *exchange)
{
	BarrierInit(&exchange->barrier, 0);
	pg_atomic_init_u32(&exchange->next_part, 0);
	memset(exchange->has_file, 0,
		   exchange->process_count * sizeof(exchange->has_file[0]));
}

Size
jsonl_exchange_size(const ParallelContext *context)
{
	return offsetof(JsonlExchange, has_file) +
		   (context->nworkers + 1) * sizeof(bool[JSONL_EXCHANGE_PARTS]);
}

void
jsonl_exchange_init(JsonlExchange *exchange, const ParallelContext *context)
{
	SharedFileSetInit(&exchange->files, context->seg);
	exchange->segment = dsm_segment_handle(context->seg);
	exchange->process_count = context->nworkers + 1;
	start_pass(exchange);
}

void
jsonl_exchange_attach(JsonlExchange *exchange)
{
	SharedFileSetAttach(&exchange->files, dsm_find_mapping(exchange->segment));
}

void
jsonl_exchange_reset(JsonlExchange *exchange)
{
	SharedFileSetDeleteAll(&exchange->files);
	start_pass(exchange);
}

bool
jsonl_exchange_enter(JsonlExchange *exchange)
{
	if (BarrierAttach(&exchange->barrier) == WRITING_PHASE)
		return true;
	BarrierDetach(&exchange->barrier);
	return false;
}

BufFile *
jsonl_exchange_create_file(JsonlExchange *exchange, int part)
{
	int process = ParallelWorkerNumber + 1;

	Assert(process < exchange->process_count);
	Assert(!exchange->has_file[process][part]);
	exchange->has_file[process][part] = true;
	return jsonl_create_shared_file(&exchange->files,
									file_name(process, part));
}

void
jsonl_exchange_wait(JsonlExchange *exchange)
{
	Assert(BarrierPhase(&exchange->barrier) == WRITING_PHASE);
	BarrierArriveAndWait(&exchange->barrier, PG_WAIT_EXTENSION);
	BarrierDetach(&exchange->barrier);
}

List *
jsonl_exchange_take_part(JsonlExchange *exchange)
{
	List *files = NIL;

	while (files == NIL)
	{
		uint32 part = pg_atomic_fetch_add_u32(&exchange->next_part, 1);

		if (part >= JSONL_EXCHANGE_PARTS)
			break;
		for (int process = 0; process < exchange->process_count; process++)
		{
			if (exchange->has_file[process][part])
				files = lappend(files, jsonl_open_shared_file(
										   &exchange->files,
										   file_name(process, (int) part)));
		}
	}
	return files;
}
