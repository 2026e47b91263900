/*
 * parallel.c
 *	  Lends a scan's work to PostgreSQL's workers.
 *
 * The leader lists the files, copies the work to shared memory, and takes it
 * back before that memory goes.  A parallel plan may also run with none of
 * these calls made, and then uses the leader's own copy.
 */
#include "postgres.h"

#include "fdw/fdw.h"
#include "fdw/scan.h"

static JsonlInput *
input_of(ForeignScanState *node)
{
	return jsonl_reader_input(((JsonlScan *) node->fdw_state)->reader);
}

Size
jsonl_estimate_shared(ForeignScanState *node, ParallelContext *context)
{
	return jsonl_input_work(input_of(node))->size;
}

void
jsonl_initialize_shared(ForeignScanState *node, ParallelContext *context,
						void *shared)
{
	const JsonlWork *work = jsonl_input_work(input_of(node));

	jsonl_input_share_work(input_of(node), memcpy(shared, work, work->size));
	jsonl_reinitialize_shared(node, context, shared);
}

void
jsonl_reinitialize_shared(ForeignScanState *node, ParallelContext *context,
						  void *shared)
{
	pg_atomic_write_u64(&((JsonlWork *) shared)->next_unit, 0);
}

void
jsonl_initialize_worker(ForeignScanState *node, shm_toc *toc, void *shared)
{
	jsonl_input_share_work(input_of(node), shared);
}

void
jsonl_shut_down_scan(ForeignScanState *node)
{
	jsonl_input_share_work(input_of(node), NULL);
}
