/*
 * traits.h
 *	  What one JSON value demands of a column's type.
 */
#ifndef JSONL_TRAITS_H
#define JSONL_TRAITS_H

#include "json/tokens.h"

/* A set of the bits below; an array's elements have the top half. */
typedef uint64 JsonlTraits;

enum
{
	/* A value has one of these, unless it is null. */
	JSONL_IS_BOOLEAN = 1 << 0,
	JSONL_IS_INTEGER = 1 << 1,		/* a bigint or a double holds it */
	JSONL_IS_LONG_INTEGER = 1 << 2, /* a double would change it */
	JSONL_IS_DOUBLE = 1 << 3,
	JSONL_IS_DECIMAL = 1 << 4,	 /* only numeric holds it */
	JSONL_IS_OVERSIZED = 1 << 5, /* not even numeric does */
	JSONL_IS_TEXT = 1 << 6,
	JSONL_IS_DATE = 1 << 7,
	JSONL_IS_TIMESTAMP = 1 << 8,
	JSONL_IS_TIMESTAMPTZ = 1 << 9,
	JSONL_IS_ARRAY = 1 << 10,
	JSONL_IS_OBJECT = 1 << 11,

	/* These qualify a number or a time, also one in an array. */
	JSONL_HAS_FINE_TIME = 1 << 12, /* finer than microseconds */
	JSONL_HAS_WRAPPER = 1 << 13,   /* one of MongoDB's */

	/* What the usual types cannot store, anywhere inside the value. */
	JSONL_HAS_OVERSIZED = 1 << 14,

	/* A character that is replaced, kept only by json, or kept by no type. */
	JSONL_HAS_REPLACED = 1 << 15,
	JSONL_HAS_BAD_ESCAPE = 1 << 16,
	JSONL_HAS_FOREIGN_CHARACTER = 1 << 17,

	/* The unit in which a number would be a time between 2001 and 2033. */
	JSONL_LIKE_EPOCH_S = 1 << 18,
	JSONL_LIKE_EPOCH_MS = 1 << 19,
	JSONL_LIKE_EPOCH_US = 1 << 20,
	JSONL_LIKE_EPOCH_NS = 1 << 21,
	JSONL_LIKE_NO_EPOCH = 1 << 22,

	JSONL_IS_REPEATED = 1 << 23, /* its key came twice in one object */
	JSONL_IS_NULL = 1 << 24,

	/* Never stored: it asks for a call of jsonl_find_unstorable(). */
	JSONL_IS_SUSPECT = 1 << 25,

	JSONL_ANY_INTEGER = JSONL_IS_INTEGER | JSONL_IS_LONG_INTEGER,
	JSONL_ANY_NUMBER = JSONL_ANY_INTEGER | JSONL_IS_DOUBLE | JSONL_IS_DECIMAL,
	JSONL_ANY_TIME = JSONL_IS_DATE | JSONL_IS_TIMESTAMP | JSONL_IS_TIMESTAMPTZ,
	JSONL_ANY_STRING = JSONL_IS_TEXT | JSONL_ANY_TIME,
	JSONL_ANY_CONTAINER = JSONL_IS_ARRAY | JSONL_IS_OBJECT,
	JSONL_ANY_KIND = JSONL_IS_BOOLEAN | JSONL_ANY_NUMBER | JSONL_IS_OVERSIZED |
					 JSONL_ANY_STRING | JSONL_ANY_CONTAINER,
	JSONL_ANY_UNSTORABLE = JSONL_HAS_OVERSIZED | JSONL_HAS_REPLACED |
						   JSONL_HAS_BAD_ESCAPE | JSONL_HAS_FOREIGN_CHARACTER,
	JSONL_ANY_EPOCH = JSONL_LIKE_EPOCH_S | JSONL_LIKE_EPOCH_MS |
					  JSONL_LIKE_EPOCH_US | JSONL_LIKE_EPOCH_NS |
					  JSONL_LIKE_NO_EPOCH
};

#define JSONL_ELEMENT_SHIFT 32

typedef struct JsonlExamined
{
	const char *end;
	JsonlTraits traits;
} JsonlExamined;

/*
 * Pass a checked, padded value.  Where the traits "known" of its column
 * already settle a question, the answer is not worked out again.
 */
extern JsonlExamined jsonl_examine_value(const char *value, JsonlTraits known);

/*
 * A slow, close look at a checked value.  It leaves garbage in memory.  \u0000
 * and lone surrogates give the traits "bad_character".
 */
extern JsonlTraits jsonl_find_unstorable(JsonlText value,
										 JsonlTraits bad_character);

extern JsonlTraits jsonl_examine_wrapper(const char *object);

/* The traits of the number or time that an object stands for, or 0. */
JSONL_INLINE JsonlTraits
jsonl_wrapped_traits(const char *object)
{
	return unlikely(jsonl_next_token(object + 1)[1] == '$') ?
			   jsonl_examine_wrapper(object) :
			   0;
}

/* The narrowest type that loses nothing of values with these traits. */
extern Oid jsonl_type_for(JsonlTraits traits);

#endif
