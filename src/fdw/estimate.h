/*
 * estimate.h
 *	  How much input a table has, from a quick look at its files.
 */
#ifndef JSONL_ESTIMATE_H
#define JSONL_ESTIMATE_H

#include "storage/block.h"

#include "row/reader.h"

typedef struct JsonlEstimate
{
	double files;
	double bytes;			 /* of text, after decompression */
	double compressed_bytes; /* the part of it that has to be decompressed */
	double lines;
	double units; /* that workers could share */
	double stored_bytes;
	List *sample;  /* of the JsonlFiles, evenly spread */
	bool is_guess; /* nothing could be looked at */
} JsonlEstimate;

/* How closely an estimate may look, from least to most. */
typedef enum JsonlLook
{
	JSONL_LOOK_AT_SIZES,   /* of local files */
	JSONL_LOOK_INTO_FILES, /* local ones */
	JSONL_LOOK_ANYWHERE
} JsonlLook;

/* Of the files that the reader would read.  Never fails for a file's sake. */
extern JsonlEstimate jsonl_estimate_input(JsonlReader *reader, JsonlLook look);

extern BlockNumber jsonl_pages_of(double bytes);

#endif
