/*
 * variant.c
 *	  Finds the instruction sets that this processor has; and their one table.
 */
#include "json/variant.h"

const JsonlVariant *jsonl_variant = &jsonl_variant_plain;

/* Each lane that is kept goes in front of those after it. */
#define KEEP(set, lane, later)                                                \
	(((set) >> (lane) &1 ? 0 : (lane)) | (later)                              \
											 << ((set) >> (lane) &1 ? 0 : 8))
#define KEPT(s)                                                               \
	KEEP(s, 0,                                                                \
		 KEEP(s, 1,                                                           \
			  KEEP(s, 2,                                                      \
				   KEEP(s, 3,                                                 \
						KEEP(s, 4,                                            \
							 KEEP(s, 5,                                       \
								  KEEP(s, 6, KEEP(s, 7, UINT64_C(0)))))))))
#define KEPT_4(s) KEPT(s), KEPT((s) + 1), KEPT((s) + 2), KEPT((s) + 3)
#define KEPT_16(s)                                                            \
	KEPT_4(s), KEPT_4((s) + 4), KEPT_4((s) + 8), KEPT_4((s) + 12)
#define KEPT_64(s)                                                            \
	KEPT_16(s), KEPT_16((s) + 16), KEPT_16((s) + 32), KEPT_16((s) + 48)

const uint64_t jsonl_kept_lanes[256] = {KEPT_64(0), KEPT_64(64), KEPT_64(128),
										KEPT_64(192)};

const JsonlVariant *const *
jsonl_usable_variants(void)
{
	static const JsonlVariant *usable[JSONL_MOST_VARIANTS + 1];
	int count = 0;

#if defined(__x86_64__)
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
		__builtin_cpu_supports("bmi2"))
	{
		if (__builtin_cpu_supports("avx512vl") &&
			__builtin_cpu_supports("avx512bw") &&
			__builtin_cpu_supports("avx512vbmi2"))
			usable[count++] = &jsonl_variant_avx512;
		usable[count++] = &jsonl_variant_avx2;
	}
#elif defined(__AARCH64EL__)
	usable[count++] = &jsonl_variant_neon;
#endif
	usable[count] = &jsonl_variant_plain;
	return usable;
}
