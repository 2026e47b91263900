/*
 * fit.c
 *	  How well the columns of an existing table fit its input.
 *
 * A scan stops at a line's first bad value, and would hide the others.  So the
 * reader only finds the table's values, and each is converted here.  A profile
 * follows the same reader.  Values go to the conversion's arena, and all
 * else to the profile's context.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "base/encoding.h"
#include "infer/fit.h"

static const char *
finding_at(const JsonlFit *fit, const char *place, const char *reason)
{
	return MemoryContextStrdup(fit->profile->context,
							   psprintf("%s: %s", place, reason));
}

static void
note_problem(JsonlFit *fit, const char **finding, const char *reason)
{
	if (!*finding)
		*finding =
			finding_at(fit,
					   jsonl_profile_place(
						   fit->profile, jsonl_profile_location(fit->profile)),
					   reason);
}

/* Nothing may go on after an error that could not be cleaned up. */
static const char *
conversion_problem(const JsonlFit *fit)
{
	const JsonlProblem *problem = &fit->columns->conversion.problem;

	if (problem->is_fatal)
		ereport(ERROR, (errcode(problem->sqlstate),
						errmsg_internal("%s", problem->reason)));
	return problem->reason;
}

static void
try_conversion(JsonlFit *fit, JsonlColumnFit *column_fit, JsonlText json)
{
	const JsonlColumn *column = column_fit->column;
	JsonlConversion *conversion = &fit->columns->conversion;
	Datum value;
	bool isnull;

	conversion->must_recover = true;
	conversion->null_if_bad = column->null_if_bad;
	conversion->values_nulled = 0;
	if (!jsonl_convert(conversion, column->converter, json, &value, &isnull))
	{
		if (column->null_if_bad && !column->not_null)
			conversion->values_nulled = 1;
		else
			note_problem(fit, &column_fit->bad_value, conversion_problem(fit));
	}
	if (conversion->values_nulled > 0)
		note_problem(fit, &column_fit->first_nulled, conversion_problem(fit));
	column_fit->nulled += conversion->values_nulled;
}

static void
note_hidden_spellings(JsonlFit *fit, JsonlColumnFit *column_fit,
					  JsonlText json)
{
	MemoryContext caller = MemoryContextSwitchTo(fit->profile->context);
	ListCell *cell;

	foreach(cell, column_fit->spellings)
	{
		JsonlField *field = lfirst(cell);

		if (field->latest_row == fit->profile->rows &&
			field->latest_value != json.start)
			column_fit->hidden =
				list_append_unique_ptr(column_fit->hidden, field);
	}
	MemoryContextSwitchTo(caller);
}

static void
try_value(JsonlFit *fit, JsonlColumnFit *column_fit, int row)
{
	const JsonlColumn *column = column_fit->column;
	JsonlProblem ambiguity;
	JsonlText json;

	if (!jsonl_rule_value(&column->rule, fit->columns->rows->batch, row, &json,
						  &ambiguity))
	{
		column_fit->is_matched = true;
		note_problem(fit, &column_fit->two_spellings, ambiguity.reason);
		return;
	}
	if (json.length == 0 && column->expression)
		return;
	if (json.length > 0)
	{
		column_fit->is_matched = true;
		jsonl_profile_add_value(fit->profile, column_fit->values, json.start);
	}
	if (list_length(column_fit->spellings) > 1)
		note_hidden_spellings(fit, column_fit, json);
	if (column->not_null && (json.length == 0 || *json.start == 'n'))
		note_problem(fit, &column_fit->missing_value, "missing or null");
	if (!column_fit->bad_value)
		try_conversion(fit, column_fit, json);
}

/* A key that a column names exactly is no spelling of another's name. */
static void
note_spelling(JsonlFit *fit, JsonlField *field)
{
	const JsonlColumns *columns = fit->columns;
	const JsonlPath *path =
		jsonl_path_find(columns->paths, jsonl_row_path(columns->root),
						field->key.start, field->key.length);
	MemoryContext caller = MemoryContextSwitchTo(fit->profile->context);
	ListCell *cell;

	foreach(cell, path ? columns->captured : NIL)
	{
		const JsonlColumn *column = lfirst(cell);
		JsonlColumnFit *column_fit = &fit->fits[column->index];

		if (column->rule.loose &&
			(path == column->rule.exact || !path->has_reader) &&
			jsonl_name_takes_key(column->rule.exact->key, field->key))
			column_fit->spellings = lappend(column_fit->spellings, field);
	}
	MemoryContextSwitchTo(caller);
}

static void
try_lines(JsonlFit *fit)
{
	JsonlColumns *columns = fit->columns;
	const JsonlField *top = fit->profile->root;
	int known_keys = 0;
	ListCell *cell;

	/* The reader resets the arena with each batch. */
	MemoryContext caller =
		MemoryContextSwitchTo(columns->conversion.arena.context);

	while (jsonl_profile_next_line(fit->profile))
	{
		int row = jsonl_reader_row(fit->reader);

		while (known_keys < list_length(top->members))
			note_spelling(fit, list_nth(top->members, known_keys++));
		foreach(cell, columns->captured)
			try_value(fit, &fit->fits[((JsonlColumn *) lfirst(cell))->index],
					  row);
	}
	MemoryContextSwitchTo(caller);
}

static void
try_file(JsonlFit *fit, const JsonlFile *file)
{
	JsonlPattern *pattern = fit->profile->pattern;
	JsonlFileValues values =
		jsonl_file_values(fit->columns, pattern, file->path, &file->state);
	Bitmapset *faulty = bms_union(values.bad, values.nulled);

	for (int i = -1; (i = bms_next_member(faulty, i)) >= 0;)
	{
		JsonlColumnFit *column_fit = &fit->fits[i];
		const char **finding = &column_fit->bad_value;
		const char *reason = values.problems[i].reason;

		if (!bms_is_member(i, values.bad))
		{
			finding = &column_fit->first_nulled;
			column_fit->nulled++;
			reason = "its path gives a bad value";
		}
		else if (values.problems[i].sqlstate == ERRCODE_NULL_VALUE_NOT_ALLOWED)
			finding = &column_fit->missing_value;
		if (!*finding)
			*finding = finding_at(
				fit, psprintf("file \"%s\"", jsonl_printable_name(file->path)),
				reason);
	}
}

static void
try_files(JsonlFit *fit)
{
	JsonlArena *arena = &fit->columns->conversion.arena;
	MemoryContext caller = MemoryContextSwitchTo(arena->context);
	ListCell *cell;

	foreach(cell, fit->profile->files)
	{
		try_file(fit, lfirst(cell));
		jsonl_arena_reset(arena);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextSwitchTo(caller);
}

/* How far a path is below the row's value; 0 if it is elsewhere. */
static int
level_of(const JsonlFit *fit, const JsonlPath *path)
{
	int level = 0;

	for (; path && path != jsonl_row_path(fit->columns->root);
		 path = path->parent)
		level++;
	return path ? level : 0;
}

static void
prepare_column(JsonlFit *fit, Relation table, int index)
{
	JsonlColumn *column = &fit->columns->all[index];
	JsonlColumnFit *column_fit = &fit->fits[index];
	JsonlProfile *profile = fit->profile;
	ListCell *cell;

	column_fit->column = column;
	column_fit->attribute = TupleDescAttr(RelationGetDescr(table), index);
	if (column->origin != JSONL_FROM_KEY &&
		column->origin != JSONL_FROM_PARTITION)
		return;
	column_fit->values = jsonl_profile_loose_field(profile);
	foreach(cell, column->options.partition ? profile->partitions : NIL)
	{
		JsonlField *field = lfirst(cell);

		if (strcmp(field->name, column->options.partition) == 0)
		{
			column_fit->values = field;
			column_fit->is_matched = true;
		}
	}
	profile->depth = Max(profile->depth, level_of(fit, column->rule.exact));
	profile->depth = Max(profile->depth, level_of(fit, column->rule.nested));
}

/* The lines have been read, so this only tells jsonl_unread_fields(). */
static void
mark_what_is_read(const JsonlColumnFit *column_fit)
{
	const JsonlKeyRule *rule = &column_fit->column->rule;
	ListCell *cell;

	if (rule->nested)
		rule->nested->has_reader = true;
	if (rule->loose)
		rule->loose->has_reader = true;
	foreach(cell, rule->spellings)
		((JsonlPath *) lfirst(cell))->has_reader = true;
}

JsonlFit *
jsonl_measure_fit(Relation table)
{
	JsonlFit *fit = palloc0(sizeof(JsonlFit));
	JsonlOptions *options = jsonl_table_options(RelationGetRelid(table));
	JsonlShape *shape = jsonl_shape_of_table(table, options);

	/* Malformed lines are for jsonl_rejects() to tell. */
	options->reject = JSONL_REJECT_SKIP;
	options->reject_limit = JSONL_NO_LIMIT;

	/* The key that a column was meant to read may lie in an object. */
	options->depth = 2;

	fit->profile = jsonl_profile_create(options, shape->name);
	fit->reader = fit->profile->reader = jsonl_reader_create(
		&(JsonlReaderSpec){.options = options,
						   .shape = shape,
						   .pattern = fit->profile->pattern,
						   .files = fit->profile->files,
						   .needed = jsonl_all_columns(shape),
						   .only_finds = true,
						   .is_quiet = true});
	fit->columns = jsonl_reader_columns(fit->reader);
	fit->profile->values = palloc(shape->count * sizeof(Datum));
	fit->profile->nulls = palloc(shape->count * sizeof(bool));
	fit->profile->wants_lines = true;
	fit->profile->most_keys += fit->columns->count;
	fit->fits = palloc0(fit->columns->count * sizeof(JsonlColumnFit));
	for (int i = 0; i < fit->columns->count; i++)
		prepare_column(fit, table, i);
	try_files(fit);
	try_lines(fit);
	fit->has_sought_root =
		options->root &&
		(fit->columns->rows->sighting.was_sought ||
		 jsonl_input_root_sighting(jsonl_reader_input(fit->reader))
			 .was_sought);
	for (int i = 0; i < fit->columns->count; i++)
		mark_what_is_read(&fit->fits[i]);
	return fit;
}

static List *
add_unread(List *unread, const JsonlPaths *paths, const JsonlPath *parent,
		   List *fields)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, fields)
	{
		JsonlField *field = lfirst(cell);
		JsonlText key = field->key;
		const JsonlPath *path =
			jsonl_path_find(paths, parent, key.start, key.length);

		if (path && path->has_reader)
			continue;
		if (path && path->members && field->split == JSONL_SPLIT_BY_KEY)
			unread = add_unread(unread, paths, path, field->members);
		else
			unread = lappend(unread, field);
	}
	return unread;
}

List *
jsonl_unread_fields(const JsonlFit *fit)
{
	const JsonlColumns *columns = fit->columns;
	List *unread =
		add_unread(NIL, columns->paths, jsonl_row_path(columns->root),
				   fit->profile->root->members);

	for (int i = 0; i < columns->count; i++)
	{
		if (!fit->fits[i].two_spellings)
			unread = list_concat_unique_ptr(unread, fit->fits[i].hidden);
	}
	list_sort(unread, jsonl_compare_fields);
	return unread;
}
