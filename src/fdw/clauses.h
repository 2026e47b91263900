/*
 * clauses.h
 *	  Which WHERE clauses the reader can test, and with what operands.
 */
#ifndef JSONL_CLAUSES_H
#define JSONL_CLAUSES_H

#include "access/stratnum.h"
#include "nodes/execnodes.h"

#include "row/filter.h"
#include "row/shape.h"

/* In place of a btree strategy. */
#define JSONL_LIKE_STRATEGY (BTMaxStrategyNumber + 1)
#define JSONL_MATCH_STRATEGY (BTMaxStrategyNumber + 2) /* ILIKE, ~ and ~* */

/* What a clause asks.  It has no pointers, so a plan can carry it as bytes. */
typedef struct JsonlPushedClause
{
	int column;
	Oid type;
	JsonlTest test; /* until the operand shows that a better one will do */
	StrategyNumber strategy; /* with the column on the left */
	bool is_negated;
	bool is_list; /* the operand is an array */
	int column_argument;
	Oid function;
	Oid collation;
} JsonlPushedClause;

/* The column that the expression is, if that is a read one; else NULL. */
extern Var *jsonl_plain_column(Expr *expression, const JsonlShape *shape);
extern bool jsonl_is_file_clause(Expr *clause, const JsonlShape *shape);
extern bool jsonl_has_parameter(Node *expression, ParamKind kind);

/* Whether some values of its columns could make it raise an error. */
extern bool jsonl_clause_may_raise(Expr *clause);

/* False if the clause must be left to the executor. */
extern bool jsonl_push_clause(Expr *clause, const JsonlShape *shape,
							  JsonlPushedClause *pushed);

/* What the clause compares its column with, or NULL. */
extern Expr *jsonl_operand_of(Expr *clause, const JsonlPushedClause *pushed);

/*
 * clause_operands.c: a filter that evaluates its operand, into "memory", when
 * a row first needs it.
 */
extern JsonlFilter *jsonl_filter_for(Expr *clause,
									 const JsonlPushedClause *pushed,
									 PlanState *parent, MemoryContext memory);

#endif
