/*
 * records.c
 *	  From chunks to scanned lines that know where they are, by either parser.
 *
 * Under json-c a batch is one line.  Once json-c has accepted it, the scanner
 * finds its values: in the line as written if that is strict JSON, else in
 * json-c's rendering.  json-c's memory is freed with the current context.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/memory.h"
#include "row/records.h"

/* Batches start small, for the sake of LIMIT. */
#define FIRST_BATCH_SIZE 16

static void
release_jsonc(void *jsonc)
{
	jsonl_jsonc_release(jsonc);
}

void
jsonl_records_init(JsonlRecords *records, JsonlInput *input, JsonlPaths *paths,
				   bool objects_only)
{
	*records =
		(JsonlRecords){.input = input,
					   .scanner = jsonl_scanner_create(paths, objects_only),
					   .objects_only = objects_only,
					   .jsonc = palloc0(sizeof(JsonlJsonc)),
					   .batch_size = FIRST_BATCH_SIZE};
	jsonl_at_context_end(release_jsonc, records->jsonc);
}

static void
set_status(JsonlLines *lines, int line, JsonlStatus status, size_t error_at)
{
	lines->irregular += lines->status[line] == JSONL_OK;
	lines->status[line] = (uint8_t) status;
	lines->error_at[line] = (uint32_t) error_at;
}

static bool
is_too_long(const JsonlRecords *records, int line)
{
	const uint32_t *start = &records->starts[line];

	return start[1] - start[0] - 1 > records->input->max_line ||
		   (records->piece.is_cut && start[1] == records->piece.chunk.length);
}

static JsonlLines *
scan_strictly(JsonlRecords *records)
{
	JsonlLines *lines =
		jsonl_scanner_next(records->scanner, records->batch_size);
	bool may_be_too_long =
		records->piece.is_cut ||
		records->piece.chunk.length > records->input->max_line;

	records->batch_size = Min(records->batch_size * 2, JSONL_BATCH_LINES);
	records->starts = lines->start;
	for (int line = 0; may_be_too_long && line < lines->count; line++)
	{
		if (is_too_long(records, line))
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

static JsonlLines *
scan_with_jsonc(JsonlRecords *records)
{
	const JsonlChunk *chunk = &records->piece.chunk;
	JsonlText text = {chunk->text + records->next_start, 0};
	const char *end =
		chunk->records ?
			chunk->text + chunk->records[records->earlier_in_piece].end :
			memchr(text.start, '\n', chunk->length - records->next_start);
	JsonlStatus status = JSONL_TOO_LONG;
	JsonlLines *lines;

	records->line_bounds[0] = (uint32_t) records->next_start;
	records->line_bounds[1] = (uint32_t) (end + 1 - chunk->text);
	records->starts = records->line_bounds;
	if (!is_too_long(records, 0))
		status = jsonl_jsonc_parse(
			records->jsonc, (JsonlText){text.start, end + 1 - text.start});
	require_memory(records->jsonc);

	text.length = status == JSONL_OK ? end - text.start : 0;
	lines = jsonl_scanner_scan_copy(records->scanner, text);
	if (status != JSONL_OK)
		set_status(lines, 0, status, records->jsonc->error_at);
	else if (JSONL_IS_BROKEN_SYNTAX(lines->status[0]))
	{
		text = jsonl_jsonc_compact(records->jsonc);
		require_memory(records->jsonc);
		lines = jsonl_scanner_scan_copy(records->scanner, text);
		lines->error_at[0] = 0;
	}
	return lines;
}

JsonlLines *
jsonl_records_next(JsonlRecords *records)
{
	bool is_strict = records->input->options->parser == JSONL_PARSER_STRICT;
	bool starts_unit;

	CHECK_FOR_INTERRUPTS();
	if (records->lines)
	{
		records->earlier_in_piece += records->lines->count;
		records->earlier_in_unit += records->lines->count;
		records->next_start = records->starts[records->lines->count];
		records->lines = NULL;
	}
	if (records->next_start == records->piece.chunk.length)
	{
		if (!jsonl_input_next(records->input, &records->piece, &starts_unit))
			return NULL;
		records->next_start = records->earlier_in_piece = 0;
		if (starts_unit)
		{
			records->earlier_in_unit = 0;
			records->unit_offset = records->piece.offset;
		}
		if (is_strict)
			jsonl_scanner_feed(records->scanner, &records->piece.chunk);
	}
	records->lines =
		is_strict ? scan_strictly(records) : scan_with_jsonc(records);
	return records->lines;
}

void
jsonl_records_rewind(JsonlRecords *records)
{
	jsonl_input_rewind(records->input);
	records->lines = NULL;
	records->next_start = records->piece.chunk.length = 0;
	records->batch_size = FIRST_BATCH_SIZE;
}

static const JsonlRecord *
document_record(const JsonlRecords *records, int line)
{
	const JsonlRecord *all = records->piece.chunk.records;

	return all ? &all[records->earlier_in_piece + line] : NULL;
}

int64
jsonl_record_offset(const JsonlRecords *records, int line)
{
	const JsonlRecord *record = document_record(records, line);

	return (int64) (record ? record->offset :
							 records->piece.offset + records->starts[line]);
}

int64
jsonl_record_line(JsonlRecords *records, int line)
{
	const JsonlRecord *record = document_record(records, line);

	if (record)
		return (int64) record->line;
	return jsonl_input_lines_before(records->input, records->unit_offset) +
		   records->earlier_in_unit + line + 1;
}

JsonlLocation
jsonl_record_location(JsonlRecords *records, int line)
{
	const JsonlSource *source = records->input->source;

	return (JsonlLocation){source->name, source->label,
						   jsonl_record_line(records, line),
						   jsonl_record_offset(records, line)};
}

JsonlText
jsonl_record_raw(const JsonlRecords *records, int line)
{
	JsonlText raw = {records->piece.chunk.text + records->starts[line],
					 records->starts[line + 1] - records->starts[line] - 1};

	if (records->lines->status[line] == JSONL_TOO_LONG)
		raw.length = Min(raw.length, JSONL_CUT_LENGTH);
	else if (raw.length > 0 && raw.start[raw.length - 1] == '\r')
		raw.length--;
	return raw;
}

JsonlText
jsonl_record_json(const JsonlRecords *records, int line)
{
	const JsonlLines *lines = records->lines;
	const char *start = lines->text + lines->start[line];
	const char *end = lines->text + lines->start[line + 1];

	start += jsonl_is_byte_order_mark(start) ? 3 : 0;
	while (jsonl_is_space(*start))
		start++;
	while (jsonl_is_space(end[-1]))
		end--;
	return (JsonlText){start, end - start};
}
