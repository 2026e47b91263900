/*
 * hints.c
 *	  Spells a way out as it is written where the options were.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "base/address.h"
#include "base/hints.h"
#include "base/compat.h"

/* Not quote_literal(), whose E'' form psql's \copy does not take. */
static const char *
quoted(const char *value)
{
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoChar(&out, '\'');
	for (; *value; value++)
	{
		if (*value == '\'')
			appendStringInfoChar(&out, '\'');
		appendStringInfoChar(&out, *value);
	}
	appendStringInfoChar(&out, '\'');
	return out.data;
}

const char *
jsonl_spell_option(const JsonlOptions *options, const char *name,
				   const char *value)
{
	return psprintf(options->are_arguments ? "%s => %s" : "%s %s", name,
					quoted(value));
}

const char *
jsonl_spell_column_option(const JsonlOptions *options, const char *name,
						  const char *value)
{
	if (options->place == JSONL_ON_TABLE || options->place == JSONL_ON_SERVER)
		return jsonl_spell_option(options, name, value);
	return jsonl_spell_option(
		options, "columns",
		psprintf("{\"NAME\": {\"%s\": \"%s\"}}", name, value));
}

const char *
jsonl_spell_command(const JsonlOptions *options, const char *command)
{
	/* What a client sends is on its machine, so the command must run there. */
	if (!options->filename && !options->program)
		return psprintf("psql's \\copy ... FROM PROGRAM %s", quoted(command));

	/* If no program could get at the file, it has to be converted first. */
	if (options->filename &&
		(options->is_confined ||
		 jsonl_scheme_of(options->filename) != JSONL_SCHEME_LOCAL ||
		 !jsonl_has_server_role(ROLE_PG_EXECUTE_SERVER_PROGRAM)))
		return psprintf("%s >NEW_FILE", command);
	return options->place == JSONL_ON_COPY_FROM ?
			   psprintf("COPY ... FROM PROGRAM %s", quoted(command)) :
			   jsonl_spell_option(options, "program", command);
}
