/*
 * clause_operands.c
 *	  Evaluates a pushed clause's operand, and readies its filter.
 *
 * This happens in each pass over the input, as parameters may change.  The
 * operands are in a context that the scan resets between passes.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "base/call.h"
#include "base/compat.h"
#include "base/elements.h"
#include "fdw/clauses.h"
#include "row/matching.h"

typedef struct PushedFilter
{
	JsonlFilter filter;
	JsonlPushedClause clause;
	ExprState *operand; /* or NULL */
	ExprContext *context;
	MemoryContext memory;
} PushedFilter;

static void
set_range(JsonlFilter *filter, StrategyNumber strategy, int64 key)
{
	filter->low = strategy < BTEqualStrategyNumber ? PG_INT64_MIN : key;
	filter->high = strategy > BTEqualStrategyNumber ? PG_INT64_MAX : key;

	/* Less is not at least, which needs no key - 1 that could overflow. */
	if (strategy == BTLessStrategyNumber ||
		strategy == BTGreaterStrategyNumber)
	{
		filter->low = strategy == BTLessStrategyNumber ? key : PG_INT64_MIN;
		filter->high = strategy == BTLessStrategyNumber ? PG_INT64_MAX : key;
		filter->is_negated = true;
	}
}

static JsonlText
copy_text(Datum value)
{
	const char *string = TextDatumGetCString(value);

	return (JsonlText){string, strlen(string)};
}

static void
set_members(JsonlFilter *filter, Oid type, const Datum *values, int count)
{
	filter->keys = palloc(count * sizeof(int64));
	filter->texts = palloc(count * sizeof(JsonlText));
	filter->count = count;
	for (int i = 0; i < count; i++)
	{
		if (filter->test == JSONL_KEY_IN_SET)
			filter->keys[i] = jsonl_order_key(type, values[i]);
		else
			filter->texts[i] = copy_text(values[i]);
	}
	if (filter->test == JSONL_KEY_IN_SET)
		qsort(filter->keys, filter->count, sizeof(int64), jsonl_compare_keys);
	else
		qsort(filter->texts, filter->count, sizeof(JsonlText),
			  jsonl_compare_texts);
}

static void
set_list(JsonlFilter *filter, ArrayType *array)
{
	Datum *values;
	int count = jsonl_known_elements(array, &values);

	filter->passes_nothing = filter->is_negated && array_contains_nulls(array);
	filter->passes_everything =
		filter->is_negated && !filter->passes_nothing && count == 0;
	set_members(filter, getBaseType(ARR_ELEMTYPE(array)), values, count);
}

/* False unless the pattern is one literal, with at most a % at each end. */
static bool
set_pattern(JsonlFilter *filter, JsonlText pattern)
{
	const char *at = pattern.start + strspn(pattern.start, "%");
	bool open_start = at > pattern.start;
	char *literal = palloc(pattern.length + 1);
	size_t length = 0;

	for (; *at && *at != '%'; at++)
	{
		if (*at == '_' || (*at == '\\' && !*++at))
			return false;
		literal[length++] = *at;
	}

	/* In other encodings, bytes could match from the middle of a character. */
	if (at[strspn(at, "%")] ||
		(open_start && GetDatabaseEncoding() != PG_UTF8 &&
		 pg_database_encoding_max_length() > 1))
		return false;
	if (*at)
		filter->test =
			open_start ? JSONL_TEXT_CONTAINS : JSONL_TEXT_STARTS_WITH;
	else
		filter->test = open_start ? JSONL_TEXT_ENDS_WITH : JSONL_TEXT_IN_SET;
	filter->texts = palloc(sizeof(JsonlText));
	filter->texts[0] = (JsonlText){literal, length};
	filter->count = 1;
	filter->searches_as_written = filter->test == JSONL_TEXT_CONTAINS &&
								  jsonl_is_never_escaped(filter->texts[0]);
	return true;
}

static void
set_call(JsonlFilter *filter, const JsonlPushedClause *pushed, Oid type,
		 Datum operand)
{
	filter->test = JSONL_CALL;
	filter->is_negated = false;
	filter->call = jsonl_prepare_call(pushed->function, 2, pushed->collation);
	filter->call->args[1 - filter->column_argument].value =
		datumCopy(operand, get_typbyval(type), get_typlen(type));
	filter->searches_as_written = jsonl_spare_matcher(filter->call);
}

static void
evaluate_operand(JsonlFilter *filter, const JsonlPushedClause *pushed,
				 ExprState *expression, ExprContext *context)
{
	Oid type = exprType((Node *) expression->expr);
	bool isnull;
	Datum operand =
		jsonl_sign_extended(type, ExecEvalExpr(expression, context, &isnull));

	if (isnull)
		filter->passes_nothing = true;
	else if (pushed->is_list)
		set_list(filter, DatumGetArrayTypeP(operand));
	else if (pushed->test == JSONL_KEY_IN_RANGE)
		set_range(filter, pushed->strategy, jsonl_order_key(type, operand));
	else if (pushed->test == JSONL_TEXT_IN_SET &&
			 pushed->strategy == BTEqualStrategyNumber)
		set_members(filter, type, &operand, 1);
	else if (pushed->test == JSONL_CALL ||
			 !set_pattern(filter, copy_text(operand)))
		set_call(filter, pushed, type, operand);
}

static void
set_operands(JsonlFilter *filter)
{
	const PushedFilter *pushed = (PushedFilter *) filter;
	MemoryContext caller = MemoryContextSwitchTo(pushed->memory);

	filter->test = pushed->clause.test;
	filter->is_negated = pushed->clause.is_negated;
	filter->passes_nothing = filter->passes_everything = false;
	filter->searches_as_written = false;
	if (pushed->operand)
		evaluate_operand(filter, &pushed->clause, pushed->operand,
						 pushed->context);
	MemoryContextSwitchTo(caller);
}

JsonlFilter *
jsonl_filter_for(Expr *clause, const JsonlPushedClause *pushed,
				 PlanState *parent, MemoryContext memory)
{
	PushedFilter *result = palloc(sizeof(PushedFilter));

	*result =
		(PushedFilter){{.column = pushed->column,
						.type = pushed->type,
						.set_operands = set_operands,
						.column_argument = pushed->column_argument},
					   *pushed,
					   ExecInitExpr(jsonl_operand_of(clause, pushed), parent),
					   parent->ps_ExprContext,
					   memory};
	return &result->filter;
}
