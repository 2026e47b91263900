/*
 * proposals.c
 *	  From a profile to the columns of a table.
 *
 * Results are in the current memory context, and point into the profile.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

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

int
jsonl_compare_fields(const ListCell *a, const ListCell *b)
{
	return ((const JsonlField *) lfirst(a))->order -
		   ((const JsonlField *) lfirst(b))->order;
}

/*
 * Objects give way to their members a level at a time.  One that there is no
 * room for stays whole, so that it never pushes other keys out of the table.
 */
List *
jsonl_choose_fields(const JsonlField *root)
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
	list_sort(chosen, jsonl_compare_fields);
	return chosen;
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

/*
 * The rest can only be jsonb, so whole lines stand in for it in json.  What a
 * root reaches is typed as any value is.
 */
static JsonlProposal
propose_catch_all(JsonlPurpose purpose, const JsonlField *field)
{
	bool is_element =
		purpose == JSONL_FOR_LINE && strcmp(field->path, "$") != 0;
	Oid type = jsonl_type_for(
		is_element ? field->traits :
					 (field->traits & JSONL_ANY_UNSTORABLE) | JSONL_IS_OBJECT);
	bool is_rest = purpose == JSONL_FOR_REST && type == JSONBOID;

	return (JsonlProposal){.natural_name =
							   purpose == JSONL_FOR_REST ? "_rest" : "value",
						   .type = type,
						   .option = is_rest ? "meta" : "path",
						   .option_value = is_rest ? "rest" : field->path};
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
		proposal.option_value = field->path;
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
	proposal->typmod = -1;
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

JsonlTraits
jsonl_inexact_traits(const JsonlProposal *proposal)
{
	Oid element = get_element_type(proposal->type);
	Oid type = OidIsValid(element) ? element : proposal->type;

	if (!proposal->field || proposal->purpose == JSONL_FOR_EXACT ||
		proposal->type == JSONOID)
		return 0;
	return proposal->field->traits &
		   (JSONL_HAS_REPLACED |
			(type == TIMESTAMPOID || type == TIMESTAMPTZOID ?
				 JSONL_HAS_FINE_TIME :
				 0));
}

JsonlProposal *
jsonl_propose_exact(const JsonlProposal *inexact, HTAB *names)
{
	JsonlTraits cause = jsonl_inexact_traits(inexact);
	JsonlProposal *exact;

	Assert(inexact->name && inexact->option);
	if (!cause)
		return NULL;
	exact = jsonl_propose(inexact->purpose, inexact->field);
	exact->purpose = JSONL_FOR_EXACT;
	exact->inexact = inexact;
	exact->natural_name = jsonl_name_with_suffix(inexact->name, "_exact");
	exact->name = jsonl_claim_similar_name(names, exact->natural_name);
	if ((cause & JSONL_HAS_REPLACED) ||
		(exact->field->traits & JSONL_HAS_WRAPPER))
		exact->type = JSONOID;
	else
		exact->type =
			exact->field->traits & JSONL_IS_ARRAY ? TEXTARRAYOID : TEXTOID;
	if (inexact->purpose == JSONL_FOR_REST)
	{
		exact->option = "path";
		exact->option_value = exact->field->path;
	}
	return exact;
}

const JsonlSighting *
jsonl_first_sighting(const JsonlField *field, JsonlTraits traits)
{
	ListCell *cell;

	foreach(cell, field->sightings)
	{
		const JsonlSighting *sighting = lfirst(cell);

		if (sighting->traits & traits)
			return sighting;
	}
	return NULL;
}

const JsonlSighting *
jsonl_first_other_than_object(const JsonlProfile *profile)
{
	return jsonl_first_sighting(
		profile->root, (JSONL_ANY_KIND & ~JSONL_IS_OBJECT) | JSONL_IS_NULL);
}

void
jsonl_append_option(StringInfo list, const char *name, const char *value)
{
	appendStringInfo(list, "%s%s %s", list->len > 0 ? ", " : "", name,
					 quote_literal_cstr(value));
}

char *
jsonl_proposal_type(const JsonlProposal *proposal)
{
	return format_type_with_typemod(proposal->type, proposal->typmod);
}

char *
jsonl_proposal_definition(const JsonlProposal *proposal)
{
	StringInfo options = makeStringInfo();
	char *column = psprintf("%s %s", quote_identifier(proposal->name),
							jsonl_proposal_type(proposal));
	ListCell *cell;

	if (proposal->option)
		jsonl_append_option(options, proposal->option, proposal->option_value);
	foreach(cell, proposal->more_options)
		jsonl_append_option(options, lfirst_node(DefElem, cell)->defname,
							defGetString(lfirst(cell)));
	return options->len > 0 ?
			   psprintf("%s OPTIONS (%s)", column, options->data) :
			   column;
}
