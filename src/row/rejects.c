/*
 * rejects.c
 *	  Rejected lines, as messages and as rows.
 *
 * Text from a file is shown only to those who may see it, and always made
 * printable first.  Memory is the current context's.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "base/encoding.h"
#include "row/rejects.h"

#define EXCERPT_BEFORE 60
#define EXCERPT_LENGTH 100

/* An input function's message may quote a value of any length. */
#define LONGEST_REASON 300

/* Escaping can make a line four times as long, and text holds a gigabyte. */
#define LONGEST_ESCAPED_RAW ((size_t) 255 * 1024 * 1024)

/* The columns of jsonl_rejects(). */
enum
{
	FIELD_FILENAME,
	FIELD_LINE,
	FIELD_OFFSET,
	FIELD_COLUMN,
	FIELD_REASON,
	FIELD_RAW
};

/* Control characters could forge lines of the log, or drive a terminal. */
static void
append_on_one_line(StringInfo out, const char *string)
{
	for (; *string; string++)
	{
		if ((unsigned char) *string < ' ' || *string == '\x7F')
			appendStringInfo(out, "\\x%02x", *string);
		else
			appendStringInfoChar(out, *string);
	}
}

static size_t
character_start(JsonlText text, size_t at)
{
	for (int i = 0; i < 3 && at > 0 && at < text.length &&
					(text.start[at] & 0xC0) == 0x80;
		 i++)
		at--;
	return at;
}

static void
append_excerpt(StringInfo out, JsonlText text, size_t around)
{
	size_t start = text.length <= EXCERPT_LENGTH || around < EXCERPT_BEFORE ?
					   0 :
					   character_start(text, around - EXCERPT_BEFORE);
	size_t end =
		character_start(text, Min(start + EXCERPT_LENGTH, text.length));

	appendStringInfoString(out, start > 0 ? "..." : "");
	append_on_one_line(
		out, jsonl_printable((JsonlText){text.start + start, end - start}));
	appendStringInfoString(out, end < text.length ? "..." : "");
}

static const char *
reason_of(const JsonlReject *reject, bool may_show_text)
{
	const char *reason = reject->problem.owner_reason;
	StringInfoData out;
	int length;

	if (!may_show_text || !reason)
		return reject->problem.reason;
	length = pg_mbcliplen(reason, (int) strlen(reason), LONGEST_REASON);
	initStringInfo(&out);
	append_on_one_line(&out, pnstrdup(reason, length));
	appendStringInfoString(&out, reason[length] ? "..." : "");
	return out.data;
}

static char *
detail_of(const JsonlReject *reject, bool may_show_text)
{
	StringInfoData out;

	initStringInfo(&out);
	if (!may_show_text || (reject->column && reject->value.length == 0))
		return NULL;
	if (reject->column)
		appendStringInfoString(&out, "Value: ");
	else
		appendStringInfo(&out, "At byte %zu of: ", reject->fault_at + 1);
	append_excerpt(&out, reject->column ? reject->value : reject->raw,
				   reject->fault_at);
	return out.data;
}

void
jsonl_report_reject(int level, const JsonlReject *reject, bool may_show_text,
					int64 passed_limit)
{
	const char *detail = detail_of(reject, may_show_text);
	StringInfoData message;

	initStringInfo(&message);
	if (passed_limit >= 0)
		appendStringInfo(&message, "reject_limit of %lld exceeded by ",
						 (long long) passed_limit);
	appendStringInfo(&message, "bad %s in %s, line %lld",
					 reject->column ? "value" : "JSON", reject->location.label,
					 (long long) reject->location.line);
	if (reject->place)
		appendStringInfo(&message, " at %s", reject->place);
	if (reject->column)
		appendStringInfo(&message, ", column \"%s\"", reject->column);

	ereport(level,
			(errcode(reject->problem.sqlstate),
			 errmsg("%s: %s", message.data, reason_of(reject, may_show_text)),
			 detail ? errdetail_internal("%s", detail) : 0,
			 reject->problem.hint ? errhint("%s", reject->problem.hint) : 0,
			 errhidestmt(level < ERROR)));
}

void
jsonl_raise_for_path(const char *path, const char *column,
					 const JsonlProblem *problem, bool may_show_text)
{
	JsonlReject reject = {
		.location.line = 1, .column = column, .problem = *problem};

	reject.location.label =
		path ? psprintf("file \"%s\"", jsonl_printable_name(path)) :
			   "the input";
	jsonl_report_reject(ERROR, &reject, may_show_text, -1);
}

void
jsonl_reject_values(const JsonlReject *reject, bool may_show_text,
					Datum *values, bool *nulls)
{
	JsonlText raw = reject->raw;
	const char *texts[JSONL_REJECT_COLUMNS] = {
		[FIELD_FILENAME] = reject->location.name,
		[FIELD_COLUMN] = reject->column,
		[FIELD_REASON] = reason_of(reject, may_show_text)};

	if (reject->place)
		texts[FIELD_REASON] =
			psprintf("at %s: %s", reject->place, texts[FIELD_REASON]);
	if (raw.length > LONGEST_ESCAPED_RAW &&
		!pg_verify_mbstr(PG_UTF8, raw.start, (int) raw.length, true))
		raw.length = LONGEST_ESCAPED_RAW;
	texts[FIELD_RAW] = may_show_text ? jsonl_printable(raw) : NULL;
	for (int i = 0; i < JSONL_REJECT_COLUMNS; i++)
	{
		nulls[i] = texts[i] == NULL;
		values[i] = texts[i] ? CStringGetTextDatum(texts[i]) : (Datum) 0;
	}
	values[FIELD_LINE] = Int64GetDatum(reject->location.line);
	values[FIELD_OFFSET] = Int64GetDatum(reject->location.offset);
	nulls[FIELD_LINE] = nulls[FIELD_OFFSET] = false;
}
