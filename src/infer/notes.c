/*
 * notes.c
 *	  Explains what may surprise in an inferred column.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/keywords.h"
#include "lib/stringinfo.h"
#include "nodes/value.h"
#include "utils/builtins.h"

#include "infer/names.h"
#include "infer/proposals.h"
#include "json/isotime.h"

#define ISO_SECONDS_LENGTH 19
#define MOST_ARRAYS_NOTED 3

typedef struct TraitWords
{
	JsonlTraits trait;
	const char *words;
} TraitWords;

/* The more telling ones come first. */
static const TraitWords trait_words[] = {
	{JSONL_HAS_BAD_ESCAPE, "a character that text and jsonb cannot"},
	{JSONL_HAS_OVERSIZED, "a number too long for numeric"},
	{JSONL_IS_OBJECT, "an object"},
	{JSONL_IS_ARRAY, "an array"},
	{JSONL_IS_DECIMAL, "a number that bigint and double precision cannot"},
	{JSONL_IS_LONG_INTEGER, "an integer that double precision would round"},
	{JSONL_IS_TEXT, "a string"},
	{JSONL_IS_DATE, "a date without a time"},
	{JSONL_IS_TIMESTAMP, "a time without an offset"},
	{JSONL_IS_TIMESTAMPTZ, "a time with an offset"},
	{JSONL_IS_BOOLEAN, "a boolean"},
	{JSONL_IS_DOUBLE, "a floating-point number"},
	{JSONL_IS_INTEGER, "a number"},
};

static const TraitWords epoch_words[] = {
	{JSONL_LIKE_EPOCH_S, "epoch_s"},
	{JSONL_LIKE_EPOCH_MS, "epoch_ms"},
	{JSONL_LIKE_EPOCH_US, "epoch_us"},
	{JSONL_LIKE_EPOCH_NS, "epoch_ns"},
};

static void
add_remark(StringInfo note, const char *remark)
{
	appendStringInfo(note, "%s%s", note->len > 0 ? "; " : "", remark);
}

static const char *
describe_traits(JsonlTraits traits)
{
	for (size_t i = 0; i < lengthof(trait_words); i++)
	{
		if (traits & trait_words[i].trait)
			return trait_words[i].words;
	}
	return NULL;
}

/* What a line added to the traits "known", for "line 7 holds ...". */
static const char *
describe_news(JsonlTraits known, JsonlTraits traits)
{
	JsonlTraits news = traits & ~known;
	JsonlTraits elements = news >> JSONL_ELEMENT_SHIFT;

	if ((news & JSONL_HAS_WRAPPER) && !(news & JSONL_ANY_UNSTORABLE))
		return "one of MongoDB's wrappers";
	if ((news & JSONL_IS_TEXT) && (known & JSONL_ANY_TIME) &&
		!(news & JSONL_ANY_UNSTORABLE))
		return "a string that is not an ISO 8601 date or time";
	if ((news & JSONL_IS_DOUBLE) && (known & JSONL_IS_LONG_INTEGER))
		return "a floating-point number, and a double would round earlier integers";
	if (describe_traits(news) && !(elements && !(known & JSONL_ANY_KIND) &&
								   !(news & JSONL_ANY_UNSTORABLE)))
		return describe_traits(news);
	if (!(elements & JSONL_ANY_CONTAINER) &&
		jsonl_type_for(traits) == JSONBOID)
		return "an array of mixed types";
	return psprintf("an array with %s", describe_traits(elements));
}

/* Whether a reader of this one value would not expect its column's type. */
static bool
is_surprising(JsonlTraits traits)
{
	JsonlTraits elements = traits >> JSONL_ELEMENT_SHIFT;

	if ((traits | elements) &
		(JSONL_HAS_BAD_ESCAPE | JSONL_HAS_OVERSIZED |
		 (traits & JSONL_HAS_WRAPPER ? 0 : JSONL_IS_DECIMAL)))
		return true;
	return elements && !(elements & JSONL_ANY_CONTAINER) &&
		   jsonl_type_for(traits) == JSONBOID;
}

/* Name the line that last changed the type. */
static void
explain_type(StringInfo note, const JsonlProfile *profile,
			 const JsonlProposal *proposal)
{
	JsonlTraits known = 0;
	const char *remark = NULL;
	ListCell *cell;

	foreach(cell, proposal->field->sightings)
	{
		const JsonlSighting *sighting = lfirst(cell);
		JsonlTraits kinds = known & JSONL_ANY_KIND;
		bool had_no_type =
			kinds == 0 ||
			(kinds == JSONL_IS_ARRAY && (sighting->traits & JSONL_IS_ARRAY) &&
			 known >> JSONL_ELEMENT_SHIFT == 0);

		if (had_no_type ? is_surprising(sighting->traits) :
						  jsonl_type_for(known) !=
							  jsonl_type_for(known | sighting->traits))
			remark = psprintf("%s, because %s holds %s",
							  format_type_be(proposal->type),
							  jsonl_profile_place(profile, sighting->location),
							  describe_news(known, sighting->traits));
		known |= sighting->traits;
	}
	if (remark)
		add_remark(note, remark);
}

static const char *
explain_container(const JsonlField *field)
{
	JsonlTraits kinds = field->traits & JSONL_ANY_KIND;

	if (kinds == 0)
		return "always null";
	if (kinds == JSONL_IS_ARRAY && field->traits >> JSONL_ELEMENT_SHIFT == 0)
		return "its arrays hold no values";
	if (!(kinds & JSONL_IS_OBJECT))
		return NULL;
	if (kinds != JSONL_IS_OBJECT)
		return "objects are mixed with other values";
	if (jsonl_is_map(field))
		return "looks like a map, whose keys are data";
	if (field->split == JSONL_WHOLE_FOR_ODD_KEY)
		return "kept whole, as no path can name one of its keys";
	if (field->split == JSONL_SPLIT_BY_KEY && !field->members)
		return "its objects are empty";
	if (field->split != JSONL_WHOLE_BY_DEPTH)
		return "kept whole, as its keys would make too many columns";
	return NULL;
}

static bool
starts_like_a_time(const char *example)
{
	char padded[ISO_SECONDS_LENGTH + JSONL_PADDING] = {0};
	JsonlIsoTime time;

	strlcpy(padded, example, ISO_SECONDS_LENGTH + 1);
	return strlen(example) <= 2 * (size_t) ISO_SECONDS_LENGTH &&
		   jsonl_read_iso_time((JsonlText){padded, ISO_SECONDS_LENGTH}, &time);
}

static void
explain_key(StringInfo note, const JsonlProfile *profile,
			const JsonlProposal *proposal)
{
	const JsonlField *field = proposal->field;
	JsonlTraits kinds = field->traits & JSONL_ANY_KIND;
	const JsonlSighting *repeat =
		jsonl_first_sighting(field, JSONL_IS_REPEATED);

	if (proposal->type != jsonl_type_for(field->traits))
		return;
	explain_type(note, profile, proposal);
	if (note->len == 0 && explain_container(field))
		add_remark(note, explain_container(field));
	for (size_t i = 0; i < lengthof(epoch_words); i++)
	{
		if ((field->traits & JSONL_ANY_EPOCH) == epoch_words[i].trait &&
			!(kinds & ~JSONL_ANY_NUMBER))
			add_remark(note, psprintf("looks like %s", epoch_words[i].words));
	}
	if (kinds == JSONL_IS_TEXT && starts_like_a_time(field->example))
		add_remark(note, "looks like a time, but is not ISO 8601");
	if (repeat)
		add_remark(note,
				   psprintf("%s repeats the key, and the last value counts",
							jsonl_profile_place(profile, repeat->location)));
}

char *
jsonl_array_advice(const JsonlObjectArray *array)
{
	StringInfo advice = makeStringInfo();
	ListCell *cell;

	appendStringInfo(advice, "root %s gives a row for each object",
					 quote_literal_cstr(psprintf("%s[*]", array->path)));
	foreach(cell, array->keys)
		appendStringInfo(advice, "%s %s",
						 foreach_current_index(cell) > 0 ? "," : ", with keys",
						 jsonl_member_path("", strVal(lfirst(cell))) + 1);
	appendStringInfoString(advice, array->has_more_keys ? ", ..." : "");
	return advice->data;
}

static void
point_out_arrays(StringInfo note, const JsonlProfile *profile,
				 const JsonlField *field)
{
	size_t length = strlen(field->path);
	int count = 0;
	ListCell *cell;

	foreach(cell, profile->arrays)
	{
		const JsonlObjectArray *array = lfirst(cell);

		if (strncmp(array->path, field->path, length) == 0 &&
			(!array->path[length] || array->path[length] == '.') &&
			count++ < MOST_ARRAYS_NOTED)
			add_remark(note, jsonl_array_advice(array));
	}
}

static void
explain_exact(StringInfo note, const JsonlProposal *exact)
{
	add_remark(
		note,
		psprintf("as written, since %s %s", exact->inexact->name,
				 jsonl_inexact_traits(exact->inexact) & JSONL_HAS_REPLACED ?
					 "has U+FFFD for characters that it cannot hold" :
					 "is rounded to microseconds"));
}

/* Without quotes, a column named user would silently mean current_user. */
static bool
is_reserved(const char *name)
{
	int keyword = ScanKeywordLookup(name, &ScanKeywords);

	return keyword >= 0 &&
		   ScanKeywordCategories[keyword] >= TYPE_FUNC_NAME_KEYWORD;
}

char *
jsonl_proposal_note(const JsonlProfile *profile, const JsonlProposal *proposal)
{
	StringInfo note = makeStringInfo();
	const JsonlField *field = proposal->field;

	if (proposal->purpose == JSONL_FOR_KEY)
		explain_key(note, profile, proposal);
	else if (proposal->purpose == JSONL_FOR_EXACT)
		explain_exact(note, proposal);
	else if (proposal->purpose == JSONL_FOR_REQUEST)
		add_remark(note, "from the option columns");
	else if (proposal->purpose == JSONL_FOR_PARTITION)
		add_remark(note,
				   psprintf(field->is_capture ? "from ${%s} in the pattern" :
												"from the folders named %s=",
							field->name));
	else if (proposal->purpose == JSONL_FOR_REST &&
			 strcmp(proposal->option, "path") == 0)
		add_remark(note, "whole lines, for the keys that have no column");
	else if (proposal->purpose == JSONL_FOR_REST)
		add_remark(note, field->traits ? "the keys that have no column" :
										 "any keys that the sample missed");
	else if (jsonl_first_other_than_object(profile))
		add_remark(note, "whole lines, as not all are objects");
	else
		add_remark(note, "whole lines, as there are no keys");

	if (proposal->purpose == JSONL_FOR_KEY ||
		proposal->purpose == JSONL_FOR_LINE)
		point_out_arrays(note, profile, field);
	if ((proposal->purpose == JSONL_FOR_LINE ||
		 proposal->purpose == JSONL_FOR_REST) &&
		proposal->type == JSONOID && !proposal->is_overridden)
		add_remark(note, psprintf("json, because it holds %s",
								  describe_traits(field->traits)));
	if (strcmp(proposal->name, proposal->natural_name) != 0)
		add_remark(note, psprintf("another column is named %s",
								  proposal->natural_name));
	if (is_reserved(proposal->name))
		add_remark(note, "a keyword, so write it in double quotes");
	return note->len > 0 ? note->data : NULL;
}
