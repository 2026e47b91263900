/*
 * scanner_state.h
 *	  What the parts of the scanner share.  Private to src/json.
 *
 * A chunk is scanned in two passes.  The first (index_body.h) is branch-free
 * and leaves bit maps that make the end of a string or a number one look-up.
 * The second (scan_body.h) walks from value to value.  What lies between two
 * values of an object, such as ,"name": is a "step".  Lines repeat their
 * steps, so each is parsed once (steps.c) and from then on is guessed from the
 * one before it and confirmed by a single comparison.
 */
#ifndef JSONL_SCANNER_STATE_H
#define JSONL_SCANNER_STATE_H

#include "json/scanner.h"

#define JSONL_STEP_BYTES 32

/* The first pass takes a block at a time, and a word has a bit for each. */
#define JSONL_BLOCK 64
#define JSONL_STRETCH ((size_t) 64 * JSONL_BLOCK)

/* Returned in place of a position, with the cause left in the scanner. */
#define JSONL_FAILED 0

typedef struct JsonlStep JsonlStep;

typedef struct JsonlGuesses
{
	JsonlStep *first;
	JsonlStep *second;
	int64_t lead; /* by how many hits "first" is ahead of all others */
} JsonlGuesses;

struct JsonlStep
{
	char bytes[JSONL_STEP_BYTES];
	uint8_t length;
	bool closes;  /* it ends the object, and no value follows */
	bool watched; /* a repeat of this key needs more than overwriting */
	uint32_t slot;
	JsonlGuesses after;	 /* for the step that follows its value */
	JsonlGuesses inside; /* for the first step, if its value is an object */
	JsonlStep *element;	 /* for the elements, if its value is an array */
	JsonlStep *parent;
	JsonlPath *path; /* NULL if nothing in its value is wanted */
	JsonlSpelling spelling;
	int child_count;
};

/* An open object or array. */
typedef struct JsonlFrame
{
	JsonlStep *step; /* the one that led to it */
	JsonlPath *wanted_element;
	uint32_t start;
	uint32_t slot;
	uint32_t index;
	bool is_object;
} JsonlFrame;

struct JsonlScanner
{
	JsonlPaths *paths;
	bool objects_only;
	bool replaces_bad_utf8;

	JsonlChunk chunk;
	size_t position;
	size_t lines_done;
	JsonlBuffer maps;	   /* holds the next three */
	uint8_t *string_stops; /* a bit for each byte that a string cannot pass */
	uint8_t *non_digits;
	uint8_t *suspect_stretches; /* a byte for each: its UTF-8 may be bad */
	bool any_suspect;

	JsonlStep *root;
	JsonlStep *unknown;	 /* leads to any unwanted value; never a guess */
	JsonlStep *closing;	 /* ends any object; never a guess */
	JsonlStep **learned; /* open addressing */
	size_t learned_size;
	size_t learned_count;
	JsonlStep *found; /* jsonl_read_step()'s second result */
	JsonlBuffer key;
	JsonlBuffer copy;
	JsonlDocumentValue copy_bounds;

	JsonlChunk input; /* as it was fed, where "chunk" may be a repaired copy */
	size_t input_position;
	JsonlBuffer repaired;
	JsonlBuffer repaired_values;

	JsonlStatus error;
	size_t error_at;
	int span_rows; /* the lines that lines.spans has room for */
	JsonlScannedLines lines;
	uint32_t input_start[JSONL_BATCH_LINES + 1];
	JsonlFrame frames[JSONL_MAX_DEPTH + 1];
};

/* steps.c */
extern void jsonl_steps_init(JsonlScanner *scanner);
extern size_t jsonl_read_step(JsonlScanner *scanner, JsonlStep *parent,
							  JsonlGuesses *guesses, size_t at);
extern JsonlStep *jsonl_path_step(JsonlScanner *scanner, JsonlPath *path);
extern JsonlStep *jsonl_element_step(JsonlScanner *scanner, JsonlStep *array);
extern uint32_t jsonl_repeat_key(const JsonlStep *step, JsonlSpan *spans);

/* repair.c */
extern void jsonl_repair_chunk(JsonlScanner *scanner);
extern void jsonl_trace_repaired_lines(JsonlScanner *scanner);

/* syntax.c */
extern size_t jsonl_fail(JsonlScanner *scanner, JsonlStatus status, size_t at);
extern size_t jsonl_pass_space(const JsonlScanner *scanner, size_t at);
extern size_t jsonl_pass_rest_of_string(JsonlScanner *scanner, size_t stop);
extern size_t jsonl_pass_exponent(JsonlScanner *scanner, size_t at);
extern size_t jsonl_pass_nonfinite(JsonlScanner *scanner, size_t at);
extern size_t jsonl_pass_bad_line(JsonlScanner *scanner, int line);
extern void jsonl_check_suspect_lines(JsonlScanner *scanner);

/* The first position from "at" on whose bit is set, as LF's always is. */
JSONL_INLINE size_t
jsonl_next_bit(const uint8_t *map, size_t at)
{
	uint64_t bits = jsonl_load_word(map + at / 8) >> (at % 8);

	while (JSONL_UNLIKELY(bits == 0))
	{
		at = at / 8 * 8 + 64;
		bits = jsonl_load_word(map + at / 8);
	}
	return at + (unsigned) __builtin_ctzll(bits);
}

/* From an opening quote to just past the closing one. */
JSONL_INLINE size_t
jsonl_pass_string(JsonlScanner *scanner, const char *text, size_t at)
{
	at = jsonl_next_bit(scanner->string_stops, at + 1);
	if (JSONL_LIKELY(text[at] == '"'))
		return at + 1;
	return jsonl_pass_rest_of_string(scanner, at);
}

#endif
