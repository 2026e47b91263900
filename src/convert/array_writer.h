/*
 * array_writer.h
 *	  Builds an array's stored form an element at a time.
 */
#ifndef JSONL_ARRAY_WRITER_H
#define JSONL_ARRAY_WRITER_H

#include "utils/array.h"

#include "convert/converter.h"

typedef struct JsonlArrayWriter
{
	JsonlConversion *conversion;
	JsonlConverter *converter;

	/* The caller sets these before it ends the array. */
	int dimension_count;
	int lengths[MAXDIM];
	int lower_bounds[MAXDIM];

	int count;
	int null_count;
	char *array; /* room for the longest header, and then the elements */
	size_t size;
	size_t capacity;
	MemoryContext caller;
	JsonlArena outer; /* the conversion's own, while it has a scratch one */
} JsonlArrayWriter;

/*
 * Every beginning needs its end, which takes whether all went well, and
 * returns that.  In between, adding an element may free what converting it
 * allocated.
 */
extern void jsonl_begin_array(JsonlArrayWriter *writer,
							  JsonlConversion *conversion,
							  JsonlConverter *converter);
extern bool jsonl_add_element(JsonlArrayWriter *writer, Datum value,
							  bool isnull);
extern bool jsonl_end_array(JsonlArrayWriter *writer, bool is_good,
							Datum *value);

extern bool jsonl_refuse_array_size(JsonlConversion *conversion);

#endif
