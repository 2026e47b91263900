/*
 * hints.h
 *	  Spells a way out as it is written where the options were.
 */
#ifndef JSONL_HINTS_H
#define JSONL_HINTS_H

#include "base/options.h"

/* As in "Set %s." */
extern const char *jsonl_spell_option(const JsonlOptions *options,
									  const char *name, const char *value);

/* As in "Read a column with %s."; the value needs no quoting. */
extern const char *jsonl_spell_column_option(const JsonlOptions *options,
											 const char *name,
											 const char *value);

/* As in "Read it through a command: %s." */
extern const char *jsonl_spell_command(const JsonlOptions *options,
									   const char *command);

#endif
