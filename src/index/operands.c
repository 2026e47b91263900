/*
 * operands.c
 *	  Evaluates a condition's operands before any row has been read.
 *
 * A scan might never have needed one, as in "n > 0 AND m = 10 / $1", so an
 * error here must not get out.  Values are in the current memory context.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/transam.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "base/elements.h"
#include "convert/guard.h"
#include "index/condition.h"

/* No zone has ever moved its clocks by more than a day. */
#define NEAR_TRANSITION ((pg_time_t) 2 * SECS_PER_DAY)

typedef struct Order
{
	FmgrInfo function;
	Oid collation;
} Order;

/* An initplan's resources would not outlast a subtransaction. */
static bool
has_pending_plan(Node *node, void *context)
{
	if (node && IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		return ((ExprContext *) context)
				   ->ecxt_param_exec_vals[((Param *) node)->paramid]
				   .execPlan != NULL;
	return node && expression_tree_walker(node, has_pending_plan, context);
}

static bool
is_unknown_function(Oid function, void *unused)
{
	Oid type = get_func_rettype(function);

	return function >= FirstGenbkiObjectId || type == BOOLOID ||
		   !(jsonl_has_order_key(type) || type == INTERVALOID);
}

/* False for parameters, and for PostgreSQL's work on numbers and times. */
static bool
may_leave_state(Node *node, void *unused)
{
	if (!node)
		return false;
	switch (nodeTag(node))
	{
		case T_ArrayExpr:
		case T_Const:
		case T_FuncExpr:
		case T_List:
		case T_OpExpr:
		case T_Param:
		case T_RelabelType:
		case T_SQLValueFunction:
			return check_functions_in_node(node, is_unknown_function, NULL) ||
				   expression_tree_walker(node, may_leave_state, NULL);
		default:
			return true;
	}
}

static int
compare_values(const void *left, const void *right, void *argument)
{
	Order *order = argument;

	return DatumGetInt32(FunctionCall2Coll(&order->function, order->collation,
										   *(const Datum *) left,
										   *(const Datum *) right));
}

static void
set_list(JsonlCondition *condition, ArrayType *array)
{
	Order order = {.collation = condition->facet->collation};

	condition->count = jsonl_known_elements(array, &condition->values);
	fmgr_info(get_opfamily_proc(condition->facet->type->btree_opf,
								condition->operand_type,
								condition->operand_type, BTORDER_PROC),
			  &order.function);
	qsort_arg(condition->values, condition->count, sizeof(Datum),
			  compare_values, &order);
}

/* What all text that is like the pattern starts with. */
static Datum
prefix_of(Datum pattern)
{
	char *prefix = TextDatumGetCString(pattern);
	int length = 0;

	for (const char *at = prefix; *at && *at != '%' && *at != '_'; at++)
	{
		if (*at == '\\' && !*++at)
			break;
		prefix[length++] = *at;
	}
	return PointerGetDatum(cstring_to_text_with_len(prefix, length));
}

static void
set_value(JsonlCondition *condition, Datum value)
{
	int16 length;
	bool by_value;

	get_typlenbyval(exprType((Node *) condition->operand), &length, &by_value);
	condition->values = palloc(sizeof(Datum));
	condition->count = 1;
	if (condition->kind == JSONL_IS_LIKE)
		*condition->values = prefix_of(value);
	else if (length == -1)
		*condition->values = PointerGetDatum(PG_DETOAST_DATUM_COPY(value));
	else
		*condition->values = datumCopy(value, by_value, length);
}

/*
 * Local times do not keep their order as instants where the clocks change, so
 * their bounds say nothing about an instant near there.
 */
static bool
keeps_order(const JsonlCondition *condition)
{
	Oid type = condition->facet->type->type_id;
	pg_time_t time;
	pg_time_t next;
	long offset;
	int is_dst;
	int found;

	if (type == condition->operand_type || condition->count == 0 ||
		(type != TIMESTAMPTZOID &&
		 condition->operand_type != TIMESTAMPTZOID) ||
		pg_get_timezone_offset(session_timezone, &offset))
		return true;
	if (condition->is_list || type == TIMESTAMPTZOID)
		return !condition->is_list;
	time = timestamptz_to_time_t(DatumGetTimestampTz(*condition->values)) -
		   NEAR_TRANSITION;
	found = pg_next_dst_boundary(&time, &offset, &is_dst, &next, &offset,
								 &is_dst, session_timezone);
	return found == 0 || (found > 0 && next > time + 2 * NEAR_TRANSITION);
}

static void
set_hashes(JsonlCondition *condition)
{
	const JsonlFacet *facet = condition->facet;
	Oid type = condition->operand_type;

	if (!facet->is_hashed || condition->kind != JSONL_COMPARES ||
		condition->strategy != BTEqualStrategyNumber ||
		(type != facet->type->btree_opintype && !jsonl_is_integer_type(type)))
		return;
	condition->hashes = palloc(condition->count * sizeof(uint64));
	for (int i = 0; i < condition->count; i++)
		condition->hashes[i] =
			jsonl_bloom_hash(type, facet->type->typlen, condition->values[i]);
}

/* False if it has raised. */
static bool
evaluate(JsonlCondition *condition, ExprContext *context)
{
	Node *operand = (Node *) condition->operand;
	JsonlConversion conversion = {.must_recover = true};
	int risks =
		may_leave_state(operand, NULL) ?
			jsonl_expression_risks(condition->operand) & JSONL_UNAUDITED :
			0;
	bool can_recover = !has_pending_plan(operand, context) &&
					   (risks == 0 || JSONL_HAS_PARALLEL_SUBTRANSACTIONS ||
						!IsInParallelMode());
	Datum value;
	bool isnull;

	condition->is_known = false;
	condition->count = 0;
	condition->hashes = NULL;
	if (!can_recover && !condition->is_first)
		return true;
	if (!can_recover)
		value = ExecEvalExpr(condition->state, context, &isnull);
	else if (!jsonl_guard_expression(&conversion, risks, condition->state,
									 context, &value, &isnull, ""))
		return false;

	if (!isnull && condition->is_list)
		set_list(condition, DatumGetArrayTypePCopy(value));
	else if (!isnull)
		set_value(condition, value);
	set_hashes(condition);
	condition->is_known = keeps_order(condition);
	return true;
}

bool
jsonl_evaluate_operands(JsonlCondition *condition, ExprContext *context)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, condition->parts)
	{
		if (!jsonl_evaluate_operands(lfirst(cell), context))
			return false;
	}
	return !condition->operand || evaluate(condition, context);
}
