/*
 * clauses.h
 *	  Which WHERE clauses the reader can test, and with what operands.
 */
#ifndef JSONL_CLAUSES_H
#define JSONL_CLAUSES_H

#include "nodes/execnodes.h"

#include "row/filter.h"

typedef enum JsonlComparison
{
	JSONL_LESS,
	JSONL_LESS_OR_EQUAL,
	JSONL_EQUAL,
	JSONL_GREATER_OR_EQUAL,
	JSONL_GREATER,
	JSONL_LIKE
} JsonlComparison;

typedef struct JsonlPushedClause
{
	JsonlFilter filter;
	JsonlTest test; /* until the operand shows that a better one will do */
	JsonlComparison comparison;
	bool is_negated;
	bool is_list; /* the operand is an array */
	Oid function;
	Oid collation;
	Expr *operand; /* or NULL */
	ExprState *operand_state;
} JsonlPushedClause;

/* The attribute numbers of the columns in an expression over one table. */
extern Bitmapset *jsonl_columns_in(Node *expression);

/*
 * The column that the expression is, if its values come from the line or its
 * position, and so have the reader's padding.  Else NULL.
 */
extern Var *jsonl_plain_column(Expr *expression, Oid relid);

extern bool jsonl_is_file_clause(Expr *clause, Oid relid);

/* NULL if the clause must be left to the executor. */
extern JsonlPushedClause *jsonl_push_clause(Expr *clause, Oid relid);

/* clause_operands.c: evaluate the operand into the current memory context. */
extern void jsonl_set_operand(JsonlPushedClause *pushed, ExprContext *context);

#endif
