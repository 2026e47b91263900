/*
 * compress.c
 *	  Sinks that pass gzip or zstd on to another sink.
 *
 * The output is a series of gzip members or zstd frames, here both "frames",
 * each of whole lines.  A reader can so start at any of them.
 *
 * ISA-L works in memory that we give it.  zstd's own goes with the context.
 */
#include "postgres.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "miscadmin.h"

#include "base/memory.h"
#include "write/export.h"

/* A frame ends with the first write that fills it, and ends a line. */
#define FRAME_SIZE ((size_t) 1024 * 1024)

typedef struct Compressor
{
	JsonlSink sink;
	JsonlSink *next;

	/*
	 * Fill "output" from the input, and say how far.  True once all the input
	 * is taken or, if it is the frame's last, once the frame is out.
	 */
	bool (*step)(struct Compressor *compressor, bool is_last, size_t *filled);
	void *state;

	bool is_complete; /* what is out so far is a valid file */
	size_t frame_size;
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
	if (!is_last)
		return stream->avail_in == 0;
	if (stream->internal_state.state != ZSTATE_END)
		return false;
	isal_deflate_reset(stream);
	stream->gzip_flag = IGZIP_GZIP; /* writing a header has changed it */
	return true;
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
	compressor->frame_size = is_last ? 0 : compressor->frame_size + length;
	compressor->is_complete = is_last;
}

static void
write_compressed(JsonlSink *sink, const char *bytes, size_t length)
{
	Compressor *compressor = (Compressor *) sink;

	if (length > 0)
		compress(compressor, bytes, length,
				 compressor->frame_size + length >= FRAME_SIZE &&
					 bytes[length - 1] == '\n');
}

static void
finish_compressed(JsonlSink *sink)
{
	Compressor *compressor = (Compressor *) sink;

	if (!compressor->is_complete)
		compress(compressor, "", 0, true);
	compressor->next->finish(compressor->next);
}

static bool
is_among(const char *extension, const char *const *list)
{
	while (*list && pg_strcasecmp(extension, *list) != 0)
		list++;
	return *list != NULL;
}

JsonlSink *
jsonl_create_export_file(JsonlStore *store, const char *path, bool may_replace)
{
	static const char *const gzip[] = {".gz", NULL};
	static const char *const zstd[] = {".zst", ".zstd", NULL};
	static const char *const others[] = {".xz", ".bz2", ".lz4", ".zip", NULL};
	const char *dot = strrchr(path, '.');
	const char *extension = dot ? dot : "";
	bool is_gzip = is_among(extension, gzip);
	Compressor *compressor;

	if (is_among(extension, others))
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("cannot write a file of kind \"%s\"", extension),
			 errhint(
				 "End the name with .gz or .zst, or use COPY TO PROGRAM with a command that compresses.")));
	if (!is_gzip && !is_among(extension, zstd))
		return store->create(store, path, may_replace);
	compressor = palloc0(sizeof(Compressor));
	compressor->sink = (JsonlSink){write_compressed, finish_compressed,
								   JSONL_SINK_BATCH_SIZE};
	compressor->next = store->create(store, path, may_replace);
	compressor->step = is_gzip ? gzip_step : zstd_step;
	compressor->state = is_gzip ? start_gzip() : start_zstd();
	return &compressor->sink;
}
