/*
 * unmatched.c
 *	  Notices input that the columns or the root do not fit at all.
 *
 * The scanner looks a key up only when it first meets it.  It then marks the
 * path that takes the key, or tells us that none does, so watching costs next
 * to nothing.  Keys are kept in the context that this was created in.
 */
#include "postgres.h"

#include "base/encoding.h"
#include "base/hints.h"
#include "base/similar.h"
#include "json/tokens.h"
#include "row/unmatched.h"

#define MOST_KEYS 500
#define LONGEST_KEY 100
#define MOST_NAMED 3

typedef struct UnreadKey
{
	const JsonlPath *parent;
	JsonlText text;		/* as written, without its quotes */
	const char *name;	/* fit for a message */
	bool holds_objects; /* in an array */
	bool is_object;
} UnreadKey;

struct JsonlUnmatched
{
	const JsonlReaderSpec *spec;
	JsonlColumns *columns;
	MemoryContext context;
	List *waiting; /* the columns that no key has matched */
	List *keys;
	bool has_rows;

	/* What this process has told the tally. */
	bool is_matched;
	bool is_reached;
};

static const JsonlRoot *
root_of(const JsonlUnmatched *unmatched)
{
	return unmatched->columns->rows->root;
}

static void
note_key(void *argument, const JsonlPath *parent, JsonlText text,
		 const char *value)
{
	JsonlUnmatched *unmatched = argument;
	MemoryContext caller;
	UnreadKey *key;
	ListCell *cell;

	text.length = Min(text.length, LONGEST_KEY);
	foreach(cell, unmatched->keys)
	{
		key = lfirst(cell);
		if (key->text.length == text.length && key->parent == parent &&
			memcmp(key->text.start, text.start, text.length) == 0)
			return;
	}
	caller = MemoryContextSwitchTo(unmatched->context);
	key = palloc(sizeof(UnreadKey));
	*key = (UnreadKey){parent,
					   {pnstrdup(text.start, text.length), text.length},
					   jsonl_printable(text),
					   value[0] == '[' &&
						   value[1 + strspn(value + 1, " \t\r\n")] == '{',
					   value[0] == '{'};
	unmatched->keys = lappend(unmatched->keys, key);
	MemoryContextSwitchTo(caller);
	if (list_length(unmatched->keys) == MOST_KEYS)
		unmatched->columns->paths->on_unread_key = NULL;
}

JsonlUnmatched *
jsonl_unmatched_create(const JsonlReaderSpec *spec, JsonlColumns *columns)
{
	JsonlUnmatched *unmatched = palloc0(sizeof(JsonlUnmatched));
	bool takes_rest = false;

	*unmatched =
		(JsonlUnmatched){spec, columns, .context = CurrentMemoryContext};
	for (int i = 0; i < columns->count; i++)
	{
		takes_rest |= columns->all[i].origin == JSONL_FROM_REST;
		if (columns->all[i].origin == JSONL_FROM_KEY)
			unmatched->waiting = lappend(unmatched->waiting, &columns->all[i]);
	}
	if (takes_rest)
		unmatched->waiting = NIL;
	unmatched->is_matched = unmatched->waiting == NIL;
	columns->paths->on_unread_key = note_key;
	columns->paths->argument = unmatched;
	return unmatched;
}

/* The keys of the rows, or else those met on the way to them. */
static List *
keys_in(const JsonlUnmatched *unmatched, bool rows)
{
	const JsonlRoot *root = root_of(unmatched);
	List *keys = NIL;
	ListCell *cell;

	foreach(cell, unmatched->keys)
	{
		bool is_on_way = false;

		for (int i = root->streamed; i < root->path.count; i++)
			is_on_way |=
				((UnreadKey *) lfirst(cell))->parent == root->places[i];
		if (is_on_way != rows)
			keys = lappend(keys, lfirst(cell));
	}
	return keys;
}

/* The first key on the column's way that no line has had. */
static const char *
missing_key(const JsonlColumn *column)
{
	const char *name = column->name;

	for (const JsonlPath *path = column->rule.exact; path; path = path->parent)
	{
		if (path->key && !path->was_met)
			name = jsonl_printable(jsonl_path_key(path));
	}
	return name;
}

/* NULL if no key is like the one that the column asks for. */
static const UnreadKey *
nearest_key(const JsonlColumn *column, List *keys)
{
	const char *wanted = missing_key(column);
	const UnreadKey *nearest = NULL;
	int least = JSONL_UNLIKE;
	ListCell *cell;

	foreach(cell, keys)
	{
		int distance =
			jsonl_name_distance(wanted, ((UnreadKey *) lfirst(cell))->name);

		if (distance < least)
			nearest = lfirst(cell);
		least = Min(least, distance);
	}
	return nearest;
}

static void
name_keys(StringInfo hint, List *keys)
{
	for (int i = 0; i < Min(list_length(keys), MOST_NAMED); i++)
		appendStringInfo(hint, "%s\"%s\"",
						 i > 0 ? ", " : "The input has the keys ",
						 ((UnreadKey *) list_nth(keys, i))->name);
	if (keys != NIL)
		appendStringInfoString(
			hint, list_length(keys) > MOST_NAMED ? " and more. " : ". ");
}

/* Offer the first array of objects in the value that "outer" leads to. */
static bool
offer_root(StringInfo hint, const JsonlUnmatched *unmatched,
		   const JsonlPath *parent, const char *outer)
{
	ListCell *cell;

	foreach(cell, unmatched->spec->may_show_text ? unmatched->keys : NIL)
	{
		const UnreadKey *key = lfirst(cell);
		StringInfo root;

		if (key->parent != parent || !key->holds_objects)
			continue;
		root = makeStringInfo();
		appendStringInfoString(root, outer);
		jsonl_append_member_step(root, key->name);
		appendStringInfo(hint, "For a row from each object in \"%s\", set %s.",
						 key->name,
						 jsonl_spell_option(unmatched->spec->options, "root",
											psprintf("%s[*]", root->data)));
		return true;
	}
	return false;
}

static char *
advise_on_root(const JsonlUnmatched *unmatched)
{
	const JsonlRoot *root = root_of(unmatched);
	StringInfo hint = makeStringInfo();

	if (unmatched->spec->may_show_text)
		name_keys(hint, keys_in(unmatched, false));
	if (root->streamed > 0 ||
		!offer_root(hint, unmatched, root->places[0], "$"))
		appendStringInfoString(
			hint,
			"A root spells its keys exactly. Without one, jsonl_describe() shows the arrays that there are.");
	return hint->data;
}

static bool
has_object(List *keys, const JsonlPath *parent)
{
	ListCell *cell;

	foreach(cell, keys)
	{
		const UnreadKey *key = lfirst(cell);

		if (key->is_object && key->parent == parent)
			return true;
	}
	return false;
}

/* NULL unless the column has a path. */
static const char *
advise_on_path(const JsonlUnmatched *unmatched, const JsonlColumn *column)
{
	const JsonlRoot *root = root_of(unmatched);

	if (!column->options.path)
		return NULL;
	if (root->path.count == 0)
		return psprintf(
			"Check the path of column \"%s\": it must spell its keys exactly.",
			column->name);
	return psprintf(
		"Check the path of column \"%s\": it must spell its keys exactly, and start with %s to read from the row.",
		column->name, root->text);
}

static char *
advise_on_keys(const JsonlUnmatched *unmatched)
{
	const JsonlOptions *options = unmatched->spec->options;
	const JsonlRoot *root = root_of(unmatched);
	List *keys =
		unmatched->spec->may_show_text ? keys_in(unmatched, true) : NIL;
	StringInfo hint = makeStringInfo();
	const char *on_path = NULL;
	int named = 0;
	ListCell *cell;

	foreach(cell, unmatched->waiting)
	{
		const JsonlColumn *column = lfirst(cell);
		const UnreadKey *key = nearest_key(column, keys);

		if (!on_path)
			on_path = advise_on_path(unmatched, column);
		if (key && named++ < MOST_NAMED)
			appendStringInfo(hint,
							 "The nearest key to column \"%s\" is \"%s\". ",
							 column->name, key->name);
	}
	if (named == 0)
		name_keys(hint, keys);
	if (offer_root(hint, unmatched, jsonl_row_path(root), root->text))
		return hint->data;
	if (named == 0 && has_object(keys, jsonl_row_path(root)))
		appendStringInfo(hint, "To read the keys within one of them, set %s. ",
						 jsonl_spell_option(options, "root",
											psprintf("%s.KEY", root->text)));
	if (on_path)
		appendStringInfoString(hint, on_path);
	else
		appendStringInfo(
			hint,
			"Point a column at a key with %s, or at the whole %s with %s.",
			jsonl_spell_column_option(options, "key", "KEY"),
			options->root ? "row" : "line",
			jsonl_spell_column_option(options, "path",
									  options->root ? "ROOT" : "$"));
	return hint->data;
}

static void
look_at_root(JsonlUnmatched *unmatched, JsonlTally *tally)
{
	const JsonlRows *rows = unmatched->columns->rows;
	JsonlRootSighting streamed = {0};

	if (rows->root->streamed > 0)
		streamed = jsonl_input_root_sighting(rows->scan.input);
	unmatched->is_reached =
		rows->sighting.was_reached ||
		(streamed.was_reached && !rows->sighting.was_sought);
	if (unmatched->is_reached)
		jsonl_add_to_total(tally, JSONL_ROOTS_REACHED, 1);
	else if ((rows->sighting.was_sought || streamed.was_sought) &&
			 !*tally->notes[JSONL_NOTE_ON_ROOT])
		jsonl_take_note(tally, JSONL_NOTE_ON_ROOT, advise_on_root(unmatched));
}

/* Where only paths go past the rows, the scanner tells of no keys in them. */
static bool
has_unread_keys(const JsonlUnmatched *unmatched)
{
	const JsonlRoot *root = root_of(unmatched);

	return keys_in(unmatched, true) != NIL ||
		   (root->path.count > 0 && !jsonl_row_path(root)->members);
}

void
jsonl_unmatched_look(JsonlUnmatched *unmatched)
{
	const JsonlRows *rows = unmatched->columns->rows;
	JsonlTally *tally = jsonl_plan_tally(jsonl_input_plan(rows->scan.input));
	ListCell *cell;

	if (!unmatched->is_reached)
		look_at_root(unmatched, tally);
	unmatched->has_rows |=
		rows->batch && rows->batch->count > rows->batch->irregular;
	foreach(cell, unmatched->waiting)
	{
		if (!jsonl_rule_has_matched(&((JsonlColumn *) lfirst(cell))->rule))
			continue;
		unmatched->waiting = foreach_delete_current(unmatched->waiting, cell);
		unmatched->is_matched = true;
		jsonl_add_to_total(tally, JSONL_KEYS_MATCHED, 1);
	}

	/* Only a load looks out for single columns. */
	if (unmatched->is_matched && !unmatched->spec->shape->is_loaded)
		unmatched->waiting = NIL;
	if (unmatched->waiting == NIL && unmatched->is_reached)
		unmatched->columns->paths->on_unread_key = NULL;
	if (!unmatched->is_matched && unmatched->has_rows &&
		!*tally->notes[JSONL_NOTE_ON_KEYS] && has_unread_keys(unmatched))
		jsonl_take_note(tally, JSONL_NOTE_ON_KEYS, advise_on_keys(unmatched));
}

static char *
name_columns(List *columns)
{
	StringInfo names = makeStringInfo();

	for (int i = 0; i < Min(list_length(columns), MOST_NAMED); i++)
		appendStringInfo(names, "%s\"%s\"", i > 0 ? ", " : "",
						 ((JsonlColumn *) list_nth(columns, i))->name);
	appendStringInfoString(
		names, list_length(columns) > MOST_NAMED ? " and more" : "");
	return names->data;
}

static const char *
advise_on_miss(const JsonlUnmatched *unmatched, const JsonlColumn *column,
			   const UnreadKey *key)
{
	const JsonlOptions *options = unmatched->spec->options;

	if (column->options.path)
		return advise_on_path(unmatched, column);
	return psprintf("If they belong together, set %s.",
					key->parent == jsonl_row_path(root_of(unmatched)) &&
							!column->rule.nested ?
						jsonl_spell_column_option(options, "key", "KEY") :
						jsonl_spell_column_option(options, "path", "PATH"));
}

static void
report_near_misses(const JsonlUnmatched *unmatched)
{
	List *keys = keys_in(unmatched, true);
	ListCell *cell;

	foreach(cell, unmatched->spec->may_show_text ? unmatched->waiting : NIL)
	{
		const JsonlColumn *column = lfirst(cell);
		const UnreadKey *key = nearest_key(column, keys);

		if (key)
			ereport(
				WARNING,
				(errcode(ERRCODE_NO_DATA),
				 errmsg(
					 "no line has a key for column \"%s\", and no column reads key \"%s\"",
					 column->name, key->name),
				 errhint("%s", advise_on_miss(unmatched, column, key))));
	}
}

void
jsonl_unmatched_report(JsonlUnmatched *unmatched)
{
	const JsonlShape *shape = unmatched->spec->shape;
	JsonlTally *tally = jsonl_plan_tally(
		jsonl_input_plan(unmatched->columns->rows->scan.input));
	const char *table =
		shape->name ? psprintf(" for table \"%s\"", shape->name) : "";
	int level = shape->is_loaded && !unmatched->spec->has_matched_before ?
					ERROR :
					WARNING;

	/* Where this process has read, it has seen more than its first note. */
	if (jsonl_total(tally, JSONL_ROOTS_REACHED) == 0 &&
		*tally->notes[JSONL_NOTE_ON_ROOT])
		ereport(
			level,
			(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			 errmsg("root \"%s\" leads nowhere in any line that was read%s",
					root_of(unmatched)->text, table),
			 errhint("%s", unmatched->keys ?
							   advise_on_root(unmatched) :
							   tally->notes[JSONL_NOTE_ON_ROOT])));
	else if (jsonl_total(tally, JSONL_KEYS_MATCHED) == 0 &&
			 *tally->notes[JSONL_NOTE_ON_KEYS])
		ereport(
			level,
			(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			 errmsg("no line that was read%s has a key for any column", table),
			 errdetail("The columns are %s.",
					   name_columns(unmatched->waiting)),
			 errhint("%s", unmatched->keys ?
							   advise_on_keys(unmatched) :
							   tally->notes[JSONL_NOTE_ON_KEYS])));
	else if (shape->is_loaded && unmatched->has_rows)
		report_near_misses(unmatched);
}
