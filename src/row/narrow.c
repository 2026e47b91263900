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

#include "json/tokens.h"
#include "row/narrow.h"

typedef struct Part
{
	JsonlPath *path;
	StringInfoData label; /* a member's key in quotes, and a colon */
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
	JsonlScanner *scanner;
	const char *text;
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
		initStringInfo(&member->label);
		escape_json(&member->label, wanted->defname);
		appendStringInfoChar(&member->label, ':');
		part->members = lappend(part->members, member);
	}
	return part;
}

JsonlNarrowing *
jsonl_narrowing_create(JsonlPaths *paths, JsonlPath *path, const Node *seen)
{
	JsonlNarrowing *narrowing = palloc0(sizeof(JsonlNarrowing));

	narrowing->paths = paths;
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
	const char *value = narrowing->text + span.start;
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

JsonlText
jsonl_narrow(JsonlNarrowing *narrowing, JsonlScanner *scanner,
			 const char *text, const JsonlSpan *spans)
{
	StringInfo result = &narrowing->result;

	narrowing->scanner = scanner;
	narrowing->text = text;
	result->len = 0;
	put_part(narrowing, narrowing->top, spans);
	result->data[result->len] = '\0';
	return (JsonlText){result->data, result->len};
}
