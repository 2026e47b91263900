/*
 * reference.h
 *	  A plain, slow JSON parser that shares no code with the product.
 */
#ifndef TEST_REFERENCE_H
#define TEST_REFERENCE_H

#include "support.h"

typedef struct Value
{
	JsonlText text;
	JsonlText key; /* as written, if the value is a member */
	struct Value *first;
	struct Value *next;
} Value;

/* One value of the strict grammar with white space around it, or NULL. */
extern Value *reference_parse(JsonlText text);

/* The contents of a string.  Bad characters become U+FFFD and set the flag. */
extern JsonlText reference_unescape(JsonlText string, bool *has_bad_character);

extern size_t reference_utf8_prefix(JsonlText text);

/* With U+FFFD for each longest start of a sequence that is not completed. */
extern JsonlText reference_repair(JsonlText text);

/* The last member with this unescaped key, or NULL. */
extern const Value *reference_member(const Value *object, JsonlText key);

/* Whether they differ only in spacing, escapes and overridden members. */
extern bool reference_equal(const Value *a, const Value *b);

#endif
