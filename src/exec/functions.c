/*
 * functions.c
 *	  Advances one aggregate over a batch, and gives its result.
 *
 * The commonest aggregates are loops of our own that end in the state that
 * PostgreSQL's would have.  The others call its transition functions.  What a
 * state points to is in the state context.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/fmgroids.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

#include "base/call.h"
#include "convert/numeric.h"
#include "exec/aggregate.h"
#include "exec/distinct.h"
#include "exec/functions.h"
#include "exec/parcel.h"
#include "exec/percentile.h"
#include "exec/terms.h"
#include "exec/transition.h"
#include "row/filter.h"

/* The squares of smaller deviations cannot add up to an overflow. */
#define LARGE_DEVIATION 1e140

typedef enum Method
{
	BY_COUNTING,
	BY_ADDING_COUNTS,
	BY_DISTINCT_COUNTING,
	BY_PERCENTILE,
	BY_PARCELLING,
	BY_INTEGER_SUM,
	BY_BIGINT_SUM,
	BY_NUMERIC_SUM,
	BY_FLOAT_SUM,
	BY_FLOAT_AVERAGE,
	BY_FIRST_ROW,
	BY_LEAST,
	BY_GREATEST,
	BY_TRANSITION
} Method;

struct JsonlAggregate
{
	Method method;
	bool is_average;	 /* of integers */
	JsonlTerm *argument; /* NULL in count(*) */
	JsonlTerm *filter;	 /* or NULL */
	Oid argument_type;
	JsonlDistinct *distinct;
	JsonlPercentile *percentile;
	JsonlParcels parcels; /* that it gives, or takes */
	bool takes_parcels;
	size_t bytes_parcelled;
	bool is_partial;
	JsonlTransition transition;
};

/* These add in 64 bits, and pass the subtotal to the transition function. */
static inline bool
keeps_subtotal(Method method)
{
	return method == BY_BIGINT_SUM || method == BY_NUMERIC_SUM;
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

static Method
choose_method(const Aggref *call, Oid type)
{
	if (jsonl_needs_all_values(call))
		return DO_AGGSPLIT_SKIPFINAL(call->aggsplit) ? BY_PARCELLING :
			   call->aggdistinct					 ? BY_DISTINCT_COUNTING :
													   BY_PERCENTILE;
	if (DO_AGGSPLIT_COMBINE(call->aggsplit) && !jsonl_is_extreme(call))
		return call->aggfnoid == F_COUNT_ || call->aggfnoid == F_COUNT_ANY ?
				   BY_ADDING_COUNTS :
				   BY_TRANSITION;
	switch (call->aggfnoid)
	{
		case F_COUNT_:
		case F_COUNT_ANY:
			return BY_COUNTING;
		case F_SUM_INT2:
		case F_SUM_INT4:
		case F_AVG_INT2:
		case F_AVG_INT4:
			return BY_INTEGER_SUM;
		case F_SUM_INT8:
			return BY_BIGINT_SUM;
		case F_SUM_NUMERIC:
			return BY_NUMERIC_SUM;
		case F_SUM_FLOAT8:
			return BY_FLOAT_SUM;
		case F_AVG_FLOAT8:
			return BY_FLOAT_AVERAGE;
		default:
			break;
	}
	if (!jsonl_has_order_key(type) || !jsonl_is_extreme(call))
		return BY_TRANSITION;
	return jsonl_sort_operator(call) ==
				   lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr ?
			   BY_LEAST :
			   BY_GREATEST;
}

/* The argument may be a parcel; the call still has the values' type. */
static void
prepare_for_all_values(JsonlAggregate *aggregate, const Aggref *call)
{
	Oid type = llast_oid(call->aggargtypes);

	get_typlenbyval(type, &aggregate->parcels.length,
					&aggregate->parcels.by_value);
	aggregate->parcels.context = aggregate->transition.context;
	aggregate->takes_parcels = DO_AGGSPLIT_COMBINE(call->aggsplit);
	if (aggregate->method == BY_DISTINCT_COUNTING)
		aggregate->distinct = jsonl_distinct_create(type);
	else if (aggregate->method == BY_PERCENTILE)
		aggregate->percentile =
			jsonl_percentile_create(call, aggregate->parcels.context);
}

JsonlAggregate *
jsonl_aggregate_create(Expr *output, List *outputs,
					   const JsonlBatchSource *source,
					   MemoryContext state_context)
{
	JsonlAggregate *aggregate = palloc0(sizeof(JsonlAggregate));
	const Aggref *call = (Aggref *) output;

	aggregate->transition.context = state_context;
	if (!IsA(output, Aggref))
	{
		aggregate->method = BY_FIRST_ROW;
		aggregate->argument = jsonl_term_create(output, source);
		aggregate->transition.length = aggregate->argument->length;
		aggregate->transition.by_value = aggregate->argument->by_value;
		return aggregate;
	}

	jsonl_check_function(call->aggfnoid, OBJECT_AGGREGATE);
	aggregate->is_partial = call->aggsplit == AGGSPLIT_INITIAL_SERIAL;
	Assert(jsonl_can_aggregate(call));
	if (call->args != NIL)
	{
		aggregate->argument = jsonl_term_create(
			linitial_node(TargetEntry, call->args)->expr, source);
		aggregate->argument_type = aggregate->argument->type;
	}
	if (call->aggfilter)
		aggregate->filter = jsonl_term_create(call->aggfilter, source);
	aggregate->method = aggregate->is_partial &&
								!jsonl_needs_all_values(call) &&
								shares_state(call, outputs) ?
							BY_TRANSITION :
							choose_method(call, aggregate->argument_type);
	aggregate->is_average = aggregate->method == BY_INTEGER_SUM &&
							call->aggtranstype == INT8ARRAYOID;
	if (jsonl_needs_all_values(call))
		prepare_for_all_values(aggregate, call);
	else
		jsonl_transition_prepare(&aggregate->transition, call);
	return aggregate;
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
	state->value = jsonl_transit(&aggregate->transition, state->value,
								 !state->value, subtotal);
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
		state->value = jsonl_transit(&aggregate->transition, state->value,
									 !state->value, value);
		return;
	}
	if (unlikely(pg_add_s64_overflow(state->sum.integer, term, &sum)))
	{
		pass_on_subtotal(aggregate, state);
		sum = term;
	}
	state->sum.integer = sum;
}

/*
 * PostgreSQL's avg() also sums the squares of the deviations, and fails if
 * they overflow.  To fail when it does, we sum the large ones in "value".
 */
JSONL_INLINE void
add_to_average(JsonlPartial *state, double value)
{
	double count = (double) state->count + 1;
	double sum = float8_pl(state->sum.real, value);
	double deviation = value * count - sum;

	state->sum.real = sum;
	if (unlikely(fabs(deviation) > LARGE_DEVIATION) && !isinf(sum))
	{
		double squares = DatumGetFloat8(state->value) +
						 deviation * deviation / (count * (count - 1));

		if (isinf(squares))
			float_overflow_error();
		state->value = Float8GetDatum(squares);
	}
}

/* On a tie the later value wins, as in PostgreSQL; it shows with -0 and 0. */
JSONL_INLINE void
take_value(const JsonlAggregate *aggregate, Method method, Oid type,
		   JsonlPartial *state, Datum value)
{
	if (method == BY_INTEGER_SUM || method == BY_ADDING_COUNTS)
		state->sum.integer += DatumGetInt64(value);
	else if (keeps_subtotal(method))
		add_to_subtotal(aggregate, method, state, value);
	else if (method == BY_FLOAT_SUM)
		state->sum.real = state->count == 0 ? DatumGetFloat8(value) :
											  float8_pl(state->sum.real,
														DatumGetFloat8(value));
	else if (method == BY_FLOAT_AVERAGE)
		add_to_average(state, DatumGetFloat8(value));
	else if (method == BY_TRANSITION)
		state->value = jsonl_transit(&aggregate->transition, state->value,
									 state->count == 0, value);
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
			const JsonlBatch *batch, JsonlVector vector, JsonlPartial *states,
			const uint32 *places)
{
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

static void
take_first_rows(const JsonlAggregate *aggregate, const JsonlBatch *batch,
				JsonlVector vector, JsonlPartial *states, const uint32 *places)
{
	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		JsonlPartial *state = places ? &states[places[row]] : states;

		if (state->count++ > 0)
			continue;
		state->isnull = vector.nulls[row];
		if (!state->isnull)
			state->value =
				jsonl_keep_state(&aggregate->transition, vector.values[row]);
	}
}

static void
keep_values(const JsonlAggregate *aggregate, const JsonlBatch *batch,
			JsonlVector vector, JsonlPartial *states, const uint32 *places)
{
	if (aggregate->distinct)
		jsonl_distinct_add(aggregate->distinct, batch, vector, states, places);
	else
		jsonl_percentile_add(aggregate->percentile, batch, vector, states,
							 places);
}

static void
unpack_parcels(const JsonlAggregate *aggregate, const JsonlBatch *batch,
			   JsonlVector parcels, JsonlPartial *states, const uint32 *places)
{
	JsonlUnpacking unpacking = {*batch, parcels, places};
	JsonlVector vector = jsonl_make_vector();
	JsonlBatch values = jsonl_make_batch(NULL);
	uint32 value_places[JSONL_BATCH_LINES];

	while ((values.count = jsonl_parcels_take(&aggregate->parcels, &unpacking,
											  vector.values, value_places)))
		keep_values(aggregate, &values, vector, states, value_places);
}

/* Returns how many of the rows it took.  The commonest get their own loops. */
static int
take_some(JsonlAggregate *aggregate, JsonlBatch batch, JsonlPartial *states,
		  const uint32 *places)
{
	JsonlVector vector = jsonl_term_evaluate(aggregate->argument, &batch);

	if (aggregate->method == BY_COUNTING)
		take_values(aggregate, BY_COUNTING, &batch, vector, states, places);
	else if (aggregate->method == BY_INTEGER_SUM)
		take_values(aggregate, BY_INTEGER_SUM, &batch, vector, states, places);
	else if (aggregate->method == BY_BIGINT_SUM)
		take_values(aggregate, BY_BIGINT_SUM, &batch, vector, states, places);
	else if (aggregate->method == BY_FLOAT_SUM)
		take_values(aggregate, BY_FLOAT_SUM, &batch, vector, states, places);
	else if (aggregate->method == BY_FLOAT_AVERAGE)
		take_values(aggregate, BY_FLOAT_AVERAGE, &batch, vector, states,
					places);
	else if (aggregate->takes_parcels)
		unpack_parcels(aggregate, &batch, vector, states, places);
	else if (aggregate->distinct || aggregate->percentile)
		keep_values(aggregate, &batch, vector, states, places);
	else if (aggregate->method == BY_PARCELLING)
		aggregate->bytes_parcelled += jsonl_parcels_add(
			&aggregate->parcels, &batch, vector, states, places);
	else if (aggregate->method == BY_FIRST_ROW)
		take_first_rows(aggregate, &batch, vector, states, places);
	else
		take_values(aggregate, aggregate->method, &batch, vector, states,
					places);
	return batch.count;
}

void
jsonl_aggregate_advance(JsonlAggregate *aggregate, JsonlBatch batch,
						JsonlPartial *states, const uint32 *places)
{
	uint16 rows[JSONL_BATCH_LINES];

	if (aggregate->filter)
		batch = jsonl_term_filter(aggregate->filter, batch, rows);
	if (aggregate->argument)
	{
		while (batch.count > 0)
			jsonl_drop_first_rows(&batch,
								  take_some(aggregate, batch, states, places));
	}
	else if (places)
	{
		for (int i = 0; i < batch.count; i++)
			states[places[batch.rows[i]]].count++;
	}
	else
		states->count += batch.count;
}

size_t
jsonl_aggregate_parcelled(const JsonlAggregate *aggregate)
{
	return aggregate->bytes_parcelled;
}

void
jsonl_aggregate_finish(JsonlAggregate *aggregate, JsonlPartial *states)
{
	aggregate->bytes_parcelled = 0;
	if (aggregate->distinct)
		jsonl_distinct_finish(aggregate->distinct, states);
	if (aggregate->percentile)
		jsonl_percentile_finish(aggregate->percentile, states);
}

/* An average's state: count, sum and, for floats, the sum of squares. */
static Datum
average_state(const JsonlAggregate *aggregate, const JsonlPartial *state)
{
	Datum integers[] = {Int64GetDatum(state->count),
						Int64GetDatum(state->sum.integer)};
	Datum floats[] = {
		Float8GetDatum((double) state->count), Float8GetDatum(state->sum.real),
		isfinite(state->sum.real) ? state->value :
									Float8GetDatum(get_float8_nan())};

	return PointerGetDatum(
		aggregate->method == BY_INTEGER_SUM ?
			construct_array(integers, lengthof(integers), INT8OID,
							sizeof(int64), true, TYPALIGN_DOUBLE) :
			construct_array(floats, lengthof(floats), FLOAT8OID,
							sizeof(double), true, TYPALIGN_DOUBLE));
}

/* The state that PostgreSQL's transition function would have come to. */
static Datum
transition_state(const JsonlAggregate *aggregate, JsonlPartial *state)
{
	if (aggregate->is_average || aggregate->method == BY_FLOAT_AVERAGE)
		return average_state(aggregate, state);
	if (aggregate->method == BY_INTEGER_SUM)
		return Int64GetDatum(state->sum.integer);
	if (aggregate->method == BY_FLOAT_SUM)
		return Float8GetDatum(state->sum.real);
	if (keeps_subtotal(aggregate->method))
		pass_on_subtotal(aggregate, state);
	return state->value;
}

/* Combining passes over a NULL, which so stands for a state without values. */
Datum
jsonl_aggregate_result(JsonlAggregate *aggregate, JsonlPartial *state,
					   bool *isnull)
{
	FunctionCallInfo closer = aggregate->transition.closer;
	Datum result;

	*isnull = false;
	if (aggregate->method == BY_COUNTING || aggregate->distinct)
		return Int64GetDatum(state->count);
	if (aggregate->method == BY_ADDING_COUNTS)
		return Int64GetDatum(state->sum.integer);
	*isnull = state->count == 0 || state->isnull;
	if (*isnull)
		return (Datum) 0;
	if (aggregate->method == BY_BIGINT_SUM && !aggregate->is_partial &&
		!state->value)
		return NumericGetDatum(int64_to_numeric(state->sum.integer));
	result = transition_state(aggregate, state);
	if (!closer)
		return result;
	closer->args[0].value = result;
	closer->isnull = false;
	result = FunctionCallInvoke(closer);
	*isnull = closer->isnull;
	return result;
}
