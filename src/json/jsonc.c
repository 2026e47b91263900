/*
 * jsonc.c
 *	  The bridge to json-c, the lenient parser.
 *
 * json-c changes some values without a word, so each line that it accepts is
 * searched for those.  Its json_object type clashes with a function of
 * PostgreSQL's: no other file may include it.
 */
#include "json/jsonc.h"

#include <errno.h>
#include <json-c/json.h>

#include "json/numbers.h"
#include "json/strings.h"

/* A walk through a line that json-c has accepted. */
typedef struct Search
{
	const char *at;
	const char *end;
	bool string_has_nul;
} Search;

/* These pass one token, and say how json-c would alter it, or return NULL. */
static const char *
pass_string(Search *search)
{
	char quote = *search->at++;

	search->string_has_nul = false;
	while (search->at < search->end && *search->at != quote)
	{
		uint32_t code = ' ';
		int length =
			*search->at == '\\' ? jsonl_read_escape(search->at, &code) : 1;

		if (code == 0)
			search->string_has_nul = true;
		else if ((code & 0xF800) == 0xD800)
			return code > 0xFFFF ? "json-c would replace this surrogate pair" :
								   "json-c would replace a lone surrogate";
		search->at += length ? length : 2;
	}
	search->at++;
	return NULL;
}

static bool
fits_64_bits(const JsonlDecimal *number)
{
	const char *limit =
		number->negative ? "9223372036854775808" : "18446744073709551615";

	if (number->whole.length != strlen(limit))
		return number->whole.length < strlen(limit);
	return memcmp(number->whole.start, limit, strlen(limit)) <= 0;
}

static const char *
pass_number(Search *search)
{
	JsonlText text = {search->at, strspn(search->at, "0123456789+-.eE")};
	JsonlDecimal number;

	if (!jsonl_split_number(text, &number))
		return "json-c would rewrite a malformed number";
	if (number.fraction.length == 0 && !number.has_exponent)
	{
		if (!fits_64_bits(&number))
			return "json-c would clamp an integer to 64 bits";
		if (number.negative && *number.whole.start == '0')
			return "json-c would read -0 as 0";
	}
	search->at += text.length;
	return NULL;
}

static void
pass_comment(Search *search)
{
	const char *closing = search->at[1] == '*' ? "*/" : "\n";
	size_t length = strlen(closing);

	search->at += 2;
	while (search->at < search->end &&
		   memcmp(search->at, closing, length) != 0)
		search->at++;
	search->at += length;
}

static JsonlStatus
find_alteration(JsonlJsonc *jsonc, Search *search)
{
	while (search->at < search->end && !jsonc->reason)
	{
		char c = *search->at;

		if (c == '"' || c == '\'')
			jsonc->reason = pass_string(search);
		else if (jsonl_is_digit(c) ||
				 (c == '-' && (search->at[1] | 0x20) != 'i'))
			jsonc->reason = pass_number(search);
		else if (c == '/')
			pass_comment(search);
		else if (c == ':' && search->string_has_nul)
			jsonc->reason = "json-c would cut a key at \\u0000";
		else
			search->at++;
	}
	return jsonc->reason ? JSONL_ALTERED_BY_JSONC : JSONL_OK;
}

static JsonlStatus
build_tree(JsonlJsonc *jsonc, const char *start, size_t length)
{
	enum json_tokener_error error;

	errno = 0;
	json_object_put(jsonc->tree);
	jsonc->tree = NULL;
	if (!jsonc->tokener)
		jsonc->tokener = json_tokener_new_ex(JSONL_MAX_DEPTH + 1);
	if (jsonc->tokener)
		jsonc->tree =
			json_tokener_parse_ex(jsonc->tokener, start, (int) length);

	/* 0.16 can report success with part of the tree missing. */
	jsonc->out_of_memory = errno == ENOMEM || !jsonc->tokener;
	if (jsonc->out_of_memory)
		return JSONL_REFUSED_BY_JSONC;

	error = json_tokener_get_error(jsonc->tokener);
	jsonc->error_at = json_tokener_get_parse_end(jsonc->tokener);
	if (error == json_tokener_error_depth)
		return JSONL_TOO_DEEP;
	if (error == json_tokener_continue)
		error = json_tokener_error_parse_eof;
	if (error != json_tokener_success)
		jsonc->reason = json_tokener_error_desc(error);
	else if (jsonc->error_at < length)
		jsonc->reason = jsonl_status_text(JSONL_TRAILING_TEXT);
	return jsonc->reason ? JSONL_REFUSED_BY_JSONC : JSONL_OK;
}

JsonlStatus
jsonl_jsonc_parse(JsonlJsonc *jsonc, JsonlText line)
{
	Search search = {.at = line.start, .end = line.start + line.length};
	JsonlStatus status;

	jsonc->reason = NULL;
	search.at += jsonl_is_byte_order_mark(search.at) ? 3 : 0;
	while (search.at < search.end && jsonl_is_space(*search.at))
		search.at++;
	if (search.at == search.end)
		return JSONL_BLANK;

	status = build_tree(jsonc, search.at, search.end - search.at);
	if (status == JSONL_OK)
	{
		status = find_alteration(jsonc, &search);
		jsonc->error_at = 0;
	}
	jsonc->error_at += search.at - line.start;
	if (jsonc->error_at >= line.length)
		jsonc->error_at = line.length - 1;

	/* Resetting the tokener would keep half a surrogate pair. */
	if (status != JSONL_OK)
		jsonl_jsonc_release(jsonc);
	return status;
}

JsonlText
jsonl_jsonc_compact(JsonlJsonc *jsonc)
{
	JsonlText text = {NULL, 0};

	errno = 0;
	text.start = json_object_to_json_string_length(
		jsonc->tree, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE,
		&text.length);
	jsonc->out_of_memory = errno == ENOMEM || !text.start;
	return text;
}

void
jsonl_jsonc_release(JsonlJsonc *jsonc)
{
	json_object_put(jsonc->tree);
	if (jsonc->tokener)
		json_tokener_free(jsonc->tokener);
	jsonc->tree = jsonc->tokener = NULL;
}
