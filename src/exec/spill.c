/*
 * spill.c
 *	  Rows put by in temporary files, in parts that keep equal keys together.
 *
 * A file is a series of blocks, each of which is read back as one batch.  A
 * row is a flag for each column that is NULL, and then the other values, each
 * aligned as in a tuple, but to an int at least.  All is in the context that
 * the spill was made in.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "storage/buffile.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "exec/spill.h"
#include "row/narrow.h"

#define FAN_BITS 4
#define FAN (1 << FAN_BITS)
#define BLOCK_BYTES 8192

StaticAssertDecl(FAN == JSONL_EXCHANGE_PARTS, "the first parts are shared");

typedef struct Column
{
	int index; /* in a batch */
	bool has_values;
	bool by_value;
	int16 length;
	bool is_wide; /* it is aligned as a double */
} Column;

typedef struct BlockHeader
{
	int rows;
	int bytes;
} BlockHeader;

typedef struct Part
{
	List *files;   /* one, unless it came through an exchange */
	int used_bits; /* of the hash, from the top, on which its rows agree */
} Part;

typedef struct Writer
{
	Part *part; /* NULL until it has a row */
	int rows;
	StringInfoData block;
} Writer;

struct JsonlSpill
{
	MemoryContext context;
	int column_count;
	Column *columns;
	Writer writers[FAN];
	List *parts;			 /* yet to be read */
	JsonlExchange *exchange; /* or NULL */
	bool writes_to_exchange;

	Part *reading; /* or NULL */
	StringInfoData block;
	JsonlBatch batch;
};

JsonlSpill *
jsonl_spill_create(List *valued, List *counted)
{
	JsonlSpill *spill = palloc0(sizeof(JsonlSpill));
	List *all = list_concat_unique(list_concat_unique(NIL, valued), counted);
	JsonlVector *vectors;
	int width = 0;
	ListCell *cell;

	foreach(cell, all)
		width = Max(width, lfirst_node(Var, cell)->varattno);
	vectors = palloc0(width * sizeof(JsonlVector));
	spill->columns = palloc(list_length(all) * sizeof(Column));
	foreach(cell, all)
	{
		const Var *var = lfirst(cell);
		Column *column = &spill->columns[spill->column_count++];
		char alignment;

		column->index = var->varattno - 1;
		column->has_values = list_member(valued, var);
		get_typlenbyvalalign(var->vartype, &column->length, &column->by_value,
							 &alignment);
		column->is_wide = alignment == TYPALIGN_DOUBLE && !column->by_value;
		vectors[column->index] = jsonl_make_vector();
	}
	for (int i = 0; i < FAN; i++)
		initStringInfo(&spill->writers[i].block);
	initStringInfo(&spill->block);
	spill->batch = jsonl_make_batch(vectors);
	spill->context = CurrentMemoryContext;
	return spill;
}

bool
jsonl_spill_share(JsonlSpill *spill, JsonlExchange *exchange)
{
	Assert(spill->parts == NIL && !spill->reading);
	spill->exchange = exchange;
	spill->writes_to_exchange = jsonl_exchange_enter(exchange);
	return spill->writes_to_exchange;
}

static Part *
make_part(List *files, int used_bits)
{
	Part *part = palloc(sizeof(Part));

	*part = (Part){files, Min(used_bits + FAN_BITS, 32)};
	return part;
}

static void
start_part(JsonlSpill *spill, Writer *writer, int used_bits)
{
	MemoryContext caller = MemoryContextSwitchTo(spill->context);
	BufFile *file = spill->writes_to_exchange ?
						jsonl_exchange_create_file(
							spill->exchange, (int) (writer - spill->writers)) :
						BufFileCreateTemp(false);

	writer->part = make_part(list_make1(file), used_bits);
	if (!spill->writes_to_exchange)
		spill->parts = lappend(spill->parts, writer->part);
	MemoryContextSwitchTo(caller);
}

static void
write_block(Writer *writer)
{
	BlockHeader header = {writer->rows, writer->block.len};

	if (writer->rows == 0)
		return;
	BufFileWrite(linitial(writer->part->files), &header, sizeof(header));
	BufFileWrite(linitial(writer->part->files), writer->block.data,
				 header.bytes);
	writer->rows = 0;
	resetStringInfo(&writer->block);
}

static inline size_t
start_of(const Column *column, size_t at)
{
	return column->is_wide ? MAXALIGN(at) : at;
}

/* Batches hold narrow values with their sign extended. */
static inline size_t
size_of(const Column *column, Datum value)
{
	if (column->by_value)
		return Max((size_t) column->length, sizeof(int32));
	return column->length == -1 ? VARSIZE_ANY(value) :
								  datumGetSize(value, false, column->length);
}

/* The padding is zeroed, as all of the block is written. */
static inline char *
take_room(StringInfo block, size_t start, size_t size)
{
	int end = (int) INTALIGN(start + size);

	Assert(size > 0);
	if (unlikely(end >= block->maxlen))
		enlargeStringInfo(block, end - block->len);
	memset(block->data + block->len, 0, sizeof(int32));
	memset(block->data + end - sizeof(int32), 0, sizeof(int32));
	block->len = end;
	return block->data + start;
}

static inline void
write_value(StringInfo block, const Column *column, Datum value)
{
	size_t size = size_of(column, value);
	char *room = take_room(block, start_of(column, block->len), size);

	if (!column->by_value)
		memcpy(room, DatumGetPointer(value), size);
	else if (size == sizeof(Datum))
		memcpy(room, &value, sizeof(Datum));
	else
		*(int32 *) room = DatumGetInt32(value);
}

void
jsonl_spill_row(JsonlSpill *spill, const JsonlBatch *batch, int row,
				uint32 hash)
{
	int used_bits = spill->reading ? spill->reading->used_bits : 0;
	Writer *writer = &spill->writers[(uint32) ((uint64) hash << used_bits) >>
									 (32 - FAN_BITS)];
	char *nulls =
		take_room(&writer->block, writer->block.len, spill->column_count);

	if (!writer->part)
		start_part(spill, writer, used_bits);
	for (int i = 0; i < spill->column_count; i++)
		nulls[i] = (char) batch->columns[spill->columns[i].index].nulls[row];
	for (int i = 0; i < spill->column_count; i++)
	{
		const Column *column = &spill->columns[i];
		JsonlVector vector = batch->columns[column->index];

		if (!column->has_values || vector.nulls[row])
			continue;
		if (vector.narrowing)
			jsonl_build_values(vector, &(uint16){row}, 1);
		write_value(&writer->block, column, vector.values[row]);
	}
	if (++writer->rows == JSONL_BATCH_LINES ||
		writer->block.len >= BLOCK_BYTES)
		write_block(writer);
}

static void
drop_part(Part *part)
{
	ListCell *cell;

	if (!part)
		return;
	foreach(cell, part->files)
		BufFileClose(lfirst(cell));
	list_free(part->files);
	pfree(part);
}

static void
end_writing(JsonlSpill *spill)
{
	for (int i = 0; i < FAN; i++)
	{
		write_block(&spill->writers[i]);
		if (spill->writes_to_exchange)
			drop_part(spill->writers[i].part);
		spill->writers[i].part = NULL;
	}
	if (spill->writes_to_exchange)
		jsonl_exchange_wait(spill->exchange);
	spill->writes_to_exchange = false;
}

static Part *
take_shared_part(JsonlSpill *spill)
{
	MemoryContext caller = MemoryContextSwitchTo(spill->context);
	List *files = jsonl_exchange_take_part(spill->exchange);
	Part *part = files != NIL ? make_part(files, 0) : NULL;

	MemoryContextSwitchTo(caller);
	return part;
}

bool
jsonl_spill_next_part(JsonlSpill *spill)
{
	end_writing(spill);
	drop_part(spill->reading);
	spill->reading = NULL;
	if (spill->parts == NIL)
	{
		if (spill->exchange)
			spill->reading = take_shared_part(spill);
		return spill->reading != NULL;
	}

	/* Taking the newest first keeps the files few. */
	spill->reading = llast(spill->parts);
	spill->parts = list_delete_last(spill->parts);
	if (BufFileSeek(linitial(spill->reading->files), 0, 0, SEEK_SET) != 0)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not rewind the temporary file of an aggregation"));
	return true;
}

/* Returns the offset of the next. */
static size_t
read_row(JsonlSpill *spill, size_t at, int row)
{
	const char *block = spill->block.data;
	const char *nulls = block + at;

	at += INTALIGN(spill->column_count);
	for (int i = 0; i < spill->column_count; i++)
	{
		const Column *column = &spill->columns[i];
		JsonlVector vector = spill->batch.columns[column->index];
		Datum *value = &vector.values[row];

		vector.nulls[row] = nulls[i];
		if (!column->has_values || nulls[i])
			continue;
		at = start_of(column, at);
		if (!column->by_value)
			*value = PointerGetDatum(block + at);
		else if (column->length == sizeof(Datum))
			memcpy(value, block + at, sizeof(Datum));
		else
			*value = Int64GetDatum(*(const int32 *) (block + at));
		at += INTALIGN(size_of(column, *value));
	}
	return at;
}

const JsonlBatch *
jsonl_spill_next_batch(JsonlSpill *spill)
{
	Part *part = spill->reading;
	BlockHeader header = {0};
	size_t got;
	size_t at = 0;

	while ((got = BufFileRead(llast(part->files), &header, sizeof(header))) ==
		   0)
	{
		if (list_length(part->files) == 1)
			return NULL;
		BufFileClose(llast(part->files));
		part->files = list_delete_last(part->files);
	}

	enlargeStringInfo(&spill->block, header.bytes + JSONL_PADDING);
	got += BufFileRead(llast(part->files), spill->block.data, header.bytes);
	if (got != sizeof(header) + header.bytes)
		ereport(ERROR, errcode(ERRCODE_IO_ERROR),
				errmsg("the temporary file of an aggregation ends too soon"));
	for (int row = 0; row < header.rows; row++)
		at = read_row(spill, at, row);
	Assert(at == (size_t) header.bytes);
	spill->batch.count = header.rows;
	return &spill->batch;
}

void
jsonl_spill_reset(JsonlSpill *spill)
{
	Assert(!spill->writes_to_exchange);
	spill->exchange = NULL;
	while (jsonl_spill_next_part(spill))
		continue;
}
