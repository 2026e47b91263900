/*
 * demand.h
 *	  How little of a scan's rows and values the rest of the query can see.
 */
#ifndef JSONL_DEMAND_H
#define JSONL_DEMAND_H

#include "nodes/pathnodes.h"

#include "row/shape.h"

/*
 * demand_rows.c: the items of JSONL_PRIVATE_TOP, or NIL.  The scan must serve
 * all of its clauses.
 */
extern List *jsonl_demanded_top(PlannerInfo *root, const RelOptInfo *rel,
								const JsonlShape *shape);

/* demand_members.c: the items of JSONL_PRIVATE_NARROWED, for these columns. */
extern List *jsonl_demanded_members(PlannerInfo *root, const RelOptInfo *rel,
									const JsonlShape *shape,
									const Bitmapset *columns);

/*
 * Turn a column of a partition into that of its topmost parent, which is what
 * the query mentions.  False if there is none such.
 */
static inline bool
jsonl_trace_column(const PlannerInfo *root, Index *varno, AttrNumber *attnum)
{
	while (root->append_rel_array && root->append_rel_array[*varno])
	{
		const AppendRelInfo *child = root->append_rel_array[*varno];

		if (!OidIsValid(child->parent_reloid) ||
			child->parent_colnos[*attnum - 1] == 0)
			return false;
		*varno = child->parent_relid;
		*attnum = child->parent_colnos[*attnum - 1];
	}
	return true;
}

#endif
