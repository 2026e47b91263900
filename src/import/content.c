/*
 * content.c
 *	  Tells data files from the others in a folder, by name and first bytes.
 *
 * Each guess is made in a memory context of its own.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/memory.h"
#include "import/import.h"
#include "store/source.h"
#include "json/scanner.h"
#include "json/tokens.h"

#define PEEK_SIZE 16384
#define LONGEST_EXTENSION 10

/* A value that is cut short fails within this many bytes of the cut. */
#define LONGEST_TOKEN 12

static const char *const json_extensions[] = {
	"json", "jsonl", "ndjson", "ldjson", "jsonlines", "jl", NULL};
static const char *const plain_json[] = {"json", NULL};
static const char *const codec_extensions[] = {"gz", "gzip", "zst", "zstd",
											   NULL};

/*
 * The length of a name without its last extension, if that is one of
 * "choices".  NULL choices take any that is not a number, as in app.log.1.
 */
static size_t
without_extension(const char *name, size_t length, const char *const *choices)
{
	const char *copy = pnstrdup(name, length);
	const char *dot = strrchr(copy, '.');
	bool fits = dot && !choices && dot[1] && !jsonl_is_digit(dot[1]) &&
				strlen(dot + 1) <= LONGEST_EXTENSION;

	for (; dot && choices && *choices; choices++)
		fits |= pg_strcasecmp(dot + 1, *choices) == 0;
	return fits && dot > copy ? (size_t) (dot - copy) : length;
}

size_t
jsonl_stem_length(const char *name)
{
	size_t length = without_extension(name, strlen(name), codec_extensions);

	length = without_extension(name, length, NULL);
	return without_extension(name, length, json_extensions);
}

static bool
has_extension(const char *path, const char *const *choices)
{
	size_t length = without_extension(path, strlen(path), codec_extensions);

	return without_extension(path, length, choices) < length;
}

bool
jsonl_is_named_as_lines(const char *path)
{
	return has_extension(path, json_extensions) &&
		   !has_extension(path, plain_json);
}

/* The first JSON value of the text, as far as that goes; empty if broken. */
static JsonlText
first_value(JsonlText text, bool is_whole)
{
	JsonlAllocator allocator = jsonl_context_allocator(CurrentMemoryContext);
	JsonlScannedLines *scanned = jsonl_scanner_scan_copy(
		jsonl_scanner_create(jsonl_paths_create(&allocator, 0), false), text);
	JsonlStatus status = scanned->status[0];

	if (status == JSONL_OK || status == JSONL_TRAILING_TEXT)
		text.length = jsonl_value_end(text.start) - text.start;
	else if (is_whole || scanned->error_at[0] + LONGEST_TOKEN < text.length)
		text.length = 0;
	return text;
}

/* Not [section] or {{ template }}, but perhaps broken or lenient JSON. */
static bool
opens_like_an_object(const char *at)
{
	return *at == '{' && strspn(jsonl_next_token(at + 1), "\"'") > 0;
}

static JsonlContent
judge_text(const char *path, const char *text, const JsonlPeek *peek)
{
	const char *start = text + (jsonl_is_byte_order_mark(text) ? 3 : 0);
	const char *end = text + peek->length;
	bool is_named_json = has_extension(path, json_extensions);
	JsonlText value;
	const char *after;

	start += strspn(start, " \t\r\n");
	if (start == end)
		return is_named_json ? JSONL_CONTENT_EITHER : JSONL_CONTENT_OTHER;
	value = first_value((JsonlText){start, end - start}, peek->is_whole);
	after = start + value.length;
	after += strspn(after, " \t\r");

	/* Under a name like a.jsonl, a bad first line is just a bad line. */
	if (value.length == 0)
		return opens_like_an_object(start) ||
					   (is_named_json &&
						(jsonl_is_opening(*start) || strchr(start, '{'))) ?
				   JSONL_CONTENT_LINES :
				   JSONL_CONTENT_OTHER;
	if (after < end && *after != '\n' && *start != '{')
		return is_named_json && strchr(start, '{') ? JSONL_CONTENT_LINES :
													 JSONL_CONTENT_OTHER;
	if (!jsonl_is_opening(*start))
		return is_named_json ? JSONL_CONTENT_LINES : JSONL_CONTENT_OTHER;
	if (memchr(value.start, '\n', value.length) || *after == '{')
		return JSONL_CONTENT_DOCUMENT;
	if (after + strspn(after, " \t\r\n") == end &&
		has_extension(path, plain_json))
		return *start == '[' ? JSONL_CONTENT_DOCUMENT : JSONL_CONTENT_EITHER;
	return JSONL_CONTENT_LINES;
}

JsonlContent
jsonl_guess_content(const char *path)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw peek", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	char *text = palloc0(PEEK_SIZE + JSONL_PADDING);
	JsonlContent content = JSONL_CONTENT_OTHER;
	JsonlPeek peek;

	/* A damaged data file must be reported by the reader, not left out. */
	if (jsonl_peek_file(path, text, PEEK_SIZE, &peek))
	{
		/* This stops jsonl_next_token(), which passes NULs. */
		text[peek.length + 1] = '.';
		content = judge_text(path, text, &peek);
	}
	else if (has_extension(path, json_extensions) ||
			 without_extension(path, strlen(path), codec_extensions) <
				 strlen(path))
		content = JSONL_CONTENT_LINES;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return content;
}
