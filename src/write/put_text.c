/*
 * put_text.c
 *	  Writes JSON strings, escaped as to_json() escapes them.
 *
 * No server encoding uses an ASCII byte within a longer character, so text is
 * taken byte by byte.  Detoasted values are left in the current context.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/uuid.h"

#include "base/compat.h"
#include "write/output.h"

/* Escaping a piece at a time bounds the room that it may need. */
#define PIECE_SIZE 4096
#define LONGEST_ESCAPE 6
#define WORD_SIZE 8

/* The lowest bit set, if any, is in the first byte that needs an escape. */
static inline uint64
bytes_to_escape(uint64 word)
{
	uint64 quotes = (word ^ JSONL_EACH_BYTE('"')) - JSONL_EACH_BYTE(1);
	uint64 backslashes = (word ^ JSONL_EACH_BYTE('\\')) - JSONL_EACH_BYTE(1);
	uint64 controls = word - JSONL_EACH_BYTE(' ');

	return (quotes | backslashes | controls) & ~word & JSONL_EACH_BYTE(0x80);
}

/* The letter of a byte's short escape, or 0 if it has none. */
static const char escape_letters[256] = {
	['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
	['\n'] = 'n', ['\r'] = 'r',	 ['\t'] = 't',
};

static inline char *
write_byte(char *to, const char *from)
{
	unsigned char byte = *from;

	if (escape_letters[byte])
	{
		*to++ = '\\';
		*to++ = escape_letters[byte];
	}
	else if (byte < ' ')
		to += snprintf(to, LONGEST_ESCAPE + 1, "\\u%04x", byte);
	else
		*to++ = *from;
	return to;
}

static inline char *
write_escaped(char *to, const char *from, size_t length)
{
	const char *end = from + length;

	while (end - from >= WORD_SIZE)
	{
		uint64 found = bytes_to_escape(jsonl_load_word(from));
		int plain = found ? __builtin_ctzll(found) / 8 : WORD_SIZE;

		memcpy(to, from, WORD_SIZE);
		to += plain;
		from += plain;
		if (found)
			to = write_byte(to, from++);
	}

	/* The rest can go as one word too, which overlaps what has gone. */
	if (length >= WORD_SIZE &&
		!bytes_to_escape(jsonl_load_word(end - WORD_SIZE)))
	{
		to += end - from;
		memcpy(to - WORD_SIZE, end - WORD_SIZE, WORD_SIZE);
		return to;
	}
	while (from < end)
		to = write_byte(to, from++);
	return to;
}

void
jsonl_put_string(JsonlOutput *out, const char *text, size_t length)
{
	jsonl_put_char(out, '"');
	for (size_t done = 0; done < length; done += PIECE_SIZE)
	{
		size_t piece = Min(length - done, PIECE_SIZE);
		char *to = jsonl_output_reserve(out, piece * LONGEST_ESCAPE);

		jsonl_output_advance(out, write_escaped(to, text + done, piece));
	}
	jsonl_put_char(out, '"');
}

void
jsonl_put_cstring(JsonlOutput *out, const char *text)
{
	jsonl_put_string(out, text, strlen(text));
}

void
jsonl_put_text(JsonlOutput *out, Datum value)
{
	text *string = (text *) DatumGetPointer(value);

	if (VARATT_IS_COMPRESSED(string) || VARATT_IS_EXTERNAL(string))
		string = DatumGetTextPP(value);
	jsonl_put_string(out, VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string));
}

void
jsonl_put_name(JsonlOutput *out, Datum value)
{
	jsonl_put_cstring(out, NameStr(*DatumGetName(value)));
}

static void
put_hex(JsonlOutput *out, const char *bytes, size_t length)
{
	char *to = jsonl_output_reserve(out, length * 2);

	jsonl_output_advance(out, to + hex_encode(bytes, length, to));
}

void
jsonl_put_uuid(JsonlOutput *out, Datum value)
{
	static const uint8 group_sizes[] = {4, 2, 2, 2, 6};
	const char *bytes = (const char *) DatumGetUUIDP(value)->data;

	for (size_t i = 0; i < lengthof(group_sizes); i++)
	{
		jsonl_put_char(out, i == 0 ? '"' : '-');
		put_hex(out, bytes, group_sizes[i]);
		bytes += group_sizes[i];
	}
	jsonl_put_char(out, '"');
}

void
jsonl_put_bytea(JsonlOutput *out, Datum value)
{
	bytea *bytes = DatumGetByteaPP(value);

	jsonl_put_word(out, "\"\\\\x");
	put_hex(out, VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
	jsonl_put_char(out, '"');
}
