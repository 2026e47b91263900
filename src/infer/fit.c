/*
 * fit.c
 *	  How well the columns of an existing table fit its input.
 *
 * A scan stops at a line's first bad value, and would hide the others.  So the
 * lines come through a profile, and the table's own rules and converters are
 * tried on each, column by column.  Values go to the conversion's arena; all
 * else is in the profile's context.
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
	const JsonlProblem *problem = &fit->columns.conversion.problem;

	if (problem->is_fatal)
		ereport(ERROR, (errcode(problem->sqlstate),
						errmsg_internal("%s", problem->reason)));
	return problem->reason;
}

static void
try_value(JsonlFit *fit, JsonlColumnFit *column_fit, JsonlScannedLines *line)
{
	JsonlColumn *column = column_fit->column;
	JsonlConversion *conversion = &fit->columns.conversion;
	JsonlText json;
	Datum value;
	bool isnull;

	if (column->rule.loose &&
		line->spans[column->rule.loose->slot].length > 0 &&
		line->spans[column->rule.exact->slot].length > 0)
		column_fit->hides_other_case = true;
	jsonl_rule_resolve(&column->rule, line);
	if (!jsonl_rule_value(&column->rule, line, 0, &json, &conversion->problem))
	{
		column_fit->is_matched = true;
		note_problem(fit, &column_fit->two_spellings,
					 conversion->problem.reason);
		return;
	}
	if (json.length > 0)
	{
		column_fit->is_matched = true;
		jsonl_profile_add_value(fit->profile, column_fit->values, json.start);
	}
	if (column->not_null && (json.length == 0 || *json.start == 'n'))
		note_problem(fit, &column_fit->missing_value, "missing or null");

	/* With bad_value, its owner expects some values not to fit. */
	if (!column_fit->bad_value && !column->null_if_bad &&
		!jsonl_convert(conversion, column->converter, json, &value, &isnull))
		note_problem(fit, &column_fit->bad_value, conversion_problem(fit));
}

static void
try_lines(JsonlFit *fit)
{
	JsonlColumns *columns = &fit->columns;
	JsonlScanner *scanner = jsonl_scanner_create(
		columns->paths, columns->paths->root.members != NULL);
	MemoryContext caller =
		MemoryContextSwitchTo(columns->conversion.arena.context);
	ListCell *cell;

	while (jsonl_profile_next_line(fit->profile))
	{
		JsonlScannedLines *line = jsonl_scanner_scan_copy(
			scanner, jsonl_reader_json(fit->profile->reader));

		if (line->status[0] != JSONL_OK)
			continue;
		fit->rows++;
		columns->conversion.may_be_nonfinite = line->has_nonfinite;
		columns->conversion.must_recover = true;
		foreach(cell, columns->captured)
			try_value(fit, &fit->fits[((JsonlColumn *) lfirst(cell))->index],
					  line);
		jsonl_arena_reset(&columns->conversion.arena);
	}
	MemoryContextSwitchTo(caller);
}

static void
try_file(JsonlFit *fit, const JsonlFile *file)
{
	JsonlPattern *pattern = fit->profile->pattern;
	JsonlFileValues values =
		jsonl_file_values(&fit->columns, pattern, file->path, &file->state);

	for (int i = -1; (i = bms_next_member(values.bad, i)) >= 0;)
	{
		JsonlColumnFit *column_fit = &fit->fits[i];
		const char **finding =
			values.problems[i].sqlstate == ERRCODE_NOT_NULL_VIOLATION ?
				&column_fit->missing_value :
				&column_fit->bad_value;

		if (!*finding)
			*finding = finding_at(
				fit, psprintf("file \"%s\"", jsonl_printable_name(file->path)),
				values.problems[i].reason);
	}
}

static void
try_files(JsonlFit *fit)
{
	JsonlArena *arena = &fit->columns.conversion.arena;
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

static int
level_of(const JsonlPath *path)
{
	int level = 0;

	for (; path && path->parent; path = path->parent)
		level++;
	return level;
}

static void
prepare_column(JsonlFit *fit, Relation table, int index)
{
	JsonlColumn *column = &fit->columns.all[index];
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
	profile->depth = Max(profile->depth, level_of(column->rule.exact));
	profile->depth = Max(profile->depth, level_of(column->rule.nested));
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
		rule->loose->has_reader =
			!column_fit->hides_other_case || column_fit->two_spellings;
	foreach(cell, rule->spellings)
		((JsonlPath *) lfirst(cell))->has_reader = true;
}

JsonlFit *
jsonl_measure_fit(Relation table)
{
	JsonlFit *fit = palloc0(sizeof(JsonlFit));
	JsonlOptions *options = jsonl_table_options(RelationGetRelid(table));
	JsonlShape *shape = jsonl_shape_of_table(table, options);
	JsonlReaderSpec spec = {.options = options,
							.shape = shape,
							.needed = jsonl_all_columns(shape)};

	/* Malformed lines are for jsonl_rejects() to tell. */
	options->reject = JSONL_REJECT_SKIP;
	options->reject_limit = JSONL_NO_LIMIT;
	options->sample_size = 0;

	/* The key that a column was meant to read may lie in an object. */
	options->depth = 2;

	jsonl_columns_init(&fit->columns, &spec);
	fit->profile = jsonl_profile_create(options, shape->name);
	fit->profile->is_quiet = true;
	fit->profile->wants_lines = true;
	fit->profile->most_keys += fit->columns.count;
	fit->fits = palloc0(fit->columns.count * sizeof(JsonlColumnFit));
	for (int i = 0; i < fit->columns.count; i++)
		prepare_column(fit, table, i);
	try_files(fit);
	try_lines(fit);
	for (int i = 0; i < fit->columns.count; i++)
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
	const JsonlPaths *paths = fit->columns.paths;

	return add_unread(NIL, paths, &paths->root, fit->profile->root->members);
}
