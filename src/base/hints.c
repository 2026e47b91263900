/*
 * hints.c
 *	  Spells a way out as it is written where the options were.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "base/hints.h"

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
	return psprintf(options->place == JSONL_ON_READ ? "%s => %s" : "%s %s",
					name, quoted(value));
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
	if (options->place != JSONL_ON_COPY_FROM)
		return jsonl_spell_option(options, "program", command);

	/* What a client sends is on its machine, so the command must run there. */
	return psprintf(options->filename || options->program ?
						"COPY ... FROM PROGRAM %s" :
						"psql's \\copy ... FROM PROGRAM %s",
					quoted(command));
}
