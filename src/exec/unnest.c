/*
 * unnest.c
 *	  A source with a row for each element of jsonb_array_elements().
 *
 * Where the reader has left the array unbuilt, its elements stay so too, and
 * are only scanned.  Other arrays are evaluated and taken apart.  A batch
 * never outlasts the outer batch that it points into.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"

#include "exec/terms.h"
#include "exec/unnest.h"
#include "row/member_keys.h"
#include "row/narrow.h"

typedef struct Unnest
{
	JsonlIntake *intake;
	JsonlTerm *array;
	int column; /* that the array is in, under these keys */
	List *keys;
	List *kept; /* the outer columns that are needed */

	/* The outer rows to come, and the way through the array of the last. */
	JsonlBatch outer;
	const uint16 *row;
	const char *next_text;
	JsonbIterator *next_built;
	MemoryContext array_context;

	JsonlVector *columns;
	JsonlVector *elements;
	MemoryContext element_context;
	JsonlBatch batch;
	uint16 origins[JSONL_BATCH_LINES];
} Unnest;

static void
open_array(Unnest *unnest)
{
	JsonlBatch one = {1, unnest->outer.rows, unnest->outer.columns};
	JsonlVector whole = one.columns[unnest->column];
	JsonlVector array;
	Jsonb *value;

	unnest->row = one.rows;
	jsonl_drop_first_rows(&unnest->outer, 1);
	unnest->elements->narrowing = jsonl_narrow_elements(whole, unnest->keys);
	if (jsonl_open_elements(unnest->elements->narrowing, whole, *unnest->row,
							&unnest->next_text))
		return;
	MemoryContextReset(unnest->array_context);
	array = jsonl_term_evaluate(unnest->array, &one);
	if (array.nulls[*unnest->row])
		return;
	value = DatumGetJsonbP(array.values[*unnest->row]);
	if (JB_ROOT_IS_SCALAR(value) || !JB_ROOT_IS_ARRAY(value))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot extract elements from %s",
					   JB_ROOT_IS_SCALAR(value) ? "a scalar" : "an object"));
	unnest->next_built = JsonbIteratorInit(&value->root);
}

/* False if there was none. */
static bool
take_built_element(Unnest *unnest, Datum *value)
{
	JsonbValue element;
	MemoryContext caller;

	if (JsonbIteratorNext(&unnest->next_built, &element, true) != WJB_ELEM)
		return false;
	caller = MemoryContextSwitchTo(unnest->element_context);
	*value = JsonbPGetDatum(JsonbValueToJsonb(&element));
	MemoryContextSwitchTo(caller);
	return true;
}

static int
take_elements(Unnest *unnest)
{
	MemoryContext caller = MemoryContextSwitchTo(unnest->array_context);
	int count = 0;

	MemoryContextReset(unnest->element_context);
	while (count < JSONL_BATCH_LINES)
	{
		Datum *value = &unnest->elements->values[count];

		*value = (Datum) 0;
		if (unnest->next_text)
			unnest->next_text = jsonl_take_element(unnest->elements->narrowing,
												   unnest->next_text, count);
		else if (!unnest->next_built && unnest->outer.count == 0)
			break;
		else if (!unnest->next_built)
		{
			open_array(unnest);
			continue;
		}
		else if (!take_built_element(unnest, value))
			continue;
		unnest->origins[count++] = *unnest->row;
	}
	MemoryContextSwitchTo(caller);
	return count;
}

static const JsonlBatch *
next_batch(void *argument)
{
	Unnest *unnest = argument;
	ListCell *cell;

	unnest->batch.count = take_elements(unnest);
	if (unnest->batch.count == 0)
		return jsonl_intake_next(unnest->intake, &unnest->outer) ?
				   &unnest->batch :
				   NULL;
	foreach(cell, unnest->kept)
	{
		int index = lfirst_int(cell);
		JsonlVector from = unnest->outer.columns[index];

		jsonl_build_values(from, unnest->origins, unnest->batch.count);
		for (int row = 0; row < unnest->batch.count; row++)
		{
			unnest->columns[index].values[row] =
				from.values[unnest->origins[row]];
			unnest->columns[index].nulls[row] =
				from.nulls[unnest->origins[row]];
		}
	}
	return &unnest->batch;
}

static void
restart(void *argument)
{
	Unnest *unnest = argument;

	unnest->outer.count = 0;
	unnest->next_text = NULL;
	unnest->next_built = NULL;
}

JsonlBatchSource
jsonl_unnest(const JsonlBatchSource *outer, Expr *array, List *users,
			 AttrNumber element_attno)
{
	Unnest *unnest = palloc0(sizeof(Unnest));
	ListCell *cell;

	unnest->intake = jsonl_intake_create(outer);
	unnest->array = jsonl_term_create(array, outer);
	unnest->column =
		jsonl_member_keys((Node *) array, &unnest->keys)->varattno - 1;

	unnest->array_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw array", ALLOCSET_DEFAULT_SIZES);
	unnest->element_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw elements", ALLOCSET_DEFAULT_SIZES);
	unnest->columns = palloc0(element_attno * sizeof(JsonlVector));
	foreach(cell, pull_var_clause((Node *) users, PVC_RECURSE_AGGREGATES))
	{
		int index = lfirst_node(Var, cell)->varattno - 1;

		if (index + 1 == element_attno || unnest->columns[index].values)
			continue;
		unnest->columns[index] = jsonl_make_vector();
		unnest->kept = lappend_int(unnest->kept, index);
	}
	unnest->elements = &unnest->columns[element_attno - 1];
	*unnest->elements = jsonl_make_vector();
	unnest->batch = jsonl_make_batch(unnest->columns);
	return (JsonlBatchSource){.next = next_batch,
							  .restart = restart,
							  .argument = unnest,
							  .padded = outer->padded,
							  .estate = outer->estate};
}
