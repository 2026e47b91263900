/*
 * fuzz.h
 *	  libFuzzer's entry point, for a target that defines fuzz().
 */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include "checks.h"

static void fuzz(JsonlText text, unsigned choice);

/* The first two bytes are the choice, and the rest are the text. */
int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2)
		return -1;
	fuzz((JsonlText){(const char *) data + 2, size - 2},
		 data[0] << 8 | data[1]);
	free_all();
	return 0;
}

#endif
