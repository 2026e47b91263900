/*
 * rows.c
 *	  From scanned lines to rows, by way of the root's levels.
 *
 * The scan of a line finds the outermost array.  Each of its elements is then
 * scanned by itself, into a copy of the line's spans, and so on inwards.  A
 * row thus has its own spans and those of all that is around it.  A batch of
 * rows never outlasts the batch of lines that it points into.
 *
 * The state is in the context that it was set up in.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/json.h"

#include "base/encoding.h"
#include "json/tokens.h"
#include "row/rows.h"

typedef struct Level
{
	int step;
	bool only_last;
	uint32 array_slot;
	JsonlPath *element;
	JsonlSpan *spans; /* as of the current element */

	const char *next; /* the element after that one, or NULL */
	bool is_lone;	  /* a value stands in the place of the array */
	uint32 index;
} Level;

typedef struct JsonlRootWalk
{
	int line;  /* in the line scan's batch */
	int depth; /* how many levels are open */
	int level_count;
	Level *levels;
	uint32 row_slot;
	bool wants_objects;

	JsonlScannedLines batch;
	uint16 lines[JSONL_BATCH_LINES];
	uint32 *indexes; /* level_count for each row */
} JsonlRootWalk;

/* Whether a key is read from the value there, which must then be an object. */
static bool
is_read_by_key(const JsonlPath *path)
{
	return path->members != NULL && !path->is_only_narrowed;
}

static JsonlRootWalk *
create_walk(const JsonlRoot *root, uint32 slot_count, int capacity)
{
	JsonlRootWalk *walk = palloc0(sizeof(JsonlRootWalk));

	walk->levels = palloc0(root->path.count * sizeof(Level));
	for (int i = root->streamed; i < root->path.count; i++)
	{
		if (!jsonl_step_has_path(&root->path.steps[i]))
			walk->levels[walk->level_count++] =
				(Level){i, root->path.steps[i].kind == JSONL_TO_LAST,
						root->places[i]->slot, root->places[i + 1],
						palloc(slot_count * sizeof(JsonlSpan))};
	}
	walk->row_slot = jsonl_row_path(root)->slot;
	walk->wants_objects = is_read_by_key(jsonl_row_path(root));
	walk->batch.slot_count = slot_count;
	walk->batch.spans = palloc(sizeof(JsonlSpan) * slot_count * capacity);
	walk->indexes = palloc(sizeof(uint32) * walk->level_count * capacity);
	return walk;
}

void
jsonl_rows_init(JsonlRows *rows, JsonlInput *input, const JsonlRoot *root,
				JsonlPaths *paths)
{
	bool has_walk = root->streamed < root->path.count;

	/* On the way to a row, what is no object leads nowhere; a line is bad. */
	*rows = (JsonlRows){.root = root};
	jsonl_line_scan_init(&rows->scan, input, paths,
						 is_read_by_key(&paths->root) &&
							 !(has_walk && root->streamed > 0));
	if (has_walk)
		rows->walk = create_walk(root, paths->slot_count,
								 jsonl_scanner_capacity(rows->scan.scanner));
}

static inline const JsonlSpan *
spans_of_line(const JsonlScannedLines *lines, int line)
{
	return lines->spans + (size_t) line * lines->slot_count;
}

static inline bool
is_nowhere(const char *text, JsonlSpan span)
{
	return span.length == 0 || text[span.start] == 'n';
}

/* As in jsonpath, [*] takes a value that is no array for its one element. */
static void
open_level(JsonlRows *rows, const JsonlSpan *spans)
{
	JsonlRootWalk *walk = rows->walk;
	Level *level = &walk->levels[walk->depth];
	JsonlSpan array = spans[level->array_slot];
	const char *start = walk->batch.text + array.start;
	JsonlText item;

	if (is_nowhere(walk->batch.text, array) ||
		(*start != '[' && level->only_last))
		return;
	walk->depth++;
	level->is_lone = *start != '[';
	level->next = level->is_lone ? start : jsonl_next_token(start + 1);
	level->index = (uint32) -1;
	if (*level->next == ']')
	{
		level->next = NULL;
		rows->sighting.was_reached |= walk->depth == walk->level_count;
	}
	if (!level->only_last || !level->next)
		return;
	start = jsonl_value_end(level->next);
	for (; jsonl_next_item(&start, &item); level->index++)
		level->next = item.start;
}

/* The row's spans are in place already. */
static inline void
add_row(JsonlRootWalk *walk, JsonlStatus status)
{
	JsonlScannedLines *batch = &walk->batch;

	for (int i = 0; i < walk->depth; i++)
		walk->indexes[batch->count * walk->level_count + i] =
			walk->levels[i].index;
	walk->lines[batch->count] = (uint16) walk->line;
	batch->status[batch->count++] = status;
	batch->irregular += status != JSONL_OK;
}

/* An element that is null is a row, as a line that is null would be. */
static inline void
reach_row(JsonlRows *rows, const JsonlSpan *spans)
{
	JsonlRootWalk *walk = rows->walk;
	JsonlSpan row = spans[walk->row_slot];

	if (is_nowhere(walk->batch.text, row) &&
		jsonl_row_path(rows->root)->parent)
		return;
	rows->sighting.was_reached = true;
	add_row(walk, walk->wants_objects && walk->batch.text[row.start] != '{' ?
					  JSONL_NOT_AN_OBJECT :
					  JSONL_OK);
}

static void
enter_line(JsonlRows *rows, JsonlSpan *row_spans)
{
	JsonlRootWalk *walk = rows->walk;
	const JsonlScannedLines *lines = rows->scan.lines;
	const JsonlSpan *spans = spans_of_line(lines, ++walk->line);
	JsonlStatus status = lines->status[walk->line];

	if (status == JSONL_BLANK)
		return;
	if (status != JSONL_OK || walk->level_count == 0)
		memcpy(row_spans, spans, lines->slot_count * sizeof(JsonlSpan));
	if (status != JSONL_OK)
		add_row(walk, status);
	else if (walk->level_count == 0)
		reach_row(rows, row_spans);
	else
		open_level(rows, spans);
	if (!rows->sighting.was_reached && status == JSONL_OK)
		rows->sighting.was_sought |=
			*jsonl_next_token(jsonl_line_json(&rows->scan, walk->line).start +
							  1) != '}';
}

static inline void
enter_element(JsonlRows *rows, JsonlSpan *row_spans)
{
	JsonlRootWalk *walk = rows->walk;
	Level *level = &walk->levels[walk->depth - 1];
	bool is_innermost = walk->depth == walk->level_count;
	JsonlSpan *spans = is_innermost ? row_spans : level->spans;
	const char *end;

	memcpy(spans,
		   walk->depth > 1 ? level[-1].spans :
							 spans_of_line(rows->scan.lines, walk->line),
		   walk->batch.slot_count * sizeof(JsonlSpan));
	end = jsonl_scanner_revisit(rows->scan.scanner, level->element,
								level->next, spans);
	level->index++;
	level->next =
		level->is_lone || *(end = jsonl_next_token(end)) == ']' ? NULL : end;
	if (is_innermost)
		reach_row(rows, spans);
	else
		open_level(rows, spans);
}

static bool
is_walked_through(const JsonlRows *rows)
{
	return !rows->scan.lines ||
		   (rows->walk->depth == 0 &&
			rows->walk->line + 1 == rows->scan.lines->count);
}

static JsonlScannedLines *
walk_lines(JsonlRows *rows)
{
	JsonlRootWalk *walk = rows->walk;
	JsonlScannedLines *batch = &walk->batch;
	const JsonlScannedLines *lines = rows->scan.lines;
	int capacity = jsonl_scanner_capacity(rows->scan.scanner);

	CHECK_FOR_INTERRUPTS();
	batch->text = lines->text;
	batch->count = batch->irregular = 0;
	batch->has_nonfinite = lines->has_nonfinite;
	batch->has_long_exponent = lines->has_long_exponent;
	batch->has_bad_character = lines->has_bad_character;
	batch->has_unicode_escape = lines->has_unicode_escape;
	while (batch->count < capacity && !is_walked_through(rows))
	{
		JsonlSpan *row_spans =
			batch->spans + (size_t) batch->count * batch->slot_count;

		if (walk->depth == 0)
			enter_line(rows, row_spans);
		else if (!walk->levels[walk->depth - 1].next)
			walk->depth--;
		else
			enter_element(rows, row_spans);
	}
	return batch;
}

JsonlScannedLines *
jsonl_rows_next(JsonlRows *rows)
{
	if (rows->batch)
		rows->earlier_in_unit += rows->batch->count;
	if (!rows->walk || is_walked_through(rows))
	{
		if (!(rows->batch = jsonl_line_scan_next(&rows->scan)))
			return NULL;
		if (rows->scan.earlier_in_unit == 0)
			rows->earlier_in_unit = 0;
		if (rows->walk)
			rows->walk->line = -1;
	}
	if (rows->walk)
		rows->batch = walk_lines(rows);
	else
		rows->sighting.was_reached = true;
	return rows->batch;
}

void
jsonl_rows_rewind(JsonlRows *rows)
{
	jsonl_line_scan_rewind(&rows->scan);
	rows->batch = NULL;
	if (rows->walk)
		rows->walk->depth = 0;
}

int
jsonl_row_source(const JsonlRows *rows, int row)
{
	Assert(row >= 0 && row < rows->batch->count);
	return rows->walk ? rows->walk->lines[row] : row;
}

JsonlText
jsonl_row_json(const JsonlRows *rows, int row)
{
	JsonlSpan span;

	if (!rows->walk)
		return jsonl_line_json(&rows->scan, row);
	Assert(rows->scan.lines->status[jsonl_row_source(rows, row)] == JSONL_OK);
	span = spans_of_line(rows->batch, row)[rows->walk->row_slot];
	return (JsonlText){rows->batch->text + span.start, span.length};
}

int64
jsonl_row_index(const JsonlRows *rows, int row)
{
	const JsonlRootWalk *walk = rows->walk;
	const JsonlLineScan *scan = &rows->scan;

	if (walk && walk->level_count > 0)
		return walk->indexes[(row + 1) * walk->level_count - 1];
	return scan->chunk.values ? scan->chunk
									.values[scan->earlier_in_chunk +
											jsonl_row_source(rows, row)]
									.index :
								-1;
}

const char *
jsonl_row_place(const JsonlRows *rows, int row)
{
	const JsonlRoot *root = rows->root;
	int line = jsonl_row_source(rows, row);
	int count = rows->scan.lines->status[line] == JSONL_OK ? root->path.count :
															 root->streamed;
	StringInfoData place;
	int level = 0;

	if (count == 0)
		return NULL;
	initStringInfo(&place);
	appendStringInfoChar(&place, '$');
	for (int i = 0; i < count; i++)
	{
		const JsonlPathStep *step = &root->path.steps[i];
		int64 index = step->index;

		if (!jsonl_step_has_path(step))
			index = i < root->streamed ?
						jsonl_document_index(
							jsonl_input_document(rows->scan.input),
							rows->scan.earlier_in_chunk + line, i) :
						rows->walk
							->indexes[row * rows->walk->level_count + level++];
		if (step->kind == JSONL_TO_MEMBER)
			jsonl_append_member_step(&place, jsonl_printable(step->key));
		else
			appendStringInfo(&place, "[%lld]", (long long) index);
	}
	return place.data;
}
