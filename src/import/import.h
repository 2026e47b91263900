/*
 * import.h
 *	  IMPORT FOREIGN SCHEMA: from files to CREATE FOREIGN TABLE statements.
 */
#ifndef JSONL_IMPORT_H
#define JSONL_IMPORT_H

#include "nodes/parsenodes.h"

/* What a file seems to hold. */
typedef enum JsonlContent
{
	JSONL_CONTENT_OTHER,
	JSONL_CONTENT_EITHER, /* no value or one, which both layouts read alike */
	JSONL_CONTENT_LINES,
	JSONL_CONTENT_DOCUMENT
} JsonlContent;

/* A table to be imported. */
typedef struct JsonlImport
{
	const char *name;
	const char *filename; /* NULL if the statement's options name the input */
	List *paths;		  /* what the filename means, or NIL if not listed */
	bool is_document;
} JsonlImport;

extern List *jsonl_import_schema(ImportForeignSchemaStmt *statement,
								 Oid server_id);

/*
 * folder.c: the tables that a folder gives and the statement wants.
 * With "finds_layout", documents and lines are told apart.
 */
extern List *jsonl_folder_imports(const char *folder,
								  ImportForeignSchemaStmt *statement,
								  bool finds_layout);

/* pattern.c: a pattern for just the wanted files below a folder. */
extern char *jsonl_pattern_for(const char *folder, List *wanted,
							   List *unwanted);

/* content.c */
extern JsonlContent jsonl_guess_content(const char *path);

/* Whether its extension promises JSON Lines, as .jsonl does and .json not. */
extern bool jsonl_is_named_as_lines(const char *path);

/* The length of a file's name without its extensions. */
extern size_t jsonl_stem_length(const char *name);

#endif
