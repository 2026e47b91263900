/*
 * roles.h
 *	  Who may name server files, and who may see their text.
 */
#ifndef JSONL_ROLES_H
#define JSONL_ROLES_H

#include "utils/relcache.h"

#include "base/options.h"

/* Raise unless the user has it.  "action" follows "permission denied to". */
extern void jsonl_require_role(Oid role, const char *action);

/* Raise unless the user may read what the options name. */
extern void jsonl_require_input_role(const JsonlOptions *options);

/* Raise unless the user may write a file of the options' filename. */
extern void jsonl_require_output_role(const JsonlOptions *options,
									  const char *action);

/*
 * jsonl_apply_options() for COPY and the functions.  If a definition names a
 * "server", which needs USAGE, that gives the defaults and the location.
 */
extern void jsonl_apply_call_options(JsonlOptions *options, List *definitions,
									 JsonlPlace place);

/* An owner can change "files", and the validator cannot see the server. */
extern void jsonl_require_owners_usage(Oid relid, Oid server_id);

/* A line may hold keys that the table hides from everyone else. */
extern bool jsonl_has_owner_privileges(Relation table);
extern void jsonl_require_owner(Relation table);

/* Open one of our foreign tables. */
extern Relation jsonl_open_foreign_table(Oid relid);

/* The same, for a user with its owner's privileges. */
extern Relation jsonl_open_owned_table(Oid relid);

#endif
