/*
 * inference.c
 *	  From an input to the columns and options of its table.
 *
 * Results are in the current memory context, and point into the profile.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "convert/keys.h"
#include "infer/inference.h"
#include "infer/names.h"

/* A NOTICE lists no more columns or arrays than this. */
#define MOST_LISTED 8

JsonlOptions
jsonl_inference_options(void)
{
	JsonlOptions options = jsonl_default_options;

	options.layout = JSONL_LAYOUT_TO_INFER;
	options.bad_characters = JSONL_BAD_CHARACTERS_TO_INFER;
	return options;
}

/*
 * A table that reads a key rejects the lines that are not objects.  That is
 * right only if they are strays, and its owner lets it pass over so many.
 */
static bool
needs_whole_lines(const JsonlProfile *profile)
{
	const JsonlOptions *options = &profile->options;
	int64 others = profile->non_objects;

	return others > 0 &&
		   (options->reject == JSONL_REJECT_RAISE ||
			others >= profile->rows - others ||
			(options->reject_limit >= 0 && others > options->reject_limit));
}

/* Without an option, a column would also take its key in another spelling. */
static bool
name_reads_only_its_key(const JsonlProposal *proposal)
{
	const JsonlField *field = proposal->field;
	ListCell *cell;

	if (proposal->purpose != JSONL_FOR_KEY || field->level > 1 ||
		strcmp(proposal->name, field->name) != 0)
		return false;
	foreach(cell, field->parent->members)
	{
		const JsonlField *other = lfirst(cell);

		if (other != field &&
			jsonl_name_takes_key(field->key.start, other->key))
			return false;
	}
	return true;
}

static List *
propose_all(const JsonlProfile *profile, bool has_rest)
{
	List *proposals = NIL;
	ListCell *cell;

	if (needs_whole_lines(profile) || (!profile->root->members && !has_rest))
	{
		proposals = list_make1(jsonl_propose(JSONL_FOR_LINE, profile->root));
		has_rest = false;
	}
	else
	{
		foreach(cell, jsonl_choose_fields(profile->root))
			proposals =
				lappend(proposals, jsonl_propose(JSONL_FOR_KEY, lfirst(cell)));
	}
	foreach(cell, profile->partitions)
		proposals = lappend(proposals,
							jsonl_propose(JSONL_FOR_PARTITION, lfirst(cell)));
	if (has_rest)
		proposals =
			lappend(proposals, jsonl_propose(JSONL_FOR_REST, profile->rest));
	return proposals;
}

static void
add_to_list(StringInfo list, int number, const char *separator,
			const char *item)
{
	if (number <= MOST_LISTED)
		appendStringInfo(list, "%s%s", number > 0 ? separator : "",
						 number < MOST_LISTED ? item : "...");
}

static void
report_reading(const JsonlProfile *profile, bool takes_whole_lines)
{
	const char *subject = profile->subject;
	const JsonlSighting *other = jsonl_first_other_than_object(profile);
	const JsonlSighting *foreign =
		jsonl_first_sighting(profile->root, JSONL_HAS_FOREIGN_CHARACTER);

	if (profile->is_sampled)
		ereport(
			NOTICE,
			(errmsg_plural(
				 "the columns of %s were inferred from a sample of %lld line",
				 "the columns of %s were inferred from a sample of %lld lines",
				 profile->rows, subject, (long long) profile->rows),
			 errhint("Raise sample_size to read the whole input.")));
	if (other && !takes_whole_lines)
		ereport(NOTICE, (errmsg_plural(
							 "%s will reject %lld line that is not an object",
							 "%s will reject %lld lines that are not objects",
							 profile->non_objects, subject,
							 (long long) profile->non_objects),
						 errdetail("The first is line %lld of %s.",
								   (long long) other->location.line,
								   other->location.label)));
	else if (other && profile->non_objects < profile->rows)
		ereport(
			NOTICE,
			(errmsg(
				"%s takes whole lines in one column, as line %lld of %s is not an object",
				subject, (long long) other->location.line,
				other->location.label)));
	else if (other && profile->rows == 1 && (other->traits & JSONL_IS_ARRAY) &&
			 !profile->options.root)
		ereport(NOTICE,
				(errmsg("%s has one row, as %s holds one array", subject,
						other->location.label),
				 errhint("Use layout 'document' for a row per element.")));
	if (foreign)
		ereport(
			WARNING,
			(errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
			 errmsg(
				 "line %lld of %s holds a character that encoding \"%s\" lacks",
				 (long long) foreign->location.line, foreign->location.label,
				 GetDatabaseEncodingName()),
			 errdetail("No type can hold it, so %s will reject such lines.",
					   subject),
			 errhint("Use a database with encoding UTF8.")));
}

static void
report_exact_columns(const JsonlInference *inference, JsonlTraits cause,
					 const char *change)
{
	StringInfo names = makeStringInfo();
	int count = 0;
	ListCell *cell;

	foreach(cell, inference->columns)
	{
		const JsonlProposal *column = lfirst(cell);

		if (column->purpose == JSONL_FOR_EXACT &&
			jsonl_inexact_traits(column->inexact) & cause)
			add_to_list(names, count++, ", ", quote_identifier(column->name));
	}
	if (count > 0)
		ereport(NOTICE,
				(errmsg("%s %s, and keeps them as written in %s",
						inference->profile->subject, change, names->data)));
}

static void
report_arrays(const JsonlProfile *profile)
{
	StringInfo list = makeStringInfo();
	ListCell *cell;

	foreach(cell, profile->arrays)
		add_to_list(list, foreach_current_index(cell), "\n",
					jsonl_array_advice(lfirst(cell)));
	if (profile->arrays)
		ereport(NOTICE, (errmsg("%s has arrays of objects", profile->subject),
						 errdetail_internal("%s", list->data)));
}

JsonlInference
jsonl_infer(JsonlProfile *profile, JsonlOverrides *overrides)
{
	JsonlInference inference = {profile};
	HTAB *names = jsonl_names_create();
	List *proposals;
	bool has_rest;
	ListCell *cell;

	while (jsonl_profile_next_line(profile))
		continue;
	jsonl_reader_end(profile->reader);
	has_rest = profile->is_sampled || profile->rest->traits != 0;
	proposals = propose_all(profile, has_rest);
	jsonl_name_proposals(proposals, names);
	report_reading(profile, needs_whole_lines(profile));
	foreach(cell, proposals)
	{
		JsonlProposal *proposal = lfirst(cell);
		JsonlProposal *exact;

		jsonl_override(overrides, proposal);
		inference.columns = lappend(inference.columns, proposal);
		inference.replaces_bad_characters |=
			(jsonl_inexact_traits(proposal) & JSONL_HAS_REPLACED) != 0;
		if ((exact = jsonl_propose_exact(proposal, names)))
		{
			jsonl_override(overrides, exact);
			inference.columns = lappend(inference.columns, exact);
		}

		/* Keys that are left to _rest are unknown, so any may be mistaken. */
		if (!has_rest && name_reads_only_its_key(proposal))
			proposal->option = NULL;
	}
	inference.columns = list_concat(inference.columns,
									jsonl_requested_columns(overrides, names));

	report_exact_columns(&inference, JSONL_HAS_FINE_TIME,
						 "rounds times to microseconds");
	report_exact_columns(
		&inference, JSONL_HAS_REPLACED,
		"gets bad_characters 'replace' for values with \\u0000 or half a surrogate pair");

	/* Whoever wants line numbers gets notes, which say this. */
	if (!profile->wants_lines)
		report_arrays(profile);
	return inference;
}
