/*
 * put_json.c
 *	  Writes json and jsonb values as their output functions do, on one line.
 *
 * Scratch memory is left in the current context.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/jsonb.h"

#include "base/compat.h"
#include "write/output.h"

static void
replace_with_spaces(char *at, const char *end, char unwanted)
{
	while ((at = memchr(at, unwanted, end - at)))
		*at = ' ';
}

/* A raw line break in valid JSON can only be space between tokens. */
void
jsonl_put_json(JsonlOutput *out, Datum value)
{
	text *json = DatumGetTextPP(value);
	size_t length = VARSIZE_ANY_EXHDR(json);
	char *copy = jsonl_output_reserve(out, length);

	jsonl_put_bytes(out, VARDATA_ANY(json), length);
	replace_with_spaces(copy, copy + length, '\n');
	replace_with_spaces(copy, copy + length, '\r');
}

static void put_container(JsonlOutput *out, JsonbContainer *container);

static void
put_member(JsonlOutput *out, const JsonbValue *member)
{
	if (member->type == jbvString)
		jsonl_put_string(out, member->val.string.val, member->val.string.len);
	else if (member->type == jbvNumeric)
		jsonl_put_numeric(out, NumericGetDatum(member->val.numeric));
	else if (member->type == jbvBool)
		jsonl_put_bool(out, BoolGetDatum(member->val.boolean));
	else if (member->type == jbvBinary)
		put_container(out, member->val.binary.data);
	else
		jsonl_put_word(out, "null");
}

static void
put_container(JsonlOutput *out, JsonbContainer *container)
{
	const char *brackets = JsonContainerIsObject(container) ? "{}" : "[]";
	JsonbIterator *iterator = JsonbIteratorInit(container);
	JsonbIteratorToken token;
	JsonbValue member;
	bool is_first = true;

	check_stack_depth();
	jsonl_put_char(out, brackets[0]);
	while ((token = JsonbIteratorNext(&iterator, &member, true)) != WJB_DONE)
	{
		if (token != WJB_KEY && token != WJB_VALUE && token != WJB_ELEM)
			continue;
		if (!is_first)
			jsonl_put_bytes(out, token == WJB_VALUE ? ": " : ", ", 2);
		put_member(out, &member);
		is_first = false;
	}
	jsonl_put_char(out, brackets[1]);
}

void
jsonl_put_jsonb(JsonlOutput *out, Datum value)
{
	JsonbContainer *root = &DatumGetJsonbP(value)->root;
	JsonbValue scalar;

	if (JsonbExtractScalar(root, &scalar))
		put_member(out, &scalar);
	else
		put_container(out, root);
}
