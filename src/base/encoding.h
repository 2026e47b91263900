/*
 * encoding.h
 *	  Between the UTF-8 of files and the server's encoding.
 */
#ifndef JSONL_ENCODING_H
#define JSONL_ENCODING_H

#include "json/json.h"

/* Whether the server stores UTF-8 as it is. */
extern bool jsonl_server_takes_utf8(void);

/* Server text as UTF-8; the result may be the argument itself. */
extern const char *jsonl_to_utf8(const char *string);

/*
 * Convert valid UTF-8 without NULs in place of *text, with no terminator.
 * False if the server's encoding lacks one of its characters.
 */
extern bool jsonl_to_server(JsonlText *text);

/* Any bytes as a server string, with \xNN for those that it cannot hold. */
extern char *jsonl_printable(JsonlText bytes);

/* The same for a path, which is UTF-8 if remote and server text if not. */
extern const char *jsonl_printable_name(const char *name);

/* The other way: server text as a path, or part of one, where "base" is. */
extern const char *jsonl_path_for_store(const char *path, const char *base);

#endif
