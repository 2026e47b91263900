/*
 * times.c
 *	  Fuzzes the shortcut for ISO 8601 times.
 */
#include "../support/fuzz.h"

static void
fuzz(JsonlText text, unsigned choice)
{
	check_time(text, choice);
}
