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

#include "executor/executor.h"
#include "pgstat.h"
#include "utils/resowner.h"

#include "base/compat.h"
#include "convert/guard.h"

typedef struct Evaluation
{
	ExprState *expression;
	ExprContext *context;
	Datum *value;
	bool *isnull;
} Evaluation;

typedef struct InputCall
{
	FmgrInfo *input;
	const char *string;
	Oid parameter;
	int32 typmod;
	Datum *value;
	ErrorData *soft_error;
} InputCall;

typedef struct Attempt
{
	void (*action)(void *argument);
	void *argument;

	/* Others' code may quote the value in a NOTICE or in a DEBUG message. */
	bool quietly;
	int own_sqlstate; /* of the last report that the action made */
} Attempt;

/* Whether the error is of code that cannot be run, whatever its data. */
static bool
is_broken_code(const ErrorData *error)
{
	switch (ERRCODE_TO_CATEGORY(error->sqlerrcode))
	{
		case ERRCODE_FEATURE_NOT_SUPPORTED:
		case ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION:
			/* Casts refuse data with these too, but then point at no query. */
			return error->internalquery ||
				   (error->sqlerrcode != ERRCODE_FEATURE_NOT_SUPPORTED &&
					error->sqlerrcode != ERRCODE_SYNTAX_ERROR);
		case ERRCODE_INVALID_SQL_STATEMENT_NAME:
		case ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION:
		case ERRCODE_INVALID_TRANSACTION_TERMINATION:
		case ERRCODE_SQL_ROUTINE_EXCEPTION:
		case ERRCODE_INVALID_CURSOR_NAME:
		case ERRCODE_INVALID_CATALOG_NAME:
		case ERRCODE_INVALID_SCHEMA_NAME:
		case ERRCODE_CONFIG_FILE_ERROR:
		case ERRCODE_FDW_ERROR:
			return true;
		default:
			return false;
	}
}

/* Cancels, lack of memory and the like say nothing about the value. */
static bool
blames_the_value(const ErrorData *error, int risks)
{
	switch (ERRCODE_TO_CATEGORY(error->sqlerrcode))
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
			return error->sqlerrcode != ERRCODE_INSUFFICIENT_PRIVILEGE &&
				   error->sqlerrcode != ERRCODE_DATA_CORRUPTED &&
				   error->sqlerrcode != ERRCODE_INDEX_CORRUPTED &&
				   !((risks & JSONL_MAY_BE_BROKEN) && is_broken_code(error));
	}
}

/*
 * A parallel leader rethrows its workers' errors wherever it checks for
 * interrupts.  Those are not about this value, and must never be swallowed.
 * It throws them under the context callbacks that it had when it set the
 * workers up (see parallel.c), so they are the errors that this one misses.
 */
static void
note_own_report(void *attempt)
{
	((Attempt *) attempt)->own_sqlstate = geterrcode();
}

static bool
came_from_worker(const Attempt *attempt, const ErrorData *error)
{
	return IsInParallelMode() && error->sqlerrcode != attempt->own_sqlstate;
}

static ErrorData *
catch_error(Attempt *attempt)
{
	MemoryContext caller = CurrentMemoryContext;
	ErrorContextCallback witness = {error_context_stack, note_own_report,
									attempt};
	ErrorData *volatile error = NULL;
	int least_level = client_min_messages;

	if (attempt->quietly)
		client_min_messages = Max(least_level, WARNING);
	PG_TRY();
	{
		/* Either way out of this block pops it. */
		error_context_stack = &witness;
		attempt->action(attempt->argument);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	Assert(error_context_stack == witness.previous);
	if (attempt->quietly)
		client_min_messages = least_level;
	return error;
}

/* Rolling back would end the progress report of a running COPY or ANALYZE. */
static void
roll_back_keeping_progress(void)
{
	ProgressCommandType command = MyBEEntry->st_progress_command;
	Oid target = MyBEEntry->st_progress_command_target;
	int64 counters[PGSTAT_NUM_PROGRESS_PARAM];

	memcpy(counters, MyBEEntry->st_progress_param, sizeof(counters));
	RollbackAndReleaseCurrentSubTransaction();
	if (command == PROGRESS_COMMAND_INVALID)
		return;
	pgstat_progress_start_command(command, target);
	for (int i = 0; i < PGSTAT_NUM_PROGRESS_PARAM; i++)
		pgstat_progress_update_param(i, counters[i]);
}

static ErrorData *
catch_in_subtransaction(Attempt *attempt)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *error;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(caller);
	error = catch_error(attempt);
	if (error)
		roll_back_keeping_progress();
	else
		ReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	return error;
}

static bool
blame_value(JsonlConversion *conversion, const ErrorData *error,
			const char *reason, bool is_fatal)
{
	bool is_data_exception =
		ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_DATA_EXCEPTION;

	conversion->problem = (JsonlProblem){
		.sqlstate = is_data_exception ? error->sqlerrcode :
										ERRCODE_INVALID_TEXT_REPRESENTATION,
		.reason = reason,
		.owner_reason = error->message,
		.is_fatal = is_fatal};
	return false;
}

bool
jsonl_guard(JsonlConversion *conversion, int risks,
			void (*action)(void *argument), void *argument, const char *reason)
{
	bool is_audited = !(risks & JSONL_UNAUDITED);
	bool isolate = !is_audited && conversion->must_recover &&
				   (JSONL_HAS_PARALLEL_SUBTRANSACTIONS || !IsInParallelMode());
	Attempt attempt = {action, argument,
					   !is_audited && !conversion->may_show_text};
	ErrorData *error;

	Assert(!is_audited || !(risks & JSONL_MAY_BE_BROKEN));
	error =
		isolate ? catch_in_subtransaction(&attempt) : catch_error(&attempt);
	if (!error)
		return true;
	if (!blames_the_value(error, risks) || came_from_worker(&attempt, error))
		ReThrowError(error);
	return blame_value(conversion, error, reason, !isolate && !is_audited);
}

static void
call_input(void *argument)
{
	InputCall *call = argument;

	call->soft_error =
		jsonl_input_softly(call->input, unconstify(char *, call->string),
						   call->parameter, call->typmod, call->value);
}

bool
jsonl_guard_input(JsonlConversion *conversion, int risks, FmgrInfo *input,
				  const char *string, Oid parameter, int32 typmod,
				  Datum *value, const char *reason)
{
	InputCall call = {input, string, parameter, typmod, value};

	/* Even a function that reports softly may raise for some input. */
	return jsonl_guard(conversion, risks, call_input, &call, reason) &&
		   (!call.soft_error ||
			blame_value(conversion, call.soft_error, reason, false));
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
