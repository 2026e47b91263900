/*
 * check_framers.c
 *	  The line and document framers, under any read sizes and ranges.
 *
 * Memory lasts until free_all().
 */
#include "checks.h"
#include "input/framer.h"
#include "json/variant.h"
#include "reference.h"

typedef struct Stream
{
	JsonlText text;
	size_t position;
	unsigned shortness; /* drives short reads, unless it is 0 */
} Stream;

#define MOST_STEPS 3

typedef struct Root
{
	JsonlPathStep steps[MOST_STEPS];
	int count;
	bool opens_array;
} Root;

typedef struct Framed
{
	JsonlText text; /* in the stream; of length 0 if cut */
	int64_t index;
	int64_t indexes[1 + MOST_STEPS]; /* 0 for a step that is no "each" */
} Framed;

/* What a document framer made of a whole stream, or should have. */
typedef struct Framing
{
	long count;
	Framed *values;
	const char *error;
	uint64_t last_line;
	uint64_t top_level_count;
	bool root_was_reached;
} Framing;

static size_t
read_stream(void *argument, char *into, size_t size)
{
	Stream *stream = argument;
	size_t left = stream->text.length - stream->position;

	stream->shortness *= 69069;
	if (stream->shortness)
		size = (stream->shortness >> 8) % size + 1;
	if (size > left)
		size = left;
	memcpy(into, stream->text.start + stream->position, size);
	stream->position += size;
	return size;
}

static JsonlFeed
choose_feed(Stream *stream, unsigned choice)
{
	static const size_t read_sizes[] = {1, 2, 3, 17, 64, 700, 65536};

	stream->shortness = choice % 2 ? choice : 0;
	return (JsonlFeed){.read = read_stream,
					   .argument = stream,
					   .allocator = test_allocator,
					   .read_size = read_sizes[choice % LENGTH_OF(read_sizes)],
					   .max_line = choice % 3 ? SIZE_MAX / 2 : 1100};
}

static size_t
line_length(JsonlText text, size_t start)
{
	const char *end = memchr(text.start + start, '\n', text.length - start);

	return (end ? (size_t) (end - text.start) : text.length) - start;
}

static size_t
filler_at(JsonlText text, size_t start)
{
	size_t end = start;

	while (end < text.length && memchr("\x1E", text.start[end], 2))
		end++;
	return end - start;
}

/* Check a piece of whole lines, and return the start of the next line. */
static size_t
check_piece(const JsonlFeed *feed, const JsonlChunk *piece, JsonlText text,
			size_t stop)
{
	JsonlText chunk = {piece->text, piece->length};
	size_t next = piece->offset - piece->filler;

	/* A sanitizer objects if the padding is missing. */
	terminated_copy((JsonlText){chunk.start - JSONL_PADDING,
								chunk.length + 2 * JSONL_PADDING});
	REQUIRE(chunk.length > 0 && chunk.start[chunk.length - 1] == '\n', text);
	for (size_t at = 0; at < chunk.length; at += line_length(chunk, at) + 1)
	{
		JsonlText line = {chunk.start + at, line_length(chunk, at)};
		size_t length;

		REQUIRE(next < stop && next < text.length, text);
		if (at == 0)
		{
			REQUIRE(filler_at(text, next) >= piece->filler, text);
			next += piece->filler;
		}
		length = line_length(text, next);
		REQUIRE(piece->is_cut ?
					length - filler_at(text, next) > feed->max_line :
					length <= feed->max_line + feed->read_size,
				text);
		REQUIRE(same_text(line, (JsonlText){text.start + next,
											piece->is_cut ? JSONL_CUT_LENGTH :
															length}),
				text);
		next += length + 1;
	}
	return next;
}

void
check_line_framer(JsonlText text, unsigned choice)
{
	Stream stream = {.text = text};
	JsonlFeed feed = choose_feed(&stream, choice);
	JsonlLineFramer framer = {0};
	size_t range = choice % 5 ? choice / 5 % (text.length + 1) + 1 : SIZE_MAX;
	size_t next = 0;
	JsonlChunk piece;

	for (size_t start = 0; start < text.length; start += range)
	{
		stream.position = start - (start > 0);
		jsonl_lines_begin(&framer, &feed, start, start + range);
		while (jsonl_lines_next(&framer, &piece))
		{
			REQUIRE(piece.offset - piece.filler == next, text);
			next = check_piece(&feed, &piece, text, start + range);
		}
	}
	REQUIRE(next + filler_at(text, next) >= text.length, text);
}

static void
add_values(Framing *framing, const JsonlDocumentFramer *framer,
		   const JsonlChunk *chunk, JsonlText text)
{
	const JsonlDocumentValue *value = chunk->values;

	for (size_t at = 0; at < chunk->length; at = value++->end + 1)
	{
		Framed framed = {{text.start + value->offset, value->end - at},
						 value->index};
		uint64_t line = 1;

		REQUIRE(value->offset + framed.text.length <= text.length, text);
		REQUIRE(same_text(framed.text,
						  (JsonlText){chunk->text + at, framed.text.length}),
				text);
		REQUIRE(chunk->text[value->end] == '\n', text);
		for (const char *byte = text.start; byte < framed.text.start; byte++)
			line += *byte == '\n';
		REQUIRE(value->line == line, text);
		if (chunk->is_cut && value->end + 1 == chunk->length)
			framed.text.length = 0;
		for (int step = -1; step < framer->step_count; step++)
		{
			if (step < 0 || framer->steps[step].kind == JSONL_TO_EACH)
				framed.indexes[step + 1] =
					jsonl_document_index(framer, value - chunk->values, step);
		}
		framing->values[framing->count++] = framed;
	}
}

static Framing
frame_document(const JsonlFeed *feed, const Root *root, bool lenient,
			   unsigned choice)
{
	Stream *stream = feed->argument;
	JsonlText text = stream->text;
	Framing framing = {.values = allocate(text.length * sizeof(Framed))};
	const JsonlVariant *const *variants = jsonl_usable_variants();
	const JsonlVariant *chosen = variants[choice / 8 % JSONL_MOST_VARIANTS];
	const JsonlVariant *variant = chosen ? chosen : variants[0];
	JsonlDocumentFramer framer = {0};
	JsonlChunk chunk;

	stream->position = 0;
	jsonl_document_begin(&framer, feed, lenient);
	if (root->count > 0 || !root->opens_array)
		jsonl_document_follow(&framer, root->steps, root->count,
							  root->opens_array);
	for (jsonl_variant = variant; jsonl_document_next(&framer, &chunk);
		 jsonl_variant = variant)
	{
		add_values(&framing, &framer, &chunk, text);
		if (!lenient && feed->read_size > 3)
			check_chunk(&chunk, choice);
	}
	framing.error = framer.error;
	framing.last_line = framer.line;
	framing.top_level_count = framer.top_level_count;
	framing.root_was_reached = framer.root_was_reached;
	return framing;
}

static bool
same_framing(const Framing *a, const Framing *b)
{
	return a->count == b->count && !a->error == !b->error &&
		   memcmp(a->values, b->values, a->count * sizeof(Framed)) == 0 &&
		   (a->error || (a->top_level_count == b->top_level_count &&
						 a->root_was_reached == b->root_was_reached));
}

static bool
step_takes(const JsonlPathStep *step, const Value *item, int64_t index)
{
	bool is_bad;

	if (step->kind != JSONL_TO_MEMBER)
		return !item->key.start &&
			   (step->kind == JSONL_TO_EACH || step->index == index);
	return item->key.start &&
		   same_text(reference_unescape(item->key, &is_bad), step->key);
}

/* Follow the root through the reference's tree.  Step -1 opens an array. */
static void
expect_values(Framing *expected, const Root *root, int at, const Value *value,
			  Framed framed)
{
	static const JsonlPathStep opening = {JSONL_TO_EACH};
	const JsonlPathStep *step = at < 0 ? &opening : &root->steps[at];
	int64_t index = 0;
	int taken = 0;

	expected->top_level_count += at == 0;
	if (at == root->count)
	{
		framed.text = value->text;
		expected->values[expected->count++] = framed;
		expected->root_was_reached = true;
		return;
	}
	if (step->kind == JSONL_TO_EACH && *value->text.start != '[')
	{
		framed.index = framed.indexes[at + 1] = at < 0 ? -1 : 0;
		if (at < 0 || *value->text.start != 'n')
			expect_values(expected, root, at + 1, value, framed);
		return;
	}
	if (step->kind == JSONL_TO_EACH && at == root->count - 1)
		expected->root_was_reached = true;
	for (value = value->first; value && !expected->error;
		 value = value->next, index++)
	{
		if (!step_takes(step, value, index))
			continue;
		if (step->kind == JSONL_TO_EACH)
			framed.index = framed.indexes[at + 1] = index;
		if (step->kind == JSONL_TO_MEMBER && taken++ > 0)
			expected->error = "repeated";
		else
			expect_values(expected, root, at + 1, value, framed);
	}
}

static void
check_valid_document(const Framing *framing, const Root *root,
					 const Value *value, size_t max_line)
{
	Framing expected = {.values =
							allocate(value->text.length * sizeof(Framed))};

	expect_values(&expected, root, root->opens_array ? -1 : 0, value,
				  (Framed){.index = -1, .indexes = {-1}});
	for (long i = 0; i < expected.count; i++)
	{
		if (expected.values[i].text.length > max_line)
			expected.values[i].text.length = 0;
	}
	REQUIRE(same_framing(framing, &expected), value->text);
}

static Framing
check_framing(JsonlText text, const Root *root, bool lenient, unsigned choice)
{
	Stream stream = {.text = text};
	JsonlFeed feed = choose_feed(&stream, choice);
	const Value *value = reference_parse(text);
	Framing pieces = frame_document(&feed, root, lenient, choice);
	Framing whole;

	stream.shortness = 0;
	feed.read_size = text.length + 1;
	whole = frame_document(&feed, root, lenient, choice);
	REQUIRE(same_framing(&pieces, &whole) && pieces.error == whole.error &&
				pieces.last_line == whole.last_line,
			text);
	if (value)
		check_valid_document(&whole, root, value, feed.max_line);
	return whole;
}

/* "*" is each element, a digit is one element, and a letter is a key. */
static Root
make_root(const char *steps, bool opens_array)
{
	Root root = {.opens_array = opens_array};

	for (; *steps; steps++)
		root.steps[root.count++] =
			(JsonlPathStep){*steps == '*'		   ? JSONL_TO_EACH :
							jsonl_is_digit(*steps) ? JSONL_TO_ELEMENT :
													 JSONL_TO_MEMBER,
							{steps, 1},
							*steps - '0'};
	return root;
}

long
count_under_root(JsonlText text, const char *steps, bool lenient,
				 unsigned choice)
{
	Root root = make_root(steps, false);
	Framing framing = check_framing(text, &root, lenient, choice);

	return framing.error ? -1 : framing.count;
}

/* As an element that is passed over, text is taken just if it is valid. */
static void
check_passing_over(JsonlText text, unsigned choice)
{
	char *bytes = allocate(text.length + 2);
	JsonlText array = {bytes, text.length + 2};
	Root root = {{{JSONL_TO_ELEMENT, .index = UINT32_MAX}}, 1, false};
	Framing framing;

	bytes[0] = '[';
	memcpy(bytes + 1, text.start, text.length);
	bytes[text.length + 1] = ']';
	framing = check_framing(array, &root, false, choice);
	REQUIRE(framing.error || framing.top_level_count > 1 ||
				reference_parse(reference_repair(array)),
			array);
}

long
check_document_framer(JsonlText text, unsigned choice)
{
	static const char *const roots[] = {"",	  "*",	"a*",  "b*",
										"**", "1*", "*a*", "ab*",
										"a",  "*b", "a0*", "c**"};
	bool lenient = choice % 4 == 3;
	Root root = make_root("", true);
	Framing framing = check_framing(text, &root, lenient, choice);

	root = make_root(roots[choice / 16 % LENGTH_OF(roots)], choice / 256 % 2);
	check_framing(text, &root, lenient, choice);
	check_passing_over(text, choice);
	return framing.error ? -1 : framing.count;
}
