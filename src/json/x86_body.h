/*
 * x86_body.h
 *	  The vector primitives that the x86-64 variants share.
 */
#include <immintrin.h>

#define PRIMITIVE JSONL_INLINE TARGET
#define VECTOR_SIZE 32

typedef __m256i Vector;

#define vector_load(from) _mm256_loadu_si256((const __m256i *) (from))
#define vector_store(into, v) _mm256_storeu_si256((__m256i *) (into), v)
#define vector_of(byte) _mm256_set1_epi8((char) (byte))
#define vector_and(a, b) _mm256_and_si256(a, b)
#define vector_and_not(a, b) _mm256_andnot_si256(b, a)
#define vector_or(a, b) _mm256_or_si256(a, b)
#define vector_xor(a, b) _mm256_xor_si256(a, b)
#define vector_equal(a, b) _mm256_cmpeq_epi8(a, b)
#define vector_lower_by(v, n) _mm256_subs_epu8(v, vector_of(n))
#define vector_bits(v) ((uint32_t) _mm256_movemask_epi8(v))

PRIMITIVE Vector
vector_at_most(Vector v, uint8_t limit)
{
	return vector_equal(_mm256_min_epu8(v, vector_of(limit)), v);
}

/* The comparison is signed, so the range is moved to start at -128. */
PRIMITIVE Vector
vector_outside(Vector v, uint8_t low, uint8_t high)
{
	return _mm256_cmpgt_epi8(_mm256_add_epi8(v, vector_of(128 - low)),
							 vector_of(high - low - 128));
}

PRIMITIVE Vector
vector_high_nibbles(Vector v)
{
	return vector_and(_mm256_srli_epi16(v, 4), vector_of(15));
}

PRIMITIVE Vector
vector_lookup_ascii(const uint8_t table[16], Vector v)
{
	return _mm256_shuffle_epi8(
		_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *) table)),
		v);
}
