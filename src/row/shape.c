/*
 * shape.c
 *	  Describes the columns of a foreign table, of a COPY or of a record.
 *
 * This is all that the reader learns from the catalog about a table.  Results
 * are in the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "row/shape.h"

typedef struct Gathering
{
	const JsonlShape *shape;
	Bitmapset *columns;
} Gathering;

const JsonlShape jsonl_no_columns = {0};

static JsonlShape *
make_shape(TupleDesc attributes, Relation table)
{
	JsonlShape *shape = palloc0(sizeof(JsonlShape));

	shape->name = table ? pstrdup(RelationGetRelationName(table)) : NULL;
	shape->relid = table ? RelationGetRelid(table) : InvalidOid;
	shape->count = attributes->natts;
	shape->columns = palloc0(shape->count * sizeof(JsonlColumnSpec));
	for (int i = 0; i < shape->count; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(attributes, i);

		shape->columns[i] =
			(JsonlColumnSpec){.name = attribute->attisdropped ?
										  NULL :
										  pstrdup(NameStr(attribute->attname)),
							  .type = attribute->atttypid,
							  .typmod = attribute->atttypmod,
							  .options = jsonl_default_column_options};
	}
	return shape;
}

static void
apply_named_options(JsonlShape *shape, const JsonlOptions *options)
{
	ListCell *cell;

	foreach(cell, jsonl_named_column_options(options))
	{
		const JsonlNamedColumn *named = lfirst(cell);
		int i = 0;

		while (i < shape->count &&
			   (!shape->columns[i].name ||
				strcmp(shape->columns[i].name, named->name) != 0))
			i++;
		if (i == shape->count)
			ereport(
				ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg(
					 "option \"columns\" names \"%s\", which is not among the columns that are read",
					 named->name),
				 errhint(
					 "Its members are named for columns, as in {\"order_id\": {\"key\": \"orderId\"}}.")));
		shape->columns[i].options = named->options;
	}
}

static Expr *
default_of(const JsonlShape *shape, Relation table, int index)
{
	if (!table)
		return (Expr *) get_typdefault(shape->columns[index].type);
	return (Expr *) build_column_default(table, index + 1);
}

static void
add_defaults(JsonlShape *shape, Relation table, const JsonlOptions *options)
{
	for (int i = 0; i < shape->count; i++)
	{
		JsonlColumnSpec *column = &shape->columns[i];
		JsonlMissing missing =
			column->options.missing == JSONL_MISSING_AS_TABLE ?
				options->missing :
				column->options.missing;

		if (column->name && !column->generation &&
			missing == JSONL_MISSING_DEFAULT)
			column->when_missing = default_of(shape, table, i);
	}
}

JsonlShape *
jsonl_shape_of_table(Relation table, const JsonlOptions *options)
{
	JsonlShape *shape = make_shape(RelationGetDescr(table), table);

	for (int i = 0; i < shape->count; i++)
	{
		Form_pg_attribute attribute =
			TupleDescAttr(RelationGetDescr(table), i);
		JsonlColumnSpec *column = &shape->columns[i];

		if (!column->name)
			continue;
		column->not_null = attribute->attnotnull;
		column->options =
			jsonl_column_options(shape->relid, attribute->attnum);

		/* PostgreSQL computes the virtual ones itself. */
		if (attribute->attgenerated == ATTRIBUTE_GENERATED_STORED)
			column->generation = default_of(shape, table, i);
		else if (attribute->attgenerated)
			column->name = NULL;
	}
	add_defaults(shape, table, options);
	return shape;
}

JsonlShape *
jsonl_shape_of_copy(Relation table, List *attnums, const JsonlOptions *options)
{
	JsonlShape *shape = make_shape(RelationGetDescr(table), table);

	shape->is_loaded = true;
	for (int i = 0; i < shape->count; i++)
	{
		if (!list_member_int(attnums, i + 1))
			shape->columns[i].name = NULL;
	}
	apply_named_options(shape, options);
	add_defaults(shape, table, options);
	return shape;
}

JsonlShape *
jsonl_shape_of_record(TupleDesc record, const JsonlOptions *options)
{
	JsonlShape *shape = make_shape(record, NULL);

	apply_named_options(shape, options);
	add_defaults(shape, NULL, options);
	return shape;
}

TupleTableSlot *
jsonl_shape_slot(const JsonlShape *shape)
{
	TupleDesc attributes = CreateTemplateTupleDesc(shape->count);
	TupleTableSlot *slot;

	for (int i = 0; i < shape->count; i++)
	{
		const JsonlColumnSpec *column = &shape->columns[i];

		TupleDescInitEntry(attributes, (AttrNumber) (i + 1), column->name,
						   column->name ? column->type : BOOLOID,
						   column->typmod, 0);
	}
	slot = ExecStoreAllNullTuple(
		MakeSingleTupleTableSlot(attributes, &TTSOpsVirtual));
	slot->tts_tableOid = shape->relid;
	return slot;
}

Bitmapset *
jsonl_all_columns(const JsonlShape *shape)
{
	return bms_add_range(NULL, 0, shape->count - 1);
}

static bool
gather_columns(Node *node, void *argument)
{
	Gathering *gathering = argument;

	if (!node)
		return false;
	if (IsA(node, Var) && ((Var *) node)->varattno == InvalidAttrNumber)
		gathering->columns = jsonl_all_columns(gathering->shape);
	else if (IsA(node, Var) && ((Var *) node)->varattno > 0)
		gathering->columns =
			bms_add_member(gathering->columns, ((Var *) node)->varattno - 1);
	return expression_tree_walker(node, gather_columns, argument);
}

Bitmapset *
jsonl_columns_in(const JsonlShape *shape, Node *expression)
{
	Gathering gathering = {shape, NULL};

	gather_columns(expression, &gathering);
	return gathering.columns;
}

bool
jsonl_is_file_column(const JsonlShape *shape, int index)
{
	const JsonlColumnSpec *column = &shape->columns[index];
	Bitmapset *inputs;

	if (!column->generation)
		return column->name && (column->options.partition ||
								column->options.meta == JSONL_META_FILENAME ||
								column->options.meta == JSONL_META_MODIFIED);
	inputs = jsonl_columns_in(shape, (Node *) column->generation);
	for (int input = -1; (input = bms_next_member(inputs, input)) >= 0;)
	{
		Assert(!shape->columns[input].generation);
		if (!jsonl_is_file_column(shape, input))
			return false;
	}
	return inputs != NULL;
}

bool
jsonl_is_read_column(const JsonlShape *shape, int index)
{
	return index >= 0 && index < shape->count && shape->columns[index].name &&
		   !shape->columns[index].generation &&
		   !jsonl_is_file_column(shape, index);
}
