/*
 * function_scan.h
 *	  jsonl_read() in FROM, as a scan that shares a foreign table's code.
 *
 * The plan is a CustomScan whose scan tuple has the columns in order, and then
 * perhaps the whole row.  Its custom_exprs are the call and then the clauses
 * that it serves.
 */
#ifndef JSONL_FUNCTION_SCAN_H
#define JSONL_FUNCTION_SCAN_H

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

#include "fdw/scan.h"

/* function_plan.c */
extern const CustomPathMethods jsonl_function_path_methods;
extern void jsonl_install_planner_hooks(void);

/* function_scan.c */
extern const CustomScanMethods jsonl_function_scan_methods;

/* The options among a call's arguments that are Consts. */
extern JsonlOptions jsonl_constant_options(Oid function, List *arguments);

/* The scan that a node runs, for a table or for a call. */
extern JsonlScan *jsonl_scan_of(PlanState *node);

#endif
