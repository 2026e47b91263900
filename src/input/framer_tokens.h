/*
 * framer_tokens.h
 *	  How the document framer takes bytes and tokens.  Private to it.
 *
 * A function that returns false has set the framer's error.
 */
#ifndef JSONL_FRAMER_TOKENS_H
#define JSONL_FRAMER_TOKENS_H

#include "input/framer.h"

#define END_OF_INPUT (-1)

#define NEVER_CLOSED "value that starts here is never closed"

/* Read on, and return the first new byte. */
extern int jsonl_document_refill(JsonlDocumentFramer *framer);

/* Append the value that comes next to the output, without checking it. */
extern bool jsonl_document_copy_value(JsonlDocumentFramer *framer);

/* These check what they take.  The comment starts at the next byte. */
extern bool jsonl_document_take_comment(JsonlDocumentFramer *framer);
extern bool jsonl_document_take_scalar(JsonlDocumentFramer *framer);

/* A key and its colon.  *is_wanted is set unless "wanted" is NULL. */
extern bool jsonl_document_take_key(JsonlDocumentFramer *framer,
									const JsonlText *wanted, bool *is_wanted);

JSONL_INLINE int
peek(JsonlDocumentFramer *framer)
{
	return JSONL_LIKELY(framer->at < framer->end) ?
			   (unsigned char) *framer->at :
			   jsonl_document_refill(framer);
}

JSONL_INLINE int
take(JsonlDocumentFramer *framer)
{
	int c = peek(framer);

	framer->at += c != END_OF_INPUT;
	framer->line += c == '\n';
	return c;
}

JSONL_INLINE bool
fail(JsonlDocumentFramer *framer, const char *error)
{
	framer->error = error;
	return false;
}

/* json-c takes its words in any case. */
extern bool jsonl_document_is_word(const JsonlDocumentFramer *framer,
								   JsonlText text, const char *word);

#endif
