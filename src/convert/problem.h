/*
 * problem.h
 *	  Why a line or a value is bad.
 */
#ifndef JSONL_PROBLEM_H
#define JSONL_PROBLEM_H

typedef struct JsonlProblem
{
	int sqlstate;			  /* of class 22 */
	const char *reason;		  /* holds no text from the file */
	const char *owner_reason; /* a fuller one that may, or NULL */
	const char *hint;		  /* or NULL */

	/* An error was caught that left state behind, so it must be raised. */
	bool is_fatal;
} JsonlProblem;

/* Returns false, so that a conversion can end with it. */
static inline bool
jsonl_set_problem(JsonlProblem *problem, int sqlstate, const char *reason,
				  const char *hint)
{
	*problem = (JsonlProblem){sqlstate, reason, NULL, hint, false};
	return false;
}

#endif
