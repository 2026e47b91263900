/*
 * proposals.h
 *	  From a profile to the columns of a table, and the reasons for them.
 */
#ifndef JSONL_PROPOSALS_H
#define JSONL_PROPOSALS_H

#include "utils/hsearch.h"

#include "infer/profile.h"

typedef enum JsonlPurpose
{
	JSONL_FOR_KEY,
	JSONL_FOR_LINE,
	JSONL_FOR_PARTITION,
	JSONL_FOR_REST
} JsonlPurpose;

typedef struct JsonlProposal
{
	JsonlPurpose purpose;
	const JsonlField *field;
	const char *natural_name; /* its name, if no other column wants that */
	const char *name;
	Oid type;

	/* The option that tells the column what to read, or NULL for its name. */
	const char *option;
	const char *option_value;
} JsonlProposal;

/* Read the input and return its columns, with a NOTICE of any caveat. */
extern List *jsonl_infer_columns(JsonlProfile *profile);

/* A column for one field, as yet without its name. */
extern JsonlProposal *jsonl_propose(JsonlPurpose purpose,
									const JsonlField *field);

/* Name the proposals, avoiding the names that are taken. */
extern void jsonl_name_proposals(List *proposals, HTAB *names);

/* The column as CREATE FOREIGN TABLE and ADD COLUMN take it. */
extern char *jsonl_proposal_definition(const JsonlProposal *proposal);

extern char *jsonl_field_path(const JsonlField *field);

/* Whether the keys of the field's objects are data rather than names. */
extern bool jsonl_is_map(const JsonlField *field);

/* The first line that is not an object, or NULL. */
extern const JsonlSighting *
jsonl_first_other_than_object(const JsonlProfile *profile);

/* notes.c: what may surprise in the proposal, or NULL. */
extern char *jsonl_proposal_note(const JsonlProfile *profile,
								 const JsonlProposal *proposal);

#endif
