/*
 * aggregate_join.h
 *	  The joins that the aggregating node can do itself, on batches.
 */
#ifndef JSONL_AGGREGATE_JOIN_H
#define JSONL_AGGREGATE_JOIN_H

#include "nodes/pathnodes.h"

/* With the elements of an array in each row, or with a small table. */
typedef struct JsonlJoin
{
	RelOptInfo *other;
	List *conditions; /* for the joined rows */
	Expr *array;	  /* or NULL, and then the rest */
	JoinType type;
	List *outer_keys;
	List *inner_keys;
} JsonlJoin;

/*
 * If the relation is one of our tables and such joins, sets the table and
 * returns the JsonlJoins, in order.  Else NIL.
 */
extern List *jsonl_find_joins(PlannerInfo *root, const RelOptInfo *joined,
							  RelOptInfo **table);

/* All that they evaluate. */
extern List *jsonl_join_expressions(const List *joins);

/* An expression that needs the same of the table, and nothing of the rest. */
extern Node *jsonl_over_table(const List *joins, Node *node);

/* The paths of the small tables. */
extern List *jsonl_joined_paths(const List *joins);

/* For JSONL_AGGREGATE_JOINS. */
extern List *jsonl_join_items(const RelOptInfo *table, const List *joins,
							  List *outputs);

#endif
