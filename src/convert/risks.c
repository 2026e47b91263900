/*
 * risks.c
 *	  What can go wrong in the code that a type or an expression runs.
 *
 * Only what is known to be harmless has no risk, so that a node which a later
 * PostgreSQL adds is taken for the worst.  Nothing is compiled or run.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "convert/risks.h"

/* These look things up in the catalogs, or call a library. */
static const Oid unaudited_types[] = {
	ACLITEMOID,		 XMLOID,	 REGCLASSOID,	   REGCOLLATIONOID,
	REGCONFIGOID,	 REGOPEROID, REGDICTIONARYOID, REGOPERATOROID,
	REGNAMESPACEOID, REGPROCOID, REGPROCEDUREOID,  REGROLEOID,
	REGTYPEOID,
};

static bool
is_unaudited_type(Oid type)
{
	for (size_t i = 0; i < lengthof(unaudited_types); i++)
	{
		if (type == unaudited_types[i])
			return true;
	}
	return false;
}

int
jsonl_input_risks(Oid type)
{
	Oid function;
	Oid parameter;

	if (is_unaudited_type(type))
		return JSONL_UNAUDITED;
	if (type < FirstGenbkiObjectId || type_is_enum(type))
		return 0;
	getTypeInputInfo(type, &function, &parameter);
	if (type_is_range(type) || type_is_multirange(type) ||
		func_parallel(function) != PROPARALLEL_SAFE)
		return JSONL_UNAUDITED | JSONL_PARALLEL_UNSAFE;
	return JSONL_UNAUDITED;
}

static bool
add_function_risks(Oid function, void *risks)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Form_pg_proc form;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	form = (Form_pg_proc) GETSTRUCT(tuple);

	/* When a cast such as that to regclass finds nothing, its value is bad. */
	if (function < FirstGenbkiObjectId && is_unaudited_type(form->prorettype))
		*(int *) risks |= JSONL_UNAUDITED;
	else if (function >= FirstGenbkiObjectId ||
			 form->prolang != INTERNALlanguageId ||
			 form->provolatile != PROVOLATILE_IMMUTABLE)
		*(int *) risks |= JSONL_UNAUDITED | JSONL_MAY_BE_BROKEN;
	if (form->proparallel != PROPARALLEL_SAFE)
		*(int *) risks |= JSONL_PARALLEL_UNSAFE;
	ReleaseSysCache(tuple);
	return false;
}

/* Whether check_functions_in_node() sees all the code that it runs. */
static bool
shows_its_code(const Node *node)
{
	switch (nodeTag(node))
	{
		case T_ArrayCoerceExpr:
		case T_ArrayExpr:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CaseWhen:
		case T_CoalesceExpr:
		case T_CoerceToDomainValue:
		case T_CollateExpr:
		case T_Const:
		case T_DistinctExpr:
		case T_FieldSelect:
		case T_FuncExpr:
		case T_List:
		case T_NullIfExpr:
		case T_NullTest:
		case T_OpExpr:
		case T_RelabelType:
		case T_RowCompareExpr:
		case T_RowExpr:
		case T_SQLValueFunction:
		case T_ScalarArrayOpExpr:
		case T_Var:
			return true;
		case T_CoerceViaIO:
			/* The input function of an array or a row calls its parts'. */
			return exprType(node) < FirstGenbkiObjectId ||
				   type_is_enum(exprType(node)) ||
				   (get_typtype(exprType(node)) == TYPTYPE_BASE &&
					!type_is_array(exprType(node)));
		case T_MinMaxExpr:
			return exprType(node) < FirstGenbkiObjectId;
		case T_SubscriptingRef:
			return ((const SubscriptingRef *) node)->refcontainertype <
					   FirstGenbkiObjectId ||
				   type_is_array(
					   ((const SubscriptingRef *) node)->refcontainertype);
		default:
			return false;
	}
}

static bool
add_node_risks(Node *node, void *risks)
{
	if (!node)
		return false;
	check_functions_in_node(node, add_function_risks, risks);
	if (!shows_its_code(node))
		*(int *) risks |=
			JSONL_UNAUDITED | JSONL_PARALLEL_UNSAFE | JSONL_MAY_BE_BROKEN;
	return expression_tree_walker(node, add_node_risks, risks);
}

int
jsonl_expression_risks(Expr *expression)
{
	int risks = 0;

	add_node_risks((Node *) expression, &risks);
	return risks;
}
