/*
 * narrow.c
 *	  Leaves out of a JSON value the members that a query cannot see.
 *
 * Building jsonb takes several times as long as scanning, and the scanner
 * finds members at no cost.  The operators give the same results on an object
 * made of just those, so they need not know.  All is in the context of the
 * reader.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/json.h"

#include "convert/converter.h"
#include "json/tokens.h"
#include "row/narrow.h"

typedef struct Part
{
	JsonlPath *path;
	const char *key;	  /* of a member */
	StringInfoData label; /* that in quotes, and a colon */
	bool is_whole;
	List *members;

	JsonlNarrowing *elements; /* of an array, which are scanned again */
} Part;

struct JsonlNarrowing
{
	const JsonlPaths *paths;
	Part *top;
	MemoryContext context;
	JsonlConversion *conversion;
	JsonlConverter *converter;
	const Part *array; /* if it is for the elements of that */

	/* The batch.  Elements have their own spans. */
	JsonlScanner *scanner;
	const char *text;
	JsonlSpan *spans;
	StringInfoData result;
};

static Part *
make_part(const JsonlNarrowing *owner, JsonlPaths *paths, JsonlPath *path,
		  const Node *seen)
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
			if (list_length(members) > 1)
				continue;
			part->elements = jsonl_narrowing_create(
				paths, jsonl_path_apart(paths), wanted->arg, owner->conversion,
				owner->converter);
			part->elements->array = part;
			continue;
		}
		member = make_part(owner, paths,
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
	narrowing->top = make_part(narrowing, paths, path, seen);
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

static inline JsonlSpan *
spans_of(const JsonlNarrowing *narrowing, size_t row)
{
	return narrowing->spans + row * narrowing->paths->slot_count;
}

static const char *
first_element(JsonlNarrowing *elements, const JsonlNarrowing *outer,
			  const char *opening)
{
	const char *first = jsonl_next_token(opening + 1);

	elements->scanner = outer->scanner;
	elements->text = outer->text;
	if (!elements->spans)
		elements->spans = MemoryContextAlloc(elements->context,
											 sizeof(JsonlSpan) *
												 elements->paths->slot_count *
												 JSONL_BATCH_LINES);
	return *first == ']' ? NULL : first;
}

const char *
jsonl_take_element(JsonlNarrowing *elements, const char *element, int row)
{
	JsonlSpan *spans = spans_of(elements, row);
	const char *next;

	memset(spans, 0, elements->paths->slot_count * sizeof(JsonlSpan));
	next = jsonl_next_token(jsonl_scanner_revisit(
		elements->scanner, elements->top->path, element, spans));
	return *next == ']' ? NULL : next;
}

static void
put_part(JsonlNarrowing *narrowing, const Part *part, const JsonlSpan *spans)
{
	StringInfo result = &narrowing->result;
	JsonlSpan span = spans[part->path->slot];
	const char *value = narrowing->text + span.start;
	bool has_member = false;
	ListCell *cell;

	Assert(span.length > 0);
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
	narrowing->text = lines->text;
	narrowing->spans = lines->spans;
	Assert(lines->slot_count == narrowing->paths->slot_count);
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
static const Part *
part_at(const JsonlNarrowing *narrowing, const List *keys)
{
	const Part *part = narrowing ? narrowing->top : NULL;
	ListCell *key;

	if (!part)
		return NULL;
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
	return part;
}

JsonlMemberSpans
jsonl_member_spans(JsonlVector vector, const List *keys)
{
	const JsonlNarrowing *narrowing = vector.narrowing;
	const Part *part = part_at(narrowing, keys);

	if (!part)
		return (JsonlMemberSpans){NULL};
	return (JsonlMemberSpans){part->path, narrowing->text, narrowing->spans,
							  narrowing->paths->slot_count,
							  narrowing->conversion};
}

JsonlNarrowing *
jsonl_narrow_elements(JsonlVector vector, const List *keys)
{
	const Part *array = part_at(vector.narrowing, keys);

	return array ? array->elements : NULL;
}

bool
jsonl_open_elements(JsonlNarrowing *elements, JsonlVector vector, int row,
					const char **first)
{
	const JsonlNarrowing *outer = vector.narrowing;
	const JsonlSpan *spans;
	JsonlSpan array;

	*first = NULL;
	if (vector.nulls[row] || vector.values[row] || !elements)
		return vector.nulls[row];
	spans = spans_of(outer, row);
	array = spans[elements->array->path->slot];
	if (array.length == 0)
		return jsonl_is_absent(elements->array->path, outer->text, spans);
	if (outer->text[array.start] != '[')
		return false;
	*first = first_element(elements, outer, outer->text + array.start);
	return true;
}
