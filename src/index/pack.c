/*
 * pack.c
 *	  Reads and writes packs.
 *
 * A writer keeps the pack that it is filling in a context of its own.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "index/pack.h"

#define MOST_BLOCKS 256
#define MOST_BYTES ((size_t) 2 * 1024 * 1024)

/* A pack is small below this part of both limits. */
#define SMALL_PART 8

/* The fields of a summary that are stored as they are. */
#define SUMMARY_FLAGS offsetof(JsonlSummary, bounds)

typedef struct FacetWriter
{
	StringInfoData head;
	StringInfoData stripes[JSONL_STRIPES];
} FacetWriter;

struct JsonlPackWriter
{
	const JsonlStorage *storage;
	List *facets;
	Bitmapset *taken;
	int number;
	MemoryContext context;

	JsonlPackHead head;
	size_t size;
	StringInfoData directory;
	FacetWriter *parts;
	const char *path; /* of the latest block */
	const char *least_path;
	const char *greatest_path;
};

static StringInfoData
reading(Datum stored)
{
	bytea *bytes = DatumGetByteaPP(stored);

	return (StringInfoData){VARDATA_ANY(bytes),
							(int) VARSIZE_ANY_EXHDR(bytes)};
}

static void
put(StringInfo out, const void *bytes, size_t size)
{
	appendBinaryStringInfo(out, bytes, (int) size);
}

static void
put_string(StringInfo out, const char *string)
{
	put(out, string, strlen(string) + 1);
}

/* How much of the filter is in each stripe; 0 if it is in the head. */
static size_t
stripe_share(const JsonlSummary *summary)
{
	return summary->buckets / JSONL_STRIPES * JSONL_BUCKET_SIZE;
}

void
jsonl_visit_packs(const JsonlStorage *storage,
				  void (*visit)(void *argument, JsonlPack *pack),
				  void *argument)
{
	SysScanDesc scan = jsonl_scan_directories(storage);
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw pack", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlPack pack = {storage};
	List *rows = NIL;
	ListCell *cell;

	/* A scan allocates as it goes, so its context cannot be the one reset. */
	while (jsonl_next_stored_row(scan, &pack.directory))
		rows = lappend(rows, memcpy(palloc(sizeof(JsonlStoredRow)),
									&pack.directory, sizeof(JsonlStoredRow)));
	systable_endscan(scan);
	MemoryContextSwitchTo(AllocSetContextCreate(context, "jsonl_fdw summaries",
												ALLOCSET_DEFAULT_SIZES));
	foreach(cell, rows)
	{
		StringInfoData head;

		pack.directory = *(JsonlStoredRow *) lfirst(cell);
		head = reading(pack.directory.head);
		pq_copymsgbytes(&head, (char *) &pack.head, sizeof(pack.head));
		pack.least_path = pq_getmsgrawstring(&head);
		pack.greatest_path = pq_getmsgrawstring(&head);
		visit(argument, &pack);
		MemoryContextReset(CurrentMemoryContext);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

JsonlPackedBlock *
jsonl_packed_blocks(const JsonlPack *pack)
{
	StringInfoData body = reading(pack->directory.body);
	JsonlPackedBlock *blocks =
		palloc0(pack->head.block_count * sizeof(JsonlPackedBlock));

	for (int i = 0; i < pack->head.block_count; i++)
	{
		JsonlFile *file = &blocks[i].file;

		pq_copymsgbytes(&body, (char *) &blocks[i].block, sizeof(JsonlBlock));
		file->path = pq_getmsgrawstring(&body);
		if (i > 0 && *file->path == '\0')
			file->path = blocks[i - 1].file.path;
		if (!blocks[i].block.is_last)
			continue;
		pq_copymsgbytes(&body, (char *) &file->state, sizeof(file->state));
		pq_copymsgbytes(&body, (char *) &blocks[i].mark, sizeof(JsonlMark));
		file->tag = pq_getmsgrawstring(&body);
		if (*file->tag == '\0')
			file->tag = NULL;
	}
	pq_getmsgend(&body);
	return blocks;
}

static Datum
get_bound(StringInfo in, const TypeCacheEntry *type)
{
	Datum bound;
	uint16 size;

	if (type->typbyval)
	{
		pq_copymsgbytes(in, (char *) &bound, sizeof(bound));
		return bound;
	}
	pq_copymsgbytes(in, (char *) &size, sizeof(size));
	return PointerGetDatum(
		memcpy(palloc(size), pq_getmsgbytes(in, size), size));
}

static void
put_bound(StringInfo out, const TypeCacheEntry *type, Datum bound)
{
	uint16 size = (uint16) datumGetSize(bound, type->typbyval, type->typlen);

	if (type->typbyval)
		put(out, &bound, sizeof(bound));
	else
	{
		put(out, &size, sizeof(size));
		put(out, DatumGetPointer(bound), size);
	}
}

JsonlPackedFacet *
jsonl_packed_facet(const JsonlPack *pack, const JsonlFacet *facet)
{
	JsonlPackedFacet *packed;
	JsonlStoredRow row;
	StringInfoData head;

	if (!jsonl_fetch_stored_row(pack->storage, facet->number,
								pack->directory.pack, &row))
		return NULL;
	head = reading(row.head);
	packed = palloc0(sizeof(JsonlPackedFacet));
	packed->summaries = palloc0(pack->head.block_count * sizeof(JsonlSummary));
	packed->number = facet->number;
	packed->body = row.body;
	for (int i = 0; i < pack->head.block_count; i++)
	{
		JsonlSummary *summary = &packed->summaries[i];

		pq_copymsgbytes(&head, (char *) summary, SUMMARY_FLAGS);
		for (JsonlSide side = 0; side < JSONL_SIDES; side++)
		{
			if (summary->is_bounded[side])
				summary->bounds[side] = get_bound(&head, facet->type);
		}
		summary->stripe_at = packed->stripe_size;
		packed->stripe_size += stripe_share(summary);
		if (stripe_share(summary) == 0)
			summary->filter = (const uint8 *) pq_getmsgbytes(
				&head, (int) (summary->buckets * JSONL_BUCKET_SIZE));
	}
	pq_getmsgend(&head);
	return packed;
}

static const uint8 *
stripe_of(JsonlPackedFacet *facet, size_t number)
{
	int size = (int) facet->stripe_size;

	if (!facet->stripes[number])
	{
		StringInfoData stripe = reading(PointerGetDatum(
			DatumGetByteaPSlice(facet->body, (int) number * size, size)));

		facet->stripes[number] = (const uint8 *) pq_getmsgbytes(&stripe, size);
	}
	return facet->stripes[number];
}

bool
jsonl_summary_may_hold(JsonlPackedFacet *facet, int block, uint64 hash)
{
	const JsonlSummary *summary = &facet->summaries[block];
	size_t at = jsonl_bucket_of(hash, summary->buckets) * JSONL_BUCKET_SIZE;
	size_t share = stripe_share(summary);

	if (summary->buckets == 0)
		return true;
	return jsonl_bucket_may_hold(share == 0 ?
									 summary->filter + at :
									 stripe_of(facet, at / share) +
										 summary->stripe_at + at % share,
								 hash);
}

JsonlSummary
jsonl_whole_summary(JsonlPackedFacet *facet, int block)
{
	JsonlSummary summary = facet->summaries[block];
	size_t share = stripe_share(&summary);
	uint8 *filter;

	if (share == 0)
		return summary;
	summary.filter = filter = palloc(share * JSONL_STRIPES);
	for (size_t i = 0; i < JSONL_STRIPES; i++)
		memcpy(filter + i * share, stripe_of(facet, i) + summary.stripe_at,
			   share);
	return summary;
}

JsonlPackWriter *
jsonl_pack_writer_create(const JsonlStorage *storage, JsonlPackHead stamps,
						 List *facets, Bitmapset *taken)
{
	JsonlPackWriter *writer = palloc(sizeof(JsonlPackWriter));

	*writer = (JsonlPackWriter){storage, facets, taken, .head = stamps,
								.context = AllocSetContextCreate(
									CurrentMemoryContext, "jsonl_fdw new pack",
									ALLOCSET_DEFAULT_SIZES)};
	return writer;
}

static void
begin_pack(JsonlPackWriter *writer)
{
	int count = list_length(writer->facets);

	initStringInfo(&writer->directory);
	writer->parts = palloc(count * sizeof(FacetWriter));
	for (int i = 0; i < count; i++)
	{
		initStringInfo(&writer->parts[i].head);
		for (int stripe = 0; stripe < JSONL_STRIPES; stripe++)
			initStringInfo(&writer->parts[i].stripes[stripe]);
	}
	writer->path = writer->least_path = writer->greatest_path = NULL;
	writer->size = 0;
}

static void
put_block(JsonlPackWriter *writer, const JsonlPackedBlock *packed)
{
	const JsonlFile *file = &packed->file;
	bool is_new_path = !writer->path || strcmp(writer->path, file->path) != 0;

	put(&writer->directory, &packed->block, sizeof(JsonlBlock));
	put_string(&writer->directory, is_new_path ? file->path : "");
	if (packed->block.is_last)
	{
		put(&writer->directory, &file->state, sizeof(file->state));
		put(&writer->directory, &packed->mark, sizeof(packed->mark));
		put_string(&writer->directory, file->tag ? file->tag : "");
	}
	if (!is_new_path)
		return;
	writer->path = pstrdup(file->path);
	if (!writer->least_path || strcmp(file->path, writer->least_path) < 0)
		writer->least_path = writer->path;
	if (!writer->greatest_path ||
		strcmp(file->path, writer->greatest_path) > 0)
		writer->greatest_path = writer->path;
}

/* Returns how much that takes. */
static size_t
put_summary(FacetWriter *part, const JsonlFacet *facet,
			const JsonlSummary *summary)
{
	size_t share = stripe_share(summary);
	int before = part->head.len;

	put(&part->head, summary, SUMMARY_FLAGS);
	for (JsonlSide side = 0; side < JSONL_SIDES; side++)
	{
		if (summary->is_bounded[side])
			put_bound(&part->head, facet->type, summary->bounds[side]);
	}
	if (share == 0 && summary->buckets > 0)
		put(&part->head, summary->filter,
			summary->buckets * JSONL_BUCKET_SIZE);
	for (size_t i = 0; share > 0 && i < JSONL_STRIPES; i++)
		put(&part->stripes[i], summary->filter + i * share, share);
	return part->head.len - before + share * JSONL_STRIPES;
}

void
jsonl_write_block(JsonlPackWriter *writer, const JsonlPackedBlock *block,
				  const JsonlSummary *summaries)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	if (writer->head.block_count++ == 0)
		begin_pack(writer);
	writer->head.file_count += block->block.number == 0;
	put_block(writer, block);
	for (int i = 0; i < list_length(writer->facets); i++)
		writer->size += put_summary(
			&writer->parts[i], list_nth(writer->facets, i), &summaries[i]);
	MemoryContextSwitchTo(caller);
	if (writer->head.block_count == MOST_BLOCKS || writer->size >= MOST_BYTES)
		jsonl_flush_pack(writer);
}

void
jsonl_flush_pack(JsonlPackWriter *writer)
{
	MemoryContext caller;
	StringInfoData out;

	if (writer->head.block_count == 0)
		return;
	caller = MemoryContextSwitchTo(writer->context);
	while (bms_is_member(++writer->number, writer->taken))
		continue;
	writer->head.is_small =
		writer->head.block_count < MOST_BLOCKS / SMALL_PART &&
		writer->size < MOST_BYTES / SMALL_PART;
	initStringInfo(&out);
	put(&out, &writer->head, sizeof(writer->head));
	put_string(&out, writer->least_path);
	put_string(&out, writer->greatest_path);
	jsonl_insert_stored_row(writer->storage, JSONL_DIRECTORY, writer->number,
							&out, &writer->directory);
	for (int i = 0; i < list_length(writer->facets); i++)
	{
		FacetWriter *part = &writer->parts[i];

		resetStringInfo(&out);
		for (int stripe = 0; stripe < JSONL_STRIPES; stripe++)
			put(&out, part->stripes[stripe].data, part->stripes[stripe].len);
		jsonl_insert_stored_row(
			writer->storage,
			((JsonlFacet *) list_nth(writer->facets, i))->number,
			writer->number, &part->head, &out);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->context);
	writer->head.block_count = writer->head.file_count = 0;
}
