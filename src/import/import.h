/*
 * import.h
 *	  IMPORT FOREIGN SCHEMA: from files to CREATE FOREIGN TABLE statements.
 */
#ifndef JSONL_IMPORT_H
#define JSONL_IMPORT_H

#include "nodes/parsenodes.h"

#include "infer/inference.h"

typedef enum JsonlContent
{
	JSONL_HOLDS_OTHER,
	JSONL_HOLDS_UNKNOWN, /* it could not be read */
	JSONL_HOLDS_NOTHING,
	JSONL_HOLDS_LINES,
	JSONL_HOLDS_ARRAY, /* on the one line of a .json file */
	JSONL_HOLDS_DOCUMENT
} JsonlContent;

/* What a file's extensions lead one to expect; JSON comes last. */
typedef enum JsonlPromise
{
	JSONL_NAMED_OTHER_FORMAT,
	JSONL_NAMED_ANYTHING,
	JSONL_NAMED_COMPRESSED,
	JSONL_NAMED_JSON,
	JSONL_NAMED_JSON_LINES
} JsonlPromise;

/* A table to be imported. */
typedef struct JsonlImport
{
	const char *name;	  /* NULL if it is only described */
	const char *filename; /* NULL if the options name the input */
	bool is_document;
} JsonlImport;

extern List *jsonl_import_schema(ImportForeignSchemaStmt *statement,
								 Oid server_id);

/* A profile of the table's input, ready to read.  This may set its layout. */
extern JsonlProfile *jsonl_begin_import(JsonlImport *import,
										JsonlOptions options);

/* folder.c: the tables that a folder gives and the statement wants. */
extern List *jsonl_folder_imports(const JsonlOptions *options,
								  const char *path,
								  ImportForeignSchemaStmt *statement);

/* Where a look at every file is too dear, about so many get one. */
#define JSONL_MOST_JUDGED 1000

/* content.c */
extern JsonlContent jsonl_judge_content(const JsonlOptions *options,
										JsonlStore *store,
										const JsonlFile *file);

/* file_names.c */
extern JsonlPromise jsonl_promise_of_name(const char *path);

/* The length of a file's name without its extensions. */
extern size_t jsonl_stem_length(const char *name);

/* A pattern that matches just this text. */
extern char *jsonl_escape_pattern(const char *text);

/*
 * A pattern for the names in all the wanted paths and in as few of the others
 * as extensions allow.  NULL if it would leave none out.
 */
extern char *jsonl_names_pattern(List *wanted, List *unwanted);

#endif
