/*
 * guard.c
 *	  Turns the errors of input functions and expressions into bad values.
 *
 * Catching an error releases nothing.  That is sound for PostgreSQL's own
 * input functions and immutable functions, which hold only memory when they
 * refuse data.  Other code runs in a subtransaction if the scan is to go on;
 * where there is none, its error is still worded as ours, but must be raised.
 * Messages are copied to the current memory context.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"
#include "utils/syscache.h"

#include "base/compat.h"
#include "convert/guard.h"

typedef struct Evaluation
{
	ExprState *expression;
	ExprContext *context;
	Datum *value;
	bool *isnull;
} Evaluation;

/* These look things up in the catalogs, or call a library. */
static const Oid unaudited_types[] = {
	ACLITEMOID,		 XMLOID,	 REGCLASSOID,	   REGCOLLATIONOID,
	REGCONFIGOID,	 REGOPEROID, REGDICTIONARYOID, REGOPERATOROID,
	REGNAMESPACEOID, REGPROCOID, REGPROCEDUREOID,  REGROLEOID,
	REGTYPEOID,
};

int
jsonl_input_risks(Oid type)
{
	Oid function;
	Oid parameter;

	for (size_t i = 0; i < lengthof(unaudited_types); i++)
	{
		if (type == unaudited_types[i])
			return JSONL_UNAUDITED;
	}
	if (type < FirstGenbkiObjectId || type_is_enum(type))
		return 0;
	getTypeInputInfo(type, &function, &parameter);
	if (type_is_range(type) || type_is_multirange(type) ||
		func_parallel(function) != PROPARALLEL_SAFE)
		return JSONL_UNAUDITED | JSONL_PARALLEL_UNSAFE;
	return JSONL_UNAUDITED;
}

static bool
add_function_risks(Oid function, void *risks)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Form_pg_proc form;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	form = (Form_pg_proc) GETSTRUCT(tuple);
	if (function >= FirstGenbkiObjectId ||
		form->prolang != INTERNALlanguageId ||
		form->provolatile != PROVOLATILE_IMMUTABLE)
		*(int *) risks |= JSONL_UNAUDITED;
	if (form->proparallel != PROPARALLEL_SAFE)
		*(int *) risks |= JSONL_PARALLEL_UNSAFE;
	ReleaseSysCache(tuple);
	return false;
}

static bool
add_node_risks(Node *node, void *risks)
{
	if (!node)
		return false;
	check_functions_in_node(node, add_function_risks, risks);

	/* These run code that the expression does not show. */
	if (IsA(node, CoerceToDomain) || IsA(node, XmlExpr))
		*(int *) risks |= JSONL_UNAUDITED | JSONL_PARALLEL_UNSAFE;
	return expression_tree_walker(node, add_node_risks, risks);
}

int
jsonl_expression_risks(Expr *expression)
{
	int risks = 0;

	add_node_risks((Node *) expression, &risks);
	return risks;
}

/* Cancels, lack of memory and the like say nothing about the value. */
static bool
blames_the_value(int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_CONNECTION_EXCEPTION:
		case ERRCODE_INVALID_TRANSACTION_STATE:
		case ERRCODE_TRANSACTION_ROLLBACK:
		case ERRCODE_INSUFFICIENT_RESOURCES:
		case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
		case ERRCODE_OPERATOR_INTERVENTION:
		case ERRCODE_SYSTEM_ERROR:
			return false;
		default:
			return sqlstate != ERRCODE_INSUFFICIENT_PRIVILEGE &&
				   sqlstate != ERRCODE_DATA_CORRUPTED &&
				   sqlstate != ERRCODE_INDEX_CORRUPTED;
	}
}

/* The ways in which PostgreSQL's own code refuses data. */
static bool
is_refusal(int sqlstate)
{
	return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_DATA_EXCEPTION ||
		   ERRCODE_TO_CATEGORY(sqlstate) ==
			   ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION ||
		   sqlstate == ERRCODE_SYNTAX_ERROR ||
		   sqlstate == ERRCODE_PROGRAM_LIMIT_EXCEEDED;
}

/* Others' code may quote the value in a NOTICE or in a DEBUG message. */
static ErrorData *
catch_error(void (*action)(void *argument), void *argument, bool quietly)
{
	MemoryContext caller = CurrentMemoryContext;
	ErrorData *volatile error = NULL;
	int least_level = client_min_messages;

	if (quietly)
		client_min_messages = Max(least_level, WARNING);
	PG_TRY();
	{
		action(argument);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	if (quietly)
		client_min_messages = least_level;
	return error;
}

static ErrorData *
catch_in_subtransaction(void (*action)(void *argument), void *argument,
						bool quietly)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *error;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(caller);
	error = catch_error(action, argument, quietly);
	if (error)
		RollbackAndReleaseCurrentSubTransaction();
	else
		ReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	return error;
}

/* Unlike a subtransaction, this can be had in parallel mode. */
static ErrorData *
catch_in_resource_owner(void (*action)(void *argument), void *argument)
{
	ResourceOwner caller = CurrentResourceOwner;
	ResourceOwner owner = ResourceOwnerCreate(caller, "jsonl_fdw input");
	ErrorData *error;

	CurrentResourceOwner = owner;
	error = catch_error(action, argument, false);
	CurrentResourceOwner = caller;
	for (ResourceReleasePhase phase = RESOURCE_RELEASE_BEFORE_LOCKS;
		 phase <= RESOURCE_RELEASE_AFTER_LOCKS; phase++)
		ResourceOwnerRelease(owner, phase, !error, false);
	ResourceOwnerDelete(owner);
	return error;
}

/*
 * A parallel leader rethrows its workers' errors wherever it checks for
 * interrupts.  Those are not about this value, and must never be swallowed.
 */
static bool
came_from_worker(const ErrorData *error)
{
	return IsInParallelMode() && error->context &&
		   strstr(error->context, dgettext(PG_TEXTDOMAIN("postgres"),
										   "parallel worker")) != NULL;
}

bool
jsonl_guard(JsonlConversion *conversion, int risks,
			void (*action)(void *argument), void *argument, const char *reason)
{
	bool is_audited = !(risks & JSONL_UNAUDITED);
	bool quietly = !is_audited && !conversion->may_show_text;
	bool isolate = !is_audited && conversion->must_recover &&
				   (JSONL_HAS_PARALLEL_SUBTRANSACTIONS || !IsInParallelMode());
	ErrorData *error;
	bool is_data_exception;

	if (isolate)
		error = catch_in_subtransaction(action, argument, quietly);
	else if (is_audited && (risks & JSONL_PINS))
		error = catch_in_resource_owner(action, argument);
	else
		error = catch_error(action, argument, quietly);
	if (!error)
		return true;
	if (!blames_the_value(error->sqlerrcode) || came_from_worker(error))
		ReThrowError(error);

	is_data_exception =
		ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_DATA_EXCEPTION;
	conversion->problem = (JsonlProblem){
		.sqlstate = is_data_exception ? error->sqlerrcode :
										ERRCODE_INVALID_TEXT_REPRESENTATION,
		.reason = reason,
		.owner_reason = error->message,
		.is_fatal =
			!isolate && !(is_audited && is_refusal(error->sqlerrcode))};
	return false;
}

static void
evaluate(void *argument)
{
	Evaluation *evaluation = argument;

	*evaluation->value = ExecEvalExpr(evaluation->expression,
									  evaluation->context, evaluation->isnull);
}

bool
jsonl_guard_expression(JsonlConversion *conversion, int risks,
					   ExprState *expression, ExprContext *context,
					   Datum *value, bool *isnull, const char *reason)
{
	Evaluation evaluation = {expression, context, value, isnull};

	return jsonl_guard(conversion, risks, evaluate, &evaluation, reason);
}
