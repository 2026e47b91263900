/*
 * inference.h
 *	  From an input to the columns and options of its table.
 */
#ifndef JSONL_INFERENCE_H
#define JSONL_INFERENCE_H

#include "infer/proposals.h"

/* The members of the option "columns", which several tables may share. */
typedef struct JsonlOverrides
{
	List *all;	  /* of JsonlNamedColumn */
	List *unused; /* those that no table has taken */
} JsonlOverrides;

typedef struct JsonlInference
{
	JsonlProfile *profile;
	List *columns;				  /* of JsonlProposal */
	bool replaces_bad_characters; /* the table needs that option */
} JsonlInference;

/* The defaults, but with what inference can choose left open. */
extern JsonlOptions jsonl_inference_options(void);

/* Read the profile's input, and give a NOTICE of any caveat. */
extern JsonlInference jsonl_infer(JsonlProfile *profile,
								  JsonlOverrides *overrides);

/* overrides.c */
extern JsonlOverrides jsonl_overrides_of(const JsonlOptions *options);

/* Change a named proposal as the option says, if it has that name. */
extern void jsonl_override(JsonlOverrides *overrides, JsonlProposal *proposal);

/* Proposals for the members that say what to read and whose names are free. */
extern List *jsonl_requested_columns(JsonlOverrides *overrides, HTAB *names);

/* Raise if a member has been of no use. */
extern void jsonl_require_overrides_used(const JsonlOverrides *overrides);

#endif
