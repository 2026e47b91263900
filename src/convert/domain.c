/*
 * domain.c
 *	  Checks a domain's constraints without raising when one fails.
 *
 * The constraints live with the converter.  Each is compiled at its first use,
 * as that needs the right to run its functions, which planning must not.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/typcache.h"

#include "convert/converter.h"
#include "convert/guard.h"

typedef struct JsonlDomain
{
	DomainConstraintRef constraints;
	ExprState **checks; /* one for each constraint */
	ExprContext *context;
	int risks;
	const char *name;
} JsonlDomain;

void
jsonl_prepare_domain(JsonlConverter *converter)
{
	JsonlDomain *domain = palloc0(sizeof(JsonlDomain));
	ListCell *cell;

	InitDomainConstraintRef(converter->type, &domain->constraints,
							CurrentMemoryContext, false);
	domain->checks = palloc0(list_length(domain->constraints.constraints) *
							 sizeof(ExprState *));
	foreach(cell, domain->constraints.constraints)
		domain->risks |= jsonl_expression_risks(
			lfirst_node(DomainConstraintState, cell)->check_expr);
	domain->context = CreateStandaloneExprContext();
	domain->name = format_type_be(converter->type);
	converter->risks |= domain->risks;
	converter->domain = domain;
}

static ExprState *
compiled_check(const JsonlConverter *converter, int number, Expr *check)
{
	ExprState **compiled = &converter->domain->checks[number];

	if (!*compiled)
	{
		MemoryContext caller = MemoryContextSwitchTo(converter->context);

		*compiled = ExecInitExpr(check, NULL);
		MemoryContextSwitchTo(caller);
	}
	return *compiled;
}

bool
jsonl_check_domain(JsonlConversion *conversion, JsonlConverter *converter,
				   Datum value, bool isnull)
{
	JsonlDomain *domain = converter->domain;
	ListCell *cell;

	foreach(cell, domain->constraints.constraints)
	{
		DomainConstraintState *constraint = lfirst(cell);
		Datum holds = BoolGetDatum(!isnull);
		bool is_unknown = false;

		domain->context->domainValue_datum = value;
		domain->context->domainValue_isNull = isnull;
		if (constraint->constrainttype == DOM_CONSTRAINT_CHECK &&
			!jsonl_guard_expression(
				conversion, domain->risks,
				compiled_check(converter, foreach_current_index(cell),
							   constraint->check_expr),
				domain->context, &holds, &is_unknown,
				"a constraint of its domain raised an error"))
			return false;
		if (is_unknown || DatumGetBool(holds))
			continue;

		if (constraint->constrainttype == DOM_CONSTRAINT_NOTNULL)
			return jsonl_set_problem(
				&conversion->problem, ERRCODE_NULL_VALUE_NOT_ALLOWED,
				psprintf("domain %s does not allow null values", domain->name),
				NULL);
		return jsonl_set_problem(
			&conversion->problem, ERRCODE_DATA_EXCEPTION,
			psprintf("violates check constraint \"%s\" of domain %s",
					 constraint->name, domain->name),
			NULL);
	}
	return true;
}
