/*
 * repair.c
 *	  Replaces the bytes of a chunk that are not UTF-8, in a copy.
 *
 * Outside a string U+FFFD is as wrong as the byte that it stands for, so the
 * repair needs no grammar.  The allocator of the path tree owns the copy.
 */
#include "json/scanner_state.h"
#include "json/strings.h"

#define REPLACEMENT_LENGTH 3

/* Append a repaired copy of the text, and return the new length. */
static size_t
append_repaired(JsonlScanner *scanner, size_t length, const char *at,
				const char *end)
{
	JsonlBuffer *copy = &scanner->repaired;

	while (at < end)
	{
		size_t valid = jsonl_valid_utf8_prefix(at, end - at);

		jsonl_buffer_reserve(copy, &scanner->paths->allocator,
							 length + valid + REPLACEMENT_LENGTH);
		memcpy(copy->bytes + length, at, valid);
		length += valid;
		at += valid;
		if (at == end)
			break;
		length += jsonl_write_utf8(copy->bytes + length,
								   JSONL_REPLACEMENT_CHARACTER);
		at += jsonl_bad_utf8_length(at, end - at);
	}
	return length;
}

/* Make scanner->chunk a repaired copy of scanner->input. */
void
jsonl_repair_chunk(JsonlScanner *scanner)
{
	const JsonlChunk *input = &scanner->input;
	JsonlDocumentValue *values = NULL;
	size_t length = 0;

	for (size_t i = 0, start = 0; start < input->length; i++)
	{
		size_t end = input->values ? input->values[i].end + 1 : input->length;

		length = append_repaired(scanner, length, input->text + start,
								 input->text + end);
		start = end;
		if (!input->values)
			break;
		jsonl_buffer_reserve(&scanner->repaired_values,
							 &scanner->paths->allocator,
							 (i + 1) * sizeof(JsonlDocumentValue));
		values = (JsonlDocumentValue *) scanner->repaired_values.bytes;
		values[i] = (JsonlDocumentValue){.end = (uint32_t) length - 1};
	}
	JSONL_ASSERT(length <= UINT32_MAX);
	memset(scanner->repaired.bytes + length, 0, JSONL_PADDING);
	scanner->chunk = (JsonlChunk){scanner->repaired.bytes, length, values};
}

/* How many bytes of the input, from "start", became "repaired" bytes. */
static size_t
length_before_repair(const JsonlChunk *input, size_t start, size_t repaired)
{
	size_t at = start;

	while (repaired > 0)
	{
		size_t left = input->length - at;
		size_t valid = jsonl_valid_utf8_prefix(
			input->text + at, repaired < left ? repaired : left);

		at += valid;
		repaired -= valid;
		if (repaired < REPLACEMENT_LENGTH)
			break;
		at += jsonl_bad_utf8_length(input->text + at, input->length - at);
		repaired -= REPLACEMENT_LENGTH;
	}
	return at - start;
}

/* Find where the lines just scanned, and their faults, are in the input. */
void
jsonl_trace_repaired_lines(JsonlScanner *scanner)
{
	JsonlScannedLines *lines = &scanner->lines;
	size_t at = scanner->input_position;

	for (int line = 0; line < lines->count; line++)
	{
		scanner->input_start[line] = (uint32_t) at;
		if (lines->status[line] != JSONL_OK)
			lines->error_at[line] = (uint32_t) length_before_repair(
				&scanner->input, at, lines->error_at[line]);
		at += length_before_repair(
			&scanner->input, at, lines->start[line + 1] - lines->start[line]);
		JSONL_ASSERT(scanner->input.text[at - 1] == '\n');
	}
	scanner->input_start[lines->count] = (uint32_t) at;
	scanner->input_position = at;
	lines->input_start = scanner->input_start;
}
