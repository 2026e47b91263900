/*
 * decoder.h
 *	  What gzip and zstd share: a stream of frames, with zeros between them.
 */
#ifndef JSONL_DECODER_H
#define JSONL_DECODER_H

#include "input/content.h"

typedef struct JsonlDecoder
{
	JsonlSource source;
	JsonlSource *compressed;
	const char *format;

	/*
	 * Decode what can be of the bytes at "at", which may be none, and advance
	 * past those used.  "in_frame" is false at a frame's first byte; set it,
	 * and clear it once a frame has been given out and checked.
	 */
	size_t (*decode)(struct JsonlDecoder *decoder, char *into, size_t size);

	char *buffer;
	size_t buffer_size;
	char *at;
	size_t available;
	bool in_frame;
} JsonlDecoder;

/* The caller sets "decode" and "format". */
extern void jsonl_decoder_init(JsonlDecoder *decoder, JsonlSource *compressed);
extern void jsonl_raise_damage(const JsonlDecoder *decoder, const char *cause);

#endif
