/*
 * jsonc.c
 *	  The bridge to json-c, the lenient parser.
 *
 * json-c changes some values without a word, so each line is first
 * searched for those.  Its json_object type clashes with a function of
 * PostgreSQL's: no other file may include it.
 */
#include "json/jsonc.h"

#include <errno.h>
#include <json-c/json.h>
#include <stdlib.h>

#include "json/numbers.h"
#include "json/strings.h"

/* json-c gets about this much of a line between checks for interrupts. */
#define PIECE_LENGTH ((size_t) 64 * 1024)

/* A walk through a line, whose findings count only if json-c accepts it. */
typedef struct Search
{
	const char *start;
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

/*
 * json-c can miss the end of a comment that has a star before its closing one,
 * and then drops all up to the end of the next.  It gets a copy without that
 * star.
 */
static void
blank_star(JsonlJsonc *jsonc, const Search *search, const char *star)
{
	size_t length = search->end - search->start;

	if (!jsonc->copy && (jsonc->copy = malloc(length)))
		memcpy(jsonc->copy, search->start, length);
	if (jsonc->copy)
		jsonc->copy[star - search->start] = ' ';
	else
		jsonc->out_of_memory = true;
}

static void
pass_comment(JsonlJsonc *jsonc, Search *search)
{
	const char *closing = search->at[1] == '*' ? "*/" : "\n";
	const char *body = search->at + 2;
	size_t length = strlen(closing);

	for (search->at = body;
		 search->at < search->end && memcmp(search->at, closing, length) != 0;)
		search->at++;
	if (*closing == '*' && search->at > body && search->at < search->end &&
		search->at[-1] == '*')
		blank_star(jsonc, search, search->at - 1);
	search->at += length;
}

static const char *
find_alteration(JsonlJsonc *jsonc, Search *search)
{
	const char *alteration = NULL;

	while (search->at < search->end && !alteration)
	{
		char c = *search->at;

		if (c == '"' || c == '\'')
			alteration = pass_string(search);
		else if (jsonl_is_digit(c) ||
				 (c == '-' && (search->at[1] | 0x20) != 'i'))
			alteration = pass_number(search);
		else if (c == '/')
			pass_comment(jsonc, search);
		else if (c == ':' && search->string_has_nul)
			alteration = "json-c would cut a key at \\u0000";
		else
			search->at++;
	}
	return alteration;
}

/* A piece ends at a comma, where json-c is in no number and no escape. */
static enum json_tokener_error
parse_piece(JsonlJsonc *jsonc, const char *start, size_t length)
{
	const char *comma =
		length > PIECE_LENGTH ?
			memchr(start + PIECE_LENGTH, ',', length - PIECE_LENGTH) :
			NULL;

	if (jsonc->check_interrupts)
		jsonc->check_interrupts();
	errno = 0;
	jsonc->tree = json_tokener_parse_ex(
		jsonc->tokener, start,
		(int) (comma ? (size_t) (comma + 1 - start) : length));
	jsonc->error_at += json_tokener_get_parse_end(jsonc->tokener);

	/* 0.16 can report success with part of the tree missing. */
	jsonc->out_of_memory = errno == ENOMEM;
	return json_tokener_get_error(jsonc->tokener);
}

static JsonlStatus
build_tree(JsonlJsonc *jsonc, const char *start, size_t length)
{
	enum json_tokener_error error = json_tokener_continue;

	json_object_put(jsonc->tree);
	jsonc->tree = NULL;
	jsonc->error_at = 0;
	if (!jsonc->tokener)
		jsonc->tokener = json_tokener_new_ex(JSONL_MAX_DEPTH + 1);
	jsonc->out_of_memory |= !jsonc->tokener;
	while (!jsonc->out_of_memory && error == json_tokener_continue &&
		   jsonc->error_at < length)
		error = parse_piece(jsonc, start + jsonc->error_at,
							length - jsonc->error_at);
	if (jsonc->out_of_memory)
		return JSONL_REFUSED_BY_JSONC;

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

static void
free_copy(JsonlJsonc *jsonc)
{
	free(jsonc->copy);
	jsonc->copy = NULL;
}

JsonlStatus
jsonl_jsonc_parse(JsonlJsonc *jsonc, JsonlText line)
{
	const char *start =
		line.start + jsonl_lead_in_length(line.start, line.length);
	const char *end = line.start + line.length;
	const char *alteration;
	Search search;
	JsonlStatus status;

	JSONL_ASSERT(line.length > 0 && end[-1] == '\n' && !jsonc->copy);
	jsonc->reason = NULL;
	jsonc->out_of_memory = false;
	while (start < end && jsonl_is_space(*start))
		start++;
	if (start == end)
		return JSONL_BLANK;

	search = (Search){.start = start, .at = start, .end = end};
	alteration = find_alteration(jsonc, &search);
	status = build_tree(jsonc, jsonc->copy ? jsonc->copy : start, end - start);
	free_copy(jsonc);
	if (status == JSONL_OK && alteration)
	{
		status = JSONL_ALTERED_BY_JSONC;
		jsonc->reason = alteration;
		jsonc->error_at = search.at - start;
	}
	jsonc->error_at += start - line.start;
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
	free_copy(jsonc);
	json_object_put(jsonc->tree);
	if (jsonc->tokener)
		json_tokener_free(jsonc->tokener);
	jsonc->tree = jsonc->tokener = NULL;
}
