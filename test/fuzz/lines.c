/*
 * lines.c
 *	  Fuzzes the line framer.
 */
#include "../support/fuzz.h"

static void
fuzz(JsonlText text, unsigned choice)
{
	check_line_framer(text, choice);
}
