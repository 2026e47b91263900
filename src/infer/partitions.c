/*
 * partitions.c
 *	  The part of a profile that comes from NAME=value folders and ${name}s.
 *
 * Every listed file counts, sampled or not.  The result is in the current
 * memory context.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/encoding.h"
#include "infer/profile.h"
#include "store/listing.h"
#include "json/numbers.h"
#include "json/strings.h"

#define LONGEST_TYPED_VALUE 40

/* A value gets a type only if that prints it back: 08 and 1.10 stay text. */
static JsonlTraits
examine_folder_value(const char *value)
{
	char buffer[JSONL_PADDING + LONGEST_TYPED_VALUE + JSONL_PADDING] = {0};
	char *json = buffer + JSONL_PADDING;
	JsonlText text = {value, strlen(value)};
	JsonlDecimal number;
	JsonlTraits traits;

	if (strcmp(value, "true") == 0 || strcmp(value, "false") == 0)
		return JSONL_IS_BOOLEAN;
	if (text.length > LONGEST_TYPED_VALUE ||
		strspn(value, "0123456789+-.: CTUZ") < text.length)
		return JSONL_IS_TEXT;
	if (jsonl_split_number(text, &number) && number.fraction.length == 0 &&
		strcmp(value, "-0") != 0)
		strlcpy(json, value, LONGEST_TYPED_VALUE + 1);
	else
		snprintf(json, LONGEST_TYPED_VALUE + 3, "\"%s\"", value);
	traits = jsonl_examine_value(json, JSONL_LIKE_NO_EPOCH).traits;
	return traits & JSONL_HAS_FINE_TIME ? JSONL_IS_TEXT : traits;
}

static JsonlField *
find_or_add_field(List **fields, JsonlText name)
{
	JsonlField *field;
	ListCell *cell;

	foreach(cell, *fields)
	{
		field = lfirst(cell);
		if (strlen(field->name) == name.length &&
			memcmp(field->name, name.start, name.length) == 0)
			return field;
	}
	if (list_length(*fields) >= MaxHeapAttributeNumber)
		ereport(ERROR,
				(errcode(ERRCODE_TOO_MANY_COLUMNS),
				 errmsg("the NAME=value folders have more than %d names",
						MaxHeapAttributeNumber)));
	field = palloc0(sizeof(JsonlField));
	field->name = pnstrdup(name.start, name.length);
	*fields = lappend(*fields, field);
	return field;
}

static void
add_value(List **fields, const JsonlPathValue *found)
{
	JsonlText name = {found->name, strlen(found->name)};
	JsonlField *field;

	/* No option could hold such a name. */
	if (jsonl_valid_utf8_prefix(name.start, name.length) < name.length ||
		!jsonl_to_server(&name))
		return;
	field = find_or_add_field(fields, name);
	if (!found->value)
		return;
	if (!field->example)
		field->example = pstrdup(
			jsonl_printable((JsonlText){found->value, strlen(found->value)}));
	field->traits |= examine_folder_value(found->value);
}

List *
jsonl_profile_partitions(JsonlPattern *pattern, List *files)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw partitions", ALLOCSET_SMALL_SIZES);
	List *fields = NIL;
	ListCell *file;
	ListCell *cell;

	foreach(file, files)
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		List *values =
			jsonl_path_values(pattern, ((JsonlFile *) lfirst(file))->path);

		MemoryContextSwitchTo(caller);
		foreach(cell, values)
			add_value(&fields, lfirst(cell));
		MemoryContextReset(scratch);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextDelete(scratch);
	foreach(cell, fields)
	{
		JsonlField *field = lfirst(cell);

		field->is_capture = jsonl_pattern_may_capture(pattern, field->name);
	}
	return fields;
}
