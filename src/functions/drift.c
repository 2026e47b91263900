/*
 * drift.c
 *	  jsonl_drift(): where a table and its files have parted, with the fixes.
 *
 * The fixes hold whether one is run or all are.  All memory is in the context
 * of the call.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/roles.h"
#include "base/similar.h"
#include "functions/result.h"
#include "infer/fit.h"
#include "infer/names.h"

PG_FUNCTION_INFO_V1(jsonl_drift);

typedef struct Drift
{
	ReturnSetInfo *result;
	const char *table; /* as SQL */
	JsonlFit *fit;

	/* Proposals for what no column reads, and for the members of that. */
	List *unread;
	List *candidates;
} Drift;

static char *
alter_table(const Drift *drift, const char *actions)
{
	return psprintf("ALTER FOREIGN TABLE %s %s;", drift->table, actions);
}

static void
report(const Drift *drift, const char *column, const char *finding,
	   const char *actions)
{
	const char *row[] = {column, finding, alter_table(drift, actions)};

	jsonl_add_result_strings(drift->result, row);
}

/* A line break in a name must not end the comment. */
static char *
commented_out(const char *sql)
{
	StringInfo comment = makeStringInfo();

	appendStringInfoString(comment, "-- ");
	for (; *sql; sql++)
	{
		appendStringInfoChar(comment, *sql);
		if (*sql == '\n' || *sql == '\r')
			appendStringInfoString(comment, "-- ");
	}
	return comment->data;
}

/* A fix that running them all should not make.  There may be none. */
static void
suggest(const Drift *drift, const char *column, const char *finding,
		const char *actions)
{
	const char *row[] = {column, finding,
						 actions ? commented_out(alter_table(drift, actions)) :
								   NULL};

	jsonl_add_result_strings(drift->result, row);
}

static void
alter_column(StringInfo actions, const JsonlColumn *column, const char *change)
{
	appendStringInfo(actions, "%sALTER COLUMN %s %s",
					 actions->len > 0 ? ", " : "",
					 quote_identifier(column->name), change);
}

static void
change_type(StringInfo actions, const JsonlColumn *column, Oid type)
{
	alter_column(actions, column, psprintf("TYPE %s", format_type_be(type)));
	if (column->options.datetime_format)
		alter_column(actions, column, "OPTIONS (DROP datetime_format)");
	if (column->options.binary_format != JSONL_BINARY_HEX)
		alter_column(actions, column, "OPTIONS (DROP binary_format)");
}

/* The name of the option that tells the column what to read, and its value. */
static const char *
reading_option(const JsonlColumn *column, const char **value)
{
	const JsonlColumnOptions *options = &column->options;

	if ((*value = options->key))
		return "key";
	if ((*value = options->path))
		return "path";
	if ((*value = options->partition))
		return "partition";
	*value = column->name;
	return NULL;
}

static const char *
what_it_reads(const JsonlProposal *proposal)
{
	if (proposal->purpose == JSONL_FOR_PARTITION)
		return psprintf(proposal->field->is_capture ? "${%s}" : "folder %s=",
						proposal->field->name);
	return psprintf("key %s", proposal->field->path);
}

/* Whether the column's type suits the kinds of value that the target has. */
static bool
keeps_its_type(const JsonlColumnFit *fit, const JsonlProposal *target)
{
	JsonlTraits traits = target->field->traits;
	Oid type = fit->attribute->atttypid;

	if (type == JSONOID || ((type == TEXTOID || type == JSONBOID) &&
							!(traits & JSONL_ANY_UNSTORABLE)))
		return true;
	if (type == FLOAT8OID)
		return jsonl_type_for(traits | JSONL_IS_DOUBLE) == type;
	if (type == NUMERICOID)
		return jsonl_type_for(traits | JSONL_IS_DECIMAL) == type;
	return type == target->type && !fit->column->options.datetime_format;
}

/* Have the column read what the proposal would, with a type that can. */
static char *
redirect(const Drift *drift, const JsonlColumnFit *fit,
		 const JsonlProposal *target)
{
	StringInfo actions = makeStringInfo();
	const char *old_value;
	const char *old = reading_option(fit->column, &old_value);

	alter_column(actions, fit->column,
				 psprintf("OPTIONS (%sADD %s %s)",
						  old ? psprintf("DROP %s, ", old) : "",
						  target->option,
						  quote_literal_cstr(target->option_value)));
	if (!keeps_its_type(fit, target))
		change_type(actions, fit->column, target->type);
	if (fit->column->not_null &&
		target->field->present < drift->fit->profile->rows)
		alter_column(actions, fit->column, "DROP NOT NULL");
	return actions->data;
}

static void
report_unmatched(Drift *drift, const JsonlColumnFit *fit)
{
	const char *name = fit->column->name;
	JsonlProposal *nearest = NULL;
	int least = PG_INT32_MAX;
	const char *finding = "nothing matches it";
	const char *root = drift->fit->profile->root->path;
	const char *wanted;
	ListCell *cell;

	reading_option(fit->column, &wanted);
	if (fit->column->options.path && strncmp(wanted, root, strlen(root)) == 0)
		wanted += strlen(root);
	foreach(cell, drift->candidates)
	{
		JsonlProposal *candidate = lfirst(cell);
		int distance = jsonl_name_distance(wanted, candidate->natural_name);

		if (distance < least)
		{
			nearest = candidate;
			least = distance;
		}
		CHECK_FOR_INTERRUPTS();
	}
	if (nearest)
		finding =
			psprintf("%s; the nearest is %s", finding, what_it_reads(nearest));
	if (least >= JSONL_UNLIKE)
	{
		/* Its key may just be rare. */
		suggest(drift, name, finding,
				psprintf("DROP COLUMN %s", quote_identifier(name)));
		return;
	}
	report(drift, name, finding, redirect(drift, fit, nearest));
	drift->candidates = list_delete_ptr(drift->candidates, nearest);
	drift->unread = list_delete_ptr(drift->unread, nearest);
}

/* The column keeps the first spelling, and the others become new keys. */
static void
report_two_spellings(Drift *drift, const JsonlColumnFit *fit)
{
	ListCell *cell;

	foreach(cell, fit->spellings)
	{
		JsonlProposal *proposal = jsonl_propose(JSONL_FOR_KEY, lfirst(cell));

		if (cell == list_head(fit->spellings))
			report(drift, fit->column->name, fit->two_spellings,
				   redirect(drift, fit, proposal));
		else
			drift->unread = lappend(drift->unread, proposal);
	}
}

/* What the column takes without complaint, but not whole; or NULL. */
static const char *
silent_loss(const Drift *drift, const JsonlColumnFit *fit, Oid wanted)
{
	Oid type = fit->attribute->atttypid;
	const JsonlSighting *sighting = NULL;

	if (type == FLOAT8OID && (wanted == NUMERICOID || wanted == INT8OID))
		sighting = jsonl_first_sighting(
			fit->values, JSONL_IS_DECIMAL | JSONL_IS_LONG_INTEGER);
	else if (type == DATEOID)
		sighting =
			jsonl_first_sighting(fit->values, JSONL_ANY_TIME & ~JSONL_IS_DATE);
	if (!sighting)
		return NULL;
	return psprintf(
		"%s: %s", jsonl_profile_place(drift->fit->profile, sighting->location),
		type == DATEOID ? "the time of day is dropped" :
						  "the number is rounded");
}

static void
report_type(const Drift *drift, const JsonlColumnFit *fit)
{
	Form_pg_attribute attribute = fit->attribute;
	Oid wanted = jsonl_type_for(fit->values->traits);
	const char *problem =
		fit->bad_value ? fit->bad_value : silent_loss(drift, fit, wanted);
	StringInfo actions = makeStringInfo();

	if (!problem)
		return;
	if (wanted != attribute->atttypid || attribute->atttypmod >= 0 ||
		fit->column->options.datetime_format)
		change_type(actions, fit->column, wanted);
	else
		alter_column(actions, fit->column,
					 fit->column->null_if_bad ?
						 "DROP NOT NULL" :
						 "OPTIONS (ADD bad_value 'null')");
	report(drift, fit->column->name,
		   psprintf("type %s does not fit %s",
					format_type_with_typemod(attribute->atttypid,
											 attribute->atttypmod),
					problem),
		   actions->data);
}

/* The owner asked for this, and may well prefer it to a looser type. */
static void
report_nulled(const Drift *drift, const JsonlColumnFit *fit)
{
	Oid wanted = jsonl_type_for(fit->values->traits);
	StringInfo actions = makeStringInfo();

	if (wanted != fit->attribute->atttypid || fit->attribute->atttypmod >= 0)
		change_type(actions, fit->column, wanted);
	suggest(drift, fit->column->name,
			psprintf("bad_value turns %lld %s into NULL, first in %s",
					 (long long) fit->nulled,
					 fit->nulled == 1 ? "value" : "values", fit->first_nulled),
			actions->len > 0 ? actions->data : NULL);
}

static void
report_column(Drift *drift, const JsonlColumnFit *fit)
{
	if (!fit->is_matched)
		report_unmatched(drift, fit);
	else if (fit->two_spellings)
		report_two_spellings(drift, fit);
	else
	{
		report_type(drift, fit);
		if (fit->nulled > 0)
			report_nulled(drift, fit);
		if (fit->missing_value)
			report(drift, fit->column->name,
				   psprintf("NOT NULL does not fit %s", fit->missing_value),
				   psprintf("ALTER COLUMN %s DROP NOT NULL",
							quote_identifier(fit->column->name)));
	}
}

static void
find_unread(Drift *drift)
{
	const JsonlFit *fit = drift->fit;
	List *folders = list_copy(fit->profile->partitions);
	ListCell *cell;
	ListCell *member;

	foreach(cell, jsonl_unread_fields(fit))
	{
		const JsonlField *field = lfirst(cell);

		drift->unread =
			lappend(drift->unread, jsonl_propose(JSONL_FOR_KEY, field));
		if (field->split != JSONL_SPLIT_BY_KEY)
			continue;
		foreach(member, field->members)
			drift->candidates =
				lappend(drift->candidates,
						jsonl_propose(JSONL_FOR_KEY, lfirst(member)));
	}
	for (int i = 0; i < fit->columns->count; i++)
		folders = list_delete_ptr(folders, fit->fits[i].values);
	foreach(cell, folders)
		drift->unread = lappend(
			drift->unread, jsonl_propose(JSONL_FOR_PARTITION, lfirst(cell)));
	drift->candidates = list_concat_copy(drift->unread, drift->candidates);
}

/*
 * Keys get columns while there is room, and then _rest.  A table that takes
 * whole lines misses none, and would reject other lines if it read a key.
 */
static List *
choose_additions(const Drift *drift, JsonlField *left_over)
{
	const JsonlColumns *columns = drift->fit->columns;
	bool wants_keys = !jsonl_row_path(columns->root)->has_reader &&
					  (jsonl_row_path(columns->root)->members ||
					   !jsonl_first_other_than_object(drift->fit->profile));
	int room = JSONL_MOST_KEY_COLUMNS - list_length(columns->captured);
	List *additions = NIL;
	ListCell *cell;

	/* A table that is wider than any import is so by its owner's choice. */
	if (room < 0)
		room = Min(JSONL_MOST_KEY_COLUMNS,
				   MaxHeapAttributeNumber - 1 - columns->count);
	left_over->traits = wants_keys ? drift->fit->profile->rest->traits : 0;
	foreach(cell, drift->unread)
	{
		JsonlProposal *proposal = lfirst(cell);

		if (proposal->purpose == JSONL_FOR_PARTITION ||
			(wants_keys && room-- > 0))
			additions = lappend(additions, proposal);
		else if (wants_keys)
			left_over->traits |= proposal->field->traits;
	}
	return additions;
}

static void
report_additions(const Drift *drift)
{
	const JsonlColumns *columns = drift->fit->columns;
	JsonlField left_over = {.path = drift->fit->profile->rest->path};
	List *additions = choose_additions(drift, &left_over);
	JsonlProposal *rest = jsonl_propose(JSONL_FOR_REST, &left_over);
	HTAB *names = jsonl_names_create();
	bool has_rest = false;
	ListCell *cell;

	for (int i = 0; i < columns->count; i++)
	{
		const JsonlColumn *column = &columns->all[i];
		StringInfo actions = makeStringInfo();

		if (column->name)
			jsonl_claim_name(names, column->name);
		has_rest |= column->origin == JSONL_FROM_REST;
		if (column->origin != JSONL_FROM_REST || rest->type == JSONBOID)
			continue;
		change_type(actions, column, rest->type);
		alter_column(actions, column, "OPTIONS (DROP meta, ADD path '$')");
		report(drift, column->name,
			   "type jsonb does not fit the keys that have no column",
			   actions->data);
	}
	if (left_over.traits && !has_rest)
		additions = lappend(additions, rest);
	jsonl_name_proposals(additions, names);
	foreach(cell, additions)
	{
		const JsonlProposal *added = lfirst(cell);
		const JsonlProposal *exact = jsonl_propose_exact(added, names);
		char *actions =
			psprintf("ADD COLUMN %s", jsonl_proposal_definition(added));
		const JsonlSighting *first =
			jsonl_first_sighting(added->field, ~UINT64CONST(0));
		const char *finding = added == rest ?
								  "new keys that cannot have columns" :
								  psprintf("new %s", what_it_reads(added));

		if (first)
			finding = psprintf(
				"%s, first on %s", finding,
				jsonl_profile_place(drift->fit->profile, first->location));
		if (exact)
			actions = psprintf("%s, ADD COLUMN %s", actions,
							   jsonl_proposal_definition(exact));
		report(drift, added->name, finding, actions);
	}
}

Datum
jsonl_drift(PG_FUNCTION_ARGS)
{
	Relation table = jsonl_open_owned_table(PG_GETARG_OID(0));
	Drift drift = {.result = jsonl_begin_result(fcinfo)};

	drift.table = quote_qualified_identifier(
		get_namespace_name(RelationGetNamespace(table)),
		RelationGetRelationName(table));
	drift.fit = jsonl_measure_fit(table);
	find_unread(&drift);

	/* Input without lines says nothing against a column. */
	for (int i = 0;
		 i < drift.fit->columns->count && drift.fit->profile->rows > 0; i++)
	{
		if (drift.fit->fits[i].values)
			report_column(&drift, &drift.fit->fits[i]);
	}
	report_additions(&drift);
	if (drift.fit->profile->rows == 0 && drift.fit->has_sought_root)
		suggest(&drift, NULL,
				psprintf("root %s gives no rows",
						 quote_literal_cstr(drift.fit->profile->root->path)),
				NULL);
	jsonl_reader_end(drift.fit->reader);
	table_close(table, NoLock);
	return (Datum) 0;
}
