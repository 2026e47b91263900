/*
 * columns.c
 *	  Sets up a shape's columns for one reader, in the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "optimizer/optimizer.h"

#include "base/compat.h"
#include "convert/converter.h"
#include "convert/guard.h"
#include "row/columns.h"
#include "row/filter.h"
#include "row/narrow.h"
#include "row/peek.h"

static JsonlOrigin
origin_of(const JsonlColumnSpec *spec)
{
	static const JsonlOrigin by_meta[] = {
		[JSONL_META_FILENAME] = JSONL_FROM_FILENAME,
		[JSONL_META_LINE] = JSONL_FROM_LINE,
		[JSONL_META_OFFSET] = JSONL_FROM_OFFSET,
		[JSONL_META_REST] = JSONL_FROM_REST,
		[JSONL_META_INDEX] = JSONL_FROM_INDEX,
		[JSONL_META_MODIFIED] = JSONL_FROM_MODIFIED};

	if (!spec->name)
		return JSONL_FROM_NOTHING;
	if (spec->generation)
		return JSONL_FROM_EXPRESSION;
	if (spec->options.meta != JSONL_META_NONE)
		return by_meta[spec->options.meta];
	return spec->options.partition ? JSONL_FROM_PARTITION : JSONL_FROM_KEY;
}

static void
declare_column(JsonlColumns *columns, const JsonlReaderSpec *reader, int index)
{
	const JsonlColumnSpec *spec = &reader->shape->columns[index];
	JsonlColumn *column = &columns->all[index];

	*column = (JsonlColumn){
		.name = spec->name,
		.index = index,
		.origin = origin_of(spec),
		.not_null = spec->not_null,
		.null_if_bad = spec->options.bad_value == JSONL_BAD_VALUE_NULL,
		.is_per_file = jsonl_is_file_column(reader->shape, index),
		.options = spec->options};
	if (column->origin == JSONL_FROM_KEY)
		column->rule = jsonl_root_rule(columns->root, columns->paths, spec);

	if (column->origin == JSONL_FROM_NOTHING)
		column->use = JSONL_UNUSED;
	else if (bms_is_member(index, reader->needed))
		column->use = JSONL_WANTED;
	else if (bms_is_member(index, reader->counted) ||
			 bms_is_member(index, reader->file_test.columns) ||
			 columns->is_lenient)
		column->use = JSONL_CHECKED;
}

static void
prepare_expression(JsonlColumns *columns, const JsonlShape *shape,
				   JsonlColumn *column, Expr *expression)
{
	column->expression = ExecInitExpr(expression, NULL);
	column->risks |= jsonl_expression_risks(expression);
	if (columns->context)
		return;
	columns->context = CreateStandaloneExprContext();
	columns->context->ecxt_scantuple = jsonl_shape_slot(shape);
}

static void
prepare_generation(JsonlColumns *columns, const JsonlShape *shape,
				   JsonlColumn *column)
{
	Expr *expression =
		expression_planner(shape->columns[column->index].generation);

	column->inputs = jsonl_columns_in(shape, (Node *) expression);
	for (int i = -1; (i = bms_next_member(column->inputs, i)) >= 0;)
	{
		columns->all[i].use = JSONL_WANTED;
		columns->all[i].is_input = true;
		columns->all[i].is_input_of_nulling |= column->null_if_bad;
	}
	prepare_expression(columns, shape, column, expression);
}

static void
prepare_default(JsonlColumns *columns, const JsonlShape *shape,
				JsonlColumn *column, Expr *expression)
{
	expression = expression_planner(expression);
	column->has_volatile_default =
		!shape->is_loaded && contain_volatile_functions((Node *) expression);
	if (column->has_volatile_default)
		return;
	prepare_expression(columns, shape, column, expression);
	if (IsA(expression, Const) && !((Const *) expression)->constisnull)
	{
		Const *constant = copyObject((Const *) expression);

		constant->constvalue = jsonl_keep_value(column, constant->constvalue);
		column->constant = constant;
	}
}

static void
prepare_column(JsonlColumns *columns, const JsonlShape *shape,
			   JsonlColumn *column)
{
	const JsonlColumnSpec *spec = &shape->columns[column->index];

	column->converter =
		jsonl_converter_create(spec->type, spec->typmod, &column->options);
	column->risks |= column->converter->risks;
	jsonl_check_formats_fit(column->converter, &column->options, column->name);
	if (column->origin == JSONL_FROM_KEY && spec->when_missing)
		prepare_default(columns, shape, column, spec->when_missing);
	if (column->origin != JSONL_FROM_REST)
		return;
	if (spec->type != JSONBOID)
		ereport(ERROR,
				(errcode(ERRCODE_FDW_INVALID_DATA_TYPE),
				 errmsg("meta 'rest' does not fit the type of column \"%s\"",
						column->name),
				 errhint("It is for columns of type jsonb.")));
	columns->omitted = palloc(columns->count * sizeof(char *));
}

static void
list_used_columns(JsonlColumns *columns, const JsonlShape *shape)
{
	List *generated = NIL;

	columns->wanted = palloc(columns->count * sizeof(JsonlColumn *));
	for (int i = 0; i < columns->count; i++)
	{
		JsonlColumn *column = &columns->all[i];

		if (column->use == JSONL_UNUSED)
			continue;
		prepare_column(columns, shape, column);
		columns->risks |= column->risks;
		if (column->origin == JSONL_FROM_EXPRESSION)
			generated = lappend(generated, column);
		else
			columns->used = lappend(columns->used, column);
		if (column->use == JSONL_WANTED)
			columns->wanted[columns->wanted_count++] = column;
	}
	columns->used = list_concat(columns->used, generated);
}

JsonlNarrowing *
jsonl_narrow_column(JsonlColumns *columns, JsonlColumn *column,
					const Node *seen)
{
	if (column->origin != JSONL_FROM_KEY || column->is_input ||
		column->rule.further.count > 0 || jsonl_sees_all(seen))
		return NULL;
	return jsonl_narrowing_create(columns->paths, column->rule.exact, seen,
								  &columns->conversion, column->converter);
}

static void
map_columns(JsonlColumns *columns, const JsonlReaderSpec *spec)
{
	ListCell *cell;

	for (int i = 0; i < columns->count; i++)
		declare_column(columns, spec, i);
	foreach(cell, spec->filters)
	{
		JsonlColumn *column =
			&columns->all[((JsonlFilter *) lfirst(cell))->column];

		Assert(column->origin != JSONL_FROM_NOTHING);
		column->use = Max(column->use, JSONL_TESTED);
	}
	for (int i = 0; i < columns->count; i++)
	{
		if (columns->all[i].origin == JSONL_FROM_EXPRESSION &&
			columns->all[i].use != JSONL_UNUSED)
			prepare_generation(columns, spec->shape, &columns->all[i]);
	}
	list_used_columns(columns, spec->shape);
	for (int i = 0; spec->seen && i < columns->wanted_count; i++)
	{
		JsonlColumn *column = columns->wanted[i];

		column->vector.narrowing =
			jsonl_narrow_column(columns, column, spec->seen[column->index]);
	}
	foreach(cell, spec->screen.peeks)
		jsonl_prepare_peek(columns, lfirst(cell));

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

	columns->count = spec->shape->count;
	columns->all = palloc0(columns->count * sizeof(JsonlColumn));
	columns->paths = jsonl_paths_create(&allocator, columns->count);
	columns->root = jsonl_root_create(spec->options, spec->shape);
	jsonl_root_plant(columns->root, columns->paths);
	columns->is_lenient = spec->options->reject != JSONL_REJECT_RAISE;
	columns->is_loaded = spec->shape->is_loaded;
	columns->conversion.replace_bad_characters =
		spec->options->bad_characters == JSONL_BAD_CHARACTERS_REPLACE;
	columns->conversion.may_show_text = spec->may_show_text;
	jsonl_arena_init(&columns->conversion.arena);
	map_columns(columns, spec);
}

/* Errors that are to be passed over may need a subtransaction. */
static bool
is_parallel_safe(int risks, bool passes_errors)
{
	if (risks & JSONL_PARALLEL_UNSAFE)
		return false;
	return JSONL_HAS_PARALLEL_SUBTRANSACTIONS || !passes_errors ||
		   !(risks & JSONL_UNAUDITED);
}

bool
jsonl_shape_is_parallel_safe(const JsonlShape *shape,
							 const JsonlOptions *options)
{
	for (int i = 0; i < shape->count; i++)
	{
		const JsonlColumnSpec *column = &shape->columns[i];
		int risks;

		if (!column->name)
			continue;
		risks = jsonl_converter_create(column->type, -1, NULL)->risks |
				jsonl_expression_risks(column->generation);
		if (!contain_volatile_functions((Node *) column->when_missing))
			risks |= jsonl_expression_risks(column->when_missing);
		if (!is_parallel_safe(risks, options->reject != JSONL_REJECT_RAISE ||
										 column->options.bad_value ==
											 JSONL_BAD_VALUE_NULL))
			return false;
	}
	return true;
}

bool
jsonl_columns_are_parallel_safe(const JsonlColumns *columns)
{
	ListCell *cell;

	foreach(cell, columns->used)
	{
		const JsonlColumn *column = lfirst(cell);

		if (!is_parallel_safe(column->risks, columns->is_lenient ||
												 column->null_if_bad ||
												 column->is_per_file))
			return false;
	}
	return true;
}
