/*
 * terms.h
 *	  The values of a group key, an argument or a condition, for a batch.
 */
#ifndef JSONL_EXEC_TERMS_H
#define JSONL_EXEC_TERMS_H

#include "exec/source.h"
#include "row/members.h"

typedef enum JsonlTermKind
{
	JSONL_TERM_COLUMN,
	JSONL_TERM_CHARACTERS, /* length() of a text column */
	JSONL_TERM_BYTES,
	JSONL_TERM_MEMBER, /* of jsonb; an expression where that is not plain */
	JSONL_TERM_CALL,   /* over one input and constants */
	JSONL_TERM_CONSTANT,
	JSONL_TERM_AND,
	JSONL_TERM_OR,
	JSONL_TERM_CASE, /* its inputs are each test and result, and the default */
	JSONL_TERM_EXPRESSION
} JsonlTermKind;

typedef struct JsonlTerm
{
	JsonlTermKind kind;
	Oid type;
	int16 length;
	bool by_value;
	bool is_padded; /* its values may be read a word past their end */
	int column;		/* attribute number - 1 */
	JsonlMember member;
	ExprState *expression;
	ExprContext *context;
	List *inputs; /* the terms that the expression is over */
	FunctionCallInfo call;
	Datum *call_input;
	bool is_calendar; /* see exec/calendar.h */
	List *texts;	  /* if it only asks whether its input is one of these */
	JsonlVector results;
	MemoryContext result_context; /* of what they point to */
} JsonlTerm;

extern JsonlTerm *jsonl_term_create(Expr *expression,
									const JsonlBatchSource *source);

/*
 * The results last until the next call.  Once those that are passed by
 * reference grow large, the batch is cut short, though never to nothing.
 */
extern JsonlVector jsonl_term_evaluate(JsonlTerm *term, JsonlBatch *batch);

/* List the rows where the term is true in "rows", which may be the batch's. */
extern JsonlBatch jsonl_term_filter(JsonlTerm *term, JsonlBatch batch,
									uint16 *rows);

/* Where one term cuts the batch short, the work on the others is lost. */
static inline int
jsonl_rows_to_try(int most, int tried, int taken)
{
	return Min(JSONL_BATCH_LINES, 2 * (taken < tried ? taken : most));
}

static inline void
jsonl_drop_first_rows(JsonlBatch *batch, int count)
{
	Assert(count > 0 && count <= batch->count);
	batch->rows += count;
	batch->count -= count;
}

#endif
