/*
 * narrow.c
 *	  Leaves out of a JSON value the members that a query cannot see.
 *
 * Building jsonb takes several times as long as scanning, and the scanner
 *finds members at no cost.  The operators give the same results on an object
 *made of just those, so they need not know.  All is in the context of the
 *reader.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/json.h"

#include "convert/shortcuts.h"
#include "json/tokens.h"
#include "row/filter.h"
#include "row/narrow.h"

typedef struct Part
{
	JsonlPath *path;
	const char *key;	  /* of a member */
	StringInfoData label; /* that in quotes, and a colon */
	bool is_whole;
	List *members;

	/* For the elements of an array, which are scanned again. */
	struct Part *element;
	JsonlSpan *element_spans;
} Part;

struct JsonlNarrowing
{
	const JsonlPaths *paths;
	Part *top;
	MemoryContext context;
	JsonlConversion *conversion;
	JsonlConverter *converter;
	JsonlScanner *scanner;
	const JsonlScannedLines *lines;
	StringInfoData result;
};

static Part *
make_part(JsonlPaths *paths, JsonlPath *path, const Node *seen)
{
	Part *part = palloc0(sizeof(Part));
	const List *members = jsonl_sees_all(seen) ? NIL : (List *) seen;
	ListCell *cell;

	check_stack_depth();
	part->path = path;
	part->is_whole = jsonl_sees_all(seen);
	path->is_only_narrowed |= path->members == NULL;
	jsonl_path_capture(paths, path);
	foreach(cell, members)
	{
		const DefElem *wanted = lfirst(cell);
		Part *member;

		if (strcmp(wanted->defname, JSONL_ELEMENTS) == 0)
		{
			if (list_length(members) == 1 && !jsonl_sees_all(wanted->arg))
				part->element =
					make_part(paths, jsonl_path_apart(paths), wanted->arg);
			continue;
		}
		member = make_part(paths,
						   jsonl_path_member(paths, path, wanted->defname,
											 strlen(wanted->defname)),
						   wanted->arg);
		member->key = wanted->defname;
		initStringInfo(&member->label);
		escape_json(&member->label, wanted->defname);
		appendStringInfoChar(&member->label, ':');
		part->members = lappend(part->members, member);
	}
	return part;
}

JsonlNarrowing *
jsonl_narrowing_create(JsonlPaths *paths, JsonlPath *path, const Node *seen,
					   JsonlConversion *conversion, JsonlConverter *converter)
{
	JsonlNarrowing *narrowing = palloc0(sizeof(JsonlNarrowing));

	narrowing->paths = paths;
	narrowing->conversion = conversion;
	narrowing->converter = converter;
	narrowing->top = make_part(paths, path, seen);
	narrowing->context = CurrentMemoryContext;
	initStringInfo(&narrowing->result);
	return narrowing;
}

static inline void
put(StringInfo result, const char *bytes, int length)
{
	if (unlikely(length + JSONL_PADDING >= result->maxlen - result->len))
		enlargeStringInfo(result, length + JSONL_PADDING);
	memcpy(result->data + result->len, bytes, length);
	result->len += length;
}

static void put_part(JsonlNarrowing *narrowing, Part *part,
					 const JsonlSpan *spans);

static void
put_elements(JsonlNarrowing *narrowing, Part *array, const char *opening)
{
	size_t size = narrowing->paths->slot_count * sizeof(JsonlSpan);
	const char *at = jsonl_next_token(opening + 1);

	if (!array->element_spans)
		array->element_spans = MemoryContextAlloc(narrowing->context, size);
	put(&narrowing->result, "[", 1);
	while (*at != ']')
	{
		memset(array->element_spans, 0, size);
		at = jsonl_next_token(jsonl_scanner_revisit(narrowing->scanner,
													array->element->path, at,
													array->element_spans));
		put_part(narrowing, array->element, array->element_spans);
		put(&narrowing->result, ",", *at != ']');
	}
	put(&narrowing->result, "]", 1);
}

static void
put_part(JsonlNarrowing *narrowing, Part *part, const JsonlSpan *spans)
{
	StringInfo result = &narrowing->result;
	JsonlSpan span = spans[part->path->slot];
	const char *value = narrowing->lines->text + span.start;
	bool has_member = false;
	ListCell *cell;

	Assert(span.length > 0);
	if (*value == '[' && part->element)
	{
		put_elements(narrowing, part, value);
		return;
	}
	if (*value != '{' || part->is_whole)
	{
		put(result, value, (int) span.length);
		return;
	}
	put(result, "{", 1);
	foreach(cell, part->members)
	{
		Part *member = lfirst(cell);

		if (spans[member->path->slot].length == 0)
			continue;
		if (has_member)
			put(result, ",", 1);
		put(result, member->label.data, member->label.len);
		put_part(narrowing, member, spans);
		has_member = true;
	}
	put(result, "}", 1);
}

void
jsonl_narrowing_begin(JsonlNarrowing *narrowing, JsonlScanner *scanner,
					  const JsonlScannedLines *lines)
{
	narrowing->scanner = scanner;
	narrowing->lines = lines;
}

static inline const JsonlSpan *
spans_of(const JsonlNarrowing *narrowing, size_t row)
{
	return narrowing->lines->spans + row * narrowing->lines->slot_count;
}

void
jsonl_build_values(JsonlVector vector, const uint16 *rows, int count)
{
	JsonlNarrowing *narrowing = vector.narrowing;

	for (const uint16 *row = rows; narrowing && row < rows + count; row++)
	{
		StringInfo result = &narrowing->result;

		if (vector.nulls[*row] || vector.values[*row])
			continue;
		result->len = 0;
		put_part(narrowing, narrowing->top, spans_of(narrowing, *row));
		result->data[result->len] = '\0';
		if (!jsonl_convert_jsonb(narrowing->conversion, narrowing->converter,
								 (JsonlText){result->data, result->len}, NULL,
								 0, &vector.values[*row]))
			elog(ERROR, "jsonl_fdw could not build jsonb that it had checked");
	}
}

/* NULL if the scanner does not look for it, as all that is around it shows. */
static const JsonlPath *
path_of(const JsonlNarrowing *narrowing, const List *keys)
{
	const Part *part = narrowing->top;
	ListCell *key;

	foreach(key, keys)
	{
		const List *members = part->members;
		int i = 0;

		while (i < list_length(members) &&
			   strcmp(((Part *) list_nth(members, i))->key, lfirst(key)) != 0)
			i++;
		if (i == list_length(members))
			return NULL;
		part = list_nth(members, i);
	}
	return part->path;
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

/* In an array, a key such as "0" might find an element. */
static inline bool
is_absent(const JsonlPath *path, const char *text, const JsonlSpan *spans)
{
	while (spans[path->slot].length == 0)
		path = path->parent;
	return text[spans[path->slot].start] == '{';
}

int
jsonl_read_member(const JsonlMember *member, JsonlVector vector,
				  const JsonlBatch *batch, JsonlVector results, uint16 *others)
{
	const JsonlNarrowing *narrowing = vector.narrowing;
	const JsonlPath *path =
		narrowing ? path_of(narrowing, member->keys) : NULL;
	int count = 0;

	for (int i = 0; i < batch->count; i++)
	{
		int row = batch->rows[i];
		bool is_read = vector.nulls[row];

		results.nulls[row] = true;
		if (!is_read && path && !vector.values[row])
		{
			const char *text = narrowing->lines->text;
			const JsonlSpan *spans = spans_of(narrowing, row);
			JsonlText json = {text + spans[path->slot].start,
							  spans[path->slot].length};

			results.nulls[row] = json.length == 0 || *json.start == 'n';
			if (json.length == 0)
				is_read = is_absent(path, text, spans);
			else if (*json.start == 'n')
				is_read = member->type == TEXTOID;
			else
				is_read = read_scalar(narrowing->conversion, member->type,
									  json, &results.values[row]);
		}
		others[count] = (uint16) row;
		count += !is_read;
	}
	return count;
}
