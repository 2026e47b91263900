/*
 * variant_body.h
 *	  The algorithm that every variant compiles, over its own primitives.
 *
 * The including file defines VARIANT and VARIANT_NAME, TARGET (the attribute
 * that enables its instructions), PRIMITIVE, VECTOR_SIZE, the type Vector and
 * the vector_*() functions, which variant_plain.c describes.
 */
#include "json/scanner_state.h"
#include "json/strings.h"

#define ALL_LANES (UINT32_MAX >> (32 - VECTOR_SIZE))

/* How many leading bytes are equal, up to JSONL_STEP_BYTES. */
PRIMITIVE unsigned
common_prefix(const char *left, const char *right)
{
	uint64_t equal = 0;

	for (int i = 0; i < JSONL_STEP_BYTES; i += VECTOR_SIZE)
		equal |= (uint64_t) vector_bits(vector_equal(vector_load(left + i),
													 vector_load(right + i)))
				 << i;
	return (unsigned) __builtin_ctzll(~equal);
}

#include "json/index_body.h"
#include "json/nesting_body.h"
#include "json/scan_body.h"
#include "json/text_body.h"

const JsonlVariant VARIANT = {
	.name = VARIANT_NAME,
	.index_chunk = index_chunk,
	.scan_lines = scan_lines,
	.scan_value = scan_value,
	.unescape = unescape,
	.count_characters = count_characters,
	.count_line_ends = count_line_ends,
	.contains = contains,
	.pass_nesting = pass_nesting,
};
