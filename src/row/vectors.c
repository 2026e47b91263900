/*
 * vectors.c
 *	  Fills a column's values for a batch, in one tight loop for each type.
 *
 * Nothing here raises or rejects.  A value that no shortcut takes leaves its
 * row pending, to be settled when the rows before it have been handed out.
 */
#include "postgres.h"

#include "row/columns.h"
#include "row/narrow.h"
#include "convert/shortcuts.h"

#define PROBE_DISTANCE 4096

/* jsonb holds 256 MiB, and can take several times its text. */
#define LONGEST_SURE_JSONB ((size_t) 16 * 1024 * 1024)

void
jsonl_begin_batch(JsonlColumns *columns)
{
	JsonlScannedLines *lines = columns->rows->batch;
	ListCell *cell;

	columns->conversion.may_be_nonfinite = lines->has_nonfinite;
	foreach(cell, columns->captured)
		jsonl_rule_resolve(&((JsonlColumn *) lfirst(cell))->rule, lines);
	foreach(cell, columns->used)
	{
		JsonlColumn *column = lfirst(cell);

		if (column->has_pending)
			memset(column->states, JSONL_VALUE_PLAIN, JSONL_BATCH_LINES);
		column->is_converted = column->has_pending = false;
		column->outcome.row = -1;
	}
}

static bool
has_default(const JsonlColumn *column)
{
	return column->expression || column->has_volatile_default;
}

/* Whether its value is just what a span of its own holds. */
static bool
is_as_spanned(const JsonlColumn *column)
{
	return column->origin == JSONL_FROM_KEY && !has_default(column) &&
		   column->rule.further.count == 0 && !column->rule.is_outer;
}

static bool
has_storable_strings(const JsonlColumns *columns)
{
	return !columns->rows->batch->has_bad_character ||
		   columns->conversion.replace_bad_characters;
}

bool
jsonl_is_sure_text(const JsonlColumns *columns, const JsonlColumn *column)
{
	return is_as_spanned(column) && column->converter->kind == JSONL_AS_TEXT &&
		   has_storable_strings(columns);
}

/* Whether, in this batch, only its length could make a value bad. */
static bool
is_sure(const JsonlColumns *columns, const JsonlColumn *column)
{
	JsonlTypeKind kind = column->converter->kind;

	if ((kind != JSONL_AS_JSON && kind != JSONL_AS_JSONB) ||
		!is_as_spanned(column))
		return jsonl_is_sure_text(columns, column);
	return jsonl_server_takes_utf8() &&
		   (kind == JSONL_AS_JSON ||
			(has_storable_strings(columns) &&
			 !columns->rows->batch->has_long_exponent));
}

/*
 * Whether jsonb might not hold it.  A number with too many digits for numeric
 * is so long that one of the probes must land within it.
 */
static bool
may_overflow_jsonb(const char *text, size_t length)
{
	for (size_t at = 0; at + sizeof(JsonlLanes) <= length;
		 at += PROBE_DISTANCE)
	{
		JsonlLanes bytes = jsonl_load_lanes(text + at);

		if (jsonl_first_lane((bytes < '0') | (bytes > '9')) ==
			sizeof(JsonlLanes))
			return true;
	}
	return length > LONGEST_SURE_JSONB;
}

/* A column's spans, and how to take a missing value. */
typedef struct Spans
{
	const char *text;
	const JsonlSpan *first;
	size_t stride;
	bool takes_null;
} Spans;

static inline Spans
spans_of(const JsonlColumns *columns, const JsonlColumn *column)
{
	const JsonlScannedLines *lines = columns->rows->batch;

	return (Spans){
		lines->text, lines->spans + column->rule.slot, lines->slot_count,
		!column->not_null && column->converter->kind != JSONL_AS_DOMAIN};
}

static inline bool
is_ambiguous(JsonlSpan span)
{
	return (span.length == 0) & (span.start == JSONL_AMBIGUOUS_START);
}

/* For values that are good unless long: only the NULLs are filled in. */
static void
check_values(JsonlColumns *columns, JsonlColumn *column, const uint16 *rows,
			 int count)
{
	Spans spans = spans_of(columns, column);
	size_t most_characters = column->converter->most_characters;
	bool is_jsonb = column->converter->kind == JSONL_AS_JSONB;
	bool *nulls = column->vector.nulls;

	for (int i = 0; i < count; i++)
	{
		size_t row = rows[i];
		JsonlSpan span = spans.first[row * spans.stride];
		bool isnull = (span.length == 0) | (spans.text[span.start] == 'n');

		nulls[row] = isnull;
		if (unlikely((span.length > most_characters) |
					 (isnull & !spans.takes_null) | is_ambiguous(span)) ||
			(is_jsonb && span.length > PROBE_DISTANCE &&
			 may_overflow_jsonb(spans.text + span.start, span.length)))
			jsonl_leave_pending(column, (int) row);
	}
}

JSONL_INLINE void
take_shortcuts(JsonlColumns *columns, JsonlColumn *column, const uint16 *rows,
			   int count, JsonlTypeKind kind)
{
	Spans spans = spans_of(columns, column);
	const JsonlConverter *converter = column->converter;
	Datum *values = column->vector.values;
	bool *nulls = column->vector.nulls;

	for (const uint16 *end = rows + count; rows < end; rows++)
	{
		size_t row = *rows;
		JsonlSpan span = spans.first[row * spans.stride];
		JsonlText json = {spans.text + span.start, span.length};

		if (json.length == 0 || *json.start == 'n')
		{
			nulls[row] = true;
			if (unlikely(!spans.takes_null || is_ambiguous(span)))
				jsonl_leave_pending(column, (int) row);
		}
		else if (likely(jsonl_take_shortcut(kind, &columns->conversion,
											converter, json, &values[row])))
			nulls[row] = false;
		else
			jsonl_leave_pending(column, (int) row);
	}
}

/* Apart, each of these loops has the registers to itself. */
#define DEFINE_LOOP(name, kind)                                               \
	static pg_noinline void name(JsonlColumns *columns, JsonlColumn *column,  \
								 const uint16 *rows, int count)               \
	{                                                                         \
		take_shortcuts(columns, column, rows, count, kind);                   \
	}

DEFINE_LOOP(fill_texts, JSONL_AS_TEXT)
DEFINE_LOOP(fill_integers, JSONL_AS_INTEGER)
DEFINE_LOOP(fill_floats, JSONL_AS_FLOAT8)
DEFINE_LOOP(fill_others, column->converter->kind)

/* The checks vouch for the members that are left out. */
bool
jsonl_leave_unbuilt(JsonlColumns *columns, JsonlColumn *column,
					JsonlNarrowing *narrowing, const uint16 *rows, int count)
{
	const JsonlScannedLines *lines = columns->rows->batch;
	const JsonlSpan *exact;
	JsonlVector vector = column->vector;

	if (!narrowing || !is_sure(columns, column) || lines->has_bad_character)
		return false;
	Assert(!column->is_converted);
	exact = lines->spans + column->rule.exact->slot;
	check_values(columns, column, rows, count);
	for (const uint16 *row = rows; row < rows + count; row++)
	{
		/* Members are found only under the key that fits exactly. */
		if (!vector.nulls[*row] &&
			exact[(size_t) *row * lines->slot_count].length == 0)
			jsonl_leave_pending(column, *row);
		vector.values[*row] = (Datum) 0;
	}
	jsonl_narrowing_begin(narrowing, columns->rows->scan.scanner, lines);
	return true;
}

static void
build_narrowed(const JsonlColumn *column, const uint16 *rows, int count)
{
	for (const uint16 *row = rows; row < rows + count; row++)
	{
		if (column->states[*row] != JSONL_VALUE_PENDING)
			jsonl_build_values(column->vector, row, 1);
	}
}

/* The shortcuts have taken an absent key for NULL. */
static void
fill_defaults(JsonlColumns *columns, JsonlColumn *column, const uint16 *rows,
			  int count)
{
	Spans spans = spans_of(columns, column);

	for (int i = 0; i < count; i++)
	{
		if (spans.first[rows[i] * spans.stride].length > 0)
			continue;
		if (!column->constant)
			jsonl_leave_pending(column, rows[i]);
		else
		{
			column->vector.values[rows[i]] = column->constant->constvalue;
			column->vector.nulls[rows[i]] = false;
		}
	}
}

static void
fill_by_following(JsonlColumns *columns, JsonlColumn *column,
				  const uint16 *rows, int count)
{
	JsonlConversion *conversion = &columns->conversion;
	bool takes_null =
		spans_of(columns, column).takes_null && !has_default(column);

	for (const uint16 *row = rows; row < rows + count; row++)
	{
		JsonlText json;
		bool isnull;

		/* Only a name can be ambiguous. */
		jsonl_rule_value(&column->rule, columns->rows->batch, *row, &json,
						 &conversion->problem);
		column->vector.nulls[*row] = isnull =
			json.length == 0 || *json.start == 'n';
		if (isnull ? !takes_null :
					 !jsonl_take_shortcut(column->converter->kind, conversion,
										  column->converter, json,
										  &column->vector.values[*row]))
			jsonl_leave_pending(column, *row);
	}
}

static void
fill_from_key(JsonlColumns *columns, JsonlColumn *column, const uint16 *rows,
			  int count, bool only_check)
{
	JsonlTypeKind kind = column->converter->kind;

	if (only_check)
		check_values(columns, column, rows, count);
	else if (jsonl_leave_unbuilt(columns, column, column->vector.narrowing,
								 rows, count))
		build_narrowed(column, rows, columns->gives_batches ? 0 : count);
	else if (column->rule.further.count > 0)
		fill_by_following(columns, column, rows, count);
	else if (kind == JSONL_AS_TEXT)
		fill_texts(columns, column, rows, count);
	else if (kind == JSONL_AS_INTEGER)
		fill_integers(columns, column, rows, count);
	else if (kind == JSONL_AS_FLOAT8)
		fill_floats(columns, column, rows, count);
	else
		fill_others(columns, column, rows, count);
	if (has_default(column))
		fill_defaults(columns, column, rows, count);
}

/* An outer value may be far larger than the rows, so it is converted once. */
static void
fill_shared(JsonlColumns *columns, JsonlColumn *column, const uint16 *rows,
			int count)
{
	JsonlVector vector = column->vector;
	uint16 firsts[JSONL_BATCH_LINES] = {0};
	int first_count = 0;

	for (int i = 0; i < count; i++)
	{
		if (i == 0 ||
			!jsonl_rows_share_value(columns, column, rows[i], rows[i - 1]))
			firsts[first_count++] = rows[i];
	}
	fill_from_key(columns, column, firsts, first_count, false);
	for (int i = 1, next = 1; i < count; i++)
	{
		if (next < first_count && rows[i] == firsts[next])
			next++;
		else if (column->states[rows[i - 1]] == JSONL_VALUE_PENDING)
			jsonl_leave_pending(column, rows[i]);
		else
		{
			vector.values[rows[i]] = vector.values[rows[i - 1]];
			vector.nulls[rows[i]] = vector.nulls[rows[i - 1]];
		}
	}
}

static bool
fill_from_elsewhere(JsonlColumns *columns, JsonlColumn *column, int row)
{
	const JsonlFileValues *file = &columns->file;
	int64 number;

	if (column->is_per_file)
	{
		column->vector.values[row] = file->values[column->index];
		column->vector.nulls[row] = file->nulls[column->index];
		return (!file->bad && !file->nulled) ||
			   (!bms_is_member(column->index, file->bad) &&
				!bms_is_member(column->index, file->nulled));
	}
	if (column->origin == JSONL_FROM_REST ||
		column->origin == JSONL_FROM_EXPRESSION)
		return false;
	number = jsonl_position_value(columns, column, row);
	column->vector.values[row] = Int64GetDatum(number);
	column->vector.nulls[row] = false;
	return number >= 0 && column->converter->kind == JSONL_AS_INTEGER &&
		   jsonl_integer_fits(column->converter, number);
}

void
jsonl_fill_vector(JsonlColumns *columns, JsonlColumn *column,
				  const uint16 *rows, int count, bool needs_values)
{
	if (column->origin == JSONL_FROM_KEY)
	{
		bool only_check = !needs_values && is_sure(columns, column);

		if (!column->is_converted && column->rule.is_outer)
			fill_shared(columns, column, rows, count);
		else if (!column->is_converted)
			fill_from_key(columns, column, rows, count, only_check);
		column->is_converted |= !only_check;
		return;
	}
	for (int i = 0; i < count && !column->is_converted; i++)
	{
		if (!fill_from_elsewhere(columns, column, rows[i]))
			jsonl_leave_pending(column, rows[i]);
	}
	column->is_converted = true;
}
