/*
 * condition.h
 *	  What WHERE clauses ask of a block's summaries.
 */
#ifndef JSONL_CONDITION_H
#define JSONL_CONDITION_H

#include "access/stratnum.h"
#include "nodes/execnodes.h"

#include "index/coverage.h"
#include "row/top.h"

typedef enum JsonlConditionKind
{
	JSONL_ALL_PARTS,
	JSONL_ANY_PART,
	JSONL_HAS_NULL,
	JSONL_HAS_VALUE,

	/* These have an operand. */
	JSONL_COMPARES,
	JSONL_DIFFERS,
	JSONL_IS_LIKE,
	JSONL_STARTS_WITH
} JsonlConditionKind;

typedef struct JsonlCondition
{
	JsonlConditionKind kind;
	List *parts;

	const JsonlFacet *facet;
	StrategyNumber strategy; /* with the column on the left */
	Expr *operand;
	bool is_list;  /* an array, any of whose elements will do */
	bool is_first; /* a scan evaluates it for the first row */
	Oid operand_type;
	ExprState *state;

	/* In each pass, the operand's values: sorted, and without NULLs. */
	bool is_known;
	int count;
	Datum *values;
	uint64 *hashes; /* or NULL */
	FmgrInfo order; /* compares the column with one of them */
} JsonlCondition;

/*
 * condition.c: NULL if the summaries can tell nothing.  The clauses are in the
 * order of testing.  Without a node, only constants serve as operands.
 */
extern JsonlCondition *jsonl_condition_for(List *clauses,
										   const JsonlDefinition *definition,
										   PlanState *node);

/*
 * operands.c: evaluate them for a pass, into the current context.  False if
 * one has raised an error, which it is left to the scan to meet.
 */
extern bool jsonl_evaluate_operands(JsonlCondition *condition,
									ExprContext *context);

/* judge.c: narrow the verdicts by a condition, and rank the blocks. */
extern void jsonl_judge_blocks(JsonlCondition *condition,
							   const JsonlPack *pack,
							   JsonlVerdictOnBlock *verdicts);
extern void jsonl_rank_blocks(const JsonlTopN *top, const JsonlFacet *facet,
							  const JsonlPack *pack,
							  JsonlVerdictOnBlock *verdicts);

#endif
