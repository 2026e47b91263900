/*
 * compress.c
 *	  Sinks that pass gzip or zstd on to another sink.
 *
 * ISA-L works in memory that we give it.  zstd's own goes with the context.
 */
#include "postgres.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "common/string.h"
#include "miscadmin.h"

#include "base/memory.h"
#include "store/sink.h"

typedef struct Compressor
{
	JsonlSink sink;
	JsonlSink *next;

	/* Fill "output" from the input, and say how far.  True once all is out. */
	bool (*step)(struct Compressor *compressor, bool is_last, size_t *filled);
	void *state;

	const char *input;
	size_t input_left;
	char output[JSONL_SINK_BATCH_SIZE];
} Compressor;

static void
report_failure(const char *reason)
{
	ereport(ERROR, (errcode(ERRCODE_SYSTEM_ERROR),
					errmsg("could not compress data: %s", reason)));
}

static bool
gzip_step(Compressor *compressor, bool is_last, size_t *filled)
{
	struct isal_zstream *stream = compressor->state;
	int status;

	stream->next_in = (uint8_t *) compressor->input;
	stream->avail_in = (uint32_t) compressor->input_left;
	stream->next_out = (uint8_t *) compressor->output;
	stream->avail_out = sizeof(compressor->output);
	stream->end_of_stream = is_last;
	status = isal_deflate(stream);
	if (status != COMP_OK)
		report_failure(psprintf("ISA-L error %d", status));
	compressor->input = (const char *) stream->next_in;
	compressor->input_left = stream->avail_in;
	*filled = sizeof(compressor->output) - stream->avail_out;
	return is_last ? stream->internal_state.state == ZSTATE_END :
					 stream->avail_in == 0;
}

static void *
start_gzip(void)
{
	struct isal_zstream *stream = palloc0(sizeof(struct isal_zstream));

	isal_deflate_init(stream);
	stream->gzip_flag = IGZIP_GZIP;
	stream->level = 2;
	stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
	stream->level_buf = palloc0(stream->level_buf_size);
	return stream;
}

static bool
zstd_step(Compressor *compressor, bool is_last, size_t *filled)
{
	ZSTD_inBuffer in = {compressor->input, compressor->input_left, 0};
	ZSTD_outBuffer out = {compressor->output, sizeof(compressor->output), 0};
	size_t unwritten = ZSTD_compressStream2(
		compressor->state, &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);

	if (ZSTD_isError(unwritten))
		report_failure(ZSTD_getErrorName(unwritten));
	compressor->input += in.pos;
	compressor->input_left -= in.pos;
	*filled = out.pos;
	return is_last ? unwritten == 0 : in.pos == in.size;
}

static void
free_zstd(void *state)
{
	ZSTD_freeCCtx(state);
}

static void *
start_zstd(void)
{
	ZSTD_CCtx *state = ZSTD_createCCtx();

	if (!state)
		report_failure("out of memory");
	jsonl_at_context_end(free_zstd, state);

	/* Without it, damage to the file could pass for other values. */
	ZSTD_CCtx_setParameter(state, ZSTD_c_checksumFlag, 1);
	return state;
}

static void
compress(Compressor *compressor, const char *bytes, size_t length,
		 bool is_last)
{
	bool is_done = false;

	compressor->input = bytes;
	compressor->input_left = length;
	while (!is_done)
	{
		size_t filled;

		CHECK_FOR_INTERRUPTS();
		is_done = compressor->step(compressor, is_last, &filled);
		compressor->next->write(compressor->next, compressor->output, filled);
	}
}

static void
write_compressed(JsonlSink *sink, const char *bytes, size_t length)
{
	compress((Compressor *) sink, bytes, length, false);
}

static void
finish_compressed(JsonlSink *sink)
{
	Compressor *compressor = (Compressor *) sink;

	compress(compressor, "", 0, true);
	compressor->next->finish(compressor->next);
}

JsonlSink *
jsonl_compress_by_name(JsonlSink *sink, const char *name)
{
	bool is_gzip = pg_str_endswith(name, ".gz");
	Compressor *compressor;

	if (!is_gzip && !pg_str_endswith(name, ".zst"))
		return sink;
	compressor = palloc(sizeof(Compressor));
	compressor->sink = (JsonlSink){write_compressed, finish_compressed,
								   JSONL_SINK_BATCH_SIZE};
	compressor->next = sink;
	compressor->step = is_gzip ? gzip_step : zstd_step;
	compressor->state = is_gzip ? start_gzip() : start_zstd();
	return &compressor->sink;
}
