/*
 * gzip.c
 *	  gzip, through ISA-L, which allocates nothing of its own.
 */
#include "postgres.h"

#include <isa-l/igzip_lib.h>

#include "input/decoder.h"

typedef struct GzipDecoder
{
	JsonlDecoder decoder;
	bool in_header;
	struct isal_gzip_header header;
	struct inflate_state state;
} GzipDecoder;

static const char *
describe(int result)
{
	switch (result)
	{
		case ISAL_INCORRECT_CHECKSUM:
			return "the checksum is wrong";
		case ISAL_INVALID_WRAPPER:
		case ISAL_UNSUPPORTED_METHOD:
			return "other data follows, or a header is corrupt";
		default:
			return "it is corrupt";
	}
}

/*
 * isal_inflate() can read the header too, but forgets what it has seen of one
 * that arrives in pieces.
 */
static int
inflate_some(GzipDecoder *gzip)
{
	if (gzip->in_header)
	{
		int result = isal_read_gzip_header(&gzip->state, &gzip->header);

		if (result != ISAL_DECOMP_OK)
			return result == ISAL_END_INPUT ? ISAL_DECOMP_OK : result;
		gzip->in_header = false;
		gzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
	}
	return isal_inflate(&gzip->state);
}

static size_t
decode_gzip(JsonlDecoder *decoder, char *into, size_t size)
{
	GzipDecoder *gzip = (GzipDecoder *) decoder;
	struct inflate_state *state = &gzip->state;
	int result;

	if (!decoder->in_frame)
	{
		isal_inflate_init(state);
		memset(&gzip->header, 0, sizeof(gzip->header));
		gzip->in_header = true;
	}
	state->next_in = (uint8_t *) decoder->at;
	state->avail_in = (uint32_t) decoder->available;
	state->next_out = (uint8_t *) into;
	state->avail_out = (uint32_t) size;

	result = inflate_some(gzip);
	if (result != ISAL_DECOMP_OK)
		jsonl_raise_damage(decoder, describe(result));

	decoder->at = (char *) state->next_in;
	decoder->available = state->avail_in;
	decoder->in_frame = state->block_state != ISAL_BLOCK_FINISH;
	return size - state->avail_out;
}

JsonlSource *
jsonl_open_gzip(JsonlSource *compressed)
{
	GzipDecoder *gzip = palloc(sizeof(GzipDecoder));

	jsonl_decoder_init(&gzip->decoder, compressed);
	gzip->decoder.format = "gzip";
	gzip->decoder.decode = decode_gzip;
	return &gzip->decoder.source;
}
