/*
 * functions.c
 *	  Advances one aggregate over a batch, and gives its partial result.
 *
 * The commonest aggregates are loops of our own that end in the state that
 * PostgreSQL's would have.  The others call its transition functions.  What a
 * state points to is in the state context.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "common/int.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/float.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/syscache.h"

#include "exec/aggregate.h"
#include "row/filter.h"
#include "convert/numeric.h"

typedef enum Method
{
	BY_COUNTING,
	BY_INTEGER_SUM,
	BY_BIGINT_SUM,
	BY_NUMERIC_SUM,
	BY_FLOAT_SUM,
	BY_LEAST,
	BY_GREATEST,
	BY_TRANSITION
} Method;

struct JsonlAggregate
{
	Method method;
	bool is_average;
	JsonlTerm *argument; /* NULL in count(*) */
	JsonlTerm *filter;	 /* or NULL */
	Oid argument_type;

	MemoryContext state_context;
	FunctionCallInfo transition;
	FunctionCallInfo serializer; /* NULL unless the state is "internal" */
	Datum initial_value;
	bool has_initial_value;
	int16 state_length;
	bool state_by_value;
};

/*
 * Their transition functions ask their caller for a memory context and nothing
 * more, and never give NULL once they have had a value.
 */
static const char *const known_names[] = {
	"avg",	 "bit_and", "bit_or",	"bool_and", "bool_or",	  "count",
	"every", "max",		"min",		"stddev",	"stddev_pop", "stddev_samp",
	"sum",	 "var_pop", "var_samp", "variance"};

/* These add in 64 bits, and pass the subtotal to the transition function. */
static inline bool
keeps_subtotal(Method method)
{
	return method == BY_BIGINT_SUM || method == BY_NUMERIC_SUM;
}

bool
jsonl_can_aggregate(const Aggref *call)
{
	const char *name = get_func_name(call->aggfnoid);

	if (call->aggfnoid >= FirstGenbkiObjectId || list_length(call->args) > 1)
		return false;
	for (size_t i = 0; i < lengthof(known_names); i++)
	{
		if (strcmp(name, known_names[i]) == 0)
			return true;
	}
	return false;
}

bool
jsonl_is_extreme(const Aggref *call)
{
	const char *name = get_func_name(call->aggfnoid);

	return call->aggfnoid < FirstGenbkiObjectId &&
		   (strcmp(name, "min") == 0 || strcmp(name, "max") == 0);
}

bool
jsonl_only_counts(const Aggref *call)
{
	return call->aggfnoid == F_COUNT_ANY || call->aggfnoid == F_COUNT_;
}

/*
 * The final step takes one state for, say, avg(x) and stddev(x).  That must be
 * a full one, where our own hold only what their aggregate needs.
 */
static bool
shares_state(const Aggref *call, List *outputs)
{
	ListCell *cell;

	foreach(cell, outputs)
	{
		const Aggref *other = lfirst(cell);

		if (IsA(other, Aggref) && other->aggtransno == call->aggtransno &&
			other->aggfnoid != call->aggfnoid)
			return true;
	}
	return false;
}

static void
choose_method(JsonlAggregate *aggregate, const Aggref *call)
{
	const char *name = get_func_name(call->aggfnoid);
	bool is_sum = strcmp(name, "sum") == 0;
	Oid type = aggregate->argument_type;

	aggregate->is_average = strcmp(name, "avg") == 0;
	if (jsonl_only_counts(call))
		aggregate->method = BY_COUNTING;
	else if (jsonl_has_order_key(type) && strcmp(name, "min") == 0)
		aggregate->method = BY_LEAST;
	else if (jsonl_has_order_key(type) && strcmp(name, "max") == 0)
		aggregate->method = BY_GREATEST;
	else if (is_sum && type == INT8OID)
		aggregate->method = BY_BIGINT_SUM;
	else if (is_sum && type == NUMERICOID)
		aggregate->method = BY_NUMERIC_SUM;
	else if ((is_sum || aggregate->is_average) && type == FLOAT8OID)
		aggregate->method = BY_FLOAT_SUM;
	else if ((is_sum || aggregate->is_average) &&
			 (type == INT2OID || type == INT4OID))
		aggregate->method = BY_INTEGER_SUM;
}

static FunctionCallInfo
prepare_call(Oid function, int argument_count, Oid collation, AggState *caller)
{
	FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(argument_count));
	FmgrInfo *information = palloc(sizeof(FmgrInfo));

	fmgr_info(function, information);
	InitFunctionCallInfoData(*call, information, argument_count, collation,
							 (Node *) caller, NULL);
	return call;
}

static void
prepare_transition(JsonlAggregate *aggregate, const Aggref *call)
{
	HeapTuple tuple =
		SearchSysCache1(AGGFNOID, ObjectIdGetDatum(call->aggfnoid));
	AggState *caller = makeNode(AggState);
	Form_pg_aggregate form;
	Datum initial;
	bool isnull;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", call->aggfnoid);
	form = (Form_pg_aggregate) GETSTRUCT(tuple);

	/* This is all that AggCheckCallContext() looks at. */
	caller->curaggcontext = makeNode(ExprContext);
	caller->curaggcontext->ecxt_per_tuple_memory = aggregate->state_context;
	aggregate->transition =
		prepare_call(form->aggtransfn, 2, call->inputcollid, caller);
	if (call->aggtranstype == INTERNALOID)
		aggregate->serializer =
			prepare_call(form->aggserialfn, 1, InvalidOid, caller);
	get_typlenbyval(call->aggtranstype, &aggregate->state_length,
					&aggregate->state_by_value);

	initial = SysCacheGetAttr(AGGFNOID, tuple, Anum_pg_aggregate_agginitval,
							  &isnull);
	aggregate->has_initial_value = !isnull;
	if (!isnull)
	{
		Oid input;
		Oid parameter;

		getTypeInputInfo(call->aggtranstype, &input, &parameter);
		aggregate->initial_value = OidInputFunctionCall(
			input, TextDatumGetCString(initial), parameter, -1);
	}
	ReleaseSysCache(tuple);
}

JsonlAggregate *
jsonl_aggregate_create(Aggref *call, List *outputs, ForeignScanState *scan,
					   MemoryContext state_context)
{
	JsonlAggregate *aggregate = palloc0(sizeof(JsonlAggregate));

	aggregate->state_context = state_context;
	if (call->args != NIL)
	{
		aggregate->argument = jsonl_term_create(
			linitial_node(TargetEntry, call->args)->expr, scan);
		aggregate->argument_type = aggregate->argument->type;
	}
	if (call->aggfilter)
		aggregate->filter = jsonl_term_create(call->aggfilter, scan);
	aggregate->method = BY_TRANSITION;
	if (!shares_state(call, outputs))
		choose_method(aggregate, call);
	if (aggregate->method == BY_TRANSITION ||
		keeps_subtotal(aggregate->method))
		prepare_transition(aggregate, call);
	return aggregate;
}

static Datum
keep_state(const JsonlAggregate *aggregate, Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(aggregate->state_context);

	value =
		datumCopy(value, aggregate->state_by_value, aggregate->state_length);
	MemoryContextSwitchTo(caller);
	return value;
}

/* "is_first" tells that the state's value is yet to be set. */
static Datum
transit(const JsonlAggregate *aggregate, Datum state, bool is_first,
		Datum value)
{
	FunctionCallInfo call = aggregate->transition;
	bool has_state = !is_first || aggregate->has_initial_value;
	Datum result;

	if (!has_state && call->flinfo->fn_strict)
		return keep_state(aggregate, value);
	if (is_first && has_state)
		state = keep_state(aggregate, aggregate->initial_value);
	call->args[0] = (NullableDatum){state, !has_state};
	call->args[1] = (NullableDatum){value, false};
	result = FunctionCallInvoke(call);
	if (aggregate->state_by_value || result == state)
		return result;
	result = keep_state(aggregate, result);
	if (has_state)
		pfree(DatumGetPointer(state));
	return result;
}

static void
pass_on_subtotal(const JsonlAggregate *aggregate, JsonlPartial *state)
{
	Datum subtotal = Int64GetDatum(state->sum.integer);

	if (aggregate->method == BY_NUMERIC_SUM)
		subtotal =
			DirectFunctionCall2(numeric_round,
								NumericGetDatum(int64_div_fast_to_numeric(
									state->sum.integer, JSONL_FIXED_SCALE)),
								Int32GetDatum(state->scale));
	state->value = transit(aggregate, state->value, !state->value, subtotal);
	state->sum.integer = 0;
}

JSONL_INLINE void
add_to_subtotal(const JsonlAggregate *aggregate, Method method,
				JsonlPartial *state, Datum value)
{
	int64 term = DatumGetInt64(value);
	int64 sum;

	if (method == BY_NUMERIC_SUM &&
		!jsonl_numeric_to_fixed(value, &term, &state->scale))
	{
		state->value = transit(aggregate, state->value, !state->value, value);
		return;
	}
	if (unlikely(pg_add_s64_overflow(state->sum.integer, term, &sum)))
	{
		pass_on_subtotal(aggregate, state);
		sum = term;
	}
	state->sum.integer = sum;
}

/* On a tie the later value wins, as in PostgreSQL; it shows with -0 and 0. */
JSONL_INLINE void
take_value(const JsonlAggregate *aggregate, Method method, Oid type,
		   JsonlPartial *state, Datum value)
{
	if (method == BY_INTEGER_SUM)
		state->sum.integer += DatumGetInt32(value);
	else if (keeps_subtotal(method))
		add_to_subtotal(aggregate, method, state, value);
	else if (method == BY_FLOAT_SUM)
		state->sum.real =
			state->count == 0 && !aggregate->is_average ?
				DatumGetFloat8(value) :
				float8_pl(state->sum.real, DatumGetFloat8(value));
	else if (method == BY_TRANSITION)
		state->value =
			transit(aggregate, state->value, state->count == 0, value);
	else
	{
		int64 key = jsonl_order_key(type, value);

		if (state->count == 0 ||
			(method == BY_LEAST ? key <= state->sum.integer :
								  key >= state->sum.integer))
		{
			state->sum.integer = key;
			state->value = value;
		}
	}
	state->count++;
}

JSONL_INLINE void
take_values(const JsonlAggregate *aggregate, Method method,
			const JsonlBatch *batch, JsonlPartial *states,
			const uint32 *places)
{
	JsonlVector vector = jsonl_term_evaluate(aggregate->argument, batch);
	Oid type = aggregate->argument_type;
	const uint16 *rows = batch->rows;
	int count = batch->count;
	JsonlPartial only = *states; /* a copy can stay in registers */

	for (int i = 0; i < count && places; i++)
	{
		JsonlPartial *state = &states[places[rows[i]]];

		if (method == BY_COUNTING)
			state->count += !vector.nulls[rows[i]];
		else if (!vector.nulls[rows[i]])
			take_value(aggregate, method, type, state, vector.values[rows[i]]);
	}
	if (places)
		return;
	for (int i = 0; i < count; i++)
	{
		if (method == BY_COUNTING)
			only.count += !vector.nulls[rows[i]];
		else if (!vector.nulls[rows[i]])
			take_value(aggregate, method, type, &only, vector.values[rows[i]]);
	}
	*states = only;
}

void
jsonl_aggregate_advance(JsonlAggregate *aggregate, const JsonlBatch *batch,
						JsonlPartial *states, const uint32 *places)
{
	uint16 rows[JSONL_BATCH_LINES];
	JsonlBatch kept = aggregate->filter ?
						  jsonl_term_filter(aggregate->filter, batch, rows) :
						  *batch;

	if (!aggregate->argument && !places)
		states->count += kept.count;
	else if (!aggregate->argument)
	{
		for (int i = 0; i < kept.count; i++)
			states[places[kept.rows[i]]].count++;
	}
	else if (aggregate->method == BY_COUNTING)
		take_values(aggregate, BY_COUNTING, &kept, states, places);
	else if (aggregate->method == BY_INTEGER_SUM)
		take_values(aggregate, BY_INTEGER_SUM, &kept, states, places);
	else if (aggregate->method == BY_BIGINT_SUM)
		take_values(aggregate, BY_BIGINT_SUM, &kept, states, places);
	else if (aggregate->method == BY_FLOAT_SUM)
		take_values(aggregate, BY_FLOAT_SUM, &kept, states, places);
	else
		take_values(aggregate, aggregate->method, &kept, states, places);
}

/* An average's state: count, sum and, for floats, an unused sum of squares. */
static Datum
average_state(const JsonlAggregate *aggregate, const JsonlPartial *state)
{
	Datum integers[] = {Int64GetDatum(state->count),
						Int64GetDatum(state->sum.integer)};
	Datum floats[] = {Float8GetDatum((double) state->count),
					  Float8GetDatum(state->sum.real),
					  Float8GetDatum(get_float8_nan())};

	return PointerGetDatum(
		aggregate->method == BY_INTEGER_SUM ?
			construct_array(integers, lengthof(integers), INT8OID,
							sizeof(int64), true, TYPALIGN_DOUBLE) :
			construct_array(floats, lengthof(floats), FLOAT8OID,
							sizeof(double), true, TYPALIGN_DOUBLE));
}

/* Combining passes over a NULL, which so stands for a state without values. */
Datum
jsonl_aggregate_result(JsonlAggregate *aggregate, JsonlPartial *state,
					   bool *isnull)
{
	*isnull = state->count == 0;
	if (*isnull)
		return (Datum) 0;
	if (aggregate->method == BY_COUNTING)
		return Int64GetDatum(state->count);
	if (aggregate->method == BY_INTEGER_SUM ||
		aggregate->method == BY_FLOAT_SUM)
		return aggregate->is_average ? average_state(aggregate, state) :
									   Int64GetDatum(state->sum.integer);
	if (keeps_subtotal(aggregate->method))
		pass_on_subtotal(aggregate, state);
	if (!aggregate->serializer)
		return state->value;
	aggregate->serializer->args[0] = (NullableDatum){state->value, false};
	return FunctionCallInvoke(aggregate->serializer);
}
