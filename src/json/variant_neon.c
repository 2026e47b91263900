/*
 * variant_neon.c
 *	  The vector primitives for 64-bit Arm; see variant_plain.c.
 */
#include "json/variant.h"

#if defined(__AARCH64EL__)

#include <arm_neon.h>

#define VARIANT jsonl_variant_neon
#define VARIANT_NAME "neon"
#define TARGET
#define PRIMITIVE JSONL_INLINE
#define VECTOR_SIZE 16

typedef uint8x16_t Vector;

#define vector_load(from) vld1q_u8((const uint8_t *) (from))
#define vector_store(into, v) vst1q_u8((uint8_t *) (into), v)
#define vector_of(byte) vdupq_n_u8(byte)
#define vector_and(a, b) vandq_u8(a, b)
#define vector_and_not(a, b) vbicq_u8(a, b)
#define vector_or(a, b) vorrq_u8(a, b)
#define vector_xor(a, b) veorq_u8(a, b)
#define vector_equal(a, b) vceqq_u8(a, b)
#define vector_at_most(v, limit) vcleq_u8(v, vector_of(limit))
#define vector_lower_by(v, n) vqsubq_u8(v, vector_of(n))
#define vector_high_nibbles(v) vshrq_n_u8(v, 4)

PRIMITIVE Vector
vector_outside(Vector v, uint8_t low, uint8_t high)
{
	return vcgtq_u8(vsubq_u8(v, vector_of(low)), vector_of(high - low));
}

PRIMITIVE Vector
vector_lookup_ascii(const uint8_t table[16], Vector v)
{
	return vqtbl1q_u8(vld1q_u8(table), vector_and(v, vector_of(15)));
}

/* NEON has no such instruction: fold neighbouring lanes together instead. */
PRIMITIVE uint32_t
vector_bits(Vector v)
{
	uint16x8_t ones = vreinterpretq_u16_u8(vshrq_n_u8(v, 7));
	uint32x4_t twos = vreinterpretq_u32_u16(vsraq_n_u16(ones, ones, 7));
	uint64x2_t fours = vreinterpretq_u64_u32(vsraq_n_u32(twos, twos, 14));
	uint8x16_t eights = vreinterpretq_u8_u64(vsraq_n_u64(fours, fours, 28));

	return vgetq_lane_u8(eights, 0) | (uint32_t) vgetq_lane_u8(eights, 8) << 8;
}

PRIMITIVE char *
store_eight_without(char *into, uint8x8_t lanes, uint8_t unwanted)
{
	vst1_u8((uint8_t *) into,
			vtbl1_u8(lanes, vcreate_u8(jsonl_kept_lanes[unwanted])));
	return into + 8 - __builtin_popcount(unwanted);
}

PRIMITIVE char *
vector_store_without(char *into, Vector v, uint32_t unwanted)
{
	into = store_eight_without(into, vget_low_u8(v), unwanted);
	return store_eight_without(into, vget_high_u8(v), unwanted >> 8);
}

#include "json/variant_body.h"

#endif
