/*
 * variant.c
 *	  Finds the instruction sets that this processor has.
 */
#include "json/variant.h"

const JsonlVariant *jsonl_variant = &jsonl_variant_plain;

const JsonlVariant *const *
jsonl_usable_variants(void)
{
	static const JsonlVariant *usable[3];
	int count = 0;

#if defined(__x86_64__)
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
		__builtin_cpu_supports("bmi2"))
		usable[count++] = &jsonl_variant_avx2;
#elif defined(__AARCH64EL__)
	usable[count++] = &jsonl_variant_neon;
#endif
	usable[count] = &jsonl_variant_plain;
	return usable;
}
