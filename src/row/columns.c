/*
 * columns.c
 *	  Sets up a table's columns for one reader, in the current memory context.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "row/columns.h"
#include "convert/converter.h"
#include "row/filter.h"
#include "convert/guard.h"

bool
jsonl_is_file_column(const JsonlColumnOptions *options)
{
	return options->partition || options->meta == JSONL_META_FILENAME;
}

static JsonlOrigin
origin_of(Form_pg_attribute attribute, const JsonlColumnOptions *options)
{
	static const JsonlOrigin by_meta[] = {
		[JSONL_META_FILENAME] = JSONL_FROM_FILENAME,
		[JSONL_META_LINE] = JSONL_FROM_LINE,
		[JSONL_META_OFFSET] = JSONL_FROM_OFFSET,
		[JSONL_META_REST] = JSONL_FROM_REST};

	/* PostgreSQL computes the virtual ones itself. */
	if (attribute->attgenerated)
		return attribute->attgenerated == ATTRIBUTE_GENERATED_STORED ?
				   JSONL_FROM_EXPRESSION :
				   JSONL_FROM_NOTHING;
	if (options->meta != JSONL_META_NONE)
		return by_meta[options->meta];
	return options->partition ? JSONL_FROM_PARTITION : JSONL_FROM_KEY;
}

static void
declare_key(JsonlColumns *columns, JsonlColumn *column)
{
	const JsonlColumnOptions *options = &column->options;
	const JsonlPath *first;

	if (options->key)
		column->rule = jsonl_rule_for_key(columns->paths, options->key);
	else if (options->path)
		column->rule = jsonl_rule_for_path(columns->paths, options->path);
	else
		column->rule = jsonl_rule_for_name(columns->paths, column->name);

	for (first = column->rule.exact; first->parent && first->parent->parent;)
		first = first->parent;
	columns->reads_keys |= first->key != NULL;
}

static void
declare_column(JsonlColumns *columns, const JsonlReaderSpec *spec,
			   AttrNumber attnum)
{
	Form_pg_attribute attribute =
		TupleDescAttr(RelationGetDescr(spec->table), attnum - 1);
	JsonlColumn *column = &columns->all[attnum - 1];

	if (attribute->attisdropped)
		return;
	column->name = pstrdup(NameStr(attribute->attname));
	column->index = attnum - 1;
	column->options =
		spec->copy_columns ?
			jsonl_default_column_options :
			jsonl_column_options(RelationGetRelid(spec->table), attnum);
	column->origin = origin_of(attribute, &column->options);
	column->not_null = attribute->attnotnull && !spec->copy_columns;
	column->null_if_bad = column->options.bad_value == JSONL_BAD_VALUE_NULL;
	if (column->origin == JSONL_FROM_KEY)
		declare_key(columns, column);

	if (bms_is_member(0, spec->needed) || bms_is_member(attnum, spec->needed))
		column->use = JSONL_WANTED;
	else if (bms_is_member(attnum, spec->counted) || columns->is_lenient)
		column->use = JSONL_CHECKED;
}

static Expr *
generation_of(Relation table, AttrNumber attnum)
{
	return expression_planner((Expr *) build_column_default(table, attnum));
}

static void
prepare_expression(JsonlColumns *columns, Relation table, JsonlColumn *column)
{
	Expr *expression = generation_of(table, (AttrNumber) (column->index + 1));
	Bitmapset *inputs = NULL;

	pull_varattnos((Node *) expression, 1, &inputs);
	for (int i = 0; i < columns->count; i++)
	{
		if (!bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber, inputs))
			continue;
		columns->all[i].use = JSONL_WANTED;
		columns->all[i].is_input = true;
	}
	column->expression = ExecInitExpr(expression, NULL);
	column->risks = jsonl_expression_risks(expression);
	if (columns->context)
		return;
	columns->context = CreateStandaloneExprContext();
	columns->context->ecxt_scantuple = MakeSingleTupleTableSlot(
		CreateTupleDescCopy(RelationGetDescr(table)), &TTSOpsVirtual);
	ExecStoreAllNullTuple(columns->context->ecxt_scantuple);
	columns->context->ecxt_scantuple->tts_tableOid = RelationGetRelid(table);
}

static void
refuse_option(const JsonlColumn *column, const char *option, const char *types)
{
	ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_DATA_TYPE),
					errmsg("%s does not fit the type of column \"%s\"", option,
						   column->name),
					errhint("It is for columns of type %s.", types)));
}

static void
prepare_converter(JsonlColumn *column, Form_pg_attribute attribute)
{
	const char *format = column->options.datetime_format;

	column->converter = jsonl_converter_create(
		attribute->atttypid, attribute->atttypmod, &column->options);
	column->risks |= column->converter->risks;
	if (format && !column->converter->uses_datetime_format)
		refuse_option(
			column, "datetime_format",
			"date, timestamp or timestamptz, and as a template also time or timetz");
	if (column->origin == JSONL_FROM_REST && attribute->atttypid != JSONBOID)
		refuse_option(column, "meta 'rest'", "jsonb");
}

static void
list_used_columns(JsonlColumns *columns, Relation table)
{
	List *generated = NIL;

	columns->wanted = palloc(columns->count * sizeof(JsonlColumn *));
	for (int i = 0; i < columns->count; i++)
	{
		JsonlColumn *column = &columns->all[i];

		if (column->use == JSONL_UNUSED ||
			column->origin == JSONL_FROM_NOTHING)
			continue;
		prepare_converter(column, TupleDescAttr(RelationGetDescr(table), i));
		columns->risks |= column->risks;
		if (column->origin == JSONL_FROM_EXPRESSION)
			generated = lappend(generated, column);
		else
			columns->used = lappend(columns->used, column);
		if (column->use == JSONL_WANTED)
			columns->wanted[columns->wanted_count++] = column;
		if (column->origin == JSONL_FROM_REST)
			columns->omitted = palloc(columns->count * sizeof(char *));
	}
	columns->used = list_concat(columns->used, generated);
}

static void
map_columns(JsonlColumns *columns, const JsonlReaderSpec *spec)
{
	ListCell *cell;

	foreach(cell, spec->copy_columns)
		declare_column(columns, spec, (AttrNumber) lfirst_int(cell));
	for (int i = 0; i < columns->count && !spec->copy_columns; i++)
		declare_column(columns, spec, (AttrNumber) (i + 1));
	foreach(cell, spec->filters)
	{
		JsonlColumn *column =
			&columns->all[((JsonlFilter *) lfirst(cell))->attnum - 1];

		column->use = Max(column->use, JSONL_TESTED);
	}
	for (int i = 0; i < columns->count; i++)
	{
		if (columns->all[i].origin == JSONL_FROM_EXPRESSION &&
			columns->all[i].use != JSONL_UNUSED)
			prepare_expression(columns, spec->table, &columns->all[i]);
	}
	list_used_columns(columns, spec->table);

	/* The rest is what no column reads, whether the query needs it or not. */
	for (int i = 0; i < columns->count; i++)
	{
		JsonlColumn *column = &columns->all[i];

		if (column->origin == JSONL_FROM_KEY &&
			(column->use != JSONL_UNUSED || columns->omitted))
		{
			jsonl_rule_capture(columns->paths, &column->rule);
			columns->captured = lappend(columns->captured, column);
		}
	}
}

void
jsonl_columns_init(JsonlColumns *columns, const JsonlReaderSpec *spec)
{
	JsonlAllocator allocator = jsonl_context_allocator(CurrentMemoryContext);

	columns->count =
		spec->table ? RelationGetNumberOfAttributes(spec->table) : 0;
	columns->all = palloc0(columns->count * sizeof(JsonlColumn));
	columns->paths = jsonl_paths_create(&allocator, columns->count);
	columns->is_lenient = spec->options->reject != JSONL_REJECT_RAISE;
	columns->conversion.replace_bad_characters =
		spec->options->bad_characters == JSONL_BAD_CHARACTERS_REPLACE;
	columns->conversion.may_show_text = spec->may_show_text;
	jsonl_arena_init(&columns->conversion.arena);
	if (spec->table)
		map_columns(columns, spec);
}

bool
jsonl_table_is_parallel_safe(Relation table, const JsonlOptions *options)
{
	for (AttrNumber attnum = 1; attnum <= RelationGetNumberOfAttributes(table);
		 attnum++)
	{
		Form_pg_attribute attribute =
			TupleDescAttr(RelationGetDescr(table), attnum - 1);
		int risks;

		if (attribute->attisdropped)
			continue;
		risks = jsonl_converter_create(attribute->atttypid, -1, NULL)->risks;
		if (attribute->attgenerated == ATTRIBUTE_GENERATED_STORED)
			risks |= jsonl_expression_risks(generation_of(table, attnum));

		if (risks & JSONL_PARALLEL_UNSAFE)
			return false;
		if (risks && !JSONL_HAS_PARALLEL_SUBTRANSACTIONS &&
			(options->reject != JSONL_REJECT_RAISE ||
			 jsonl_column_options(RelationGetRelid(table), attnum).bad_value ==
				 JSONL_BAD_VALUE_NULL))
			return false;
	}
	return true;
}
