/*
 * wrapper.h
 *	  The objects in which MongoDB's Extended JSON wraps numbers and dates.
 */
#ifndef JSONL_WRAPPER_H
#define JSONL_WRAPPER_H

#include "json/json.h"

typedef enum JsonlWrapper
{
	JSONL_NOT_WRAPPED,
	JSONL_WRAPPED_DATE,
	JSONL_WRAPPED_INT,
	JSONL_WRAPPED_LONG,
	JSONL_WRAPPED_DOUBLE,
	JSONL_WRAPPED_DECIMAL
} JsonlWrapper;

/*
 * If a checked value is a wrapper, narrow it to what that holds.  For a number
 * this is a JSON number, NaN or an infinity, without quotes.  For a date it is
 * a string with its quotes, or a number of milliseconds since 1970.
 */
extern JsonlWrapper jsonl_unwrap(JsonlText *json);

#endif
