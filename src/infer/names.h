/*
 * names.h
 *	  From keys and file names to names that are pleasant in SQL.
 */
#ifndef JSONL_NAMES_H
#define JSONL_NAMES_H

#include "utils/hsearch.h"

/* The words of any text in the server's encoding, as snake_case; may be "". */
extern char *jsonl_snake_case(const char *text);

/* Such words as a name: not empty, too long or led by a digit. */
extern char *jsonl_name_from_words(const char *words);

/* As much of a name as PostgreSQL keeps. */
extern char *jsonl_clip_name(const char *name);

/* The same, but keeping a suffix whole. */
extern char *jsonl_name_with_suffix(const char *name, const char *suffix);

/* The path to a member of the object that "path" leads to. */
extern char *jsonl_member_path(const char *path, const char *key);

/* A set of the names that are taken. */
extern HTAB *jsonl_names_create(void);

/* Take the name.  False if it was taken already. */
extern bool jsonl_claim_name(HTAB *names, const char *name);

/* Take the name, or else the first free one of name_2, name_3 and so on. */
extern const char *jsonl_claim_similar_name(HTAB *names, const char *name);

#endif
