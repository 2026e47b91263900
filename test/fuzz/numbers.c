/*
 * numbers.c
 *	  Fuzzes the shortcuts for numbers.
 */
#include "../support/fuzz.h"

static void
fuzz(JsonlText text, unsigned choice)
{
	check_number(text, choice);
}
