/*
 * support.h
 *	  Failing, and memory, for the property tests and the fuzz targets.
 */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <stdio.h>
#include <stdlib.h>

#include "json/json.h"

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Abort and show the input unless the condition holds. */
#define REQUIRE(condition, input)                                             \
	((condition) ? (void) 0 : fail_test(__FILE__, __LINE__, #condition, input))

extern _Noreturn void fail_test(const char *file, int line,
								const char *condition, JsonlText input);

/* Gives blocks full of rubbish, which last until free_all(). */
extern const JsonlAllocator test_allocator;
extern void *allocate(size_t size);
extern void free_all(void);

/* A copy with exactly the padding promised, made of "filler". */
extern JsonlText padded_copy(JsonlText text, char filler);
extern char *terminated_copy(JsonlText text);

/* Bytes that would change the meaning of text that is read too far. */
extern char misleading_byte(unsigned choice);

extern bool same_text(JsonlText a, JsonlText b);

#endif
