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
	uint64 stop; /* no frame starts here or later; 0 if that is not known */

	/* Where the latest frame starts, as stored and in the text. */
	uint64 frame_start;
	uint64 frame_offset;
} JsonlDecoder;

/* The caller sets "decode" and "format". */
extern void jsonl_decoder_init(JsonlDecoder *decoder, JsonlSource *compressed);
extern void jsonl_raise_damage(const JsonlDecoder *decoder, const char *cause);

/* Whether the source is a decoder. */
extern bool jsonl_is_decoder(const JsonlSource *source);

/*
 * Decode the frames from "start" up to "stop", whose text is at this offset.
 * The compressed source must be able to seek.
 */
extern void jsonl_decoder_seek(JsonlDecoder *decoder, uint64 start,
							   uint64 stop, uint64 text_offset);

/*
 * content.c: what decodes the text that jsonl_open_content() gave, or NULL
 * unless it was compressed just once.
 */
extern JsonlDecoder *jsonl_decoder_of(const JsonlSource *content);

#endif
