/*
 * project.c
 *	  A source of just the keys and arguments that an aggregation takes.
 *
 * Rows that go to another process should be small: a member or a length, not
 * the whole column.  All is in the context that the source was made in.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "exec/terms.h"

typedef struct Projection
{
	JsonlIntake *intake;
	List *expressions;
	List *terms;
	JsonlVector *columns;
	JsonlBatch waiting;
	int most_rows;
	JsonlBatch batch;
} Projection;

static const JsonlBatch *
next_batch(void *argument)
{
	Projection *projection = argument;
	JsonlBatch *batch = &projection->batch;
	ListCell *cell;

	if (projection->waiting.count == 0 &&
		!jsonl_intake_next(projection->intake, &projection->waiting))
		return NULL;
	*batch = projection->waiting;
	if (batch->count > 0)
	{
		int tried = batch->count = Min(batch->count, projection->most_rows);

		foreach(cell, projection->terms)
			projection->columns[foreach_current_index(cell)] =
				jsonl_term_evaluate(lfirst(cell), batch);
		projection->most_rows =
			jsonl_rows_to_try(projection->most_rows, tried, batch->count);
		jsonl_drop_first_rows(&projection->waiting, batch->count);
	}
	batch->columns = projection->columns;
	return batch;
}

static Node *
column_for(Projection *projection, Node *expression)
{
	int index = 0;

	projection->expressions =
		list_append_unique(projection->expressions, expression);
	while (!equal(list_nth(projection->expressions, index), expression))
		index++;
	return (Node *) makeVar(OUTER_VAR, (AttrNumber) (index + 1),
							exprType(expression), exprTypmod(expression),
							exprCollation(expression), 0);
}

static Node *
replace_columns(Node *node, void *projection)
{
	if (node && IsA(node, Var))
		return column_for(projection, node);
	return expression_tree_mutator(node, replace_columns, projection);
}

/* An argument may raise for the rows that a FILTER spares it, so it waits. */
static Node *
replace_output(Projection *projection, Node *output)
{
	Aggref *call;
	ListCell *cell;

	if (!IsA(output, Aggref))
		return column_for(projection, output);
	call = copyObject((Aggref *) output);
	foreach(cell, call->args)
	{
		TargetEntry *entry = lfirst(cell);

		entry->expr =
			(Expr *) (call->aggfilter ?
						  replace_columns((Node *) entry->expr, projection) :
						  column_for(projection, (Node *) entry->expr));
	}
	if (call->aggfilter)
		call->aggfilter =
			(Expr *) column_for(projection, (Node *) call->aggfilter);
	return (Node *) call;
}

JsonlBatchSource
jsonl_project(const JsonlBatchSource *source, List *outputs)
{
	Projection *projection = palloc0(sizeof(Projection));
	Bitmapset *padded = NULL;
	ListCell *cell;

	foreach(cell, outputs)
		lfirst(cell) = replace_output(projection, lfirst(cell));
	foreach(cell, projection->expressions)
	{
		JsonlTerm *term = jsonl_term_create(lfirst(cell), source);

		projection->terms = lappend(projection->terms, term);
		if (term->is_padded)
			padded = bms_add_member(padded, list_length(projection->terms));
	}
	projection->intake = jsonl_intake_create(source);
	projection->most_rows = JSONL_BATCH_LINES;
	projection->columns =
		palloc(list_length(projection->terms) * sizeof(JsonlVector));
	return (JsonlBatchSource){.next = next_batch,
							  .argument = projection,
							  .padded = padded,
							  .estate = source->estate};
}
