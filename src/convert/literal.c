/*
 * literal.c
 *	  Values that come as text: folder names, and the parts of strings in
 *	  PostgreSQL's own syntax for arrays, ranges and rows.
 *
 * Each is converted as the JSON string of that text would be, so that one set
 * of rules holds.  The string is built in a buffer of the part's converter.
 */
#include "postgres.h"

#include "parser/scansup.h"
#include "utils/json.h"

#include "base/encoding.h"
#include "json/strings.h"
#include "convert/converter.h"

char *
jsonl_skip_spaces(char *at)
{
	while (scanner_isspace(*at))
		at++;
	return at;
}

/*
 * Unquote a range's bound or a row's field in place, and move past the byte of
 * "ends" that follows it.  Returns that byte, or 0 if there is none.  A part
 * with no text at all, not even quotes, is NULL.
 */
char
jsonl_cut_part(char **cursor, const char *ends, char **part)
{
	char *at = *cursor;
	char *out = at;
	bool is_quoted = false;
	char end;

	while (*at && (is_quoted || !strchr(ends, *at)))
	{
		if ((*at == '\\' && at[1]) ||
			(is_quoted && *at == '"' && at[1] == '"'))
			at++;
		else if (*at == '"')
		{
			is_quoted = !is_quoted;
			at++;
			continue;
		}
		*out++ = *at++;
	}
	end = *at;
	*out = '\0';
	*part = at > *cursor ? *cursor : NULL;
	*cursor = at + (end != '\0');
	return end;
}

bool
jsonl_convert_string(JsonlConversion *conversion, JsonlConverter *converter,
					 const char *string, Datum *value, bool *isnull)
{
	StringInfo buffer = &converter->quoted;
	JsonlText json;

	if (!buffer->data)
	{
		MemoryContext caller = MemoryContextSwitchTo(converter->context);

		initStringInfo(buffer);
		appendStringInfoSpaces(buffer, JSONL_PADDING);
		MemoryContextSwitchTo(caller);
	}
	buffer->len = JSONL_PADDING;
	if (string)
		escape_json(buffer, string);
	json.length = buffer->len - JSONL_PADDING;
	enlargeStringInfo(buffer, JSONL_PADDING);
	memset(buffer->data + buffer->len, 0, JSONL_PADDING);
	json.start = buffer->data + JSONL_PADDING;

	if (jsonl_valid_utf8_prefix(json.start, json.length) < json.length)
		return jsonl_set_problem(&conversion->problem,
								 ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
								 "invalid UTF-8", NULL);
	return jsonl_convert(conversion, converter, json, value, isnull);
}

/* The part is in the server's encoding, or NULL. */
bool
jsonl_convert_literal(JsonlConversion *conversion, JsonlConverter *converter,
					  const char *part, Datum *value, bool *isnull)
{
	JsonlConverter *base = jsonl_base_of(converter);

	if (!part || (base->kind != JSONL_AS_JSON && base->kind != JSONL_AS_JSONB))
		return jsonl_convert_string(conversion, converter,
									part ? jsonl_to_utf8(part) : NULL, value,
									isnull);

	/* Here the text is JSON, and not the contents of a string. */
	*isnull = false;
	return jsonl_call_input(conversion, base, part, value) &&
		   (base == converter ||
			jsonl_check_domain(conversion, converter, *value, false));
}
