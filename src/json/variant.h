/*
 * variant.h
 *	  The routines that are compiled once for each instruction set.
 *
 * A variant_*.c file defines a few vector primitives and then includes
 * variant_body.h, which holds the one algorithm.
 */
#ifndef JSONL_VARIANT_H
#define JSONL_VARIANT_H

#include "json/json.h"

struct JsonlScanner;
struct JsonlSpan;
struct JsonlStep;

/* How far a walk has come through an object or array that is not checked. */
typedef struct JsonlNesting
{
	uint64_t depth;
	uint64_t line_ends;
	bool in_string;
	bool is_escaped; /* the next byte is */
} JsonlNesting;

typedef struct JsonlVariant
{
	const char *name;
	void (*index_chunk)(struct JsonlScanner *scanner);
	void (*scan_lines)(struct JsonlScanner *scanner, int limit);
	size_t (*scan_value)(struct JsonlScanner *scanner, size_t at,
						 struct JsonlStep *step, struct JsonlSpan *spans);
	ptrdiff_t (*unescape)(char *into, const char *body, size_t length,
						  bool replace);
	size_t (*count_characters)(const char *utf8, size_t length);
	size_t (*count_line_ends)(const char *text, size_t length);
	bool (*contains)(JsonlText text, JsonlText part, bool ignores_case);

	/* Stops once the depth is 0, or before a LF in a string. */
	size_t (*pass_nesting)(JsonlNesting *nesting, const char *text,
						   size_t length);
} JsonlVariant;

extern const JsonlVariant jsonl_variant_plain;
extern const JsonlVariant jsonl_variant_avx2;
extern const JsonlVariant jsonl_variant_avx512;
extern const JsonlVariant jsonl_variant_neon;

/* For each set of eight lanes to leave out, the others' numbers in order. */
extern const uint64_t jsonl_kept_lanes[256];

/* The variant in use.  It may change between any two calls. */
extern const JsonlVariant *jsonl_variant;

#define JSONL_MOST_VARIANTS 3

/* The variants that this processor can run, best first, then NULL. */
extern const JsonlVariant *const *jsonl_usable_variants(void);

#endif
