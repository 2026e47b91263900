/*
 * s3_xml.h
 *	  The small XML documents that S3 answers with.
 */
#ifndef JSONL_S3_XML_H
#define JSONL_S3_XML_H

#include "nodes/pg_list.h"

typedef struct JsonlXml
{
	const char *name;
	char *text; /* in UTF-8; only that of a leaf means anything */
	List *children;
	struct JsonlXml *parent;
} JsonlXml;

/* The root, in the current context, or NULL if it is not sound XML. */
extern JsonlXml *jsonl_parse_xml(const char *bytes, size_t length);

/* The text of the first child of that name, or NULL.  It may be changed. */
extern char *jsonl_xml_text(const JsonlXml *element, const char *name);

/* The code of a document that is an Error, or NULL.  It is a plain word. */
extern const char *jsonl_error_code(const JsonlXml *root);

#endif
