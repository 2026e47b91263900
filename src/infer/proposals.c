/*
 * proposals.c
 *	  From a profile to the columns of a table.
 *
 * Results are in the current memory context, and point into the profile.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "infer/proposals.h"
#include "infer/names.h"

/* Fewer keys than this never make a map. */
#define FEWEST_MAP_KEYS 20

/* The keys of a map are each in under a tenth of its objects. */
#define MAP_SPARSENESS 10

bool
jsonl_is_map(const JsonlField *field)
{
	int count = list_length(field->members);
	int unlike_names = 0;
	bool all_alike = true;
	int64 values = 0;
	ListCell *cell;

	if (field->split == JSONL_WHOLE_AS_MAP)
		return true;
	if (count < FEWEST_MAP_KEYS)
		return false;
	foreach(cell, field->members)
	{
		const JsonlField *member = lfirst(cell);
		const JsonlField *first = linitial(field->members);

		unlike_names +=
			jsonl_is_digit(*member->name) || strpbrk(member->name, "./:@");
		all_alike &=
			jsonl_type_for(member->traits) == jsonl_type_for(first->traits);
		values += member->present;
	}
	return unlike_names > count / 2 ||
		   (all_alike && values * MAP_SPARSENESS < field->present * count);
}

static int
compare_order(const ListCell *a, const ListCell *b)
{
	return ((const JsonlField *) lfirst(a))->order -
		   ((const JsonlField *) lfirst(b))->order;
}

/*
 * Objects give way to their members a level at a time.  One that there is no
 * room for stays whole, so that it never pushes other keys out of the table.
 */
static List *
choose_fields(const JsonlField *root)
{
	List *queue = list_copy(root->members);
	List *chosen = NIL;
	int count = list_length(queue);

	for (int i = 0; i < list_length(queue); i++)
	{
		JsonlField *field = list_nth(queue, i);
		int growth = list_length(field->members) - 1;

		if (field->split == JSONL_SPLIT_BY_KEY && field->members &&
			count + growth <= JSONL_MOST_KEY_COLUMNS && !jsonl_is_map(field))
		{
			queue = list_concat(queue, field->members);
			count += growth;
		}
		else
			chosen = lappend(chosen, field);
	}
	list_sort(chosen, compare_order);
	return chosen;
}

char *
jsonl_field_path(const JsonlField *field)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyz"
								"ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
	StringInfo path = makeStringInfo();
	const char *key = field->name;

	if (!field->parent)
		return pstrdup("$");
	appendStringInfo(path, "%s.", jsonl_field_path(field->parent));
	if (*key && !jsonl_is_digit(*key) && !key[strspn(key, plain)])
		appendStringInfoString(path, key);
	else
		escape_json(path, key);
	return path->data;
}

static char *
field_words(const JsonlField *field)
{
	char *words = jsonl_snake_case(field->name);
	char *above;

	if (field->level <= 1)
		return words;
	above = field_words(field->parent);
	words += *above ? strspn(words, "_") : 0;
	return psprintf("%s%s%s", above, *above && *words ? "_" : "", words);
}

/* The rest can only be jsonb, so whole lines stand in for it in json. */
static JsonlProposal
propose_catch_all(JsonlPurpose purpose, const JsonlField *field)
{
	Oid type = jsonl_type_for((field->traits & JSONL_ANY_UNSTORABLE) |
							  JSONL_IS_OBJECT);
	bool is_rest = purpose == JSONL_FOR_REST && type == JSONBOID;

	return (JsonlProposal){.natural_name =
							   purpose == JSONL_FOR_REST ? "_rest" : "value",
						   .type = type,
						   .option = is_rest ? "meta" : "path",
						   .option_value = is_rest ? "rest" : "$"};
}

static JsonlProposal
propose_named(JsonlPurpose purpose, const JsonlField *field)
{
	const char *name = jsonl_name_from_words(field_words(field));
	JsonlProposal proposal = {.type = jsonl_type_for(field->traits),
							  .option = "key",
							  .option_value = field->name};

	proposal.natural_name =
		SystemAttributeByName(name) ? psprintf("%s_", name) : name;
	if (purpose == JSONL_FOR_PARTITION)
	{
		proposal.option = "partition";
		proposal.type = field->traits ? proposal.type : TEXTOID;
	}
	else if (field->level > 1)
	{
		proposal.option = "path";
		proposal.option_value = jsonl_field_path(field);
	}
	return proposal;
}

JsonlProposal *
jsonl_propose(JsonlPurpose purpose, const JsonlField *field)
{
	JsonlProposal *proposal = palloc(sizeof(JsonlProposal));

	*proposal = field->name ? propose_named(purpose, field) :
							  propose_catch_all(purpose, field);
	proposal->purpose = purpose;
	proposal->field = field;
	return proposal;
}

/* Who gets a name that several want: the lowest rank, then the first. */
static int
naming_rank(const JsonlProposal *proposal)
{
	if (proposal->purpose == JSONL_FOR_REST ||
		proposal->purpose == JSONL_FOR_LINE)
		return 0;
	if (proposal->field->level == 1 &&
		strcmp(proposal->field->name, proposal->natural_name) == 0)
		return 1;
	return 2;
}

void
jsonl_name_proposals(List *proposals, HTAB *names)
{
	const int last_rank = 2;
	ListCell *cell;

	for (int rank = 0; rank <= last_rank + 1; rank++)
	{
		foreach(cell, proposals)
		{
			JsonlProposal *proposal = lfirst(cell);
			const char *name = proposal->natural_name;

			if (rank > last_rank && !proposal->name)
				proposal->name = jsonl_claim_similar_name(names, name);
			else if (rank == naming_rank(proposal) &&
					 jsonl_claim_name(names, name))
				proposal->name = name;
		}
	}
}

/* Without an option, a column would also take its key in another case. */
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

		if (other != field && pg_strcasecmp(other->name, field->name) == 0)
			return false;
	}
	return true;
}

const JsonlSighting *
jsonl_first_other_than_object(const JsonlProfile *profile)
{
	return jsonl_first_sighting(
		profile->root, (JSONL_ANY_KIND & ~JSONL_IS_OBJECT) | JSONL_IS_NULL);
}

static void
report_caveats(const JsonlProfile *profile)
{
	const JsonlField *root = profile->root;
	const JsonlSighting *other = jsonl_first_other_than_object(profile);
	const JsonlSighting *foreign =
		jsonl_first_sighting(root, JSONL_HAS_FOREIGN_CHARACTER);

	if (profile->is_sampled)
		ereport(
			NOTICE,
			(errmsg_plural("columns were inferred from a sample of %lld line",
						   "columns were inferred from a sample of %lld lines",
						   profile->rows, (long long) profile->rows),
			 errhint("Raise sample_size to read the whole input.")));
	if (other && (root->traits & JSONL_IS_OBJECT))
		ereport(
			NOTICE,
			(errmsg(
				"line %lld of %s is not an object, so one column takes whole lines",
				(long long) other->location.line, other->location.label)));
	else if (other && profile->rows == 1 && (other->traits & JSONL_IS_ARRAY))
		ereport(NOTICE,
				(errmsg("%s holds one array, which gives one row",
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
			 errdetail("No type can hold it, so such lines will be rejected."),
			 errhint("Use a database with encoding UTF8.")));
}

List *
jsonl_infer_columns(JsonlProfile *profile)
{
	List *proposals = NIL;
	bool has_rest;
	ListCell *cell;

	while (jsonl_profile_next_line(profile))
		continue;
	report_caveats(profile);

	/* A table that reads a key would reject lines that are not objects. */
	has_rest = profile->is_sampled || profile->rest->traits != 0;
	if (jsonl_first_other_than_object(profile) ||
		(!profile->root->members && !has_rest))
	{
		proposals = list_make1(jsonl_propose(JSONL_FOR_LINE, profile->root));
		has_rest = false;
	}
	else
	{
		foreach(cell, choose_fields(profile->root))
			proposals =
				lappend(proposals, jsonl_propose(JSONL_FOR_KEY, lfirst(cell)));
	}
	foreach(cell, profile->partitions)
		proposals = lappend(proposals,
							jsonl_propose(JSONL_FOR_PARTITION, lfirst(cell)));
	if (has_rest)
		proposals =
			lappend(proposals, jsonl_propose(JSONL_FOR_REST, profile->rest));
	jsonl_name_proposals(proposals, jsonl_names_create());

	/* Keys that are left to _rest are unknown, so any might be mistaken. */
	foreach(cell, proposals)
	{
		if (!has_rest && name_reads_only_its_key(lfirst(cell)))
			((JsonlProposal *) lfirst(cell))->option = NULL;
	}
	return proposals;
}

char *
jsonl_proposal_definition(const JsonlProposal *proposal)
{
	char *column = psprintf("%s %s", quote_identifier(proposal->name),
							format_type_be(proposal->type));

	if (!proposal->option)
		return column;
	return psprintf("%s OPTIONS (%s %s)", column, proposal->option,
					quote_literal_cstr(proposal->option_value));
}
