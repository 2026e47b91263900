/*
 * text.c
 *	  Values that stay text: the character types and json.
 *
 * Results are in the conversion's arena or the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "base/encoding.h"
#include "json/tokens.h"
#include "convert/shortcuts.h"

static bool
to_server(JsonlConversion *conversion, JsonlText *text)
{
	return jsonl_to_server(text) ||
		   jsonl_set_problem(
			   &conversion->problem, ERRCODE_UNTRANSLATABLE_CHARACTER,
			   "a character has no equivalent in the database's encoding",
			   NULL);
}

/* A string unescaped, or else the text as written. */
static bool
utf8_text(JsonlConversion *conversion, JsonlText json, JsonlText *result)
{
	text *utf8;

	*result = json;
	if (*json.start != '"')
		return true;
	utf8 = jsonl_make_text(conversion, json);
	if (!utf8)
		return jsonl_set_problem(
			&conversion->problem, ERRCODE_UNTRANSLATABLE_CHARACTER,
			"\\u0000 or a lone surrogate cannot be stored",
			"Set bad_characters 'replace' to read it as U+FFFD, or use type json.");
	*result = (JsonlText){VARDATA(utf8), VARSIZE(utf8) - VARHDRSZ};
	return true;
}

/* The same in the server's encoding. */
bool
jsonl_server_text(JsonlConversion *conversion, JsonlText json,
				  JsonlText *result)
{
	return utf8_text(conversion, json, result) &&
		   to_server(conversion, result);
}

static char *
terminated(JsonlConversion *conversion, JsonlText text)
{
	char *string = jsonl_arena_allocate(&conversion->arena, text.length + 1);

	memcpy(string, text.start, text.length);
	string[text.length] = '\0';
	return string;
}

/* These give a string that the caller may change, or NULL. */
char *
jsonl_utf8_string(JsonlConversion *conversion, JsonlText json)
{
	JsonlText text;

	return utf8_text(conversion, json, &text) ? terminated(conversion, text) :
												NULL;
}

char *
jsonl_string_to_server(JsonlConversion *conversion, char *utf8)
{
	JsonlText text = {utf8, strlen(utf8)};

	if (!to_server(conversion, &text))
		return NULL;
	return text.start == utf8 ? utf8 : terminated(conversion, text);
}

char *
jsonl_server_string(JsonlConversion *conversion, JsonlText json)
{
	char *utf8 = jsonl_utf8_string(conversion, json);

	return utf8 ? jsonl_string_to_server(conversion, utf8) : NULL;
}

static Datum
make_varlena(JsonlConversion *conversion, JsonlText text)
{
	/* Filters search text a vector at a time, and so read past its end. */
	char *result = jsonl_arena_reserve(
		&conversion->arena, VARHDRSZ + text.length + JSONL_UNESCAPE_SLACK);

	jsonl_arena_claim(&conversion->arena, VARHDRSZ + text.length);
	SET_VARSIZE(result, VARHDRSZ + text.length);
	memcpy(VARDATA(result), text.start, text.length);
	return PointerGetDatum(result);
}

/* The input functions would cut some of these short without a word. */
static bool
is_too_long(const JsonlConverter *converter, JsonlText text)
{
	bool is_octal_escape =
		text.length == 4 && text.start[0] == '\\' &&
		strspn(pnstrdup(text.start + 1, 3), "01234567") == 3;

	if (converter->type == NAMEOID)
		return text.length >= NAMEDATALEN;
	if (converter->type == CHAROID)
		return text.length > 1 && !(is_octal_escape && JSONL_CHAR_READS_OCTAL);
	while (converter->type == BPCHAROID && text.length > 0 &&
		   text.start[text.length - 1] == ' ')
		text.length--;
	return text.length > converter->most_characters &&
		   (size_t) pg_mbstrlen_with_len(text.start, (int) text.length) >
			   converter->most_characters;
}

bool
jsonl_convert_text(JsonlConversion *conversion, JsonlConverter *converter,
				   JsonlText json, Datum *value)
{
	JsonlText text;

	if (!jsonl_server_text(conversion, json, &text))
		return false;
	if (is_too_long(converter, text))
		return jsonl_set_problem(&conversion->problem,
								 ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
								 "too long for the column's type", NULL);
	if (converter->type != TEXTOID && converter->type != VARCHAROID)
		return jsonl_call_input(conversion, converter,
								pnstrdup(text.start, text.length), value);
	*value = make_varlena(conversion, text);
	return true;
}

static JsonlText
quote_nonfinite(JsonlText json)
{
	const char *end = json.start + json.length;
	const char *copied = json.start;
	StringInfoData quoted;

	initStringInfo(&quoted);
	for (const char *at = json.start; at < end;)
	{
		const char *start = at;

		if (!jsonl_starts_scalar(*at))
		{
			at++;
			continue;
		}
		at = jsonl_value_end(start);
		if (jsonl_kind_of(start) != JSONL_NONFINITE)
			continue;
		appendBinaryStringInfo(&quoted, copied, (int) (start - copied));
		appendStringInfo(&quoted, "\"%.*s\"", (int) (at - start), start);
		copied = at;
	}
	appendBinaryStringInfo(&quoted, copied, (int) (end - copied));
	return (JsonlText){quoted.data, quoted.len};
}

bool
jsonl_convert_json(JsonlConversion *conversion, JsonlText json, Datum *value)
{
	if (conversion->may_be_nonfinite)
		json = quote_nonfinite(json);
	if (!to_server(conversion, &json))
		return false;
	*value = make_varlena(conversion, json);
	return true;
}
