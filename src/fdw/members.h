/*
 * members.h
 *	  Finds what a query can see of a scan's jsonb columns.
 */
#ifndef JSONL_MEMBERS_H
#define JSONL_MEMBERS_H

#include "nodes/pathnodes.h"

/* For a jsonb column, as row/narrow.h describes it. */
extern Node *jsonl_seen_members(PlannerInfo *root, const RelOptInfo *rel,
								AttrNumber attnum);

#endif
