/*
 * scanner.c
 *	  Fuzzes every variant of the scanner, and the json-c bridge.
 */
#include "../support/fuzz.h"

static void
fuzz(JsonlText text, unsigned choice)
{
	check_lines(text, choice);
	check_text(text, choice);
	if (!memchr(text.start, '\n', text.length))
		check_json_c(text);
}
