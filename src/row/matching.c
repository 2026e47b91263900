/*
 * matching.c
 *	  Spares LIKE, ILIKE and regular expressions the texts that cannot match.
 *
 * Most patterns require one of a few literals, which are far quicker to look
 * for.  Literals are ASCII, and whatever we do not understand in a pattern
 * gives none.  PostgreSQL's matcher judges the texts that have one.
 */
#include "postgres.h"

#include <ctype.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "json/variant.h"
#include "row/matching.h"

#define MOST_LITERALS 8

typedef struct Syntax
{
	Oid function;
	Oid negator;
	bool is_regex;
	bool ignores_case;
} Syntax;

static const Syntax syntaxes[] = {
	{F_TEXTLIKE, F_TEXTNLIKE, false, false},
	{F_TEXTICLIKE, F_TEXTICNLIKE, false, true},
	{F_TEXTREGEXEQ, F_TEXTREGEXNE, true, false},
	{F_TEXTICREGEXEQ, F_TEXTICREGEXNE, true, true},
};

typedef struct Matcher
{
	FmgrInfo *judge;
	bool has_judged; /* so the pattern is not faulty */
	bool is_negated;
	bool ignores_case;
	bool has_i_or_k; /* in a literal */
	bool is_exact;	 /* having the literal is all that it takes */
	List *literals;	 /* StringInfos, of which a match has at least one */
} Matcher;

static int
shortest(const List *literals)
{
	int length = literals == NIL ? 0 : INT_MAX;
	ListCell *cell;

	foreach(cell, literals)
		length = Min(length, ((StringInfo) lfirst(cell))->len);
	return length;
}

static List *
better_of(List *best, List *other)
{
	return shortest(other) > shortest(best) &&
				   list_length(other) <= MOST_LITERALS ?
			   other :
			   best;
}

static List *
end_run(List *best, StringInfo *run)
{
	best = better_of(best, list_make1(*run));
	*run = makeStringInfo();
	return best;
}

static List *
literals_of_like(const char *pattern, bool *is_exact)
{
	StringInfo run = makeStringInfo();
	List *best = NIL;
	size_t length = strlen(pattern);

	for (const char *at = pattern; *at; at++)
	{
		bool is_escaped = *at == '\\';

		if (is_escaped && !*++at)
			return NIL;
		if (IS_HIGHBIT_SET(*at) || (!is_escaped && strchr("%_", *at)))
			best = end_run(best, &run);
		else
			appendStringInfoChar(run, *at);
	}
	best = end_run(best, &run);
	*is_exact = best != NIL && pattern[0] == '%' &&
				pattern[length - 1] == '%' && !strchr(pattern, '\\') &&
				(size_t) shortest(best) == length - 2;
	return best;
}

/* Past a bracket expression, or NULL if it is not a plain one. */
static const char *
bracket_end(const char *at)
{
	at += at[1] == '^' ? 2 : 1;
	at += *at == ']';
	for (; *at != ']'; at++)
	{
		if (*at == '\0' || *at == '[' ||
			(*at == '\\' && (!*++at || *at == 'c')))
			return NULL;
	}
	return at + 1;
}

/* Past an atom that is no group, or NULL.  Sets *literal if it is one. */
static const char *
atom_end(const char *at, char *literal)
{
	if (*at == '[')
		return bracket_end(at);
	if (*at != '\\')
	{
		if (!IS_HIGHBIT_SET(*at) && !strchr(".^$", *at))
			*literal = *at;
		return strchr("*+?{", *at) ? NULL : at + 1;
	}
	if (at[1] == '\0' || IS_HIGHBIT_SET(at[1]))
		return NULL;
	if (isalnum((unsigned char) at[1]))
		return strchr("dDsSwWmMyYAZnrt", at[1]) ? at + 2 : NULL;
	*literal = at[1];
	return at + 2;
}

/*
 * Reads branches, up to a closing parenthesis or the end.  *at becomes NULL at
 * anything unusual, such as options or look-ahead.
 */
static List *
literals_of_regex(const char **at)
{
	StringInfo run = makeStringInfo();
	List *best = NIL;
	List *others;

	check_stack_depth();
	while (*at && **at && !strchr("|)", **at))
	{
		List *group = NIL;
		char literal = '\0';
		bool is_required;

		if (**at == '(')
		{
			*at += strncmp(*at, "(?:", 3) == 0 ? 3 : 1;
			group = literals_of_regex(at);
			*at = *at && **at == ')' ? *at + 1 : NULL;
		}
		else
			*at = atom_end(*at, &literal);
		if (!*at)
			return NIL;

		is_required = !**at || !strchr("*?{", **at);
		if (is_required && literal)
			appendStringInfoChar(run, literal);
		if (is_required)
			best = better_of(best, group);
		if (!is_required || !literal || **at == '+')
			best = end_run(best, &run);
		if (**at == '{')
			*at = (*at)[1 + strspn(*at + 1, "0123456789,")] == '}' ?
					  strchr(*at, '}') + 1 :
					  NULL;
		if (*at)
			*at += strspn(*at, "*+?");
	}
	best = end_run(best, &run);
	if (!*at || **at != '|')
		return best;
	++*at;
	others = literals_of_regex(at);
	return best != NIL && others != NIL ? list_concat(best, others) : NIL;
}

/* Of all other characters, only these two have an ASCII one as lower case. */
static bool
has_odd_capital(JsonlText text)
{
	static const JsonlText dotted_i = {"\xC4\xB0", 2};
	static const JsonlText kelvin = {"\xE2\x84\xAA", 3};

	return jsonl_variant->contains(text, dotted_i, false) ||
		   jsonl_variant->contains(text, kelvin, false);
}

static inline bool
has_literal(const Matcher *matcher, JsonlText bytes)
{
	ListCell *cell;

	foreach(cell, matcher->literals)
	{
		StringInfo literal = lfirst(cell);

		if (jsonl_variant->contains(bytes,
									(JsonlText){literal->data, literal->len},
									matcher->ignores_case))
			return true;
	}
	return false;
}

static Datum
match(PG_FUNCTION_ARGS)
{
	Matcher *matcher = fcinfo->flinfo->fn_extra;
	const text *subject = PG_GETARG_TEXT_PP(0);
	JsonlText bytes = {VARDATA_ANY(subject), VARSIZE_ANY_EXHDR(subject)};
	bool is_found = has_literal(matcher, bytes);
	Datum result;

	if (matcher->has_judged &&
		(is_found ? matcher->is_exact :
					!(matcher->has_i_or_k && has_odd_capital(bytes))))
		PG_RETURN_BOOL(is_found != matcher->is_negated);

	result = FunctionCall2Coll(matcher->judge, PG_GET_COLLATION(),
							   PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
	matcher->has_judged = true;
	return result;
}

bool
jsonl_is_never_escaped(JsonlText literal)
{
	for (size_t i = 0; i < literal.length; i++)
	{
		if ((unsigned char) literal.start[i] < ' ' ||
			strchr("\"\\/", literal.start[i]))
			return false;
	}
	return true;
}

bool
jsonl_cannot_match(FunctionCallInfo call, JsonlText written, bool *result)
{
	const Matcher *matcher = call->flinfo->fn_extra;

	Assert(call->flinfo->fn_addr == match);
	*result = matcher->is_negated;
	return matcher->has_judged && !has_literal(matcher, written) &&
		   !(matcher->has_i_or_k && has_odd_capital(written));
}

/* Whether ASCII's letters pair up as usual, which in Turkish they do not. */
static bool
has_plain_case(const Syntax *syntax, Oid collation)
{
	return GetDatabaseEncoding() == PG_UTF8 &&
		   DatumGetBool(OidFunctionCall2Coll(syntax->function, collation,
											 CStringGetTextDatum("I"),
											 CStringGetTextDatum("i")));
}

static bool
wrap_matcher(FunctionCallInfo call, const Syntax *syntax)
{
	const char *pattern = TextDatumGetCString(call->args[1].value);
	Matcher *matcher = palloc0(sizeof(Matcher));
	bool is_never_escaped = true;
	ListCell *cell;

	matcher->literals = syntax->is_regex ?
							literals_of_regex(&pattern) :
							literals_of_like(pattern, &matcher->is_exact);
	if (matcher->literals == NIL ||
		list_length(matcher->literals) > MOST_LITERALS ||
		(syntax->is_regex && (!pattern || *pattern)))
		return false;
	matcher->judge = call->flinfo;
	matcher->is_negated = call->flinfo->fn_oid == syntax->negator;
	matcher->ignores_case = syntax->ignores_case;
	foreach(cell, matcher->literals)
	{
		StringInfo literal = lfirst(cell);

		matcher->has_i_or_k |=
			syntax->ignores_case && strpbrk(literal->data, "iIkK");
		is_never_escaped &=
			jsonl_is_never_escaped((JsonlText){literal->data, literal->len});
	}

	call->flinfo = palloc0(sizeof(FmgrInfo));
	call->flinfo->fn_addr = match;
	call->flinfo->fn_extra = matcher;
	return is_never_escaped;
}

static const Syntax *
syntax_of(Oid function)
{
	for (size_t i = 0; i < lengthof(syntaxes); i++)
	{
		if (function == syntaxes[i].function ||
			function == syntaxes[i].negator)
			return &syntaxes[i];
	}
	return NULL;
}

bool
jsonl_is_matcher(Oid function)
{
	return syntax_of(function) != NULL;
}

bool
jsonl_spare_matcher(FunctionCallInfo call)
{
	const Syntax *syntax = syntax_of(call->flinfo->fn_oid);

	return syntax && OidIsValid(call->fncollation) &&
		   get_collation_isdeterministic(call->fncollation) &&
		   (!syntax->ignores_case ||
			has_plain_case(syntax, call->fncollation)) &&
		   wrap_matcher(call, syntax);
}
