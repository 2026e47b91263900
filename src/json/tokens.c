/*
 * tokens.c
 *	  Walks through JSON that the scanner has accepted.
 */
#include "json/tokens.h"

/* A bit for each lane in which a comparison held. */
JSONL_INLINE uint64_t
lane_bits(JsonlLanes matches)
{
#ifdef __SSE2__
	return (unsigned) _mm_movemask_epi8((__m128i) matches);
#else
	const uint64_t own_bit = UINT64_C(0x8040201008040201);
	uint64_t low = jsonl_load_word(&matches) & own_bit;
	uint64_t high = jsonl_load_word((const char *) &matches + 8) & own_bit;

	return low * JSONL_EACH_BYTE(1) >> 56 |
		   high * JSONL_EACH_BYTE(1) >> 56 << 8;
#endif
}

/*
 * From an opening bracket to just past its partner.  Keys and values are too
 * short to search one by one, so each block's strings are masked out at once.
 */
const char *
jsonl_container_end(const char *opening)
{
	uint64_t in_string = 0;
	uint64_t next_escaped = 0;
	int depth = 0;

	JSONL_ASSERT(jsonl_is_opening(*opening));
	for (const char *block = opening;; block += 64)
	{
		uint64_t escaped = next_escaped;
		uint64_t quotes = 0;
		uint64_t backslashes = 0;
		uint64_t brackets = 0;

#pragma GCC unroll 4
		for (int at = 0; at < 64; at += 16)
		{
			JsonlLanes bytes = jsonl_load_lanes(block + at);

			quotes |= lane_bits(bytes == '"') << at;
			backslashes |= lane_bits(bytes == '\\') << at;
			brackets |=
				lane_bits(((bytes | 0x20) == '{') | ((bytes | 0x20) == '}'))
				<< at;
		}
		next_escaped = 0;
		for (backslashes &= ~escaped; backslashes; backslashes &= ~escaped)
		{
			uint64_t first = backslashes & -backslashes;

			escaped |= first | first << 1;
			next_escaped = first >> 63;
		}
		quotes &= ~escaped;
#pragma GCC unroll 6
		for (int shift = 1; shift < 64; shift *= 2)
			quotes ^= quotes << shift;
		in_string = quotes ^ -(in_string >> 63);
		for (brackets &= ~in_string; brackets; brackets &= brackets - 1)
		{
			const char *bracket = block + __builtin_ctzll(brackets);

			depth += jsonl_is_opening(*bracket) ? 1 : -1;
			if (depth == 0)
				return bracket + 1;
		}
	}
}
