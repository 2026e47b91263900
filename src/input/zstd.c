/*
 * zstd.c
 *	  zstd, through libzstd.  Its state is malloc's until our context ends.
 */
#include "postgres.h"

#include <zstd.h>

#include "base/memory.h"
#include "input/decoder.h"

/* The window of "zstd --long=31"; memory is taken only as a frame needs it. */
#define GREATEST_WINDOW_LOG 31

typedef struct ZstdDecoder
{
	JsonlDecoder decoder;
	ZSTD_DCtx *state;
} ZstdDecoder;

static size_t
decode_zstd(JsonlDecoder *decoder, char *into, size_t size)
{
	ZSTD_inBuffer input = {decoder->at, decoder->available, 0};
	ZSTD_outBuffer output = {into, size, 0};
	ZSTD_DCtx *state = ((ZstdDecoder *) decoder)->state;
	size_t result;

	/* A seek may have left it within a frame. */
	if (!decoder->in_frame)
		ZSTD_DCtx_reset(state, ZSTD_reset_session_only);
	result = ZSTD_decompressStream(state, &output, &input);
	if (ZSTD_isError(result))
		jsonl_raise_damage(decoder, ZSTD_getErrorName(result));
	decoder->at += input.pos;
	decoder->available -= input.pos;
	decoder->in_frame = result != 0;
	return output.pos;
}

static void
free_state(void *argument)
{
	ZSTD_freeDCtx(((ZstdDecoder *) argument)->state);
}

JsonlSource *
jsonl_open_zstd(JsonlSource *compressed)
{
	ZstdDecoder *zstd = palloc0(sizeof(ZstdDecoder));

	jsonl_decoder_init(&zstd->decoder, compressed);
	zstd->decoder.format = "zstd";
	zstd->decoder.decode = decode_zstd;
	jsonl_at_context_end(free_state, zstd);
	zstd->state = ZSTD_createDCtx();
	if (!zstd->state)
		ereport(ERROR,
				(errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	ZSTD_DCtx_setParameter(zstd->state, ZSTD_d_windowLogMax,
						   GREATEST_WINDOW_LOG);
	return &zstd->decoder.source;
}
