/*
 * similar.c
 *	  Whether one name may have been meant for another.
 *
 * It leaves garbage in the current memory context.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/varlena.h"

#include "base/similar.h"

static char *
letters_of(const char *name)
{
	char *letters = pnstrdup(
		name, pg_mbcliplen(name, (int) strlen(name), NAMEDATALEN * 2));
	char *end = letters;

	for (const char *at = letters; *at; at++)
	{
		if (IS_HIGHBIT_SET(*at) || isalnum((unsigned char) *at))
			*end++ = (char) pg_ascii_tolower(*at);
	}
	*end = '\0';
	return letters;
}

/* Similar is a slip of the finger, or a word more or less. */
int
jsonl_name_distance(const char *a, const char *b)
{
	int shorter;
	int distance;

	a = letters_of(a);
	b = letters_of(b);
	shorter = (int) Min(strlen(a), strlen(b));
	distance = varstr_levenshtein(a, (int) strlen(a), b, (int) strlen(b), 1, 1,
								  1, true);
	if (shorter < 4)
		return distance +
			   (distance <= shorter / 3 && shorter > 0 ? 0 : JSONL_UNLIKE);
	return distance +
		   (distance <= Max(shorter / 4, 2) || strstr(a, b) || strstr(b, a) ?
				0 :
				JSONL_UNLIKE);
}
