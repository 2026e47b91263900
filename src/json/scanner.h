/*
 * scanner.h
 *	  Checks lines against the strict grammar and finds the wanted values.
 *
 * The grammar is RFC 8259 in valid UTF-8, plus NaN, Infinity and -Infinity.
 */
#ifndef JSONL_SCANNER_H
#define JSONL_SCANNER_H

#include "json/paths.h"

#define JSONL_BATCH_LINES 512

typedef enum JsonlStatus
{
	JSONL_OK,
	JSONL_BLANK,

	/* The line's end is known in spite of these. */
	JSONL_NOT_AN_OBJECT,
	JSONL_BAD_UTF8,
	JSONL_TOO_DEEP,
	JSONL_TOO_LONG,
	JSONL_ALTERED_BY_JSONC,

	/* Broken syntax, from here on. */
	JSONL_EXPECTED_VALUE,
	JSONL_EXPECTED_KEY,
	JSONL_EXPECTED_COLON,
	JSONL_EXPECTED_SEPARATOR,
	JSONL_UNFINISHED,
	JSONL_BAD_NUMBER,
	JSONL_BAD_ESCAPE,
	JSONL_CONTROL_CHARACTER,
	JSONL_TRAILING_TEXT,
	JSONL_REFUSED_BY_JSONC
} JsonlStatus;

#define JSONL_IS_BROKEN_SYNTAX(status) ((status) >= JSONL_EXPECTED_VALUE)

/* A value's place in the chunk.  The length is 0 if the line lacks it. */
typedef struct JsonlSpan
{
	uint32_t start;
	uint32_t length;
} JsonlSpan;

/* The length given to a loose path that two spellings matched alike. */
#define JSONL_AMBIGUOUS UINT32_MAX

/* Consecutive lines of one chunk, blank and malformed ones included. */
typedef struct JsonlScannedLines
{
	const char *text; /* the chunk, or its repaired copy, for the spans */
	const uint32_t *input_start; /* like "start", in the chunk as it was fed */
	int count;
	int irregular;			 /* how many are not JSONL_OK */
	bool has_nonfinite;		 /* NaN or an infinity may occur */
	bool has_long_exponent;	 /* one of over three digits may occur */
	bool has_bad_character;	 /* \u0000 or a lone surrogate may occur */
	bool has_unicode_escape; /* \u may occur */
	uint32_t slot_count;
	JsonlSpan *spans; /* slot_count for each line */
	uint32_t start[JSONL_BATCH_LINES + 1];
	uint8_t status[JSONL_BATCH_LINES];
	uint32_t error_at[JSONL_BATCH_LINES]; /* bytes from its input_start */
} JsonlScannedLines;

typedef struct JsonlScanner JsonlScanner;

/* The tree must be complete, and serves this scanner only. */
extern JsonlScanner *jsonl_scanner_create(JsonlPaths *paths,
										  bool objects_only);

/* From now on, read bytes that are not UTF-8 as U+FFFD. */
extern void jsonl_scanner_replace_bad_utf8(JsonlScanner *scanner);

/* The most lines that it scans at a time; fewer, the more values each has. */
extern int jsonl_scanner_capacity(const JsonlScanner *scanner);

/* Start on a chunk, which must stay in place while its lines are used. */
extern void jsonl_scanner_feed(JsonlScanner *scanner, const JsonlChunk *chunk);

/*
 * Scan up to "limit" more lines; none are left when the count is 0.  The
 * result is the scanner's, and lasts until the next call.
 */
extern JsonlScannedLines *jsonl_scanner_next(JsonlScanner *scanner, int limit);

/*
 * Go through a value in a sound line of the last batch again, as the value of
 * a path apart, and fill in that tree's spans.  Returns its end.
 */
extern const char *jsonl_scanner_revisit(JsonlScanner *scanner, JsonlPath *top,
										 const char *value, JsonlSpan *spans);

/* Scan a copy of one value, which needs no padding and may span lines. */
extern JsonlScannedLines *jsonl_scanner_scan_copy(JsonlScanner *scanner,
												  JsonlText value);

extern const char *jsonl_status_text(JsonlStatus status);

#endif
