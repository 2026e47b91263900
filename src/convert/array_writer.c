/*
 * array_writer.c
 *	  Builds an array's stored form an element at a time.
 *
 * The array grows where it will stay, in the current memory context.  A long
 * one's elements are converted in a scratch arena, so that it takes little
 * more memory than its own size.  The bitmap of nulls is the converter's.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "convert/array_writer.h"

/* Whoever takes the array apart needs a Datum for each. */
#define MOST_ELEMENTS (64 * 1024 * 1024)

#define ELEMENTS_AT_A_TIME 1024
#define FIRST_CAPACITY 256
#define HEADER_ROOM ARR_OVERHEAD_NONULLS(MAXDIM)

bool
jsonl_refuse_array_size(JsonlConversion *conversion)
{
	return jsonl_set_problem(&conversion->problem,
							 ERRCODE_ARRAY_SUBSCRIPT_ERROR,
							 "the array is too large", NULL);
}

void
jsonl_begin_array(JsonlArrayWriter *writer, JsonlConversion *conversion,
				  JsonlConverter *converter)
{
	Assert(converter->kind == JSONL_AS_ARRAY);
	*writer = (JsonlArrayWriter){.conversion = conversion,
								 .converter = converter,
								 .lower_bounds = {1, 1, 1, 1, 1, 1},
								 .array = palloc(FIRST_CAPACITY),
								 .size = HEADER_ROOM,
								 .capacity = FIRST_CAPACITY};
}

static bool
reserve(JsonlArrayWriter *writer, size_t size)
{
	if (likely(size <= writer->capacity))
		return true;
	if (!AllocSizeIsValid(size))
		return jsonl_refuse_array_size(writer->conversion);
	writer->capacity = Min(Max(size, 2 * writer->capacity), MaxAllocSize);
	writer->array = repalloc(writer->array, writer->capacity);
	return true;
}

static bool
append_value(JsonlArrayWriter *writer, Datum value)
{
	const JsonlConverter *element = writer->converter->inner;
	size_t length = att_addlength_datum(0, element->length, value);
	size_t padded = att_align_nominal(length, element->alignment);
	char *out;

	Assert(element->length != -1 ||
		   !VARATT_IS_EXTENDED(DatumGetPointer(value)));
	if (!reserve(writer, writer->size + padded))
		return false;
	out = writer->array + writer->size;
	if (element->by_value)
		store_att_byval(out, value, element->length);
	else
		memcpy(out, DatumGetPointer(value), length);
	if (padded > length)
		memset(out + length, 0, padded - length);
	writer->size += padded;
	return true;
}

static void
mark_presence(JsonlArrayWriter *writer, bool is_present)
{
	JsonlBuffer *bitmap = &writer->converter->extras;
	int byte = writer->count / BITS_PER_BYTE;

	if (writer->count % ELEMENTS_AT_A_TIME == 0)
	{
		JsonlAllocator allocator =
			jsonl_context_allocator(writer->converter->context);

		jsonl_buffer_reserve(bitmap, &allocator,
							 byte + ELEMENTS_AT_A_TIME / BITS_PER_BYTE);
		memset(bitmap->bytes + byte, 0, ELEMENTS_AT_A_TIME / BITS_PER_BYTE);
	}
	((bits8 *) bitmap->bytes)[byte] |= is_present
									   << writer->count % BITS_PER_BYTE;
}

static void
forget_elements(JsonlArrayWriter *writer)
{
	JsonlArena *arena = &writer->conversion->arena;

	if (writer->outer.context)
	{
		Assert(CurrentMemoryContext == arena->context);
		jsonl_arena_reset(arena);
		return;
	}
	writer->outer = *arena;
	jsonl_arena_init(arena);
	writer->caller = MemoryContextSwitchTo(arena->context);
}

bool
jsonl_add_element(JsonlArrayWriter *writer, Datum value, bool isnull)
{
	if (writer->count == MOST_ELEMENTS)
		return jsonl_refuse_array_size(writer->conversion);
	if (!isnull && !append_value(writer, value))
		return false;
	mark_presence(writer, !isnull);
	writer->null_count += isnull;
	if (++writer->count % ELEMENTS_AT_A_TIME == 0)
	{
		CHECK_FOR_INTERRUPTS();
		forget_elements(writer);
	}
	return true;
}

static bool
write_header(JsonlArrayWriter *writer)
{
	/* An empty array has no dimensions. */
	int dimensions = writer->count > 0 ? writer->dimension_count : 0;
	size_t data_size = writer->size - HEADER_ROOM;
	size_t start = writer->null_count > 0 ?
					   ARR_OVERHEAD_WITHNULLS(dimensions, writer->count) :
					   ARR_OVERHEAD_NONULLS(dimensions);
	ArrayType *array;

	Assert(writer->count == ArrayGetNItems(dimensions, writer->lengths));
	if (!reserve(writer, start + data_size))
		return false;
	memmove(writer->array + start, writer->array + HEADER_ROOM, data_size);
	array = memset(writer->array, 0, start);
	SET_VARSIZE(array, start + data_size);
	array->ndim = dimensions;
	array->elemtype = writer->converter->inner->type;
	memcpy(ARR_DIMS(array), writer->lengths, dimensions * sizeof(int));
	memcpy(ARR_LBOUND(array), writer->lower_bounds, dimensions * sizeof(int));
	if (writer->null_count > 0)
	{
		array->dataoffset = (int32) start;
		array_bitmap_copy(ARR_NULLBITMAP(array), 0,
						  (bits8 *) writer->converter->extras.bytes, 0,
						  writer->count);
	}
	return true;
}

bool
jsonl_end_array(JsonlArrayWriter *writer, bool is_good, Datum *value)
{
	JsonlArena *arena = &writer->conversion->arena;

	if (writer->outer.context)
	{
		MemoryContextSwitchTo(writer->caller);

		/* A problem's text may be in the scratch arena. */
		if (is_good)
		{
			jsonl_arena_release(arena);
			MemoryContextDelete(arena->context);
		}
		*arena = writer->outer;
	}
	if (!is_good || !write_header(writer))
	{
		pfree(writer->array);
		return false;
	}
	*value = PointerGetDatum(writer->array);
	return true;
}
