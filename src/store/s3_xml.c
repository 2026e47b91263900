/*
 * s3_xml.c
 *	  The small XML documents that S3 answers with.
 *
 * expat takes its memory from the current context, so an error may jump out of
 * it.  libxml2 would not do: its handlers are global, and the server's.
 */
#include "postgres.h"

#include <ctype.h>
#include <expat.h>

#include "lib/stringinfo.h"

#include "store/s3_xml.h"

/* A full page of a listing has about a tenth of this. */
#define MOST_ELEMENTS 100000

typedef struct Builder
{
	XML_Parser parser;
	JsonlXml *open;
	StringInfoData text;
	int elements;
} Builder;

static void *
resize(void *old, size_t size)
{
	return old ? repalloc(old, size) : palloc(size);
}

static void
release(void *block)
{
	if (block)
		pfree(block);
}

static void
open_element(void *argument, const char *name, const char **attributes)
{
	Builder *builder = argument;
	JsonlXml *element = palloc0(sizeof(JsonlXml));

	element->name = pstrdup(name);
	element->parent = builder->open;
	builder->open->children = lappend(builder->open->children, element);
	builder->open = element;
	resetStringInfo(&builder->text);
	if (++builder->elements > MOST_ELEMENTS)
		XML_StopParser(builder->parser, XML_FALSE);
}

static void
close_element(void *argument, const char *name)
{
	Builder *builder = argument;

	builder->open->text = pstrdup(builder->text.data);
	builder->open = builder->open->parent;
	resetStringInfo(&builder->text);
}

static void
add_text(void *argument, const char *text, int length)
{
	appendBinaryStringInfo(&((Builder *) argument)->text, text, length);
}

/* Entities that it declared could expand without end. */
static void
refuse_doctype(void *argument, const char *name, const char *system_id,
			   const char *public_id, int has_subset)
{
	XML_StopParser(((Builder *) argument)->parser, XML_FALSE);
}

JsonlXml *
jsonl_parse_xml(const char *bytes, size_t length)
{
	static const XML_Memory_Handling_Suite memory = {palloc, resize, release};
	JsonlXml *document = palloc0(sizeof(JsonlXml));
	Builder builder = {XML_ParserCreate_MM(NULL, &memory, NULL), document};
	bool is_sound;

	/* Spaces keep a slow answer alive, and may come before its declaration. */
	for (; length > 0 && (uint8) *bytes <= ' '; length--)
		bytes++;
	initStringInfo(&builder.text);
	XML_SetUserData(builder.parser, &builder);
	XML_SetElementHandler(builder.parser, open_element, close_element);
	XML_SetCharacterDataHandler(builder.parser, add_text);
	XML_SetStartDoctypeDeclHandler(builder.parser, refuse_doctype);
	is_sound = XML_Parse(builder.parser, bytes, (int) length, XML_TRUE) ==
			   XML_STATUS_OK;
	XML_ParserFree(builder.parser);
	return is_sound ? linitial(document->children) : NULL;
}

char *
jsonl_xml_text(const JsonlXml *element, const char *name)
{
	ListCell *cell;

	foreach(cell, element->children)
	{
		const JsonlXml *child = lfirst(cell);

		if (strcmp(child->name, name) == 0)
			return child->text;
	}
	return NULL;
}

const char *
jsonl_error_code(const JsonlXml *root)
{
	const char *code;

	if (!root || strcmp(root->name, "Error") != 0)
		return NULL;
	code = jsonl_xml_text(root, "Code");
	if (!code || *code == '\0' || strlen(code) >= NAMEDATALEN)
		return NULL;
	for (const char *at = code; *at; at++)
	{
		if (!isascii(*at) || !(isalnum((uint8) *at) || *at == '.'))
			return NULL;
	}
	return code;
}
