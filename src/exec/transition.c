/*
 * transition.c
 *	  Which aggregates we can run, and calls of their functions.
 *
 * The calls are in the context that they were prepared in.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "base/call.h"
#include "exec/aggregate.h"
#include "exec/percentile.h"
#include "exec/transition.h"
#include "row/filter.h"

static HeapTuple
catalog_row(const Aggref *call)
{
	HeapTuple tuple =
		SearchSysCache1(AGGFNOID, ObjectIdGetDatum(call->aggfnoid));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", call->aggfnoid);
	return tuple;
}

static FormData_pg_aggregate
catalog_entry(const Aggref *call)
{
	HeapTuple tuple = catalog_row(call);
	FormData_pg_aggregate entry = *(Form_pg_aggregate) GETSTRUCT(tuple);

	ReleaseSysCache(tuple);
	return entry;
}

Oid
jsonl_sort_operator(const Aggref *call)
{
	return catalog_entry(call).aggsortop;
}

bool
jsonl_is_extreme(const Aggref *call)
{
	return call->aggfnoid < FirstGenbkiObjectId &&
		   OidIsValid(jsonl_sort_operator(call));
}

/*
 * Of PostgreSQL's aggregates that can be split, these pass over NULLs, never
 * give NULL once they have had a value, and ask their caller for a memory
 * context at most.  The polymorphic others, like array_agg(), do not.
 */
bool
jsonl_can_aggregate(const Aggref *call)
{
	Oid *types;
	int count;

	if (jsonl_is_plain_percentile(call))
		return true;
	if (call->aggfnoid >= FirstGenbkiObjectId ||
		call->aggkind != AGGKIND_NORMAL || call->aggorder != NIL ||
		!OidIsValid(catalog_entry(call).aggcombinefn) ||
		(call->aggdistinct != NIL && call->aggfnoid != F_COUNT_ANY))
		return false;
	get_func_signature(call->aggfnoid, &types, &count);
	return count == 0 || jsonl_is_extreme(call) ||
		   (count == 1 && !IsPolymorphicType(types[0]));
}

bool
jsonl_compares_bytes(Oid equality, Oid type, Oid collation)
{
	bool is_plain =
		jsonl_is_text_type(type) ?
			OidIsValid(collation) && get_collation_isdeterministic(collation) :
			type == UUIDOID ||
				(jsonl_has_order_key(type) && !jsonl_is_float_type(type));

	return is_plain &&
		   equality == lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr;
}

const Var *
jsonl_counted_column(const Aggref *call)
{
	const Expr *argument;

	if (call->aggfnoid != F_COUNT_ANY || call->aggdistinct != NIL ||
		DO_AGGSPLIT_COMBINE(call->aggsplit))
		return NULL;
	argument = linitial_node(TargetEntry, call->args)->expr;
	return IsA(argument, Var) ? (Var *) argument : NULL;
}

/*
 * Transition functions get their memory from AggCheckCallContext(), which
 * wants an AggState.  This one has only the field that is read there.
 */
static FunctionCallInfo
prepare_as_aggregate_node(Oid function, int argument_count, Oid collation,
						  MemoryContext state_context)
{
	FunctionCallInfo call;
	AggState *caller = makeNode(AggState);
	MemoryContext found PG_USED_FOR_ASSERTS_ONLY;

	if (!OidIsValid(function))
		return NULL;
	call = jsonl_prepare_call(function, argument_count, collation);
	caller->curaggcontext = makeNode(ExprContext);
	caller->curaggcontext->ecxt_per_tuple_memory = state_context;
	call->context = (Node *) caller;
	Assert(AggCheckCallContext(call, &found) == AGG_CONTEXT_AGGREGATE &&
		   found == state_context);
	return call;
}

void
jsonl_transition_prepare(JsonlTransition *transition, const Aggref *call)
{
	HeapTuple tuple = catalog_row(call);
	Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(tuple);
	Oid closer = DO_AGGSPLIT_SKIPFINAL(call->aggsplit) ? form->aggserialfn :
														 form->aggfinalfn;
	bool combines = DO_AGGSPLIT_COMBINE(call->aggsplit);
	Datum initial;
	bool isnull;

	Assert(!form->aggfinalextra);
	transition->opener =
		prepare_as_aggregate_node(combines ? form->aggdeserialfn : InvalidOid,
								  2, InvalidOid, transition->context);
	transition->call = prepare_as_aggregate_node(
		combines ? form->aggcombinefn : form->aggtransfn, 2, call->inputcollid,
		transition->context);
	transition->closer = prepare_as_aggregate_node(
		closer, 1, call->inputcollid, transition->context);
	get_typlenbyval(call->aggtranstype, &transition->length,
					&transition->by_value);

	initial = SysCacheGetAttr(AGGFNOID, tuple, Anum_pg_aggregate_agginitval,
							  &isnull);
	transition->has_initial_value = !isnull;
	if (!isnull)
	{
		Oid input;
		Oid parameter;

		getTypeInputInfo(call->aggtranstype, &input, &parameter);
		transition->initial_value = OidInputFunctionCall(
			input, TextDatumGetCString(initial), parameter, -1);
	}
	ReleaseSysCache(tuple);
}

Datum
jsonl_keep_state(const JsonlTransition *transition, Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(transition->context);

	value = datumCopy(value, transition->by_value, transition->length);
	MemoryContextSwitchTo(caller);
	return value;
}

Datum
jsonl_transit(const JsonlTransition *transition, Datum state, bool is_first,
			  Datum value)
{
	FunctionCallInfo call = transition->call;
	bool has_state = !is_first || transition->has_initial_value;
	Datum result;

	if (transition->opener)
	{
		transition->opener->args[0].value = value;
		value = FunctionCallInvoke(transition->opener);
	}
	if (!has_state && call->flinfo->fn_strict)
		return jsonl_keep_state(transition, value);
	if (is_first && has_state)
		state = jsonl_keep_state(transition, transition->initial_value);
	call->args[0] = (NullableDatum){state, !has_state};
	call->args[1] = (NullableDatum){value, false};
	result = FunctionCallInvoke(call);
	Assert(!call->isnull);
	if (transition->by_value || result == state)
		return result;
	result = jsonl_keep_state(transition, result);
	if (has_state)
		pfree(DatumGetPointer(state));
	return result;
}
