/*
 * content.c
 *	  Tells by its first bytes what a source holds, and gets at the text.
 *
 * Everything is in the memory context that the source is opened in.
 */
#include "postgres.h"

#include "base/hints.h"
#include "json/json.h"
#include "input/decoder.h"

#define HEAD_SIZE 8

/* A download may be compressed twice; a file may also unpack to itself. */
#define MOST_LAYERS 2

/* A source with the bytes put back that were read to recognise it. */
typedef struct Rewound
{
	JsonlSource source;
	JsonlSource *inner;
	char head[HEAD_SIZE];
	size_t head_length;
} Rewound;

typedef struct Signature
{
	const char *bytes;
	size_t length;
	const char *kind;
	const char *command; /* that turns it into what we read */
} Signature;

#define BYTES(literal) literal, sizeof(literal) - 1

static const Signature unread_kinds[] = {
	{BYTES("\xFF\xFE\0\0"), "encoded in UTF-32", "iconv -f UTF-32 -t UTF-8"},
	{BYTES("\0\0\xFE\xFF"), "encoded in UTF-32", "iconv -f UTF-32 -t UTF-8"},
	{BYTES("\xFF\xFE"), "encoded in UTF-16", "iconv -f UTF-16 -t UTF-8"},
	{BYTES("\xFE\xFF"), "encoded in UTF-16", "iconv -f UTF-16 -t UTF-8"},
	{BYTES("\3757zXZ\0"), "compressed with xz", "xz -dc"},
	{BYTES("BZh"), "compressed with bzip2", "bzip2 -dc"},
	{BYTES("\x04\x22\x4D\x18"), "compressed with lz4", "lz4 -dc"},
	{BYTES("PK\3\4"), "a zip archive", "unzip -p"},
	{BYTES("7z\xBC\xAF\x27\x1C"), "a 7z archive", "7z x -so"},
};

static const Signature unmarked_utf16[] = {
	{BYTES(""), "encoded in UTF-16", "iconv -f UTF-16BE -t UTF-8"},
	{BYTES(""), "encoded in UTF-16", "iconv -f UTF-16LE -t UTF-8"},
};

static size_t
read_rewound(JsonlSource *source, char *into, size_t size)
{
	Rewound *rewound = (Rewound *) source;
	size_t count;

	if (source->position < rewound->head_length)
	{
		count = Min(size, rewound->head_length - source->position);
		memcpy(into, rewound->head + source->position, count);
	}
	else
		count = rewound->inner->read(rewound->inner, into, size);
	source->position += count;
	return count;
}

static Rewound *
read_head(JsonlSource *inner)
{
	Rewound *rewound = palloc0(sizeof(Rewound));
	size_t count;

	rewound->source = *inner;
	rewound->source.read = read_rewound;
	rewound->source.seek = NULL;
	rewound->inner = inner;

	/* A whole line is enough: a program may be slow to give the next. */
	do
	{
		count = inner->read(inner, rewound->head + rewound->head_length,
							HEAD_SIZE - rewound->head_length);
		rewound->head_length += count;
	} while (count > 0 && rewound->head_length < HEAD_SIZE &&
			 !memchr(rewound->head, '\n', rewound->head_length));
	return rewound;
}

static bool
starts_with(const Rewound *rewound, const char *bytes, size_t length)
{
	return rewound->head_length >= length &&
		   memcmp(rewound->head, bytes, length) == 0;
}

/* NULs at the start of a line are a hole, and say nothing of the encoding. */
static bool
has_nul_within_line(const Rewound *rewound)
{
	const char *head = rewound->head;

	for (size_t i = 1; i < rewound->head_length; i++)
	{
		if (!head[i] && head[i - 1] != '\n' && !jsonl_is_filler(head[i - 1]))
			return true;
	}
	return false;
}

static const Signature *
find_unread_kind(const Rewound *rewound)
{
	const char *head = rewound->head;

	for (size_t i = 0; i < lengthof(unread_kinds); i++)
	{
		if (starts_with(rewound, unread_kinds[i].bytes,
						unread_kinds[i].length))
			return &unread_kinds[i];
	}

	/* In UTF-16, every other byte of ASCII is zero. */
	for (int zero = 0; zero < 2 && rewound->head_length >= 4; zero++)
	{
		if (!head[zero] && !head[zero + 2] && head[1 - zero] &&
			head[3 - zero] && has_nul_within_line(rewound))
			return &unmarked_utf16[zero];
	}
	return NULL;
}

JsonlSource *
jsonl_open_content(JsonlSource *source, const JsonlOptions *options,
				   bool *is_plain)
{
	Rewound *rewound = read_head(source);
	const Signature *unread;

	*is_plain = true;
	for (int layer = 0; layer < MOST_LAYERS; layer++)
	{
		if (jsonl_is_gzip(rewound->head, rewound->head_length))
			rewound = read_head(jsonl_open_gzip(&rewound->source));
		else if (jsonl_is_zstd(rewound->head, rewound->head_length))
			rewound = read_head(jsonl_open_zstd(&rewound->source));
		else
			break;
		*is_plain = false;
	}

	unread = find_unread_kind(rewound);
	if (unread)
		ereport(ERROR,
				(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				 errmsg("cannot read %s, line 1: the data is %s",
						source->label, unread->kind),
				 errhint("Convert it, or read it through a command: %s.",
						 jsonl_spell_command(
							 options, psprintf("%s FILE", unread->command)))));
	return &rewound->source;
}

JsonlDecoder *
jsonl_decoder_of(const JsonlSource *content)
{
	JsonlDecoder *decoder;

	if (content->read != read_rewound ||
		!jsonl_is_decoder(((const Rewound *) content)->inner))
		return NULL;
	decoder = (JsonlDecoder *) ((const Rewound *) content)->inner;
	if (jsonl_is_decoder(((Rewound *) decoder->compressed)->inner))
		return NULL;
	return decoder;
}
