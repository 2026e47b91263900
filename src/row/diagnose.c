/*
 * diagnose.c
 *	  Words why a line is malformed, and what kind of file it suggests.
 *
 * Strings are static or in the current memory context.
 */
#include "postgres.h"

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
	ADVICE_ENCODING
} Advice;

const char *
jsonl_advice_text(uint32 advice)
{
	static const char *const texts[] = {
		[ADVICE_NONE] = NULL,
		[ADVICE_CODE_FENCE] =
			"This is a Markdown code fence. Remove it, or set reject 'skip'.",
		[ADVICE_CARRIAGE_RETURNS] =
			"The lines end in CR (carriage return) alone. Convert them to LF, or set layout 'document'.",
		[ADVICE_TAR] =
			"This is a tar archive. Unpack it, or read it through a command: program 'tar -xOf FILE'.",
		[ADVICE_PARQUET] = "This is a Parquet file, not JSON.",
		[ADVICE_ARRAY] =
			"The file seems to be one JSON array. Set layout 'document' to get a row for each element.",
		[ADVICE_ARRAY_LINE] =
			"The line is a JSON array. Set layout 'document' to get a row for each element, or read elements as columns with path '$[0]'.",
		[ADVICE_INDENTED] =
			"The file seems to be indented JSON, with values that span lines. Set layout 'document'.",
		[ADVICE_CONTINUED] =
			"If the value goes on in the next line, set layout 'document'.",
		[ADVICE_RUN_TOGETHER] =
			"If values follow each other without line ends, set layout 'document'.",
		[ADVICE_NOT_AN_OBJECT] =
			"To read lines of any kind, give the table only a column with path '$'.",
		[ADVICE_ENCODING] =
			"If the file is in another encoding, convert it: program 'iconv -f WINDOWS-1252 -t UTF-8 FILE'.",
	};

	return texts[advice];
}

static bool
holds(JsonlText text, const char *part)
{
	return jsonl_variant->contains(text, (JsonlText){part, strlen(part)});
}

static bool
holds_at(JsonlText text, size_t at, const char *part)
{
	return text.length >= at + strlen(part) &&
		   memcmp(text.start + at, part, strlen(part)) == 0;
}

uint32
jsonl_find_advice(JsonlText raw, JsonlStatus status)
{
	size_t first = holds_at(raw, 0, "\xEF\xBB\xBF") ? 3 : 0;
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
	if (holds(raw, "}\r{") || holds(raw, "]\r["))
		return ADVICE_CARRIAGE_RETURNS;
	if (raw.start[first] == '[' && status == JSONL_NOT_AN_OBJECT)
		return ADVICE_ARRAY_LINE;
	if (raw.start[first] == '[' &&
		(status == JSONL_TOO_LONG || strchr("[{},", raw.start[last])))
		return ADVICE_ARRAY;
	if (raw.start[first] == '{' && first == last)
		return ADVICE_INDENTED;
	if (raw.start[first] == '{' && status != JSONL_TOO_LONG &&
		(jsonl_is_opening(raw.start[last]) ||
		 (raw.start[last] == ',' && raw.start[last - 1] != '}')))
		return ADVICE_CONTINUED;
	if (JSONL_IS_BROKEN_SYNTAX(status) && raw.start[last] == '}' &&
		(holds(raw, "}{") || holds(raw, "} {")))
		return ADVICE_RUN_TOGETHER;
	if (status == JSONL_NOT_AN_OBJECT)
		return ADVICE_NOT_AN_OBJECT;
	return status == JSONL_BAD_UTF8 ? ADVICE_ENCODING : ADVICE_NONE;
}

/* Let json-c word the reason, or say that it would read the line. */
static void
ask_jsonc(const JsonlLineScan *scan, int line, JsonlReject *reject)
{
	JsonlJsonc *jsonc = scan->jsonc;
	JsonlText text = {reject->raw.start,
					  scan->starts[line + 1] - scan->starts[line]};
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
			reject->problem.hint =
				"Set parser 'json-c', which would read this line.";
	}
	jsonl_jsonc_release(jsonc);
}

static void
describe_length(const JsonlLineScan *scan, JsonlProblem *problem)
{
	size_t limit = scan->input->max_line;
	bool is_jsonc_limit = scan->input->options->parser == JSONL_PARSER_JSONC &&
						  limit == JSONL_JSONC_MAX_LINE;

	problem->sqlstate = ERRCODE_STRING_DATA_RIGHT_TRUNCATION;
	problem->reason = psprintf(
		"line is too long: %s allows %zu bytes",
		is_jsonc_limit ? "parser 'json-c'" : "jsonl_fdw.max_line_size", limit);
}

void
jsonl_diagnose(JsonlLineScan *scan, int line, JsonlReject *reject)
{
	const JsonlOptions *options = scan->input->options;
	JsonlStatus status = scan->lines->status[line];
	JsonlProblem *problem = &reject->problem;

	jsonl_set_problem(problem, ERRCODE_INVALID_TEXT_REPRESENTATION,
					  jsonl_status_text(status), NULL);
	reject->fault_at = Min(scan->lines->error_at[line], reject->raw.length);
	if (options->layout == JSONL_LAYOUT_LINES)
		problem->hint =
			jsonl_advice_text(jsonl_find_advice(reject->raw, status));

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
