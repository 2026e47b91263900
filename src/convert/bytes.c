/*
 * bytes.c
 *	  bytea from hex, an array of numbers, or a string in its binary_format.
 *
 * Results are in the conversion's arena.
 */
#include "postgres.h"

#include "common/base64.h"
#include "miscadmin.h"

#include "json/tokens.h"
#include "convert/shortcuts.h"

static bool
refuse(JsonlConversion *conversion, const char *reason, const char *hint)
{
	return jsonl_set_problem(&conversion->problem,
							 ERRCODE_INVALID_TEXT_REPRESENTATION, reason,
							 hint);
}

/* These write at most their input's length, and return how much, or -1. */
static ptrdiff_t
write_numbers(char *into, JsonlText array)
{
	const char *cursor = array.start + 1;
	ptrdiff_t length = 0;
	JsonlText item;

	while (jsonl_next_item(&cursor, &item))
	{
		JsonlDecimal number;
		int64_t byte;

		CHECK_FOR_INTERRUPTS();
		if (!jsonl_split_number(item, &number) ||
			jsonl_scale_number(&number, 0, &byte) != JSONL_EXACT || byte < 0 ||
			byte > PG_UINT8_MAX)
			return -1;
		into[length++] = (char) byte;
	}
	return length;
}

/* Unlike text, bytea can hold \u0000. */
static ptrdiff_t
write_utf8(char *into, JsonlText contents, bool replace)
{
	const char *end = contents.start + contents.length;
	char *out = into;

	for (const char *at = contents.start; at < end;)
	{
		uint32_t code;

		if (*at != '\\')
		{
			*out++ = *at++;
			continue;
		}
		at += jsonl_read_escape(at, &code);
		if (code != 0 && jsonl_is_bad_character(code))
		{
			if (!replace)
				return -1;
			code = JSONL_REPLACEMENT_CHARACTER;
		}
		out += jsonl_write_utf8(out, code);
	}
	return out - into;
}

/* Either alphabet, with or without padding and line breaks. */
static ptrdiff_t
write_base64(char *into, const char *string)
{
	char *plain = palloc(strlen(string) + strlen("=="));
	int length = 0;
	size_t padding;
	ptrdiff_t written = -1;

	for (; *string && *string != '='; string++)
	{
		if (*string == '-' || *string == '_')
			plain[length++] = *string == '-' ? '+' : '/';
		else if (*string != '\r' && *string != '\n')
			plain[length++] = *string;
	}
	padding = strspn(string, "=");
	string += padding;
	if (length % 4 != 1 && string[strspn(string, "\r\n")] == '\0' &&
		(padding == 0 || padding == (size_t) (-length & 3)))
	{
		while (length % 4 != 0)
			plain[length++] = '=';
		written = pg_b64_decode(plain, length, (void *) into, length / 4 * 3);
	}
	pfree(plain);
	return written;
}

bool
jsonl_convert_bytes(JsonlConversion *conversion, JsonlConverter *converter,
					JsonlText json, Datum *value)
{
	const char *string = NULL;
	const char *reason;
	char *result;
	ptrdiff_t length;

	if (*json.start != '"' && *json.start != '[')
		return jsonl_refuse(conversion, converter);
	if (*json.start == '"' && converter->binary_format != JSONL_BINARY_TEXT)
	{
		string = jsonl_server_string(conversion, json);
		if (!string)
			return false;
		if (strncmp(string, "\\x", 2) == 0)
			return jsonl_call_input(conversion, converter, string, value);
		if (converter->binary_format == JSONL_BINARY_HEX)
			return refuse(
				conversion, "the string could be base64 or plain text",
				"Set the column's binary_format to 'base64' or 'text'.");
	}

	result = jsonl_arena_reserve(&conversion->arena, VARHDRSZ + json.length);
	if (*json.start == '[')
	{
		length = write_numbers(result + VARHDRSZ, json);
		reason = "not an array of whole numbers from 0 to 255";
	}
	else if (string)
	{
		length = write_base64(result + VARHDRSZ, string);
		reason = "not valid base64";
	}
	else
	{
		length = write_utf8(result + VARHDRSZ, jsonl_unquoted(json),
							conversion->replace_bad_characters);
		reason = "a lone surrogate has no bytes in UTF-8";
	}
	if (length < 0)
		return refuse(conversion, reason, NULL);
	SET_VARSIZE(result, VARHDRSZ + length);
	jsonl_arena_claim(&conversion->arena, VARHDRSZ + length);
	*value = PointerGetDatum(result);
	return true;
}
