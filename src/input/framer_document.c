/*
 * framer_document.c
 *	  Cuts a stream into values that may span lines or share one.
 *
 * It follows strings and counts brackets to find where a value ends, and
 * leaves the grammar within to the parser.  Values are copied to an output
 * buffer, each followed by LF, so that a chunk of them looks like lines.
 */
#include "input/framer.h"

#include "json/tokens.h"

#define END_OF_INPUT (-1)

static size_t
cut_threshold(const JsonlDocumentFramer *framer)
{
	size_t limit = framer->feed->max_line;

	return limit > JSONL_CUT_LENGTH ? limit : JSONL_CUT_LENGTH;
}

/* Move what has been read of the current value to the output. */
static void
copy_value(JsonlDocumentFramer *framer)
{
	size_t count = framer->at - framer->uncopied;

	if (!framer->value_is_cut)
	{
		jsonl_buffer_reserve(&framer->output, &framer->feed->allocator,
							 framer->length + count + 1);
		memcpy(framer->output.bytes + framer->length, framer->uncopied, count);
		framer->length += count;
	}
	if (framer->length - framer->value_start > cut_threshold(framer))
	{
		framer->value_is_cut = true;
		framer->length = framer->value_start + JSONL_CUT_LENGTH;
	}
}

static int
refill(JsonlDocumentFramer *framer)
{
	const JsonlFeed *feed = framer->feed;
	size_t count;

	if (framer->at_end)
		return END_OF_INPUT;
	if (framer->uncopied)
		copy_value(framer);
	jsonl_buffer_reserve(&framer->input, &feed->allocator, feed->read_size);
	count = feed->read(feed->argument, framer->input.bytes, feed->read_size);
	framer->at = framer->input.bytes;
	framer->end = framer->at + count;
	framer->end_offset += count;
	framer->at_end = count == 0;
	if (framer->uncopied)
		framer->uncopied = framer->at;
	return count > 0 ? (unsigned char) *framer->at : END_OF_INPUT;
}

JSONL_INLINE int
peek(JsonlDocumentFramer *framer)
{
	return JSONL_LIKELY(framer->at < framer->end) ?
			   (unsigned char) *framer->at :
			   refill(framer);
}

JSONL_INLINE int
take(JsonlDocumentFramer *framer)
{
	int c = peek(framer);

	framer->at += c != END_OF_INPUT;
	framer->line += c == '\n';
	return c;
}

/* Take the next byte that can start or end something, or a line. */
JSONL_INLINE int
take_landmark(JsonlDocumentFramer *framer)
{
	static const bool is_landmark[256] = {
		['"'] = 1, ['\''] = 1, ['\\'] = 1, ['\n'] = 1, ['/'] = 1,
		['['] = 1, [']'] = 1,  ['{'] = 1,  ['}'] = 1};
	const char *at = framer->at;

	while (at < framer->end && !is_landmark[(unsigned char) *at])
		at++;
	framer->at = at;
	return take(framer);
}

static bool
fail(JsonlDocumentFramer *framer, const char *error)
{
	framer->error = error;
	return false;
}

JSONL_INLINE bool
is_quote(const JsonlDocumentFramer *framer, int c)
{
	return c == '"' || (c == '\'' && framer->lenient);
}

/* These take the rest of something whose first byte has been taken. */
JSONL_INLINE bool
take_string(JsonlDocumentFramer *framer, int quote)
{
	for (int c; (c = take_landmark(framer)) != quote;)
	{
		if (c == '\\')
			take(framer);
		else if (c == END_OF_INPUT)
			return fail(framer, "unexpected end of data");
		else if (c == '\n' && !framer->lenient)
		{
			framer->line--;
			return fail(framer, "string is not closed on its line");
		}
	}
	return true;
}

static bool
take_comment(JsonlDocumentFramer *framer)
{
	int kind = take(framer);

	if (kind != '/' && kind != '*')
		return fail(framer, "expected a comment");
	for (int c; (c = take(framer)) != END_OF_INPUT;)
	{
		if (kind == '/' && c == '\n')
			return true;
		if (kind == '*' && c == '*' && peek(framer) == '/')
			return take(framer) == '/';
	}
	return kind == '/' || fail(framer, "unexpected end of data");
}

static bool
take_container(JsonlDocumentFramer *framer)
{
	uint64_t first_line = framer->line;
	bool sound = true;

	for (uint64_t depth = 1; depth > 0 && sound;)
	{
		int c = take_landmark(framer);

		if (is_quote(framer, c))
			sound = take_string(framer, c);
		else if (c == '/' && framer->lenient)
			sound = take_comment(framer);
		else if (c == END_OF_INPUT)
		{
			framer->line = first_line;
			sound = fail(framer, "value that starts here is never closed");
		}
		else
			depth += jsonl_is_opening((char) c) - jsonl_is_closing((char) c);
	}
	return sound;
}

static bool
is_part_of_word(int c)
{
	return c > ' ' && c < 0x7F && !strchr("\"'/,[]{}", c);
}

static bool
take_value(JsonlDocumentFramer *framer)
{
	int c = take(framer);

	if (is_quote(framer, c))
		return take_string(framer, c);
	if (c == '{' || c == '[')
		return take_container(framer);
	if (!is_part_of_word(c))
		return fail(framer, "expected a value");
	while (is_part_of_word(peek(framer)))
		take(framer);
	return true;
}

JSONL_INLINE uint64_t
position(const JsonlDocumentFramer *framer)
{
	return framer->end_offset - (framer->end - framer->at);
}

static bool
add_value(JsonlDocumentFramer *framer)
{
	JsonlDocumentValue value = {.line = framer->line,
								.offset = position(framer)};

	framer->uncopied = framer->at;
	framer->value_start = framer->length;
	if (!take_value(framer))
		return false;
	copy_value(framer);
	framer->uncopied = NULL;
	value.end = (uint32_t) framer->length;
	framer->output.bytes[framer->length++] = '\n';

	jsonl_buffer_reserve(&framer->values, &framer->feed->allocator,
						 (framer->value_count + 1) * sizeof(value));
	((JsonlDocumentValue *) framer->values.bytes)[framer->value_count++] =
		value;
	if (framer->place != JSONL_BETWEEN_VALUES)
		framer->place = JSONL_AFTER_ELEMENT;
	return true;
}

static bool
take_byte_order_mark(JsonlDocumentFramer *framer)
{
	for (const char *byte = "\xEF\xBB\xBF"; *byte; byte++)
	{
		if (take(framer) != (unsigned char) *byte)
			return fail(framer, "expected a value");
	}
	return true;
}

/* Take one value, or one piece of what lies between values. */
static bool
advance(JsonlDocumentFramer *framer)
{
	JsonlDocumentPlace place = framer->place;
	int c;

	if (place == JSONL_BETWEEN_VALUES && position(framer) >= framer->stop)
		return false;
	c = peek(framer);
	if (c == END_OF_INPUT)
		return place != JSONL_BETWEEN_VALUES &&
			   fail(framer, "top-level array is never closed");
	if (c == '/' && framer->lenient)
		return take(framer) == '/' && take_comment(framer);
	if (place == JSONL_BETWEEN_VALUES && c == 0xEF)
		return take_byte_order_mark(framer);

	if (place == JSONL_BETWEEN_VALUES && c == '[')
		framer->place = JSONL_BEFORE_FIRST_ELEMENT;
	else if (place == JSONL_AFTER_ELEMENT && c == ',')
		framer->place = JSONL_BEFORE_ELEMENT;
	else if (place != JSONL_BETWEEN_VALUES && c == ']' &&
			 (place != JSONL_BEFORE_ELEMENT || framer->lenient))
		framer->place = JSONL_BETWEEN_VALUES;
	else if (!jsonl_is_space((char) c) && !jsonl_is_filler((char) c))
		return place == JSONL_AFTER_ELEMENT ?
				   fail(framer, "expected a comma or a closing bracket") :
				   add_value(framer);
	take(framer);
	return true;
}

void
jsonl_document_begin(JsonlDocumentFramer *framer, const JsonlFeed *feed,
					 bool lenient)
{
	*framer = (JsonlDocumentFramer){.feed = feed,
									.lenient = lenient,
									.stop = UINT64_MAX,
									.line = 1,
									.input = framer->input,
									.output = framer->output,
									.values = framer->values};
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
