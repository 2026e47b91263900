/*
 * attempt.c
 *	  Work on files whose failure the caller can do without.
 *
 * Stores and sources hold only what a context frees, so catching their errors
 * needs no subtransaction.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "store/listing.h"

bool
jsonl_attempt(void (*action)(void *argument), void *argument)
{
	MemoryContext caller = CurrentMemoryContext;
	volatile bool succeeded = true;

	PG_TRY();
	{
		action(argument);
	}
	PG_CATCH();
	{
		int category = ERRCODE_TO_CATEGORY(geterrcode());

		MemoryContextSwitchTo(caller);
		if (category != ERRCODE_DATA_EXCEPTION &&
			category != ERRCODE_SYSTEM_ERROR &&
			category != ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION &&
			geterrcode() != ERRCODE_INTERNAL_ERROR)
			PG_RE_THROW();
		FlushErrorState();
		succeeded = false;
	}
	PG_END_TRY();
	return succeeded;
}

bool
jsonl_attempt_and_free(void (*action)(void *argument), void *argument)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw attempt", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	bool succeeded = jsonl_attempt(action, argument);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return succeeded;
}
