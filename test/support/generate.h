/*
 * generate.h
 *	  Seeded random text for the property tests.  JSONL_SEED sets the seed.
 */
#ifndef TEST_GENERATE_H
#define TEST_GENERATE_H

#include "support.h"

/* Starts as zeros, and lasts until free_all(). */
typedef struct Writer
{
	JsonlBuffer buffer;
	size_t length;
	const char *spaces; /* may be put between tokens, unless NULL */
} Writer;

#define ONE_OF(array) ((array)[random_below(LENGTH_OF(array))])

extern unsigned random_below(size_t limit);
extern unsigned random_choice(void);

extern JsonlText written(const Writer *writer);
extern void put(Writer *writer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
extern void put_repeated(Writer *writer, const char *piece, size_t count);

/* These write valid JSON. */
extern void put_space(Writer *writer);
extern void put_number(Writer *writer);
extern void put_string(Writer *writer);
extern void put_key(Writer *writer);
extern void put_value(Writer *writer, int depth);
extern void put_object(Writer *writer, int depth);

/* Change, add or remove a few bytes from "start" on, or cut the text short. */
extern void damage(Writer *writer, size_t start);

#endif
