/*
 * scanner.c
 *	  The scanner's entry points; scanner_state.h explains the method.
 *
 * The allocator of the path tree owns all memory.
 */
#include "json/scanner_state.h"
#include "json/variant.h"

/* A batch's spans should stay in the first-level cache where they can. */
#define SPANS_PER_BATCH 3072
#define FEWEST_LINES 16

JsonlScanner *
jsonl_scanner_create(JsonlPaths *paths, bool objects_only)
{
	JsonlScanner *scanner = paths->allocator.resize(paths->allocator.owner,
													NULL, sizeof(*scanner));

	/* The large arrays at the end are written before they are read. */
	memset(scanner, 0, offsetof(JsonlScanner, lines.start));
	scanner->paths = paths;
	scanner->objects_only = objects_only;
	scanner->lines.slot_count = paths->slot_count;
	jsonl_steps_init(scanner);
	return scanner;
}

int
jsonl_scanner_capacity(const JsonlScanner *scanner)
{
	int fitting = (int) (SPANS_PER_BATCH / scanner->lines.slot_count);

	if (fitting < FEWEST_LINES)
		return FEWEST_LINES;
	return fitting < JSONL_BATCH_LINES ? fitting : JSONL_BATCH_LINES;
}

void
jsonl_scanner_replace_bad_utf8(JsonlScanner *scanner)
{
	scanner->replaces_bad_utf8 = true;
}

static void
index_chunk(JsonlScanner *scanner)
{
	size_t stretches = scanner->chunk.length / JSONL_STRETCH + 1;
	size_t map_size = stretches * (JSONL_STRETCH / 8);

	jsonl_buffer_reserve(&scanner->maps, &scanner->paths->allocator,
						 2 * map_size + stretches);
	scanner->string_stops = (uint8_t *) scanner->maps.bytes;
	scanner->non_digits = scanner->string_stops + map_size;
	scanner->suspect_stretches = scanner->non_digits + map_size;
	jsonl_variant->index_chunk(scanner);
}

void
jsonl_scanner_feed(JsonlScanner *scanner, const JsonlChunk *chunk)
{
	JSONL_ASSERT(chunk->length > 0 && chunk->text[chunk->length - 1] == '\n');
	JSONL_ASSERT(scanner->lines.slot_count == scanner->paths->slot_count);
	scanner->input = scanner->chunk = *chunk;
	scanner->input_position = scanner->position = 0;
	scanner->lines_done = 0;
	index_chunk(scanner);
	if (scanner->any_suspect && scanner->replaces_bad_utf8)
	{
		jsonl_repair_chunk(scanner);
		index_chunk(scanner);
	}
}

JsonlScannedLines *
jsonl_scanner_next(JsonlScanner *scanner, int limit)
{
	const JsonlAllocator *allocator = &scanner->paths->allocator;
	JsonlScannedLines *lines = &scanner->lines;
	size_t row_size = lines->slot_count * sizeof(JsonlSpan);
	int capacity = jsonl_scanner_capacity(scanner);

	lines->text = scanner->chunk.text;
	lines->input_start = lines->start;
	lines->count = lines->irregular = 0;
	lines->has_nonfinite = lines->has_bad_character = false;
	lines->has_long_exponent = false;
	if (scanner->position == scanner->chunk.length)
		return lines;

	if (limit > capacity)
		limit = capacity;
	if (limit > scanner->span_rows)
	{
		lines->spans = allocator->resize(allocator->owner, lines->spans,
										 limit * row_size);
		scanner->span_rows = limit;
	}
	memset(lines->spans, 0, limit * row_size);

	jsonl_variant->scan_lines(scanner, limit);
	if (scanner->any_suspect)
		jsonl_check_suspect_lines(scanner);
	if (scanner->chunk.text != scanner->input.text)
		jsonl_trace_repaired_lines(scanner);
	JSONL_ASSERT(lines->count > 0 &&
				 scanner->position <= scanner->chunk.length);
	scanner->lines_done += lines->count;
	return lines;
}

const char *
jsonl_scanner_revisit(JsonlScanner *scanner, JsonlPath *top, const char *value,
					  JsonlSpan *spans)
{
	size_t end =
		jsonl_variant->scan_value(scanner, value - scanner->chunk.text,
								  jsonl_path_step(scanner, top), spans);

	JSONL_ASSERT(!top->parent && end != JSONL_FAILED);
	return scanner->chunk.text + end;
}

JsonlScannedLines *
jsonl_scanner_scan_copy(JsonlScanner *scanner, JsonlText value)
{
	JsonlChunk chunk = {NULL, value.length + 1, &scanner->copy_bounds};

	jsonl_buffer_reserve(&scanner->copy, &scanner->paths->allocator,
						 chunk.length);
	memcpy(scanner->copy.bytes, value.start, value.length);
	scanner->copy.bytes[value.length] = '\n';
	memset(scanner->copy.bytes + chunk.length, 0, JSONL_PADDING);
	scanner->copy_bounds.end = (uint32_t) value.length;
	chunk.text = scanner->copy.bytes;
	jsonl_scanner_feed(scanner, &chunk);
	return jsonl_scanner_next(scanner, 1);
}

const char *
jsonl_status_text(JsonlStatus status)
{
	static const char *const texts[] = {
		[JSONL_OK] = "valid",
		[JSONL_BLANK] = "blank line",
		[JSONL_NOT_AN_OBJECT] = "not a JSON object",
		[JSONL_BAD_UTF8] = "invalid UTF-8",
		[JSONL_TOO_DEEP] = "more than 1000 levels of nesting",
		[JSONL_TOO_LONG] = "line is too long",
		[JSONL_ALTERED_BY_JSONC] = "json-c would alter a value",
		[JSONL_EXPECTED_VALUE] = "expected a value",
		[JSONL_EXPECTED_KEY] = "expected a key in double quotes",
		[JSONL_EXPECTED_COLON] = "expected a colon",
		[JSONL_EXPECTED_SEPARATOR] = "expected a comma or a closing bracket",
		[JSONL_UNFINISHED] = "unexpected end of data",
		[JSONL_BAD_NUMBER] = "invalid number",
		[JSONL_BAD_ESCAPE] = "invalid escape sequence",
		[JSONL_CONTROL_CHARACTER] = "unescaped control character in a string",
		[JSONL_TRAILING_TEXT] = "unexpected text after the value",
		[JSONL_REFUSED_BY_JSONC] = "json-c cannot read the line",
	};

	return texts[status];
}
