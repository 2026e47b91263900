/*
 * coverage.c
 *	  Which of the stored blocks hold good for the files as they are now.
 *
 * Results are in the context that the coverage was created in.
 */
#include "postgres.h"

#include "index/coverage.h"

typedef struct Marking
{
	JsonlStore *store;
	const JsonlFile *file;
	uint64 offset;
	JsonlMark mark;
} Marking;

static int
compare_paths(const void *left, const void *right)
{
	return strcmp((*(JsonlCoveredFile *const *) left)->file.path,
				  (*(JsonlCoveredFile *const *) right)->file.path);
}

JsonlCoverage *
jsonl_coverage_create(const JsonlDefinition *definition, List *files)
{
	JsonlCoverage *coverage = palloc(sizeof(JsonlCoverage));
	int count = list_length(files);

	*coverage = (JsonlCoverage){
		definition, .count = count,
		.files = palloc_extended(count * sizeof(JsonlCoveredFile),
								 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO),
		.context = CurrentMemoryContext,
		.by_path = palloc(count * sizeof(JsonlCoveredFile *))};
	for (int i = 0; i < count; i++)
	{
		coverage->files[i].file = *(JsonlFile *) list_nth(files, i);
		coverage->by_path[i] = &coverage->files[i];
	}
	qsort(coverage->by_path, count, sizeof(JsonlCoveredFile *), compare_paths);
	return coverage;
}

/* The place of the first path that is not less. */
static int
place_of(const JsonlCoverage *coverage, const char *path)
{
	int low = 0;

	for (int high = coverage->count; low < high;)
	{
		int middle = low + (high - low) / 2;

		if (strcmp(coverage->by_path[middle]->file.path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool
is_at(const JsonlCoverage *coverage, int place, const char *path)
{
	return place < coverage->count &&
		   strcmp(coverage->by_path[place]->file.path, path) == 0;
}

/* Blocks mostly come in the order of their paths. */
JsonlCoveredFile *
jsonl_covered_file(JsonlCoverage *coverage, const char *path)
{
	if (is_at(coverage, coverage->latest + 1, path))
		return coverage->by_path[++coverage->latest];
	if (!is_at(coverage, coverage->latest, path))
		coverage->latest = place_of(coverage, path);
	return is_at(coverage, coverage->latest, path) ?
			   coverage->by_path[coverage->latest] :
			   NULL;
}

bool
jsonl_pack_is_current(const JsonlCoverage *coverage, const JsonlPack *pack)
{
	return pack->head.stamp == coverage->definition->stamp &&
		   (coverage->facets_stamp == 0 ||
			pack->head.facets_stamp == coverage->facets_stamp);
}

static bool
is_same_file(const JsonlFileState *then, const JsonlFileState *now)
{
	return now->error == 0 && jsonl_is_same_inode(then, now);
}

static bool
is_same_version(const JsonlFile *then, const JsonlFile *now)
{
	return is_same_file(&then->state, &now->state) &&
		   then->state.size == now->state.size &&
		   then->state.modified == now->state.modified &&
		   then->state.changed == now->state.changed &&
		   strcmp(then->tag ? then->tag : "", now->tag ? now->tag : "") == 0;
}

static void
add_block(JsonlCoverage *coverage, JsonlCoveredFile *covered,
		  const JsonlPackedBlock *packed, JsonlVerdictOnBlock verdict)
{
	const JsonlFileState *now = &covered->file.state;
	int number = packed->block.number;

	if (number >= covered->capacity)
	{
		size_t size = (2 * (size_t) number + 1) * sizeof(JsonlKnownBlock);

		covered->blocks = covered->blocks ?
							  repalloc_huge(covered->blocks, size) :
							  MemoryContextAllocHuge(coverage->context, size);
		covered->capacity = 2 * number + 1;
	}
	covered->blocks[number] = (JsonlKnownBlock){packed->block, verdict};
	covered->found++;
	if (!packed->block.is_last)
		return;
	covered->count = number + 1;
	covered->is_whole = is_same_version(&packed->file, &covered->file);
	if (is_same_file(&packed->file.state, now) &&
		now->size > packed->file.state.size)
		covered->mark = packed->mark;
}

static void
read_pack(void *argument, JsonlPack *pack)
{
	JsonlCoverage *coverage = argument;
	bool is_same_zone =
		pack->head.zone_stamp == coverage->definition->zone_stamp;
	int first = place_of(coverage, pack->least_path);
	int count = pack->head.block_count;
	JsonlPackedBlock *blocks;
	JsonlCoveredFile **files;
	JsonlVerdictOnBlock *verdicts;
	bool is_needed = false;

	if (!jsonl_pack_is_current(coverage, pack) || first == coverage->count ||
		strcmp(coverage->by_path[first]->file.path, pack->greatest_path) > 0)
		return;
	blocks = jsonl_packed_blocks(pack);
	files = palloc(count * sizeof(JsonlCoveredFile *));
	verdicts = palloc(count * sizeof(JsonlVerdictOnBlock));
	for (int i = 0; i < count; i++)
	{
		files[i] = is_same_zone || !blocks[i].block.is_zoned ?
					   jsonl_covered_file(coverage, blocks[i].file.path) :
					   NULL;

		/* Where a scan would meet no row, it would evaluate no operand. */
		verdicts[i] =
			(JsonlVerdictOnBlock){files[i] && files[i]->file.state.size > 0 &&
									  blocks[i].block.rows > 0,
								  PG_INT64_MIN, PG_INT64_MAX};
		is_needed |= verdicts[i].may_match;
	}
	if (is_needed && coverage->judge)
		coverage->judge(coverage->argument, pack, verdicts);
	for (int i = 0; i < count; i++)
	{
		if (files[i])
			add_block(coverage, files[i], &blocks[i], verdicts[i]);
	}
}

static void
take_mark(void *argument)
{
	Marking *marking = argument;

	marking->mark = jsonl_mark_at(
		marking->store->open(marking->store, marking->file), marking->offset);
}

JsonlMark
jsonl_mark_file(JsonlStore *store, const JsonlFile *file, uint64 offset)
{
	Marking marking = {store, file, offset};

	jsonl_attempt_and_free(take_mark, &marking);
	return marking.mark;
}

static bool
has_only_grown(JsonlStore *store, const JsonlCoveredFile *covered)
{
	JsonlMark mark;

	if (!store || covered->mark.offset == 0)
		return false;
	mark = jsonl_mark_file(store, &covered->file, covered->mark.offset);
	return memcmp(&mark, &covered->mark, sizeof(mark)) == 0;
}

/* What follows the last border may have ended within a line. */
static int
last_border(const JsonlCoveredFile *covered)
{
	int number = covered->count - 1;

	while (!covered->blocks[number].block.is_border)
		number--;
	return covered->blocks[number].block.codec == JSONL_CODEC_NONE ? number :
																	 0;
}

void
jsonl_find_coverage(JsonlCoverage *coverage, const JsonlStorage *storage)
{
	jsonl_visit_packs(storage, read_pack, coverage);
	for (int i = 0; i < coverage->count; i++)
	{
		JsonlCoveredFile *covered = &coverage->files[i];

		if (covered->found != covered->count)
			covered->is_whole = false;
		if (!covered->is_whole)
			covered->count = covered->found == covered->count &&
									 has_only_grown(coverage->store, covered) ?
								 last_border(covered) :
								 0;
	}
}

JsonlUnit
jsonl_unit_at(const JsonlBlock *border)
{
	Assert(border->is_border);
	return (JsonlUnit){.start = border->start,
					   .first_line = border->first_line,
					   .codec = border->codec,
					   .text_offset = border->text_offset};
}

JsonlUnit
jsonl_uncovered_part(const JsonlCoveredFile *covered)
{
	return covered->count > 0 && !covered->is_whole ?
			   jsonl_unit_at(&covered->blocks[covered->count].block) :
			   (JsonlUnit){.first_line = 1};
}
