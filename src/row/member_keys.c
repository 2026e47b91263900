/*
 * member_keys.c
 *	  Recognises the expressions that take a member of jsonb by constant keys.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "row/member_keys.h"

List *
jsonl_constant_keys(const Node *node)
{
	const Const *constant = (Const *) node;
	List *keys = NIL;
	Datum *values;
	bool *nulls;
	int count;

	if (!node || !IsA(node, Const) || constant->constisnull)
		return NIL;
	if (constant->consttype == TEXTOID)
		return list_make1(TextDatumGetCString(constant->constvalue));
	if (constant->consttype != TEXTARRAYOID)
		return NIL;
	deconstruct_array(DatumGetArrayTypeP(constant->constvalue), TEXTOID, -1,
					  false, TYPALIGN_INT, &values, &nulls, &count);
	for (int i = 0; i < count; i++)
	{
		if (nulls[i])
			return NIL;
		keys = lappend(keys, TextDatumGetCString(values[i]));
	}
	return keys;
}

Oid
jsonl_called_function(Node *node, List **arguments)
{
	*arguments = IsA(node, OpExpr)	 ? ((OpExpr *) node)->args :
				 IsA(node, FuncExpr) ? ((FuncExpr *) node)->args :
									   NIL;
	return IsA(node, OpExpr)   ? ((OpExpr *) node)->opfuncid :
		   IsA(node, FuncExpr) ? ((FuncExpr *) node)->funcid :
								 InvalidOid;
}

Oid
jsonl_binary_function(Node *node, Node **left, Node **right)
{
	List *arguments;
	Oid function = jsonl_called_function(node, &arguments);

	if (list_length(arguments) != 2)
		return InvalidOid;
	*left = linitial(arguments);
	*right = lsecond(arguments);
	return function;
}

/* If the node takes a part of *whole by constant keys, those. */
static List *
keys_followed(Node *node, Node **whole)
{
	Node *keys = NULL;
	List *steps = NIL;
	ListCell *cell;

	if (IsA(node, SubscriptingRef))
	{
		SubscriptingRef *reference = (SubscriptingRef *) node;

		if (reference->refcontainertype != JSONBOID || reference->refassgnexpr)
			return NIL;
		*whole = (Node *) reference->refexpr;
		foreach(cell, reference->refupperindexpr)
		{
			List *key = jsonl_constant_keys(lfirst(cell));

			if (key == NIL)
				return NIL;
			steps = list_concat(steps, key);
		}
		return steps;
	}
	switch (jsonl_binary_function(node, whole, &keys))
	{
		case F_JSONB_OBJECT_FIELD:
		case F_JSONB_OBJECT_FIELD_TEXT:
		case F_JSONB_EXTRACT_PATH:
		case F_JSONB_EXTRACT_PATH_TEXT:
			return jsonl_constant_keys(keys);
		default:
			return NIL;
	}
}

Var *
jsonl_member_keys(Node *node, List **keys)
{
	*keys = NIL;
	while (!IsA(node, Var))
	{
		List *steps = keys_followed(node, &node);

		if (steps == NIL)
			return NULL;
		*keys = list_concat(steps, *keys);
	}
	return (Var *) node;
}
