/*
 * line_scan.c
 *	  From chunks to scanned lines that know where they are, by either parser.
 *
 * Under json-c a batch is one line.  Once json-c has accepted it, the scanner
 * finds its values: in the line as written if that is strict JSON, else in
 * json-c's rendering.  json-c's memory is freed with the current context.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/memory.h"
#include "row/line_scan.h"

/* Batches start small, for the sake of LIMIT. */
#define FIRST_BATCH_SIZE 16

static void
release_jsonc(void *jsonc)
{
	jsonl_jsonc_release(jsonc);
}

static void
check_interrupts(void)
{
	CHECK_FOR_INTERRUPTS();
}

void
jsonl_line_scan_init(JsonlLineScan *scan, JsonlInput *input, JsonlPaths *paths,
					 bool objects_only)
{
	*scan =
		(JsonlLineScan){.input = input,
						.options = jsonl_input_spec(input)->options,
						.max_line = jsonl_input_spec(input)->max_line,
						.scanner = jsonl_scanner_create(paths, objects_only),
						.objects_only = objects_only,
						.jsonc = palloc0(sizeof(JsonlJsonc)),
						.batch_size = FIRST_BATCH_SIZE};
	scan->jsonc->check_interrupts = check_interrupts;
	jsonl_at_context_end(release_jsonc, scan->jsonc);
	if (scan->options->bad_characters == JSONL_BAD_CHARACTERS_REPLACE)
		jsonl_scanner_replace_bad_utf8(scan->scanner);
}

static void
set_status(JsonlScannedLines *lines, int line, JsonlStatus status,
		   size_t error_at)
{
	lines->irregular += lines->status[line] == JSONL_OK;
	lines->status[line] = (uint8_t) status;
	lines->error_at[line] = (uint32_t) error_at;
}

/* Without its LF, and without the filler, which a framer may have dropped. */
static JsonlText
line_text(const JsonlLineScan *scan, int line)
{
	const char *start = scan->chunk.text + scan->starts[line];
	size_t length = scan->starts[line + 1] - scan->starts[line] - 1;
	size_t filler = jsonl_filler_length(start, length);

	return (JsonlText){start + filler, length - filler};
}

/* "growth" is what replacing bad bytes has added. */
static bool
is_too_long(const JsonlLineScan *scan, int line, size_t growth)
{
	return line_text(scan, line).length + growth > scan->max_line ||
		   (scan->chunk.is_cut &&
			scan->starts[line + 1] == scan->chunk.length);
}

static JsonlScannedLines *
scan_strictly(JsonlLineScan *scan)
{
	JsonlScannedLines *lines =
		jsonl_scanner_next(scan->scanner, scan->batch_size);
	bool may_be_too_long = scan->chunk.is_cut ||
						   scan->chunk.length > scan->max_line ||
						   lines->text != scan->chunk.text;

	scan->batch_size = Min(scan->batch_size * 2, JSONL_BATCH_LINES);
	scan->starts = lines->input_start;
	for (int line = 0; may_be_too_long && line < lines->count; line++)
	{
		size_t growth = (lines->start[line + 1] - lines->start[line]) -
						(scan->starts[line + 1] - scan->starts[line]);

		if (is_too_long(scan, line, growth))
			set_status(lines, line, JSONL_TOO_LONG, 0);
	}
	return lines;
}

static void
require_memory(const JsonlJsonc *jsonc)
{
	if (jsonc->out_of_memory)
		ereport(ERROR,
				(errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
				 errdetail("json-c could not allocate a line's tree.")));
}

static JsonlScannedLines *
scan_with_jsonc(JsonlLineScan *scan)
{
	const JsonlChunk *chunk = &scan->chunk;
	JsonlText text = {chunk->text + scan->next_start, 0};
	const char *end =
		chunk->values ?
			chunk->text + chunk->values[scan->earlier_in_chunk].end :
			memchr(text.start, '\n', chunk->length - scan->next_start);
	JsonlStatus status = JSONL_TOO_LONG;
	JsonlScannedLines *lines;

	scan->line_bounds[0] = (uint32_t) scan->next_start;
	scan->line_bounds[1] = (uint32_t) (end + 1 - chunk->text);
	scan->starts = scan->line_bounds;
	if (!is_too_long(scan, 0, 0))
		status = jsonl_jsonc_parse(
			scan->jsonc, (JsonlText){text.start, end + 1 - text.start});
	require_memory(scan->jsonc);

	text.length = status == JSONL_OK ? end - text.start : 0;
	lines = jsonl_scanner_scan_copy(scan->scanner, text);
	if (status != JSONL_OK)
		set_status(lines, 0, status, scan->jsonc->error_at);
	else if (JSONL_IS_BROKEN_SYNTAX(lines->status[0]))
	{
		text = jsonl_jsonc_compact(scan->jsonc);
		require_memory(scan->jsonc);
		lines = jsonl_scanner_scan_copy(scan->scanner, text);
		lines->error_at[0] = 0;
	}
	return lines;
}

JsonlScannedLines *
jsonl_line_scan_next(JsonlLineScan *scan)
{
	bool is_strict = scan->options->parser == JSONL_PARSER_STRICT;
	bool starts_unit;

	CHECK_FOR_INTERRUPTS();
	if (scan->lines)
	{
		scan->earlier_in_chunk += scan->lines->count;
		scan->earlier_in_unit += scan->lines->count;
		scan->next_start = scan->starts[scan->lines->count];
		scan->lines = NULL;
	}
	if (scan->next_start == scan->chunk.length)
	{
		if (!jsonl_input_next(scan->input, &scan->chunk, &starts_unit))
			return NULL;
		scan->next_start = scan->earlier_in_chunk = 0;
		if (starts_unit)
		{
			scan->earlier_in_unit = 0;
			scan->unit_offset = scan->chunk.offset;
		}
		if (is_strict)
			jsonl_scanner_feed(scan->scanner, &scan->chunk);
	}
	scan->lines = is_strict ? scan_strictly(scan) : scan_with_jsonc(scan);
	return scan->lines;
}

void
jsonl_line_scan_rewind(JsonlLineScan *scan)
{
	jsonl_input_rewind(scan->input);
	scan->lines = NULL;
	scan->next_start = scan->chunk.length = 0;
	scan->batch_size = FIRST_BATCH_SIZE;
}

static const JsonlDocumentValue *
document_value(const JsonlLineScan *scan, int line)
{
	const JsonlDocumentValue *all = scan->chunk.values;

	return all ? &all[scan->earlier_in_chunk + line] : NULL;
}

int64
jsonl_line_offset(const JsonlLineScan *scan, int line)
{
	const JsonlDocumentValue *value = document_value(scan, line);
	const JsonlChunk *chunk = &scan->chunk;

	if (value)
		return (int64) value->offset;
	return (int64) (scan->starts[line] == 0 ?
						chunk->offset - chunk->filler :
						chunk->offset + scan->starts[line]);
}

int64
jsonl_line_number(JsonlLineScan *scan, int line)
{
	const JsonlDocumentValue *value = document_value(scan, line);

	if (value)
		return (int64) value->line;
	return jsonl_input_lines_before(scan->input, scan->unit_offset) +
		   scan->earlier_in_unit + line + 1;
}

JsonlLocation
jsonl_line_location(JsonlLineScan *scan, int line)
{
	const JsonlSource *source = jsonl_input_source(scan->input);

	return (JsonlLocation){source->name, source->label,
						   jsonl_line_number(scan, line),
						   jsonl_line_offset(scan, line)};
}

JsonlText
jsonl_line_raw(const JsonlLineScan *scan, int line)
{
	JsonlText raw = line_text(scan, line);

	if (scan->lines->status[line] == JSONL_TOO_LONG)
		raw.length = Min(raw.length, JSONL_CUT_LENGTH);
	else if (raw.length > 0 && raw.start[raw.length - 1] == '\r')
		raw.length--;
	return raw;
}

JsonlText
jsonl_line_json(const JsonlLineScan *scan, int line)
{
	const JsonlScannedLines *lines = scan->lines;
	const char *start = lines->text + lines->start[line];
	const char *end = lines->text + lines->start[line + 1];

	Assert(lines->status[line] == JSONL_OK);
	start += jsonl_lead_in_length(start, end - start);
	while (jsonl_is_space(*start))
		start++;
	while (jsonl_is_space(end[-1]))
		end--;
	return (JsonlText){start, end - start};
}
