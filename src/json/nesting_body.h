/*
 * nesting_body.h
 *	  Finds the end of an unchecked object or array.  Part of variant_body.h.
 */

/* A bit for each byte of a block. */
typedef struct Landmarks
{
	uint64_t quotes;
	uint64_t backslashes;
	uint64_t line_ends;
	uint64_t openings;
	uint64_t closings;
} Landmarks;

PRIMITIVE uint64_t
bits_equal(Vector bytes, uint8_t wanted)
{
	return vector_bits(vector_equal(bytes, vector_of(wanted)));
}

PRIMITIVE Landmarks
find_landmarks(const char *text)
{
	Landmarks found = {0};

#pragma GCC unroll 4
	for (int i = 0; i < JSONL_BLOCK; i += VECTOR_SIZE)
	{
		Vector bytes = vector_load(text + i);
		Vector as_braces = vector_or(bytes, vector_of(0x20));

		found.quotes |= bits_equal(bytes, '"') << i;
		found.backslashes |= bits_equal(bytes, '\\') << i;
		found.line_ends |= bits_equal(bytes, '\n') << i;
		found.openings |= bits_equal(as_braces, '{') << i;
		found.closings |= bits_equal(as_braces, '}') << i;
	}
	return found;
}

/* The backslashes that start an escape: every other one of a run. */
PRIMITIVE uint64_t
find_escapes(uint64_t backslashes)
{
	uint64_t escapes = 0;

	while (backslashes != 0)
	{
		uint64_t first = backslashes & -backslashes;

		escapes |= first;
		backslashes &= ~(first * 3);
	}
	return escapes;
}

/* Set each bit that has an odd number of ones at or below it. */
PRIMITIVE uint64_t
running_parity(uint64_t bits)
{
#pragma GCC unroll 6
	for (int shift = 1; shift < JSONL_BLOCK; shift *= 2)
		bits ^= bits << shift;
	return bits;
}

static TARGET size_t
pass_nesting(JsonlNesting *nesting, const char *text, size_t length)
{
	JsonlNesting now = *nesting;

	for (size_t at = 0; at < length; at += JSONL_BLOCK)
	{
		size_t last = length - at < JSONL_BLOCK ? length - at - 1 : 63;
		uint64_t within = UINT64_MAX >> (63 - last);
		Landmarks found = find_landmarks(text + at);
		uint64_t escapes =
			find_escapes(found.backslashes & ~(uint64_t) now.is_escaped);
		uint64_t quoted =
			running_parity(found.quotes & ~(escapes << 1 | now.is_escaped)) ^
			-(uint64_t) now.in_string;
		uint64_t stops = ((found.openings | found.closings) & ~quoted) |
						 (found.line_ends & quoted);

		for (stops &= within; stops != 0; stops &= stops - 1)
		{
			unsigned lane = __builtin_ctzll(stops);

			now.depth +=
				(found.openings >> lane & 1) - (found.closings >> lane & 1);
			if (now.depth == 0 || (quoted >> lane & 1))
			{
				now.in_string = now.depth > 0;
				now.line_ends += __builtin_popcountll(
					found.line_ends & ((UINT64_C(1) << lane) - 1));
				*nesting = now;
				return at + lane + !now.in_string;
			}
		}
		now.line_ends += __builtin_popcountll(found.line_ends & within);
		now.in_string = quoted >> last & 1;
		now.is_escaped = escapes >> last & 1;
	}
	*nesting = now;
	return length;
}
