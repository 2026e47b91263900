/*
 * options.h
 *	  The options of servers, tables, columns, IMPORT and COPY.
 */
#ifndef JSONL_OPTIONS_H
#define JSONL_OPTIONS_H

#include "access/attnum.h"
#include "nodes/pg_list.h"

/* Where an option is written. */
typedef enum JsonlPlace
{
	JSONL_ON_OTHER = 0, /* the wrapper, which takes none */
	JSONL_ON_SERVER = 1 << 0,
	JSONL_ON_TABLE = 1 << 1,
	JSONL_ON_COLUMN = 1 << 2,
	JSONL_ON_IMPORT = 1 << 3,
	JSONL_ON_COPY_FROM = 1 << 4,
	JSONL_ON_COPY_TO = 1 << 5,
	JSONL_ON_READ = 1 << 6, /* jsonl_read() */

	/* Within the option "columns", where that differs from a table's. */
	JSONL_ON_EXPORTED_COLUMN = 1 << 7,
	JSONL_ON_INFERRED_COLUMN = 1 << 8,

	JSONL_ON_USER_MAPPING = 1 << 9
} JsonlPlace;

/* Each of these follows the order of its option's values in options.c. */
typedef enum JsonlRejectMode
{
	JSONL_REJECT_RAISE,
	JSONL_REJECT_LOG,
	JSONL_REJECT_SKIP
} JsonlRejectMode;

typedef enum JsonlParser
{
	JSONL_PARSER_STRICT,
	JSONL_PARSER_JSONC
} JsonlParser;

typedef enum JsonlLayout
{
	JSONL_LAYOUT_TO_INFER = -1,
	JSONL_LAYOUT_LINES,
	JSONL_LAYOUT_DOCUMENT
} JsonlLayout;

typedef enum JsonlBadCharacters
{
	JSONL_BAD_CHARACTERS_TO_INFER = -1,
	JSONL_BAD_CHARACTERS_REJECT,
	JSONL_BAD_CHARACTERS_REPLACE
} JsonlBadCharacters;

typedef enum JsonlBinaryFormat
{
	JSONL_BINARY_HEX = -1,
	JSONL_BINARY_BASE64,
	JSONL_BINARY_TEXT
} JsonlBinaryFormat;

typedef enum JsonlBadValue
{
	JSONL_BAD_VALUE_REJECT = -1,
	JSONL_BAD_VALUE_NULL
} JsonlBadValue;

typedef enum JsonlMissing
{
	JSONL_MISSING_AS_TABLE = -1,
	JSONL_MISSING_NULL,
	JSONL_MISSING_DEFAULT
} JsonlMissing;

typedef enum JsonlMeta
{
	JSONL_META_NONE = -1,
	JSONL_META_FILENAME,
	JSONL_META_LINE,
	JSONL_META_OFFSET,
	JSONL_META_REST,
	JSONL_META_INDEX,
	JSONL_META_MODIFIED
} JsonlMeta;

#define JSONL_NO_LIMIT (-1)

typedef struct JsonlOptions
{
	JsonlPlace place;	/* where the last of them were written */
	bool are_arguments; /* of a function */
	char *filename;		/* also "files"; without a URL's query */
	char *program;
	JsonlRejectMode reject;
	int64 reject_limit;
	JsonlParser parser;
	JsonlLayout layout;
	JsonlBadCharacters bad_characters;
	bool live;
	char *root;
	JsonlMissing missing;
	char *columns; /* see jsonl_named_column_options() */

	/* The server, if any, and the user whose mapping counts. */
	Oid server_id;
	Oid user_id;
	char *location;
	char *endpoint;
	char *region;
	bool writable;

	bool is_confined; /* paths are below the location, and need no role */
	char *query;	  /* of the filename's URL; no message may show it */
	char *files;	  /* as written */
	char *server;	  /* unused: see jsonl_apply_call_options() */

	/* IMPORT and jsonl_describe() */
	char *directory;
	int64 depth;
	int64 sample_size;

	/* COPY */
	char *reject_table;
	bool freeze;
	int encoding; /* only checked: every choice spells UTF-8 */
} JsonlOptions;

/* No message may show any of these. */
typedef struct JsonlMappingOptions
{
	char *access_key_id;
	char *secret_access_key;
	char *session_token;
	char *credential_program;
	char *authorization;
} JsonlMappingOptions;

typedef struct JsonlColumnOptions
{
	char *key;
	char *path;
	char *datetime_format;
	JsonlBinaryFormat binary_format;
	JsonlBadValue bad_value;
	JsonlMeta meta;
	char *partition;
	JsonlMissing missing;
	char *type; /* in place of the one inferred */
} JsonlColumnOptions;

/* One member of the option "columns". */
typedef struct JsonlNamedColumn
{
	char *name;
	List *definitions; /* DefElems */
	JsonlColumnOptions options;
} JsonlNamedColumn;

extern const JsonlOptions jsonl_default_options;
extern const JsonlColumnOptions jsonl_default_column_options;

/*
 * Check a list of DefElems and lay it over the options.  Roles are the
 * caller's business.
 */
extern void jsonl_apply_options(JsonlOptions *options, List *definitions,
								JsonlPlace place);
extern void jsonl_apply_column_options(JsonlColumnOptions *options,
									   List *definitions, JsonlPlace place);

extern JsonlMappingOptions jsonl_mapping_options(List *definitions);

/* Lay a server's options over them, for the current user. */
extern void jsonl_apply_server(JsonlOptions *options, Oid server_id);

/* Set a filename that was not written as an option. */
extern void jsonl_set_filename(JsonlOptions *options, const char *filename);

/* columns_option.c: that option, checked, as a list of JsonlNamedColumn. */
extern List *jsonl_named_column_options(const JsonlOptions *options);

/* Raise unless they name a file or a program. */
extern void jsonl_require_input(const JsonlOptions *options);

/* Not an error, as stored tables that have one must still restore. */
extern void jsonl_note_idle_limit(const JsonlOptions *options);

extern bool jsonl_option_fits(const char *name, JsonlPlace place);

/* A foreign table's options, over its server's. */
extern JsonlOptions *jsonl_table_options(Oid relid);
extern JsonlColumnOptions jsonl_column_options(Oid relid, AttrNumber attnum);

#endif
