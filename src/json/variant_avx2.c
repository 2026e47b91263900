/*
 * variant_avx2.c
 *	  The vector primitives for x86-64 with AVX2; see variant_plain.c.
 */
#include "json/variant.h"

#if defined(__x86_64__)

#define VARIANT jsonl_variant_avx2
#define VARIANT_NAME "avx2"
#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))

#include "json/x86_body.h"

PRIMITIVE char *
store_eight_without(char *into, __m128i lanes, uint8_t unwanted)
{
	_mm_storel_epi64(
		(__m128i *) into,
		_mm_shuffle_epi8(
			lanes,
			_mm_loadl_epi64((const __m128i *) &jsonl_kept_lanes[unwanted])));
	return into + 8 - __builtin_popcount(unwanted);
}

PRIMITIVE char *
vector_store_without(char *into, Vector v, uint32_t unwanted)
{
	__m128i low = _mm256_castsi256_si128(v);
	__m128i high = _mm256_extracti128_si256(v, 1);

	into = store_eight_without(into, low, unwanted);
	into = store_eight_without(into, _mm_srli_si128(low, 8), unwanted >> 8);
	into = store_eight_without(into, high, unwanted >> 16);
	return store_eight_without(into, _mm_srli_si128(high, 8), unwanted >> 24);
}

#include "json/variant_body.h"

#endif
