/*
 * durations.c
 *	  Fuzzes the reader of Go's and .NET's durations.
 */
#include "../support/fuzz.h"

#include <stdlib.h>

#include "json/duration.h"

/* Its parts agree in sign, and a minus sign before it turns both. */
static void
fuzz(JsonlText text, unsigned choice)
{
	char *signed_text = calloc(text.length + 2, 1);
	JsonlDuration plain;
	JsonlDuration negated;

	signed_text[0] = '-';
	memcpy(signed_text + 1, text.start, text.length);
	if (jsonl_read_duration(signed_text + 1, &plain))
	{
		REQUIRE(plain.days == 0 || plain.micros == 0 ||
					(plain.days < 0) == (plain.micros < 0),
				text);
		if (jsonl_read_duration(signed_text, &negated))
			REQUIRE(negated.days == -plain.days &&
						negated.micros == -plain.micros,
					text);
	}
	free(signed_text);
}
