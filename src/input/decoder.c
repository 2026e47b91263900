/*
 * decoder.c
 *	  What gzip and zstd share: a stream of frames, with zeros between them.
 *
 * The input buffer is in the context that the decoder was opened in.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "input/decoder.h"
#include "store/liveness.h"

#define BUFFER_SIZE ((size_t) 256 * 1024)

static void
raise_with_hint(const JsonlDecoder *decoder, const char *cause,
				const char *hint)
{
	/* COPY adds advice of its own by this code. */
	ereport(ERROR, (errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
					errmsg("could not decompress %s data in %s: %s",
						   decoder->format, decoder->source.label, cause),
					hint ? errhint("%s", hint) : 0));
}

void
jsonl_raise_damage(const JsonlDecoder *decoder, const char *cause)
{
	raise_with_hint(decoder, cause, NULL);
}

/* Under "live" it is still being written, and ends here for now. */
static void
meet_cut(const JsonlDecoder *decoder)
{
	JsonlLiveness *liveness = decoder->source.liveness;
	const char *advice =
		liveness ? jsonl_advise_on_open_end(liveness->options) : NULL;

	if (!liveness || !liveness->options->live)
		raise_with_hint(
			decoder, "it is truncated",
			psprintf(
				"To recover the lines before the cut, unpack it with a program: %s -dc FILE >NEW_FILE.%s%s",
				decoder->format, advice ? " " : "", advice ? advice : ""));
	liveness->was_cut = true;
}

static bool
read_input(JsonlDecoder *decoder)
{
	JsonlSource *compressed = decoder->compressed;
	size_t size = decoder->buffer_size;

	if (compressed->position < decoder->stop)
		size = Min(size, decoder->stop - compressed->position);
	decoder->at = decoder->buffer;
	decoder->available = compressed->read(compressed, decoder->buffer, size);
	return decoder->available > 0;
}

/* A growing file ends with the frame that held its last byte when listed. */
static bool
find_next_frame(JsonlDecoder *decoder)
{
	const JsonlSource *compressed = decoder->compressed;

	for (;; decoder->at++, decoder->available--)
	{
		uint64 start = compressed->position - decoder->available;

		if (decoder->stop > 0 && start >= decoder->stop)
			return false;
		if (decoder->available == 0 && !read_input(decoder))
			return false;
		if (*decoder->at == '\0')
			continue;
		decoder->frame_start = start;
		decoder->frame_offset = decoder->source.position;
		return true;
	}
}

static size_t
read_decoded(JsonlSource *source, char *into, size_t size)
{
	JsonlDecoder *decoder = (JsonlDecoder *) source;
	size_t count = 0;

	while (count == 0 && (decoder->in_frame || find_next_frame(decoder)))
	{
		CHECK_FOR_INTERRUPTS();
		count = decoder->decode(decoder, into, size);
		if (count == 0 && decoder->in_frame && decoder->available == 0 &&
			!read_input(decoder))
		{
			meet_cut(decoder);
			break;
		}
	}
	source->position += count;
	return count;
}

void
jsonl_decoder_init(JsonlDecoder *decoder, JsonlSource *compressed)
{
	decoder->source = (JsonlSource){.read = read_decoded,
									.name = compressed->name,
									.label = compressed->label,
									.liveness = compressed->liveness};
	decoder->compressed = compressed;
	decoder->buffer_size = compressed->size > 0 ?
							   Min(compressed->size, BUFFER_SIZE) :
							   BUFFER_SIZE;
	decoder->at = decoder->buffer = palloc(decoder->buffer_size);
	decoder->available = 0;
	decoder->in_frame = false;
	decoder->stop = compressed->size;
	decoder->frame_start = decoder->frame_offset = 0;
}

bool
jsonl_is_decoder(const JsonlSource *source)
{
	return source->read == read_decoded;
}

void
jsonl_decoder_seek(JsonlDecoder *decoder, uint64 start, uint64 stop,
				   uint64 text_offset)
{
	Assert(start < stop);
	decoder->compressed->seek(decoder->compressed, start, stop);
	decoder->source.position = text_offset;
	decoder->available = 0;
	decoder->in_frame = false;
	decoder->stop = stop;
}
