/*
 * scan_body.h
 *	  The scanner's second pass: from value to value.  Part of variant_body.h.
 */

/* A majority vote must be able to turn soon after the data does. */
#define GREATEST_LEAD 8

/* From a digit or a minus sign to the end of the number. */
PRIMITIVE size_t
pass_number(JsonlScanner *scanner, const char *text, size_t at)
{
	size_t digits = at + (text[at] == '-');
	size_t end = jsonl_next_bit(scanner->non_digits, at + 1);

	/* No digits, or a leading zero; without a branch on the data. */
	if (JSONL_UNLIKELY(end - digits - 1 >
					   (SIZE_MAX / 2 & -(size_t) (text[digits] != '0'))))
		return jsonl_pass_nonfinite(scanner, at);
	if (text[end] == '.')
	{
		digits = end + 1;
		end = jsonl_next_bit(scanner->non_digits, digits);
		if (JSONL_UNLIKELY(end == digits))
			return jsonl_fail(scanner, JSONL_BAD_NUMBER, end);
	}
	if (JSONL_UNLIKELY((text[end] | 0x20) == 'e'))
		return jsonl_pass_exponent(scanner, end);
	return end;
}

/* A table, as a branch between true and false would often be mispredicted. */
PRIMITIVE size_t
pass_word(JsonlScanner *scanner, const char *text, size_t at)
{
	static const char words[4][8] = {"false", "null", "true", "true"};
	unsigned which = ((unsigned char) text[at] >> 3) & 3;
	unsigned length = 4 + (which == 0);
	uint64_t difference =
		jsonl_load_word(text + at) ^ jsonl_load_word(words[which]);

	if (JSONL_LIKELY(difference << (64 - 8 * length) == 0))
		return at + length;
	return jsonl_pass_nonfinite(scanner, at);
}

/* Pass the step at "at", which is left in *step. */
PRIMITIVE size_t
pass_step(JsonlScanner *scanner, const char *text, size_t at,
		  const JsonlFrame *frame, JsonlGuesses *guesses, JsonlStep **step)
{
	JsonlStep *guess = guesses->first;

	if (JSONL_LIKELY(common_prefix(text + at, guess->bytes) >= guess->length))
	{
		guesses->lead++;
		*step = guess;
		return at + guess->length;
	}

	*step = guesses->second;
	if (common_prefix(text + at, (*step)->bytes) < (*step)->length)
	{
		at = jsonl_read_step(scanner, frame->step, guesses, at);
		*step = scanner->found;
		return at;
	}
	if (guesses->lead > GREATEST_LEAD)
		guesses->lead = GREATEST_LEAD;
	if (JSONL_UNLIKELY(--guesses->lead < -GREATEST_LEAD))
		*guesses = (JsonlGuesses){*step, guess, 0};
	return at + (*step)->length;
}

PRIMITIVE JsonlStep *
next_element_step(JsonlScanner *scanner, JsonlFrame *frame)
{
	JsonlPath *wanted = frame->wanted_element;

	if (JSONL_UNLIKELY(wanted) && wanted->index == frame->index++)
	{
		frame->wanted_element = wanted->sibling;
		return wanted->step ? wanted->step : jsonl_path_step(scanner, wanted);
	}
	if (JSONL_LIKELY(frame->step->element))
		return frame->step->element;
	return jsonl_element_step(scanner, frame->step);
}

PRIMITIVE uint32_t
slot_for_value(const JsonlStep *step, JsonlSpan *spans)
{
	if (JSONL_UNLIKELY(step->watched))
	{
		if (JSONL_UNLIKELY(spans[step->slot].length != 0))
			return jsonl_repeat_key(step, spans);
		step->path->spelling = step->spelling;
	}
	return step->slot;
}

/*
 * Pass one value with all that it holds, and fill in its spans.  This is a
 * state machine: each label is a place in the grammar.
 */
PRIMITIVE size_t
pass_value(JsonlScanner *scanner, const char *text, size_t at, JsonlStep *step,
		   JsonlSpan *spans)
{
	JsonlFrame *frame = scanner->frames;
	JsonlGuesses *guesses;
	uint32_t slot;
	size_t start;

before_value:
	slot = slot_for_value(step, spans);
at_value:
	start = at;
	if (text[at] == '"')
		at = jsonl_pass_string(scanner, text, at);
	else if ((unsigned char) (text[at] - '-') <= '9' - '-' &&
			 JSONL_LIKELY((text[at] | 1) != '/'))
		at = pass_number(scanner, text, at);
	else if ((text[at] | 0x20) == '{')
		goto at_opening;
	else if (JSONL_UNLIKELY(text[at] <= ' ') &&
			 (at = jsonl_pass_space(scanner, at)) != start)
		goto at_value;
	else
		at = pass_word(scanner, text, at);
	if (JSONL_UNLIKELY(at == JSONL_FAILED))
		return JSONL_FAILED;

after_value:
	spans[slot] = (JsonlSpan){(uint32_t) start, (uint32_t) (at - start)};
	if (!frame->is_object)
		goto after_element;
	guesses = &step->after;
at_step:
	at = pass_step(scanner, text, at, frame, guesses, &step);
	if (JSONL_UNLIKELY(at == JSONL_FAILED))
		return JSONL_FAILED;
	if (!step->closes)
		goto before_value;
after_closing:
	step = frame->step;
	start = frame->start;
	slot = frame->slot;
	frame--;
	goto after_value;

at_opening:
	if (JSONL_UNLIKELY(frame == &scanner->frames[JSONL_MAX_DEPTH]))
		return jsonl_fail(scanner, JSONL_TOO_DEEP, at);
	frame++;
	frame->step = step;
	frame->start = (uint32_t) start;
	frame->slot = slot;
	frame->is_object = text[at++] == '{';
	guesses = &step->inside;
	if (frame->is_object)
		goto at_step;
	frame->wanted_element = step->path ? step->path->elements : NULL;
	frame->index = 0;
	if (JSONL_UNLIKELY(text[at] <= ' '))
		at = jsonl_pass_space(scanner, at);
	if (text[at] != ']')
		goto at_element;

after_element:
	if (frame == scanner->frames)
		return at;
	if (JSONL_UNLIKELY(text[at] <= ' '))
		at = jsonl_pass_space(scanner, at);
	if (text[at++] == ']')
		goto after_closing;
	if (JSONL_UNLIKELY(text[at - 1] != ','))
		return jsonl_fail(scanner, JSONL_EXPECTED_SEPARATOR, at - 1);
	if (text[at] == ' ')
		at++;
at_element:
	step = next_element_step(scanner, frame);
	goto before_value;
}

/* Pass a line and its LF. */
PRIMITIVE size_t
pass_line(JsonlScanner *scanner, const char *text, size_t at, JsonlSpan *spans)
{
	size_t start = at;

	if (JSONL_UNLIKELY(text[at] != '{'))
	{
		at += jsonl_lead_in_length(text + at, scanner->chunk.length - at);
		start = at = jsonl_pass_space(scanner, at);
		if (text[at] == '\n')
			return jsonl_fail(scanner, JSONL_BLANK, at);
	}
	at = pass_value(scanner, text, at, scanner->root, spans);
	if (JSONL_UNLIKELY(at == JSONL_FAILED))
		return JSONL_FAILED;
	if (JSONL_UNLIKELY(text[at] != '\n'))
	{
		at = jsonl_pass_space(scanner, at);
		if (text[at] != '\n')
			return jsonl_fail(scanner, JSONL_TRAILING_TEXT, at);
	}
	if (JSONL_UNLIKELY(text[start] != '{') && scanner->objects_only)
		return jsonl_fail(scanner, JSONL_NOT_AN_OBJECT, start);
	return at + 1;
}

static TARGET size_t
scan_value(JsonlScanner *scanner, size_t at, JsonlStep *step, JsonlSpan *spans)
{
	return pass_value(scanner, scanner->chunk.text, at, step, spans);
}

static TARGET void
scan_lines(JsonlScanner *scanner, int limit)
{
	JsonlScannedLines *lines = &scanner->lines;
	JsonlSpan *spans = lines->spans;
	const char *text = scanner->chunk.text;
	size_t at = scanner->position;
	int line;

	scanner->frames[0].is_object = false;
	memset(lines->status, JSONL_OK, limit);
	for (line = 0; line < limit && at < scanner->chunk.length; line++)
	{
		lines->start[line] = (uint32_t) at;
		at = pass_line(scanner, text, at, spans);
		if (JSONL_UNLIKELY(at == JSONL_FAILED))
			at = jsonl_pass_bad_line(scanner, line);
		spans += lines->slot_count;
	}
	lines->start[line] = (uint32_t) at;
	lines->count = line;
	scanner->position = at;
}
