/*
 * elements.h
 *	  Takes an array of any type apart, in the current memory context.
 */
#ifndef JSONL_ELEMENTS_H
#define JSONL_ELEMENTS_H

#include "utils/array.h"
#include "utils/lsyscache.h"

/* Gives the elements that are not NULL, and returns their number. */
static inline int
jsonl_known_elements(ArrayType *array, Datum **values)
{
	bool *nulls;
	int count;
	int known = 0;
	int16 length;
	bool by_value;
	char alignment;

	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &alignment);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, alignment,
					  values, &nulls, &count);
	for (int i = 0; i < count; i++)
	{
		if (!nulls[i])
			(*values)[known++] = (*values)[i];
	}
	return known;
}

#endif
