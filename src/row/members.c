/*
 * members.c
 *	  Reads and tests the members of jsonb values that are not built.
 *
 * Like a shortcut, this gives what the operators would, or declines.  Texts
 * are in the reader's arena.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"

#include "convert/shortcuts.h"
#include "json/tokens.h"
#include "row/filter.h"
#include "row/member_keys.h"
#include "row/members.h"
#include "row/narrow.h"

/* Whether each value has just one spelling of which this is true. */
static inline bool
is_plain(JsonlText json)
{
	JsonlKind kind = jsonl_kind_of(json.start);
	int64_t integer;

	if (kind == JSONL_STRING)
		return !jsonl_has_escape(json.start, json.length);
	if (kind == JSONL_NUMBER)
		return jsonl_read_plain_integer(json, &integer) &&
			   (integer != 0 || json.length == 1);
	return kind == JSONL_BOOLEAN || kind == JSONL_NULL;
}

/* False unless the part is one plain scalar, under one key at each level. */
static bool
find_wanted(JsonlMember *member, JsonbContainer *part)
{
	JsonbIterator *items = JsonbIteratorInit(part);
	JsonbValue item;
	char *json;
	char *padded;

	check_stack_depth();
	if (!JsonContainerIsObject(part) || JsonContainerSize(part) != 1)
		return false;
	JsonbIteratorNext(&items, &item, true);
	JsonbIteratorNext(&items, &item, true);
	member->keys = lappend(member->keys,
						   pnstrdup(item.val.string.val, item.val.string.len));
	JsonbIteratorNext(&items, &item, true);
	if (item.type == jbvBinary)
		return find_wanted(member, item.val.binary.data);
	json = JsonbToCString(NULL, &JsonbValueToJsonb(&item)->root, 0);
	padded = palloc0(strlen(json) + (size_t) 2 * JSONL_PADDING);
	member->wanted = (JsonlText){
		memcpy(padded + JSONL_PADDING, json, strlen(json) + 1), strlen(json)};
	return is_plain(member->wanted);
}

static Var *
tested_column(Oid function, Node *left, Node *right, JsonlMember *member)
{
	Var *column = jsonl_member_keys(left, &member->keys);

	member->is_test = true;
	if (!column || !IsA(right, Const) || ((Const *) right)->constisnull)
		return NULL;
	if (function == F_JSONB_EXISTS)
		member->keys = list_concat(member->keys, jsonl_constant_keys(right));
	else if (!find_wanted(
				 member, &DatumGetJsonbP(((Const *) right)->constvalue)->root))
		return NULL;
	return column;
}

Var *
jsonl_member_column(Node *expression, JsonlMember *member)
{
	const FuncExpr *call = (FuncExpr *) expression;
	Node *left = NULL;
	Node *right = NULL;
	Oid function = jsonl_binary_function(expression, &left, &right);
	Node *part = expression;
	Var *column;

	*member = (JsonlMember){0};
	if (function == F_JSONB_EXISTS || function == F_JSONB_CONTAINS)
		column = tested_column(function, left, right, member);
	else
	{
		if (IsA(expression, CoerceViaIO) &&
			exprType((Node *) ((CoerceViaIO *) expression)->arg) == TEXTOID)
			part = (Node *) ((CoerceViaIO *) expression)->arg;
		else if (IsA(expression, FuncExpr) &&
				 (call->funcid == F_INT4_JSONB ||
				  call->funcid == F_INT8_JSONB ||
				  call->funcid == F_FLOAT8_JSONB ||
				  call->funcid == F_BOOL_JSONB))
			part = linitial(call->args);
		column = jsonl_member_keys(part, &member->keys);
	}
	if (!column || member->keys == NIL)
		return NULL;
	member->type = exprType(expression);
	member->is_cast = part != expression;
	if (member->type == TIMESTAMPTZOID)
		member->converter = jsonl_converter_create(TIMESTAMPTZOID, -1, NULL);
	return member->type == TEXTOID || member->type == BOOLOID ||
				   member->type == FLOAT8OID || member->converter ||
				   jsonl_is_integer_type(member->type) ?
			   column :
			   NULL;
}

/* jsonb respells other numbers, and loses the sign of zero. */
static inline bool
read_scalar(JsonlConversion *conversion, Oid type, JsonlText json,
			Datum *value)
{
	bool is_boolean = *json.start == 't' || *json.start == 'f';
	int64_t integer;
	double real;

	if (type == TEXTOID && (*json.start == '"' || is_boolean ||
							(jsonl_is_digit(*json.start) &&
							 jsonl_read_plain_integer(json, &integer))))
		return (*value = PointerGetDatum(jsonl_make_text(conversion, json))) !=
			   0;
	if (type == BOOLOID)
	{
		*value = BoolGetDatum(*json.start == 't');
		return is_boolean;
	}
	if (type == TEXTOID || jsonl_kind_of(json.start) != JSONL_NUMBER)
		return false;
	if (type == FLOAT8OID)
		return jsonl_read_double(json, &real) && real != 0 &&
			   (*value = Float8GetDatum(real));
	if (!jsonl_read_plain_integer(json, &integer))
		return false;
	*value = Int64GetDatum(integer);
	return jsonl_sign_extended(type, *value) == *value;
}

/* Only in an object do these operators ask just for a key. */
static inline bool
test_member(const JsonlMember *member, JsonlText json, const char *text,
			JsonlSpan parent, Datum *value)
{
	*value = BoolGetDatum(json.length > 0 &&
						  (member->wanted.length == 0 ||
						   jsonl_same_bytes(json, member->wanted)));
	if (json.length == 0)
		return parent.length > 0 && text[parent.start] == '{';
	return DatumGetBool(*value) || jsonl_is_opening(*json.start) ||
		   is_plain(json);
}

int
jsonl_read_member(const JsonlMember *member, JsonlVector vector,
				  const JsonlBatch *batch, JsonlVector results, uint16 *others)
{
	const JsonlMemberSpans found = jsonl_member_spans(vector, member->keys);
	const JsonlPath *path = found.path;
	int count = 0;

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		bool is_read = vector.nulls[row];
		bool isnull = true;

		if (!is_read && path && !vector.values[row])
		{
			const JsonlSpan *spans = found.spans + row * found.stride;
			JsonlText json = {found.text + spans[path->slot].start,
							  spans[path->slot].length};

			isnull =
				!member->is_test && (json.length == 0 || *json.start == 'n');
			if (member->is_test)
				is_read = test_member(member, json, found.text,
									  spans[path->parent->slot],
									  &results.values[row]);
			else if (json.length == 0)
				is_read = jsonl_is_absent(path, found.text, spans);
			else if (*json.start == 'n')
				is_read = member->type == TEXTOID;
			else if (member->converter)
				is_read = jsonl_timestamp_shortcut(member->converter, json,
												   &results.values[row]);
			else
				is_read = read_scalar(found.conversion, member->type, json,
									  &results.values[row]);
		}
		results.nulls[row] = isnull;
		others[count] = (uint16) row;
		count += !is_read;
	}
	return count;
}
