/*
 * profile.h
 *	  What the lines of an input hold, key by key.
 *
 * A profile lives in the memory context that was current when it was created.
 */
#ifndef JSONL_PROFILE_H
#define JSONL_PROFILE_H

#include "infer/traits.h"
#include "row/reader.h"

/* A heap row has room for this many numbers, times or TOAST pointers. */
#define JSONL_MOST_KEY_COLUMNS 400

/* An object with more keys than this is taken for a map. */
#define JSONL_MOST_MEMBERS 100

/* A line that gave a field traits that it lacked. */
typedef struct JsonlSighting
{
	JsonlTraits traits;		/* of the value on that line */
	JsonlLocation location; /* its line is 0 unless it was asked for */
} JsonlSighting;

/* Whether a field's objects are split into members, or why they are not. */
typedef enum JsonlSplit
{
	JSONL_SPLIT_BY_KEY,
	JSONL_WHOLE_BY_DEPTH,
	JSONL_WHOLE_AS_MIXED,
	JSONL_WHOLE_AS_MAP,
	JSONL_WHOLE_FOR_ODD_KEY,
	JSONL_WHOLE_FOR_ROOM
} JsonlSplit;

/* The values of one key, or of one NAME=value folder. */
typedef struct JsonlField
{
	/* The key as first written, and the two keys that last came after it. */
	JsonlText literal;
	uint64 literal_masks[2];
	struct JsonlField *next[2];
	struct JsonlField *first_member[2];

	JsonlTraits traits;
	JsonlSplit split;
	int64 present; /* lines with a value other than null */

	/* The latest value, which a repeated key may yet replace. */
	int64 latest_row;
	JsonlTraits latest_traits;
	const char *latest_value;

	struct JsonlField *parent;
	List *members;
	JsonlText key;	  /* in UTF-8 */
	const char *name; /* the key in the server's encoding */
	bool is_capture;  /* of a ${name}, rather than a folder's */
	int level;
	int order;		  /* of first appearance */
	const char *path; /* NULL outside the tree */

	List *sightings;
	const char *example;
} JsonlField;

/* An array of objects, which a root could open. */
typedef struct JsonlObjectArray
{
	const char *path;
	List *keys; /* of String */
	bool has_more_keys;
} JsonlObjectArray;

typedef struct JsonlProfile
{
	const char *table;	 /* NULL if it has no name */
	const char *subject; /* for messages, such as: table "a" */

	/* Settings, which may be changed before the first line. */
	JsonlOptions options; /* with nothing left to infer */
	int64 depth;
	int most_keys;
	bool wants_lines; /* line numbers can be costly in a sample */

	/* The caller may bring a reader, with room for a row of its columns. */
	JsonlReader *reader;
	Datum *values;
	bool *nulls;

	JsonlField *root;	   /* whole rows */
	JsonlField *rest;	   /* the top-level keys that got no field */
	List *partitions;	   /* of JsonlField */
	JsonlPattern *pattern; /* NULL for a program */
	List *files;		   /* of JsonlFile */
	List *arrays;		   /* of JsonlObjectArray */
	int64 rows;
	int64 non_objects; /* among the rows */
	bool is_sampled;

	/* The remainder is private to profile.c. */
	MemoryContext context;
	MemoryContext line_context;
	struct field_table_hash *fields;
	JsonlField *ignored;
	List *changed_fields;	   /* the fields to which this line may be news */
	JsonlTraits bad_character; /* what one gives */
	size_t searched_size;	   /* of the rows that were searched for arrays */
	bool line_is_suspect;
	bool has_news; /* this line gave a sighting */
	size_t nested_size;
	JsonlLocation location;
	int64 located_row;
} JsonlProfile;

/* List the options' files.  Roles are the caller's business. */
extern JsonlProfile *jsonl_profile_create(const JsonlOptions *options,
										  const char *table);

/* Take in the next row, or return false.  The caller ends the reader. */
extern bool jsonl_profile_next_line(JsonlProfile *profile);

/* A field outside the tree, for values that the caller finds. */
extern JsonlField *jsonl_profile_loose_field(JsonlProfile *profile);

/* Add a checked, padded value of the current line to such a field. */
extern void jsonl_profile_add_value(JsonlProfile *profile, JsonlField *field,
									const char *value);

/* Where the current line is; the strings last as long as the profile. */
extern JsonlLocation jsonl_profile_location(JsonlProfile *profile);

/* "line 7", with the file if there are several. */
extern char *jsonl_profile_place(const JsonlProfile *profile,
								 JsonlLocation location);

/* arrays.c: add those of a row to the profile's. */
extern void jsonl_profile_arrays(JsonlProfile *profile, const char *row);

/* partitions.c: a field for each NAME=value folder and ${name}. */
extern List *jsonl_profile_partitions(JsonlPattern *pattern, List *files);

#endif
