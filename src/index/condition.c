/*
 * condition.c
 *	  Finds the parts of WHERE clauses that summaries can speak to.
 *
 * A condition holds wherever its clause does, and may hold elsewhere too.  It
 * is made in the current memory context.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "index/condition.h"

typedef struct Analysis
{
	const JsonlDefinition *definition;
	PlanState *node;
	bool is_first;
} Analysis;

static const JsonlFacet *
facet_of(const Analysis *analysis, Expr *expression, Oid collation)
{
	while (IsA(expression, RelabelType))
		expression = ((RelabelType *) expression)->arg;
	if (!IsA(expression, Var) || ((Var *) expression)->varattno <= 0)
		return NULL;
	return jsonl_find_facet(analysis->definition,
							((Var *) expression)->varattno - 1, collation);
}

static JsonlCondition *
make_condition(JsonlCondition fields)
{
	return memcpy(palloc(sizeof(fields)), &fields, sizeof(fields));
}

static JsonlCondition *
with_operand(const Analysis *analysis, JsonlCondition fields, Expr *operand)
{
	if (!fields.facet || contain_var_clause((Node *) operand) ||
		contain_volatile_functions((Node *) operand) ||
		contain_subplans((Node *) operand) ||
		(!analysis->node && !IsA(operand, Const)))
		return NULL;
	fields.operand = operand;
	fields.is_first = analysis->is_first;
	fields.state = ExecInitExpr(operand, analysis->node);
	return make_condition(fields);
}

/* Under any deterministic collation, equal text has equal bytes. */
static Oid
collation_for_equality(Oid collation)
{
	return OidIsValid(collation) && get_collation_isdeterministic(collation) ?
			   C_COLLATION_OID :
			   collation;
}

static JsonlCondition *
from_prefix(const Analysis *analysis, Oid function, List *arguments,
			Oid collation)
{
	const JsonlFacet *facet;

	if ((function != F_TEXTLIKE && function != F_STARTS_WITH) ||
		collation_for_equality(collation) != C_COLLATION_OID)
		return NULL;
	facet = facet_of(analysis, linitial(arguments), C_COLLATION_OID);
	if (!facet || !facet->is_bytewise)
		return NULL;
	return with_operand(
		analysis,
		(JsonlCondition){function == F_TEXTLIKE ? JSONL_IS_LIKE :
												  JSONL_STARTS_WITH,
						 .facet = facet, .operand_type = TEXTOID},
		lsecond(arguments));
}

/* "side" is the argument that may be a column. */
static JsonlCondition *
from_comparison(const Analysis *analysis, const OpExpr *call, int side,
				bool is_list)
{
	Expr *column = list_nth(call->args, side);
	const JsonlFacet *facet = facet_of(analysis, column, InvalidOid);
	JsonlCondition fields = {JSONL_COMPARES, .is_list = is_list};
	Oid collation = call->inputcollid;
	Oid family;
	Oid types[2];

	if (!facet || call->opno >= FirstGenbkiObjectId)
		return NULL;
	family = facet->type->btree_opf;
	op_input_types(call->opno, &types[0], &types[1]);
	fields.operand_type = types[1 - side];
	fields.strategy = get_op_opfamily_strategy(call->opno, family);
	if (get_op_opfamily_strategy(get_negator(call->opno), family) ==
		BTEqualStrategyNumber)
		fields.kind = JSONL_DIFFERS;
	else if (fields.strategy == InvalidStrategy)
		return NULL;
	if (types[side] != facet->type->btree_opintype ||
		(is_list && fields.strategy != BTEqualStrategyNumber) ||
		OidIsValid(facet->collation) != OidIsValid(collation))
		return NULL;

	if (facet->is_bytewise && (fields.kind == JSONL_DIFFERS ||
							   fields.strategy == BTEqualStrategyNumber))
		collation = collation_for_equality(collation);
	if (side == 1)
		fields.strategy = BTCommuteStrategyNumber(fields.strategy);
	fields.facet = facet_of(analysis, column, collation);
	fmgr_info(get_opfamily_proc(family, types[side], fields.operand_type,
								BTORDER_PROC),
			  &fields.order);
	return with_operand(analysis, fields, list_nth(call->args, 1 - side));
}

static JsonlCondition *
from_operator(const Analysis *analysis, const OpExpr *call)
{
	JsonlCondition *condition;

	if (list_length(call->args) != 2)
		return NULL;
	condition = from_prefix(analysis, get_opcode(call->opno), call->args,
							call->inputcollid);
	for (int side = 0; side < 2 && !condition; side++)
		condition = from_comparison(analysis, call, side, false);
	return condition;
}

static JsonlCondition *
from_boolean(const Analysis *analysis, Expr *column, bool value)
{
	JsonlCondition fields = {
		JSONL_COMPARES, .facet = facet_of(analysis, column, InvalidOid),
		.strategy = BTEqualStrategyNumber, .operand_type = BOOLOID};

	fmgr_info(F_BTBOOLCMP, &fields.order);
	return with_operand(analysis, fields,
						(Expr *) makeBoolConst(value, false));
}

static JsonlCondition *
from_test(const Analysis *analysis, Expr *clause)
{
	const ScalarArrayOpExpr *list = (ScalarArrayOpExpr *) clause;
	const BooleanTest *truth = (BooleanTest *) clause;
	const NullTest *null = (NullTest *) clause;
	const FuncExpr *call = (FuncExpr *) clause;
	const JsonlFacet *facet;

	if (IsA(clause, OpExpr))
		return from_operator(analysis, (OpExpr *) clause);
	if (IsA(clause, FuncExpr))
		return from_prefix(analysis, call->funcid, call->args,
						   call->inputcollid);
	if (IsA(clause, ScalarArrayOpExpr) && list->useOr)
		return from_comparison(analysis,
							   &(OpExpr){.opno = list->opno,
										 .inputcollid = list->inputcollid,
										 .args = list->args},
							   0, true);
	if (IsA(clause, BooleanTest) &&
		(truth->booltesttype == IS_TRUE || truth->booltesttype == IS_FALSE))
		return from_boolean(analysis, truth->arg,
							truth->booltesttype == IS_TRUE);
	if (is_notclause(clause))
		return from_boolean(analysis, get_notclausearg(clause), false);
	if (!IsA(clause, NullTest))
		return from_boolean(analysis, clause, true);
	facet = facet_of(analysis, null->arg, InvalidOid);
	return facet ?
			   make_condition((JsonlCondition){null->nulltesttype == IS_NULL ?
												   JSONL_HAS_NULL :
												   JSONL_HAS_VALUE,
											   .facet = facet}) :
			   NULL;
}

static JsonlCondition *
from_parts(Analysis *analysis, JsonlConditionKind kind, List *clauses)
{
	List *parts = NIL;
	ListCell *cell;

	check_stack_depth();
	foreach(cell, clauses)
	{
		Expr *clause = lfirst(cell);
		JsonlCondition *part =
			is_andclause(clause) || is_orclause(clause) ?
				from_parts(analysis,
						   is_orclause(clause) ? JSONL_ANY_PART :
												 JSONL_ALL_PARTS,
						   ((BoolExpr *) clause)->args) :
				from_test(analysis, clause);

		analysis->is_first = false;
		if (part)
			parts = lappend(parts, part);
		else if (kind == JSONL_ANY_PART)
			return NULL;
	}
	return parts != NIL ? make_condition((JsonlCondition){kind, parts}) : NULL;
}

JsonlCondition *
jsonl_condition_for(List *clauses, const JsonlDefinition *definition,
					PlanState *node)
{
	return from_parts(&(Analysis){definition, node, true}, JSONL_ALL_PARTS,
					  clauses);
}
