/*
 * proposals.h
 *	  From a profile to the columns of a table, and the reasons for them.
 */
#ifndef JSONL_PROPOSALS_H
#define JSONL_PROPOSALS_H

#include "lib/stringinfo.h"
#include "utils/hsearch.h"

#include "infer/profile.h"

typedef enum JsonlPurpose
{
	JSONL_FOR_KEY,
	JSONL_FOR_LINE,
	JSONL_FOR_PARTITION,
	JSONL_FOR_REST,
	JSONL_FOR_EXACT,  /* what another column changes, as written */
	JSONL_FOR_REQUEST /* what the option "columns" asks for */
} JsonlPurpose;

typedef struct JsonlProposal
{
	JsonlPurpose purpose;
	const JsonlField *field;			 /* NULL for a request */
	const struct JsonlProposal *inexact; /* that other column */
	const char *natural_name; /* its name, if no other column wants that */
	const char *name;
	Oid type;
	int32 typmod;
	bool is_overridden;

	/* The option that tells the column what to read, or NULL for its name. */
	const char *option;
	const char *option_value;
	List *more_options; /* of DefElem */
} JsonlProposal;

/* For list_sort(), by first appearance. */
extern int jsonl_compare_fields(const ListCell *a, const ListCell *b);

/* The fields that get columns, in order of first appearance. */
extern List *jsonl_choose_fields(const JsonlField *root);

/* A column for one field, as yet without its name. */
extern JsonlProposal *jsonl_propose(JsonlPurpose purpose,
									const JsonlField *field);

/* Name the proposals, avoiding the names that are taken. */
extern void jsonl_name_proposals(List *proposals, HTAB *names);

/* Why the column changes some values: a fine time, a replacement, or 0. */
extern JsonlTraits jsonl_inexact_traits(const JsonlProposal *proposal);

/* The named column that keeps those values as written, or NULL. */
extern JsonlProposal *jsonl_propose_exact(const JsonlProposal *inexact,
										  HTAB *names);

/* Add "name 'value'" to the inside of an OPTIONS clause. */
extern void jsonl_append_option(StringInfo list, const char *name,
								const char *value);

/* Its type, as SQL. */
extern char *jsonl_proposal_type(const JsonlProposal *proposal);

/* The column as CREATE FOREIGN TABLE and ADD COLUMN take it. */
extern char *jsonl_proposal_definition(const JsonlProposal *proposal);

/* Whether the keys of the field's objects are data rather than names. */
extern bool jsonl_is_map(const JsonlField *field);

/* The first sighting with one of these traits, or NULL. */
extern const JsonlSighting *jsonl_first_sighting(const JsonlField *field,
												 JsonlTraits traits);

/* The first line that is not an object, or NULL. */
extern const JsonlSighting *
jsonl_first_other_than_object(const JsonlProfile *profile);

/* notes.c: what may surprise in the proposal, or NULL. */
extern char *jsonl_proposal_note(const JsonlProfile *profile,
								 const JsonlProposal *proposal);

/* A sentence on the root that opens the array. */
extern char *jsonl_array_advice(const JsonlObjectArray *array);

#endif
