/*
 * syntax.c
 *	  The rarer parts of the grammar, kept out of the scanner's inner loop.
 *
 * A jsonl_pass_*() function returns the position after what it passed, or
 * JSONL_FAILED.  Nothing here allocates.
 */
#include "json/scanner_state.h"
#include "json/strings.h"

size_t
jsonl_fail(JsonlScanner *scanner, JsonlStatus status, size_t at)
{
	const char *here = scanner->chunk.text + at;
	bool at_end = at + 1 >= scanner->chunk.length ||
				  (!scanner->chunk.values &&
				   (here[0] == '\n' || (here[0] == '\r' && here[1] == '\n')));

	scanner->error =
		at_end && JSONL_IS_BROKEN_SYNTAX(status) ? JSONL_UNFINISHED : status;
	scanner->error_at = at;
	return JSONL_FAILED;
}

size_t
jsonl_pass_space(const JsonlScanner *scanner, size_t at)
{
	const JsonlChunk *chunk = &scanner->chunk;

	while (jsonl_is_space(chunk->text[at]) && at + 1 < chunk->length &&
		   (chunk->text[at] != '\n' || chunk->values))
		at++;
	return at;
}

/* Pass a run of escapes. */
static size_t
pass_escapes(JsonlScanner *scanner, const char *text, size_t at)
{
	while (text[at] == '\\')
	{
		uint32_t code;
		int length = jsonl_read_escape(text + at, &code);

		if (length == 0)
			return jsonl_fail(scanner, JSONL_BAD_ESCAPE, at);
		if (JSONL_UNLIKELY(jsonl_is_bad_character(code)))
			scanner->lines.has_bad_character = true;
		at += length;
	}
	return at;
}

static inline bool
ends_plain_text(char c)
{
	return c == '"' || (unsigned char) c < ' ';
}

/*
 * The first pass can be wrong about a run of escapes and the byte after it.
 * Setting that right also spares those who come this way again.
 */
static void
correct_stops(uint8_t *stops, const char *text, size_t at, size_t end)
{
	for (; at <= end; at++)
		stops[at / 8] &= ~(1 << at % 8);
	stops[end / 8] |= ends_plain_text(text[end]) << end % 8;
}

/*
 * Go on with a string from a stop that is not its closing quote: a control
 * character, or the byte after the backslash of an uncommon escape.
 */
size_t
jsonl_pass_rest_of_string(JsonlScanner *scanner, size_t stop)
{
	const char *text = scanner->chunk.text;

	while (text[stop] != '"')
	{
		size_t end;

		if ((unsigned char) text[stop] < ' ')
			return jsonl_fail(scanner, JSONL_CONTROL_CHARACTER, stop);
		end = pass_escapes(scanner, text, stop - 1);
		if (end == JSONL_FAILED)
			return JSONL_FAILED;
		if (!scanner->lines.has_bad_character)
			correct_stops(scanner->string_stops, text, stop, end);
		stop = ends_plain_text(text[end]) ?
				   end :
				   jsonl_next_bit(scanner->string_stops, end + 1);
	}
	return stop + 1;
}

size_t
jsonl_pass_exponent(JsonlScanner *scanner, size_t at)
{
	const char *text = scanner->chunk.text;
	size_t end;

	at += text[at + 1] == '+' || text[at + 1] == '-' ? 2 : 1;
	if (!jsonl_is_digit(text[at]))
		return jsonl_fail(scanner, JSONL_BAD_NUMBER, at);
	end = jsonl_next_bit(scanner->non_digits, at);
	scanner->lines.has_long_exponent |= end - at > 3;
	return end;
}

/* The last thing that a value can be. */
size_t
jsonl_pass_nonfinite(JsonlScanner *scanner, size_t at)
{
	static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
	const char *here = scanner->chunk.text + at;

	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++)
	{
		if (memcmp(here, words[i], strlen(words[i])) == 0)
		{
			scanner->lines.has_nonfinite = true;
			return at + strlen(words[i]);
		}
	}
	return jsonl_fail(scanner,
					  *here == '-' || jsonl_is_digit(*here) ?
						  JSONL_BAD_NUMBER :
						  JSONL_EXPECTED_VALUE,
					  at);
}

/* Record the scanner's error against the line, and return the next's start. */
size_t
jsonl_pass_bad_line(JsonlScanner *scanner, int line)
{
	const JsonlChunk *chunk = &scanner->chunk;
	JsonlScannedLines *lines = &scanner->lines;
	size_t at = scanner->error_at;
	size_t end;

	if (chunk->values)
		end = chunk->values[scanner->lines_done + line].end;
	else
		end =
			(const char *) memchr(chunk->text + at, '\n', chunk->length - at) -
			chunk->text;
	lines->status[line] = (uint8_t) scanner->error;
	lines->error_at[line] =
		(uint32_t) (at < end ? at : end) - lines->start[line];
	lines->irregular++;
	return end + 1;
}

/* Find which lines, if any, hold the bad UTF-8 that the first pass saw. */
void
jsonl_check_suspect_lines(JsonlScanner *scanner)
{
	JsonlScannedLines *lines = &scanner->lines;

	for (int line = 0; line < lines->count; line++)
	{
		size_t start = lines->start[line];
		size_t length = lines->start[line + 1] - start;
		size_t first = start / JSONL_STRETCH;
		size_t last = (start + length - 1) / JSONL_STRETCH;
		size_t valid;

		if (lines->status[line] != JSONL_OK ||
			!memchr(scanner->suspect_stretches + first, 1, last - first + 1))
			continue;
		valid = jsonl_valid_utf8_prefix(lines->text + start, length);
		if (valid < length)
		{
			lines->status[line] = JSONL_BAD_UTF8;
			lines->error_at[line] = (uint32_t) valid;
			lines->irregular++;
		}
	}
}
