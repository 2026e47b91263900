/*
 * framer_document.c
 *	  Cuts a stream into values that may span lines or share one.
 *
 * It walks into each top-level value, with a level for each open object or
 * array.  A level has the step of the root that chooses among its items, or
 * leads nowhere and is only checked.
 *
 *	{"a": [0], "rows": [ {...}, {...} ]}	with the root $.rows[*]
 *	^     ^            ^ ^      ^
 *	0     nowhere      1 framed framed
 *
 * Values are copied to an output buffer, each followed by LF, so that a chunk
 * of them looks like lines.  The feed's allocator owns all memory.
 */
#include "input/framer_tokens.h"
#include "json/scanner.h"
#include "json/tokens.h"

/* In place of a step's number. */
#define NOWHERE (-2)

#define NO_INDEX (-1)

typedef enum Place
{
	BEFORE_FIRST_ITEM,
	BEFORE_ITEM,
	AFTER_ITEM
} Place;

typedef struct Level
{
	int step;
	Place place;
	char closing;
	bool has_met_key;
	int64_t item_count;
	uint64_t first_line;
} Level;

JSONL_INLINE uint64_t
position(const JsonlDocumentFramer *framer)
{
	return framer->end_offset - (framer->end - framer->at);
}

JSONL_INLINE JsonlPathStepKind
kind_of(const JsonlDocumentFramer *framer, int step)
{
	JSONL_ASSERT(step >= JSONL_TOP_LEVEL_STEP && step < framer->step_count);
	return step == JSONL_TOP_LEVEL_STEP ? JSONL_TO_EACH :
										  framer->steps[step].kind;
}

JSONL_INLINE int64_t *
index_at(const JsonlDocumentFramer *framer, int step)
{
	return (int64_t *) framer->indexes.bytes + (step - JSONL_TOP_LEVEL_STEP);
}

JSONL_INLINE size_t
size_of_indexes(const JsonlDocumentFramer *framer)
{
	return (framer->step_count - JSONL_TOP_LEVEL_STEP) * sizeof(int64_t);
}

/* The place for an item in a growing array. */
JSONL_INLINE void *
room_for(JsonlDocumentFramer *framer, JsonlBuffer *array, size_t number,
		 size_t size)
{
	if ((number + 1) * size > array->capacity)
		jsonl_buffer_reserve(array, &framer->feed->allocator,
							 (number + 1) * size);
	return array->bytes + number * size;
}

static bool
frame_value(JsonlDocumentFramer *framer, bool drops_null)
{
	JsonlDocumentValue value = {.line = framer->line,
								.offset = position(framer),
								.index =
									*index_at(framer, framer->index_step)};
	size_t start = framer->length;

	if (!jsonl_document_copy_value(framer))
		return false;
	if (drops_null &&
		jsonl_document_is_word(
			framer,
			(JsonlText){framer->output.bytes + start, framer->length - start},
			"null"))
	{
		framer->length = start;
		return true;
	}
	value.end = (uint32_t) framer->length;
	framer->output.bytes[framer->length++] = '\n';

	memcpy(
		room_for(framer, &framer->values, framer->value_count, sizeof(value)),
		&value, sizeof(value));
	memcpy(room_for(framer, &framer->value_indexes, framer->value_count,
					size_of_indexes(framer)),
		   framer->indexes.bytes, size_of_indexes(framer));
	framer->value_count++;
	framer->root_was_reached = true;
	return true;
}

static bool
open_level(JsonlDocumentFramer *framer, int step)
{
	bool is_object = *framer->at == '{';
	Level *level;

	if (framer->depth == JSONL_MAX_DEPTH)
		return fail(framer, jsonl_status_text(JSONL_TOO_DEEP));
	if (step != NOWHERE &&
		is_object != (kind_of(framer, step) == JSONL_TO_MEMBER))
		step = NOWHERE;
	if (step == framer->step_count - 1 &&
		kind_of(framer, step) == JSONL_TO_EACH)
		framer->root_was_reached = true;

	level = room_for(framer, &framer->levels, framer->depth++, sizeof(Level));
	*level = (Level){.step = step,
					 .closing = is_object ? '}' : ']',
					 .first_line = framer->line};
	take(framer);
	return true;
}

/* Frame, enter or pass the value that the steps before "step" have reached. */
static bool
begin_value(JsonlDocumentFramer *framer, int step)
{
	int c = peek(framer);
	bool drops_null = false;

	if (step == JSONL_TOP_LEVEL_STEP && c != '[')
		*index_at(framer, step++) = NO_INDEX;
	framer->top_level_count += step == 0;
	while (step >= 0 && step < framer->step_count && c != '[' &&
		   kind_of(framer, step) == JSONL_TO_EACH)
	{
		*index_at(framer, step++) = 0;
		drops_null = true;
	}
	if (step == framer->step_count)
		return frame_value(framer, drops_null);
	return jsonl_is_opening((char) c) ? open_level(framer, step) :
										jsonl_document_take_scalar(framer);
}

static bool
begin_element(JsonlDocumentFramer *framer, Level *level)
{
	int64_t index = level->item_count++;
	int step = level->step;

	if (step == NOWHERE || (kind_of(framer, step) == JSONL_TO_ELEMENT &&
							framer->steps[step].index != index))
		return begin_value(framer, NOWHERE);
	*index_at(framer, step) = index;
	return begin_value(framer, step + 1);
}

static bool
begin_member(JsonlDocumentFramer *framer, Level *level)
{
	int step = level->step;
	bool is_wanted;

	if (!jsonl_document_take_key(
			framer, step == NOWHERE ? NULL : &framer->steps[step].key,
			&is_wanted))
		return false;

	/* The last one should win, but the rows of the first may be out. */
	if (is_wanted && level->has_met_key)
		return fail(framer, "a key on the way to the root is repeated");
	level->has_met_key |= is_wanted;
	return begin_value(framer, is_wanted ? step + 1 : NOWHERE);
}

static bool
advance_in_level(JsonlDocumentFramer *framer, Level *level, int c)
{
	if (c == END_OF_INPUT && level->step == JSONL_TOP_LEVEL_STEP)
		return fail(framer, "top-level array is never closed");
	if (c == END_OF_INPUT)
	{
		framer->line = level->first_line;
		return fail(framer, NEVER_CLOSED);
	}

	if (c == level->closing &&
		(level->place != BEFORE_ITEM || framer->lenient))
		framer->depth--;
	else if (level->place != AFTER_ITEM)
	{
		level->place = AFTER_ITEM;
		return level->closing == '}' ? begin_member(framer, level) :
									   begin_element(framer, level);
	}
	else if (c == ',')
		level->place = BEFORE_ITEM;
	else
		return fail(framer, jsonl_status_text(JSONL_EXPECTED_SEPARATOR));
	take(framer);
	return true;
}

static bool
take_byte_order_mark(JsonlDocumentFramer *framer)
{
	for (const char *byte = "\xEF\xBB\xBF"; *byte; byte++)
	{
		if (take(framer) != (unsigned char) *byte)
			return fail(framer, jsonl_status_text(JSONL_EXPECTED_VALUE));
	}
	return true;
}

/* Take one item, or one piece of what lies between items. */
static bool
advance(JsonlDocumentFramer *framer)
{
	Level *level = framer->depth > 0 ?
					   (Level *) framer->levels.bytes + framer->depth - 1 :
					   NULL;
	int c;

	/* A number that only the end of the input has ended may yet go on. */
	if (!level && !framer->at_end)
		framer->whole_to = position(framer);
	if (!level && position(framer) >= framer->stop)
		return false;
	c = peek(framer);
	if (jsonl_is_filler((char) c) &&
		(!level || level->step == JSONL_TOP_LEVEL_STEP))
	{
		framer->at +=
			jsonl_filler_length(framer->at, framer->end - framer->at);
		return true;
	}
	if (jsonl_is_space((char) c))
	{
		take(framer);
		return true;
	}
	if (c == '/' && framer->lenient)
		return jsonl_document_take_comment(framer);
	if (level)
		return advance_in_level(framer, level, c);
	if (c == 0xEF)
		return take_byte_order_mark(framer);
	return c != END_OF_INPUT && begin_value(framer, framer->first_step);
}

void
jsonl_document_begin(JsonlDocumentFramer *framer, const JsonlFeed *feed,
					 bool lenient)
{
	*framer = (JsonlDocumentFramer){.feed = feed,
									.lenient = lenient,
									.stop = UINT64_MAX,
									.line = 1,
									.indexes = framer->indexes,
									.levels = framer->levels,
									.key = framer->key,
									.input = framer->input,
									.output = framer->output,
									.values = framer->values,
									.value_indexes = framer->value_indexes};
	jsonl_document_follow(framer, NULL, 0, true);
}

void
jsonl_document_follow(JsonlDocumentFramer *framer, const JsonlPathStep *steps,
					  int count, bool opens_array)
{
	JSONL_ASSERT(framer->end_offset == 0 && count >= 0);
	framer->steps = steps;
	framer->step_count = count;
	framer->first_step = opens_array ? JSONL_TOP_LEVEL_STEP : 0;
	jsonl_buffer_reserve(&framer->indexes, &framer->feed->allocator,
						 size_of_indexes(framer));
	for (int step = JSONL_TOP_LEVEL_STEP; step < count; step++)
	{
		*index_at(framer, step) = NO_INDEX;
		if (kind_of(framer, step) == JSONL_TO_EACH)
			framer->index_step = step;
	}
}

int64_t
jsonl_document_index(const JsonlDocumentFramer *framer, size_t value, int step)
{
	const int64_t *indexes =
		(const int64_t *) (framer->value_indexes.bytes +
						   value * size_of_indexes(framer));

	JSONL_ASSERT(value < framer->value_count &&
				 kind_of(framer, step) == JSONL_TO_EACH);
	return indexes[step - JSONL_TOP_LEVEL_STEP];
}

bool
jsonl_document_next(JsonlDocumentFramer *framer, JsonlChunk *chunk)
{
	const JsonlDocumentValue *values;
	uint64_t input_offset = framer->end_offset;

	/* Stop after new input, as a program may be slow to give more. */
	framer->length = framer->value_count = 0;
	framer->value_is_cut = false;
	while (!framer->error && !framer->value_is_cut &&
		   (framer->value_count == 0 ||
			(framer->end_offset == input_offset && framer->at < framer->end)))
	{
		if (!advance(framer))
			break;
	}
	if (framer->value_count == 0)
		return false;

	values = (const JsonlDocumentValue *) framer->values.bytes;
	*chunk = (JsonlChunk){framer->output.bytes,
						  values[framer->value_count - 1].end + 1, values,
						  .is_cut = framer->value_is_cut && !framer->error};
	memset(framer->output.bytes + chunk->length, 0, JSONL_PADDING);
	return true;
}
