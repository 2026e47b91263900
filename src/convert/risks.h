/*
 * risks.h
 *	  What can go wrong in the code that a type or an expression runs.
 */
#ifndef JSONL_RISKS_H
#define JSONL_RISKS_H

#include "nodes/primnodes.h"

typedef enum JsonlRisk
{
	/* Its errors may leave state that only a subtransaction cleans up. */
	JSONL_UNAUDITED = 1 << 0,
	JSONL_PARALLEL_UNSAFE = 1 << 1,

	/* It uses objects or statements that may be faulty for any value. */
	JSONL_MAY_BE_BROKEN = 1 << 2
} JsonlRisk;

/* These give JsonlRisks as bits. */
extern int jsonl_input_risks(Oid type);
extern int jsonl_expression_risks(Expr *expression);

#endif
