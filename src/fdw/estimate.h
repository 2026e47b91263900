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
	double units;	   /* that workers could share */
	double kept_share; /* of all the table's stored bytes */
} JsonlEstimate;

/*
 * Never fails for a file's sake.  "pruner" may be NULL; else only the files
 * that it wants are counted.  Unless "may_open", no file is opened.
 */
extern JsonlEstimate jsonl_estimate_input(const JsonlOptions *options,
										  JsonlReader *pruner, bool may_open);

extern BlockNumber jsonl_pages_of(double bytes);

#endif
