/*
 * document.c
 *	  Fuzzes the document framer, and the scanner on its values.
 */
#include "../support/fuzz.h"

static void
fuzz(JsonlText text, unsigned choice)
{
	check_document_framer(text, choice);
}
