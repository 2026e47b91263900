/*
 * diagnose.c
 *	  Words why a line is malformed, and what kind of file it suggests.
 *
 * Strings are static or in the current memory context.
 */
#include "postgres.h"

#include "base/hints.h"
#include "json/strings.h"
#include "json/tokens.h"
#include "row/line_scan.h"

/* json-c takes many times a line's size, so it is asked about short ones. */
#define LONGEST_DIAGNOSED ((size_t) 256 * 1024)

#define TAR_MAGIC_AT 257

typedef enum Advice
{
	ADVICE_NONE,
	ADVICE_CODE_FENCE,
	ADVICE_CARRIAGE_RETURNS,
	ADVICE_TAR,
	ADVICE_PARQUET,
	ADVICE_ARRAY,
	ADVICE_ARRAY_LINE,
	ADVICE_INDENTED,
	ADVICE_CONTINUED,
	ADVICE_RUN_TOGETHER,
	ADVICE_NOT_AN_OBJECT,
	ADVICE_ENCODING,
	ADVICE_PREFIX,
	ADVICE_FINAL_COMMA,
	ADVICE_HEX_ESCAPES
} Advice;

/* Such escapes stand for bytes, so those past ASCII join up as UTF-8. */
#define UNDO_HEX_ESCAPES                                                      \
	"perl -pe 's/\\\\(?:x(..)|.)/$1 ? hex($1) > 127 ? chr hex $1 : \"\\\\u00$1\" : $&/ge'"

/* A filter takes text, so an archive has to be unpacked for it. */
static const char *
spell_filter(const JsonlLineScan *scan, const char *filter)
{
	const char *name = jsonl_input_source(scan->input)->name;

	if (!scan->options->filename || !jsonl_is_named_as_compressed(name))
		return jsonl_spell_command(scan->options, psprintf("%s FILE", filter));
	return jsonl_spell_command(
		scan->options,
		psprintf("%s -dc FILE | %s",
				 pg_ascii_tolower(strrchr(name, '.')[1]) == 'g' ? "gzip" :
																  "zstd",
				 filter));
}

const char *
jsonl_advice_text(const JsonlLineScan *scan, uint32 advice)
{
	const JsonlOptions *options = scan->options;
	const char *document = jsonl_spell_option(options, "layout", "document");

	switch ((Advice) advice)
	{
		case ADVICE_NONE:
			break;
		case ADVICE_CODE_FENCE:
			return psprintf(
				"This is a Markdown code fence. Remove it, or set %s.",
				jsonl_spell_option(options, "reject", "skip"));
		case ADVICE_CARRIAGE_RETURNS:
			return psprintf(
				"The lines end in CR (carriage return) alone. Convert them to LF, or set %s.",
				document);
		case ADVICE_TAR:
			return psprintf(
				"This is a tar archive. Unpack it, or read it through a command: %s.",
				jsonl_spell_command(options, "tar -xOf FILE"));
		case ADVICE_PARQUET:
			return "This is a Parquet file, not JSON.";
		case ADVICE_ARRAY:
			return psprintf(
				"The file seems to be one JSON array. Set %s to get a row for each element.",
				document);
		case ADVICE_ARRAY_LINE:
			return psprintf(
				"The line is a JSON array. Set %s to get a row for each element, or read elements as columns with %s.",
				document, jsonl_spell_column_option(options, "path", "$[0]"));
		case ADVICE_INDENTED:
			return psprintf(
				"The file seems to be indented JSON, with values that span lines. Set %s.",
				document);
		case ADVICE_CONTINUED:
			return psprintf("If the value goes on in the next line, set %s.",
							document);
		case ADVICE_RUN_TOGETHER:
			return psprintf(
				"If values follow each other without line ends, set %s.",
				document);
		case ADVICE_NOT_AN_OBJECT:
			return psprintf(
				"To read lines of any kind, read them into a single column, with %s.",
				jsonl_spell_column_option(options, "path", "$"));
		case ADVICE_ENCODING:
			return psprintf(
				"If the file is in another encoding, convert it: %s. For stray bytes, set %s.",
				spell_filter(scan, "iconv -f WINDOWS-1252 -t UTF-8"),
				jsonl_spell_option(options, "bad_characters", "replace"));
		case ADVICE_PREFIX:
			/* A line without an object must stay, so that it is reported. */
			return psprintf(
				"The line has text before its object. Cut that off with a command: %s.",
				spell_filter(scan, "sed 's/^[^{]*{/{/'"));
		case ADVICE_FINAL_COMMA:
			return psprintf(
				"The line ends in a comma. Cut that off with a command: %s.",
				spell_filter(scan, "sed 's/,[[:space:]]*$//'"));
		case ADVICE_HEX_ESCAPES:
			return psprintf(
				"JSON has no \\xNN escapes. Have the writer escape for JSON (in nginx, escape=json), or convert them: %s.",
				spell_filter(scan, UNDO_HEX_ESCAPES));
	}
	return NULL;
}

static bool
holds(JsonlText text, const char *part)
{
	return jsonl_variant->contains(text, (JsonlText){part, strlen(part)},
								   false);
}

static bool
holds_at(JsonlText text, size_t at, const char *part)
{
	return text.length >= at + strlen(part) &&
		   memcmp(text.start + at, part, strlen(part)) == 0;
}

static bool
has_hex_escape(JsonlText text)
{
	for (size_t at = 0; at + 3 < text.length; at++)
	{
		const unsigned char *bytes = (const unsigned char *) text.start + at;

		if (bytes[0] == '\\' && bytes[1] == 'x' &&
			jsonl_hex_digits[bytes[2]] && jsonl_hex_digits[bytes[3]])
			return true;
		at += bytes[0] == '\\';
	}
	return false;
}

/* A time or a tag, as opposed to JSON that leads up to an inner object. */
static bool
has_prefix(JsonlText text)
{
	const char *object = memchr(text.start, '{', text.length);

	return object && text.start + strspn(text.start, "[, \t") < object &&
		   *text.start != '"' && text.start[text.length - 1] == '}' &&
		   *jsonl_next_token(object + 1) == '"';
}

/* This holds under any layout. */
static Advice
advice_on_strings(JsonlText raw, JsonlStatus status)
{
	if ((status == JSONL_BAD_ESCAPE || status == JSONL_REFUSED_BY_JSONC) &&
		has_hex_escape(raw))
		return ADVICE_HEX_ESCAPES;
	return status == JSONL_BAD_UTF8 ? ADVICE_ENCODING : ADVICE_NONE;
}

uint32
jsonl_find_advice(JsonlText raw, JsonlStatus status)
{
	size_t first = jsonl_lead_in_length(raw.start, raw.length);
	size_t last = raw.length - 1;

	while (first < raw.length && jsonl_is_space(raw.start[first]))
		first++;
	if (first >= raw.length)
		return ADVICE_NONE;
	while (jsonl_is_space(raw.start[last]))
		last--;

	if (holds_at(raw, first, "```"))
		return ADVICE_CODE_FENCE;
	if (holds_at(raw, TAR_MAGIC_AT, "ustar") &&
		memchr(raw.start, 0, TAR_MAGIC_AT))
		return ADVICE_TAR;
	if (holds_at(raw, 0, "PAR1"))
		return ADVICE_PARQUET;
	if (JSONL_IS_BROKEN_SYNTAX(status) &&
		has_prefix((JsonlText){raw.start + first, last + 1 - first}))
		return ADVICE_PREFIX;
	if (holds(raw, "}\r{") || holds(raw, "]\r["))
		return ADVICE_CARRIAGE_RETURNS;
	if (raw.start[first] == '[' && status == JSONL_NOT_AN_OBJECT)
		return ADVICE_ARRAY_LINE;
	if (raw.start[first] == '[' &&
		(status == JSONL_TOO_LONG || strchr("[{},", raw.start[last])))
		return ADVICE_ARRAY;
	if (raw.start[first] == '{' && first == last)
		return ADVICE_INDENTED;
	if (raw.start[first] == '{' && holds_at(raw, last - 1, "},") &&
		(status == JSONL_TRAILING_TEXT || status == JSONL_REFUSED_BY_JSONC))
		return ADVICE_FINAL_COMMA;
	if (raw.start[first] == '{' && status != JSONL_TOO_LONG &&
		(jsonl_is_opening(raw.start[last]) || raw.start[last] == ','))
		return ADVICE_CONTINUED;
	if (JSONL_IS_BROKEN_SYNTAX(status) && raw.start[last] == '}' &&
		(holds(raw, "}{") || holds(raw, "} {")))
		return ADVICE_RUN_TOGETHER;
	if (status == JSONL_NOT_AN_OBJECT)
		return ADVICE_NOT_AN_OBJECT;
	return advice_on_strings(raw, status);
}

/* Let json-c word the reason, or say that it would read the line. */
static void
ask_jsonc(const JsonlLineScan *scan, int line, JsonlReject *reject)
{
	JsonlJsonc *jsonc = scan->jsonc;
	JsonlText text = {reject->raw.start, scan->chunk.text +
											 scan->starts[line + 1] -
											 reject->raw.start};
	JsonlStatus status;

	if (text.length > LONGEST_DIAGNOSED)
		return;
	status = jsonl_jsonc_parse(jsonc, text);
	if (status == JSONL_REFUSED_BY_JSONC && jsonc->reason)
		reject->problem.reason = jsonc->reason;
	if (status == JSONL_OK)
	{
		text = jsonl_jsonc_compact(jsonc);
		if (text.start && (*text.start == '{' || !scan->objects_only) &&
			jsonl_valid_utf8_prefix(text.start, text.length) == text.length)
			reject->problem.hint = psprintf(
				"Set %s, which would read this line.",
				jsonl_spell_option(scan->options, "parser", "json-c"));
	}
	jsonl_jsonc_release(jsonc);
}

static void
describe_length(const JsonlLineScan *scan, JsonlProblem *problem)
{
	size_t limit = scan->max_line;
	bool is_jsonc_limit = scan->options->parser == JSONL_PARSER_JSONC &&
						  limit == JSONL_JSONC_MAX_LINE;

	problem->sqlstate = ERRCODE_STRING_DATA_RIGHT_TRUNCATION;
	problem->reason = psprintf(
		"line is too long: %s allows %zu bytes",
		is_jsonc_limit ? "parser 'json-c'" : "jsonl_fdw.max_line_size", limit);
}

void
jsonl_diagnose(JsonlLineScan *scan, int line, JsonlReject *reject)
{
	const JsonlOptions *options = scan->options;
	JsonlStatus status = scan->lines->status[line];
	JsonlProblem *problem = &reject->problem;
	size_t filler =
		reject->raw.start - (scan->chunk.text + scan->starts[line]);

	jsonl_set_problem(problem, ERRCODE_INVALID_TEXT_REPRESENTATION,
					  jsonl_status_text(status), NULL);
	reject->fault_at = Min(Max(scan->lines->error_at[line], filler) - filler,
						   reject->raw.length);
	problem->hint =
		jsonl_advice_text(scan, options->layout == JSONL_LAYOUT_LINES ?
									jsonl_find_advice(reject->raw, status) :
									advice_on_strings(reject->raw, status));

	if (status == JSONL_TOO_LONG)
	{
		describe_length(scan, problem);
		reject->fault_at = 0;
	}
	else if (status == JSONL_BAD_UTF8)
		problem->sqlstate = ERRCODE_CHARACTER_NOT_IN_REPERTOIRE;
	else if (status == JSONL_REFUSED_BY_JSONC ||
			 status == JSONL_ALTERED_BY_JSONC)
		problem->reason = scan->jsonc->reason;
	else if (JSONL_IS_BROKEN_SYNTAX(status) &&
			 options->parser == JSONL_PARSER_STRICT)
		ask_jsonc(scan, line, reject);

	/* A document's value may span lines; name the one with the fault. */
	for (size_t i = 0; i < reject->fault_at && scan->chunk.values; i++)
		reject->location.line += reject->raw.start[i] == '\n';
}
