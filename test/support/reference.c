/*
 * reference.c
 *	  A plain, slow JSON parser that shares no code with the product.
 *
 * Its results last until free_all().
 */
#include "reference.h"

typedef struct Cursor
{
	const char *at;
	const char *end;
} Cursor;

static bool
take_one_of(Cursor *cursor, const char *bytes)
{
	bool found =
		cursor->at < cursor->end && *cursor->at && strchr(bytes, *cursor->at);

	cursor->at += found;
	return found;
}

static bool
take_run_of(Cursor *cursor, const char *bytes)
{
	const char *start = cursor->at;

	while (take_one_of(cursor, bytes))
		continue;
	return cursor->at > start;
}

static bool
take_word(Cursor *cursor, const char *word)
{
	size_t length = strlen(word);
	bool found = (size_t) (cursor->end - cursor->at) >= length &&
				 memcmp(cursor->at, word, length) == 0;

	cursor->at += found ? length : 0;
	return found;
}

static void
skip_space(Cursor *cursor)
{
	take_run_of(cursor, " \t\r\n");
}

static bool
take_number(Cursor *cursor)
{
	static const char digits[] = "0123456789";

	take_word(cursor, "-");
	if (!take_word(cursor, "0") && !take_run_of(cursor, digits))
		return false;
	if (take_word(cursor, ".") && !take_run_of(cursor, digits))
		return false;
	if (!take_one_of(cursor, "eE"))
		return true;
	take_one_of(cursor, "+-");
	return take_run_of(cursor, digits);
}

static bool
take_rest_of_string(Cursor *cursor)
{
	while (!take_word(cursor, "\""))
	{
		if (cursor->at == cursor->end || (unsigned char) *cursor->at < ' ')
			return false;
		if (*cursor->at++ != '\\' || take_one_of(cursor, "\"\\/bfnrt"))
			continue;
		if (!take_word(cursor, "u"))
			return false;
		for (int i = 0; i < 4; i++)
		{
			if (!take_one_of(cursor, "0123456789abcdefABCDEF"))
				return false;
		}
	}
	return true;
}

static Value *take_value(Cursor *cursor, int depth);

static bool
take_items(Cursor *cursor, Value *parent, const char *closing, int depth)
{
	Value **link = &parent->first;

	if (depth > JSONL_MAX_DEPTH)
		return false;
	skip_space(cursor);
	if (take_word(cursor, closing))
		return true;
	do
	{
		Value *key = *closing == '}' ? take_value(cursor, depth) : NULL;

		if (*closing == '}' &&
			!(key && *key->text.start == '"' && take_word(cursor, ":")))
			return false;
		if (!(*link = take_value(cursor, depth)))
			return false;
		if (key)
			(*link)->key = key->text;
		link = &(*link)->next;
	} while (take_word(cursor, ","));
	return take_word(cursor, closing);
}

static Value *
take_value(Cursor *cursor, int depth)
{
	Value *value = allocate(sizeof(Value));
	bool valid;

	skip_space(cursor);
	*value = (Value){.text.start = cursor->at};
	if (take_word(cursor, "{"))
		valid = take_items(cursor, value, "}", depth + 1);
	else if (take_word(cursor, "["))
		valid = take_items(cursor, value, "]", depth + 1);
	else if (take_word(cursor, "\""))
		valid = take_rest_of_string(cursor);
	else
		valid = take_word(cursor, "true") || take_word(cursor, "false") ||
				take_word(cursor, "null") || take_word(cursor, "NaN") ||
				take_word(cursor, "Infinity") ||
				take_word(cursor, "-Infinity") || take_number(cursor);
	value->text.length = cursor->at - value->text.start;
	skip_space(cursor);
	return valid ? value : NULL;
}

Value *
reference_parse(JsonlText text)
{
	Cursor cursor = {text.start, text.start + text.length};
	Value *value = take_value(&cursor, 0);

	if (cursor.at < cursor.end || reference_utf8_prefix(text) < text.length)
		return NULL;
	return value;
}

/* By the Unicode Standard's table of well-formed byte sequences. */
static size_t
well_formed_length(const unsigned char *bytes, size_t available)
{
	unsigned lead = bytes[0];
	size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
	unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
	unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;

	if (lead < 0x80)
		return 1;
	if (lead < 0xC2 || lead > 0xF4 || length > available)
		return 0;
	for (size_t i = 1; i < length; i++, low = 0x80, high = 0xBF)
	{
		if (bytes[i] < low || bytes[i] > high)
			return 0;
	}
	return length;
}

size_t
reference_utf8_prefix(JsonlText text)
{
	size_t at = 0;

	for (size_t length = 1; at < text.length && length > 0; at += length)
		length = well_formed_length((const unsigned char *) text.start + at,
									text.length - at);
	return at;
}

JsonlText
reference_repair(JsonlText text)
{
	char *start = allocate(3 * text.length + 1);
	char *out = start;

	for (size_t at = 0, length; at < text.length; at += length)
	{
		const unsigned char *bytes = (const unsigned char *) text.start + at;
		unsigned char completed[4] = {bytes[0], 0x80, 0x80, 0x80};

		length = well_formed_length(bytes, text.length - at);
		out = mempcpy(out, bytes, length);
		if (length > 0)
			continue;
		out = mempcpy(out, "\xEF\xBF\xBD", 3);
		for (length = 1; length < 3 && at + length < text.length; length++)
		{
			completed[length] = bytes[length];
			if (well_formed_length(completed, 4) == 0)
				break;
		}
	}
	return (JsonlText){start, out - start};
}

/* The value of the \u escape here, or -1 if there is none. */
static long
code_unit_at(const char *at)
{
	char digits[5] = "";

	if (at[0] != '\\' || at[1] != 'u')
		return -1;
	return strtol(memcpy(digits, at + 2, 4), NULL, 16);
}

static char *
put_character(char *into, long code)
{
	int more = (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF);

	*into++ = (char) ((more ? 0xFF80 >> more : 0) | code >> 6 * more);
	while (more-- > 0)
		*into++ = (char) (0x80 + (code >> 6 * more) % 64);
	return into;
}

JsonlText
reference_unescape(JsonlText string, bool *has_bad_character)
{
	static const char letters[] = "\"\\/bfnrt";
	char *start = allocate(string.length);
	char *out = start;

	*has_bad_character = false;
	for (const char *at = string.start + 1; *at != '"';)
	{
		long code = code_unit_at(at);

		if (code < 0 && *at == '\\')
		{
			*out++ = "\"\\/\b\f\n\r\t"[strchr(letters, at[1]) - letters];
			at += 2;
			continue;
		}
		if (code < 0)
		{
			*out++ = *at++;
			continue;
		}
		at += 6;
		if (code / 1024 == 0xD800 / 1024 &&
			code_unit_at(at) / 1024 == 0xDC00 / 1024)
		{
			code = 0x10000 + code % 1024 * 1024 + code_unit_at(at) % 1024;
			at += 6;
		}
		else if (code == 0 || code / 2048 == 0xD800 / 2048)
		{
			code = 0xFFFD;
			*has_bad_character = true;
		}
		out = put_character(out, code);
	}
	return (JsonlText){start, out - start};
}

static JsonlText
contents_of(JsonlText string)
{
	bool ignored;

	if (!memchr(string.start, '\\', string.length))
		return (JsonlText){string.start + 1, string.length - 2};
	return reference_unescape(string, &ignored);
}

const Value *
reference_member(const Value *object, JsonlText key)
{
	const Value *found = NULL;

	for (const Value *item = object->first; item; item = item->next)
	{
		if (item->key.start && same_text(contents_of(item->key), key))
			found = item;
	}
	return found;
}

static bool
has_every_key_of(const Value *object, const Value *other)
{
	for (const Value *item = other->first; item; item = item->next)
	{
		if (!reference_member(object, contents_of(item->key)))
			return false;
	}
	return true;
}

bool
reference_equal(const Value *a, const Value *b)
{
	char kind = *a->text.start;

	if (kind != *b->text.start)
		return false;
	if (kind == '"')
		return same_text(contents_of(a->text), contents_of(b->text));
	if (kind == '{')
	{
		for (const Value *item = b->first; item; item = item->next)
		{
			const Value *twin = reference_member(a, contents_of(item->key));

			if (reference_member(b, contents_of(item->key)) == item &&
				!(twin && reference_equal(twin, item)))
				return false;
		}
		return has_every_key_of(b, a);
	}
	if (kind != '[')
		return same_text(a->text, b->text);
	for (a = a->first, b = b->first; a && b; a = a->next, b = b->next)
	{
		if (!reference_equal(a, b))
			return false;
	}
	return !a && !b;
}
