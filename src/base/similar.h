/*
 * similar.h
 *	  Whether one name may have been meant for another.
 */
#ifndef JSONL_SIMILAR_H
#define JSONL_SIMILAR_H

/* No two similar names are this far apart, and all others are. */
#define JSONL_UNLIKE 1000

/* The edits between two names, whatever their case and their separators. */
extern int jsonl_name_distance(const char *a, const char *b);

#endif
