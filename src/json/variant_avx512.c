/*
 * variant_avx512.c
 *	  The vector primitives for x86-64 with AVX-512; see variant_plain.c.
 *
 * Its wider vectors gain little, but leaving bytes out takes one instruction.
 */
#include "json/variant.h"

#if defined(__x86_64__)

#define VARIANT jsonl_variant_avx512
#define VARIANT_NAME "avx512"
#define TARGET                                                                \
	__attribute__((                                                           \
		target("avx2,bmi,bmi2,popcnt,avx512vl,avx512bw,avx512vbmi2")))

#include "json/x86_body.h"

PRIMITIVE char *
vector_store_without(char *into, Vector v, uint32_t unwanted)
{
	vector_store(into, _mm256_maskz_compress_epi8(~unwanted, v));
	return into + __builtin_popcount(~unwanted);
}

#include "json/variant_body.h"

#endif
