/*
 * framer_tokens.c
 *	  The document framer's tokens, any of which may span many reads.
 *
 * A value that is framed is only followed to its end, by its strings and
 * brackets, since a parser will check it.  What a root passes over gets to no
 * parser, and is checked here.  The feed's allocator owns all memory.
 */
#include "input/framer_tokens.h"

#include "json/numbers.h"
#include "json/scanner.h"
#include "json/strings.h"
#include "json/tokens.h"

/* "-Infinity" fits, as does a number with its runs of digits cut to two. */
#define LONGEST_WORD 12

#define LONGEST_ESCAPE 6

#define OPEN_STRING "string is not closed on its line"

static size_t
cut_threshold(const JsonlDocumentFramer *framer)
{
	size_t limit = framer->feed->max_line;

	return limit > JSONL_CUT_LENGTH ? limit : JSONL_CUT_LENGTH;
}

/* Move what has been read of the current value to the output. */
static void
flush_value(JsonlDocumentFramer *framer)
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

int
jsonl_document_refill(JsonlDocumentFramer *framer)
{
	const JsonlFeed *feed = framer->feed;
	size_t count;

	if (framer->at_end)
		return END_OF_INPUT;
	if (framer->uncopied)
		flush_value(framer);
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

JSONL_INLINE bool
is_quote(const JsonlDocumentFramer *framer, int c)
{
	return c == '"' || (c == '\'' && framer->lenient);
}

static bool
is_part_of_word(int c)
{
	return c > ' ' && c < 0x7F && c != '"' && c != '\'' && c != '/' &&
		   c != ',' && !jsonl_is_opening((char) c) &&
		   !jsonl_is_closing((char) c);
}

bool
jsonl_document_is_word(const JsonlDocumentFramer *framer, JsonlText text,
					   const char *word)
{
	char ignored = framer->lenient ? 0x20 : 0;
	size_t at = 0;

	while (at < text.length && word[at] &&
		   (text.start[at] | ignored) == (word[at] | ignored))
		at++;
	return at == text.length && !word[at];
}

bool
jsonl_document_take_comment(JsonlDocumentFramer *framer)
{
	int kind;

	JSONL_ASSERT(framer->lenient && *framer->at == '/');
	take(framer);
	kind = take(framer);
	if (kind != '/' && kind != '*')
		return fail(framer, "expected a comment");
	for (int c; (c = take(framer)) != END_OF_INPUT;)
	{
		if (kind == '/' && c == '\n')
			return true;
		if (kind == '*' && c == '*' && peek(framer) == '/')
			return take(framer) == '/';
	}
	return kind == '/' || fail(framer, jsonl_status_text(JSONL_UNFINISHED));
}

/* The text of a string, while there is room for it. */
typedef struct Kept
{
	char *bytes;
	size_t room;
	size_t length; /* past the room, if it did not fit */
} Kept;

JSONL_INLINE void
keep(Kept *kept, const char *bytes, size_t length)
{
	if (kept->bytes && kept->length + length <= kept->room)
		memcpy(kept->bytes + kept->length, bytes, length);
	kept->length += length;
}

/* Up to a quote, a backslash, a control character or the buffer's end. */
JSONL_INLINE void
take_plain_text(JsonlDocumentFramer *framer, char quote, Kept *kept)
{
	size_t available = framer->end - framer->at;
	size_t length = 0;
	size_t plain;

	do
	{
		JsonlLanes bytes = jsonl_load_lanes(framer->at + length);

		plain = jsonl_first_lane((bytes == (signed char) quote) |
								 (bytes == '\\') | ((bytes & ~0x1F) == 0));
		length += plain;
	} while (plain == sizeof(JsonlLanes) && length < available);
	if (length > available)
		length = available;
	keep(kept, framer->at, length);
	framer->at += length;
}

/* After its backslash. */
static bool
take_escape(JsonlDocumentFramer *framer, Kept *kept)
{
	char escape[2 * LONGEST_ESCAPE] = {'\\', (char) peek(framer)};
	size_t length = escape[1] == 'u' ? LONGEST_ESCAPE : 2;
	uint32_t code;

	for (size_t i = 1; i < length && peek(framer) > ' '; i++)
		escape[i] = (char) take(framer);
	keep(kept, escape, length);
	return jsonl_read_escape(escape, &code) > 0 ||
		   fail(framer, jsonl_status_text(JSONL_BAD_ESCAPE));
}

static bool
take_string(JsonlDocumentFramer *framer, Kept *kept)
{
	char quote = (char) take(framer);

	keep(kept, &quote, 1);
	for (;;)
	{
		int c;

		take_plain_text(framer, quote, kept);
		c = peek(framer);
		if (c == END_OF_INPUT)
			return fail(framer, jsonl_status_text(JSONL_UNFINISHED));
		if (c == '\n' && !framer->lenient)
			return fail(framer, OPEN_STRING);
		if (c == '\0' || (c < ' ' && !framer->lenient))
			return fail(framer, jsonl_status_text(JSONL_CONTROL_CHARACTER));
		take(framer);
		if (c != '\\')
			keep(kept, framer->at - 1, 1);
		else if (!take_escape(framer, kept))
			return false;
		if (c == quote)
			return true;
	}
}

static bool
take_word(JsonlDocumentFramer *framer)
{
	static const char *const words[] = {"true", "false",	"null",
										"NaN",	"Infinity", "-Infinity"};
	char bytes[LONGEST_WORD + sizeof(JsonlLanes)] = "";
	JsonlText word = {bytes, 0};
	JsonlDecimal number;

	for (size_t digits = 0;
		 word.length < LONGEST_WORD && is_part_of_word(peek(framer));)
	{
		char c = (char) take(framer);

		digits = jsonl_is_digit(c) ? digits + 1 : 0;
		if (digits <= 2)
			bytes[word.length++] = c;
	}
	if (jsonl_is_digit(bytes[bytes[0] == '-']))
		return jsonl_split_number(word, &number) ||
			   fail(framer, jsonl_status_text(JSONL_BAD_NUMBER));
	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++)
	{
		if (jsonl_document_is_word(framer, word, words[i]))
			return true;
	}
	return fail(framer, jsonl_status_text(JSONL_EXPECTED_VALUE));
}

bool
jsonl_document_take_scalar(JsonlDocumentFramer *framer)
{
	return is_quote(framer, peek(framer)) ? take_string(framer, &(Kept){0}) :
											take_word(framer);
}

static bool
take_space(JsonlDocumentFramer *framer)
{
	for (;;)
	{
		int c = peek(framer);

		if (jsonl_is_space((char) c))
			take(framer);
		else if (c != '/' || !framer->lenient)
			return true;
		else if (!jsonl_document_take_comment(framer))
			return false;
	}
}

bool
jsonl_document_take_key(JsonlDocumentFramer *framer, const JsonlText *wanted,
						bool *is_wanted)
{
	Kept kept = {0};

	if (!is_quote(framer, peek(framer)))
		return fail(framer, jsonl_status_text(JSONL_EXPECTED_KEY));
	if (wanted)
	{
		kept.room = wanted->length * LONGEST_ESCAPE + 2;
		jsonl_buffer_reserve(&framer->key, &framer->feed->allocator,
							 2 * kept.room);
		kept.bytes = framer->key.bytes;
	}
	if (!take_string(framer, &kept) || !take_space(framer))
		return false;
	if (peek(framer) != ':')
		return fail(framer, jsonl_status_text(JSONL_EXPECTED_COLON));
	take(framer);

	*is_wanted = false;
	if (wanted && kept.length <= kept.room)
	{
		char *name = kept.bytes + kept.room;

		*is_wanted = jsonl_unescape(name, (JsonlText){kept.bytes, kept.length},
									false) == (ptrdiff_t) wanted->length &&
					 memcmp(name, wanted->start, wanted->length) == 0;
	}
	return take_space(framer);
}

/* From the opening bracket; these return the depth that is left open. */
static uint64_t
pass_strict_container(JsonlDocumentFramer *framer)
{
	JsonlNesting nesting = {.depth = 1};

	take(framer);
	while (nesting.depth > 0 && !framer->error && peek(framer) != END_OF_INPUT)
	{
		framer->at += jsonl_variant->pass_nesting(&nesting, framer->at,
												  framer->end - framer->at);
		if (nesting.in_string && framer->at < framer->end)
			fail(framer, OPEN_STRING);
	}
	framer->line += nesting.line_ends;
	if (nesting.in_string && !framer->error)
		fail(framer, jsonl_status_text(JSONL_UNFINISHED));
	return nesting.depth;
}

static uint64_t
pass_lenient_container(JsonlDocumentFramer *framer)
{
	uint64_t depth = 0;

	do
	{
		int c = peek(framer);

		if (c == END_OF_INPUT)
			break;
		if (is_quote(framer, c))
			take_string(framer, &(Kept){0});
		else if (c == '/')
			jsonl_document_take_comment(framer);
		else
			depth += jsonl_is_opening((char) take(framer)) -
					 jsonl_is_closing((char) c);
	} while (depth > 0 && !framer->error);
	return depth;
}

static bool
pass_value(JsonlDocumentFramer *framer)
{
	uint64_t first_line = framer->line;
	int c = peek(framer);
	uint64_t depth;

	if (is_quote(framer, c))
		return take_string(framer, &(Kept){0});
	if (is_part_of_word(c))
	{
		while (is_part_of_word(peek(framer)))
			take(framer);

		/* The 12 at the end of the input may be the start of 123. */
		return !(framer->may_grow && framer->at_end) ||
			   fail(framer, jsonl_status_text(JSONL_UNFINISHED));
	}
	if (!jsonl_is_opening((char) c))
		return fail(framer, jsonl_status_text(JSONL_EXPECTED_VALUE));

	depth = framer->lenient ? pass_lenient_container(framer) :
							  pass_strict_container(framer);
	if (depth > 0 && !framer->error)
	{
		framer->line = first_line;
		fail(framer, NEVER_CLOSED);
	}
	return !framer->error;
}

bool
jsonl_document_copy_value(JsonlDocumentFramer *framer)
{
	framer->uncopied = framer->at;
	framer->value_start = framer->length;
	if (!pass_value(framer))
		return false;
	flush_value(framer);
	framer->uncopied = NULL;
	return true;
}
