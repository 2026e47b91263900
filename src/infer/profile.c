/*
 * profile.c
 *	  Gathers a tree of fields from the lines that a reader gives.
 *
 * The usual value costs a compare with the key that came next last time, a
 * pass over its text and a test of its traits.  Only a line that holds news
 * allocates.  The fields are limited in number and size, and live in the
 * profile's context; all else goes to a context that is reset with each line.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/encoding.h"
#include "infer/names.h"
#include "infer/profile.h"
#include "input/live.h"
#include "json/strings.h"
#include "json/tokens.h"

/* A column's options must fit in a row of pg_attribute, which has no TOAST. */
#define GREATEST_PATH_SIZE 4000

#define GREATEST_NESTED_SIZE ((size_t) 8 * 1024 * 1024)
#define LONGEST_LITERAL (JSONL_PADDING - 16)
#define LONGEST_EXAMPLE 60

/* Past this many bytes, only rows with news are searched for arrays. */
#define SEARCHED_SIZE ((size_t) 256 * 1024)

typedef struct FieldKey
{
	const JsonlField *parent;
	JsonlText text;
} FieldKey;

typedef struct FieldEntry
{
	FieldKey key;
	JsonlField *field;
	char status;
} FieldEntry;

#define SH_PREFIX field_table
#define SH_ELEMENT_TYPE FieldEntry
#define SH_KEY_TYPE FieldKey
#define SH_KEY key
#define SH_HASH_KEY(table, k)                                                 \
	(hash_bytes((const unsigned char *) (k).text.start,                       \
				(int) (k).text.length) ^                                      \
	 murmurhash32((k).parent->order))
#define SH_EQUAL(table, a, b)                                                 \
	((a).parent == (b).parent && (a).text.length == (b).text.length &&        \
	 memcmp((a).text.start, (b).text.start, (a).text.length) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* A guess that no key matches, since its first byte is not a quote. */
static JsonlField no_guess = {.literal = {"no key is like it", 1},
							  .literal_masks = {0xFF}};

static const char *pass_members(JsonlProfile *profile, JsonlField *parent,
								const char *opening);

JsonlField *
jsonl_profile_loose_field(JsonlProfile *profile)
{
	JsonlField *field =
		MemoryContextAllocZero(profile->context, sizeof(JsonlField));

	field->next[0] = field->next[1] = &no_guess;
	field->first_member[0] = field->first_member[1] = &no_guess;
	field->split = JSONL_WHOLE_BY_DEPTH;
	return field;
}

/* U+FFFD needs a Unicode database; elsewhere only json keeps the escape. */
static JsonlTraits
bad_character_trait(const JsonlOptions *options)
{
	if (options->bad_characters == JSONL_BAD_CHARACTERS_REPLACE)
		return 0;
	return options->bad_characters == JSONL_BAD_CHARACTERS_TO_INFER &&
				   jsonl_server_takes_utf8() ?
			   JSONL_HAS_REPLACED :
			   JSONL_HAS_BAD_ESCAPE;
}

JsonlProfile *
jsonl_profile_create(const JsonlOptions *options, const char *table)
{
	JsonlProfile *profile = palloc0(sizeof(JsonlProfile));

	profile->options = *options;
	profile->options.layout = Max(options->layout, JSONL_LAYOUT_LINES);
	profile->options.bad_characters =
		Max(options->bad_characters, JSONL_BAD_CHARACTERS_REJECT);
	profile->table = table;
	profile->subject = table ? psprintf("table \"%s\"", table) : "the table";
	profile->depth = options->depth;
	profile->most_keys = JSONL_MOST_KEY_COLUMNS;
	profile->bad_character = bad_character_trait(options);
	profile->context = CurrentMemoryContext;
	profile->line_context = AllocSetContextCreate(
		profile->context, "jsonl_fdw profile", ALLOCSET_DEFAULT_SIZES);
	profile->fields = field_table_create(profile->context, 256, NULL);
	profile->root = jsonl_profile_loose_field(profile);
	profile->root->split = JSONL_SPLIT_BY_KEY;
	profile->rest = jsonl_profile_loose_field(profile);
	profile->root->path = profile->rest->path =
		options->root ? options->root : "$";
	profile->ignored = jsonl_profile_loose_field(profile);
	if (options->filename)
	{
		profile->pattern = jsonl_pattern_of(&profile->options);
		profile->files =
			options->live ?
				jsonl_live_files(&(JsonlListingSpec){profile->pattern},
								 &profile->options, &(JsonlTally){0}) :
				jsonl_list_files(profile->pattern);
		profile->partitions =
			jsonl_profile_partitions(profile->pattern, profile->files);
	}
	return profile;
}

static void
start_reading(JsonlProfile *profile)
{
	MemoryContext caller = MemoryContextSwitchTo(profile->context);
	JsonlShape *shape = palloc0(sizeof(JsonlShape));

	shape->name = profile->table;
	profile->reader = jsonl_reader_create(
		&(JsonlReaderSpec){.options = &profile->options,
						   .shape = shape,
						   .pattern = profile->pattern,
						   .files = profile->files,
						   .sample_size = profile->options.sample_size,
						   .may_show_text = true});
	MemoryContextSwitchTo(caller);
}

/* A copy in the profile's context, which whole words can be read from. */
static JsonlText
keep_text(JsonlProfile *profile, JsonlText text)
{
	char *copy = MemoryContextAllocZero(profile->context, text.length + 16);

	memcpy(copy, text.start, text.length);
	return (JsonlText){copy, text.length};
}

static uint64
mask_of_bytes(size_t count)
{
	return count >= 8 ? PG_UINT64_MAX : (UINT64CONST(1) << 8 * count) - 1;
}

/* Where the values go whose key gets no field. */
static JsonlField *
refuse_member(JsonlProfile *profile, JsonlField *parent, JsonlSplit reason)
{
	if (parent == profile->root)
		return profile->rest;
	if (parent->split == JSONL_SPLIT_BY_KEY)
		parent->split = reason;
	return profile->ignored;
}

static JsonlField *
add_member(JsonlProfile *profile, JsonlField *parent, JsonlText key,
		   JsonlText literal)
{
	bool is_nested = parent != profile->root;
	JsonlText name = key;
	const char *path;
	MemoryContext caller;
	JsonlField *field;
	bool found;

	if (list_length(parent->members) >=
		(is_nested ? JSONL_MOST_MEMBERS : profile->most_keys))
		return refuse_member(profile, parent, JSONL_WHOLE_AS_MAP);
	if (is_nested && profile->nested_size > GREATEST_NESTED_SIZE)
		return refuse_member(profile, parent, JSONL_WHOLE_FOR_ROOM);
	if (key.length > GREATEST_PATH_SIZE || !jsonl_to_server(&name))
		return refuse_member(profile, parent, JSONL_WHOLE_FOR_ODD_KEY);
	path = jsonl_member_path(parent->path, pnstrdup(name.start, name.length));
	if (strlen(path) > GREATEST_PATH_SIZE)
		return refuse_member(profile, parent, JSONL_WHOLE_FOR_ODD_KEY);

	field = jsonl_profile_loose_field(profile);
	field->parent = parent;
	field->key = keep_text(profile, key);
	field->name = keep_text(profile, name).start;
	field->level = parent->level + 1;
	field->order = (int) profile->fields->members + 1;
	field->path = MemoryContextStrdup(profile->context, path);
	if (field->level < profile->depth)
		field->split = JSONL_SPLIT_BY_KEY;
	if (literal.length <= LONGEST_LITERAL)
		field->literal = keep_text(profile, literal);
	field->literal_masks[0] = mask_of_bytes(literal.length);
	field->literal_masks[1] = mask_of_bytes(Max(literal.length, 8) - 8);
	if (is_nested)
		profile->nested_size +=
			2 * sizeof(JsonlField) + 3 * key.length + strlen(path);

	field_table_insert(profile->fields, (FieldKey){parent, field->key}, &found)
		->field = field;
	caller = MemoryContextSwitchTo(profile->context);
	parent->members = lappend(parent->members, field);
	MemoryContextSwitchTo(caller);
	return field;
}

/* The field for a key as written, which was not guessed. */
static pg_noinline JsonlField *
find_member(JsonlProfile *profile, JsonlField *parent, JsonlText literal)
{
	char unescaped[6 * GREATEST_PATH_SIZE + JSONL_UNESCAPE_SLACK];
	JsonlText key = {literal.start + 1, literal.length - 2};
	FieldEntry *entry;

	CHECK_FOR_INTERRUPTS();
	if (key.length > (size_t) 6 * GREATEST_PATH_SIZE)
		return refuse_member(profile, parent, JSONL_WHOLE_FOR_ODD_KEY);
	if (jsonl_has_escape(key.start, key.length))
	{
		ptrdiff_t length = jsonl_unescape(unescaped, literal, false);

		if (length < 0)
			return refuse_member(profile, parent, JSONL_WHOLE_FOR_ODD_KEY);
		key = (JsonlText){unescaped, length};
	}
	entry = field_table_lookup(profile->fields, (FieldKey){parent, key});
	return entry ? entry->field : add_member(profile, parent, key, literal);
}

JSONL_INLINE bool
is_at(const JsonlField *field, const char *at)
{
	const char *literal = field->literal.start;
	uint64 low = jsonl_load_word(at) ^ jsonl_load_word(literal);
	uint64 high = jsonl_load_word(at + 8) ^ jsonl_load_word(literal + 8);

	if ((low & field->literal_masks[0]) | (high & field->literal_masks[1]))
		return false;
	return field->literal.length <= 16 ||
		   memcmp(at + 16, literal + 16, field->literal.length - 16) == 0;
}

static pg_noinline JsonlTraits
add_unstorable(JsonlProfile *profile, JsonlText value, JsonlTraits traits)
{
	/* The objects around the value need the close look too. */
	profile->line_is_suspect = true;
	return (traits & ~(JsonlTraits) JSONL_IS_SUSPECT) |
		   jsonl_find_unstorable(value, profile->bad_character);
}

/* Pass a value and count it.  "traits" are those that its key brings. */
JSONL_INLINE const char *
pass_value(JsonlProfile *profile, JsonlField *field, const char *value,
		   JsonlTraits traits)
{
	JsonlExamined found = {NULL, JSONL_IS_OBJECT};

	if (*value == '{' && field->split == JSONL_SPLIT_BY_KEY &&
		!(field->parent && jsonl_wrapped_traits(value)))
		found.end = pass_members(profile, field, value);
	else
		found = jsonl_examine_value(value, field->traits);
	traits |= found.traits;
	if (unlikely(profile->line_is_suspect || (traits & JSONL_IS_SUSPECT)))
		traits = add_unstorable(profile, (JsonlText){value, found.end - value},
								traits);

	if (unlikely(field->latest_row == profile->rows))
	{
		field->present -= (field->latest_traits & JSONL_ANY_KIND) != 0;
		traits |= field->parent ? JSONL_IS_REPEATED : field->latest_traits;
	}
	if (unlikely(traits & ~field->traits) &&
		(field->latest_row != profile->rows ||
		 !(field->latest_traits & ~field->traits)))
		profile->changed_fields = lappend(profile->changed_fields, field);
	field->present += (traits & JSONL_ANY_KIND) != 0;
	field->latest_row = profile->rows;
	field->latest_traits = traits;
	field->latest_value = value;
	return found.end;
}

static const char *
pass_members(JsonlProfile *profile, JsonlField *parent, const char *opening)
{
	JsonlField **guesses = parent->first_member;
	const char *at = jsonl_next_token(opening + 1);

	Assert(*opening == '{' && parent->split == JSONL_SPLIT_BY_KEY);
	if (unlikely(parent->level > 8))
		check_stack_depth();
	while (*at != '}')
	{
		JsonlField *field = guesses[0];
		JsonlTraits key_traits = 0;

		if (likely(is_at(field, at)) || is_at(field = guesses[1], at))
			at += field->literal.length;
		else
		{
			JsonlText literal = {at, jsonl_string_end(at) - at};

			field = find_member(profile, parent, literal);
			at += literal.length;
			if (field->literal.start)
			{
				guesses[1] = guesses[0];
				guesses[0] = field;
			}
			else if (!field->parent && profile->line_is_suspect)
				key_traits = add_unstorable(profile, literal, 0);
		}
		at = pass_value(profile, field, jsonl_next_token(at), key_traits);
		at = jsonl_next_token(at);
		guesses = field->parent ? field->next : guesses;
	}
	return at + 1;
}

/* The start of a value as a text column would show it. */
static const char *
make_example(JsonlProfile *profile, const char *value)
{
	JsonlText text = {value, jsonl_value_end(value) - value};
	size_t shown;

	if (*value == '"')
	{
		char *unescaped = palloc(text.length + JSONL_UNESCAPE_SLACK);
		ptrdiff_t length = jsonl_unescape(unescaped, text, false);

		if (length >= 0)
			text = (JsonlText){unescaped, length};
	}
	shown = pg_encoding_mbcliplen(PG_UTF8, text.start, (int) text.length,
								  LONGEST_EXAMPLE);
	return MemoryContextStrdup(
		profile->context,
		psprintf("%s%s", jsonl_printable((JsonlText){text.start, shown}),
				 shown < text.length ? "..." : ""));
}

/* Whether the latest value lies in an object that a repeated key replaced. */
static bool
is_replaced(const JsonlField *field)
{
	for (; field->parent; field = field->parent)
	{
		if (field->latest_value < field->parent->latest_value)
			return true;
	}
	return false;
}

static void
record_sighting(JsonlProfile *profile, JsonlField *field)
{
	JsonlTraits traits = field->latest_traits;
	JsonlSighting *sighting;
	MemoryContext caller;

	if (!(traits & ~field->traits) || is_replaced(field))
		return;
	sighting = MemoryContextAllocZero(profile->context, sizeof(JsonlSighting));
	Assert(!(traits & JSONL_IS_SUSPECT));
	sighting->traits = traits;
	if (profile->wants_lines || field == profile->root)
		sighting->location = jsonl_profile_location(profile);
	if (profile->wants_lines && !field->example && (traits & JSONL_ANY_KIND))
		field->example = make_example(profile, field->latest_value);
	field->traits |= traits;
	profile->has_news = true;
	if (field->parent && field->split == JSONL_SPLIT_BY_KEY &&
		(traits & JSONL_ANY_KIND & ~JSONL_IS_OBJECT))
		field->split = JSONL_WHOLE_AS_MIXED;

	caller = MemoryContextSwitchTo(profile->context);
	field->sightings = lappend(field->sightings, sighting);
	MemoryContextSwitchTo(caller);
}

/* News waits for the end of the line, as the last of repeated keys wins. */
void
jsonl_profile_add_value(JsonlProfile *profile, JsonlField *field,
						const char *value)
{
	MemoryContext caller = MemoryContextSwitchTo(profile->line_context);
	ListCell *cell;

	Assert(profile->changed_fields == NIL);
	pass_value(profile, field, value, 0);
	foreach(cell, profile->changed_fields)
		record_sighting(profile, lfirst(cell));
	profile->changed_fields = NIL;
	MemoryContextSwitchTo(caller);
	if (!profile->line_context->isReset)
		MemoryContextReset(profile->line_context);
}

/* Forget the keys that only replaced objects had. */
static void
prune(JsonlField *parent)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, parent->members)
	{
		JsonlField *field = lfirst(cell);

		if (field->traits == 0)
			parent->members = foreach_delete_current(parent->members, cell);
		else
			prune(field);
	}
}

bool
jsonl_profile_next_line(JsonlProfile *profile)
{
	JsonlText row;

	if (!profile->reader)
		start_reading(profile);
	if (!jsonl_reader_next_row(profile->reader, profile->values,
							   profile->nulls))
	{
		profile->is_sampled =
			jsonl_input_sampled(jsonl_reader_input(profile->reader));
		prune(profile->root);
		return false;
	}
	profile->rows++;
	profile->line_is_suspect = jsonl_reader_may_hold_oddity(profile->reader) ||
							   !jsonl_server_takes_utf8();
	row = jsonl_reader_json(profile->reader);
	profile->non_objects += *row.start != '{';
	profile->has_news = false;
	jsonl_profile_add_value(profile, profile->root, row.start);
	if (unlikely(profile->has_news || profile->searched_size < SEARCHED_SIZE))
	{
		MemoryContext caller = MemoryContextSwitchTo(profile->line_context);

		jsonl_profile_arrays(profile, row.start);
		profile->searched_size += row.length;
		MemoryContextSwitchTo(caller);
	}
	return true;
}

JsonlLocation
jsonl_profile_location(JsonlProfile *profile)
{
	JsonlLocation *kept = &profile->location;
	JsonlLocation location;

	if (profile->located_row == profile->rows)
		return *kept;
	location = jsonl_reader_location(profile->reader);
	if (!kept->label || strcmp(kept->label, location.label) != 0)
		kept->label = MemoryContextStrdup(profile->context, location.label);
	kept->line = location.line;
	profile->located_row = profile->rows;
	return *kept;
}

char *
jsonl_profile_place(const JsonlProfile *profile, JsonlLocation location)
{
	if (list_length(profile->files) > 1)
		return psprintf("line %lld of %s", (long long) location.line,
						location.label);
	return psprintf("line %lld", (long long) location.line);
}
