/*
 * codecs.c
 *	  Tells compressed data by its first bytes, or guesses by its name.
 */
#include "postgres.h"

#include "store/source.h"

/* An archive may be cut short even within its magic number. */
static bool
has_magic(const char *head, size_t length, const char *magic)
{
	return length > 0 && memcmp(head, magic, Min(length, strlen(magic))) == 0;
}

bool
jsonl_is_gzip(const char *head, size_t length)
{
	return has_magic(head, length, "\x1F\x8B");
}

/* It starts with a frame, or with a skippable one. */
bool
jsonl_is_zstd(const char *head, size_t length)
{
	return has_magic(head, length, "\x28\xB5\x2F\xFD") ||
		   (length > 0 && (head[0] & 0xF0) == 0x50 &&
			has_magic(head + 1, length - 1, "\x2A\x4D\x18"));
}

bool
jsonl_is_named_as_compressed(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && !strchr(suffix, '/') &&
		   (pg_strncasecmp(suffix, ".gz", 3) == 0 ||
			pg_strncasecmp(suffix, ".zst", 4) == 0);
}
