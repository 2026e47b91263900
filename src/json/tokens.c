/*
 * tokens.c
 *	  Walks through JSON that the scanner has accepted.
 */
#include "json/tokens.h"

/* Digits and signs, then the letters of the six words and of exponents. */
const bool jsonl_is_word_byte[256] = {
	['0'] = 1, ['1'] = 1, ['2'] = 1, ['3'] = 1, ['4'] = 1, ['5'] = 1,
	['6'] = 1, ['7'] = 1, ['8'] = 1, ['9'] = 1, ['+'] = 1, ['-'] = 1,
	['.'] = 1, ['E'] = 1, ['I'] = 1, ['N'] = 1, ['a'] = 1, ['e'] = 1,
	['f'] = 1, ['i'] = 1, ['l'] = 1, ['n'] = 1, ['r'] = 1, ['s'] = 1,
	['t'] = 1, ['u'] = 1, ['y'] = 1,
};

/* From an opening bracket to just past its partner. */
const char *
jsonl_container_end(const char *opening)
{
	const char *at = opening + 1;

	for (int depth = 1; depth > 0;)
	{
		if (*at == '"')
			at = jsonl_string_end(at);
		else
		{
			depth += jsonl_is_opening(*at) - jsonl_is_closing(*at);
			at++;
		}
	}
	return at;
}
