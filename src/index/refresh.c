/*
 * refresh.c
 *	  Brings a table's index up to date.
 *
 * A pack is never changed.  One with a block that no longer holds good is
 * deleted, and its other blocks go into the new packs with the new files'.
 * Memory is the current context's.
 */
#include "postgres.h"

#include "access/xact.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/catalog.h"
#include "index/build.h"
#include "index/index.h"
#include "input/live.h"

/* Some file systems keep times no finer than this, in nanoseconds. */
#define COARSEST_TICK INT64CONST(2000000000)

typedef struct Refresh
{
	JsonlBuildSpec build;
	JsonlCoverage *coverage;
	MemoryContext context;
	Bitmapset *kept_packs;
	int64 files_dropped;
} Refresh;

/* Others that change it have finished by then, and their rows are in sight. */
static JsonlStorage *
open_for_change(Relation table)
{
	Oid summaries = jsonl_require_extension_table(JSONL_SUMMARIES);

	LockRelation(table, ShareUpdateExclusiveLock);
	CommandCounterIncrement();
	return jsonl_storage_open(summaries, RelationGetRelid(table),
							  GetLatestSnapshot(), RowExclusiveLock);
}

static void
check_columns(const JsonlBuildSpec *build, const Bitmapset *columns)
{
	const Bitmapset *unsteady = build->definition->unsteady;

	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
	{
		if (!jsonl_find_facet(build->definition, i, InvalidOid) &&
			!jsonl_is_file_column(build->shape, i))
			ereport(
				ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("column \"%s\" cannot be indexed",
						get_attname(build->shape->relid, (AttrNumber) (i + 1),
									false)),
				 bms_is_member(i, unsteady) ?
					 errdetail("Its values depend on more than the file.") :
					 errdetail(
						 "Only stored columns of scalar types can be.")));
	}
	if (unsteady && build->options->reject != JSONL_REJECT_RAISE)
		ereport(
			WARNING,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("scans of table \"%s\" cannot use its index",
					build->shape->name),
			 errdetail(
				 "Column \"%s\" may reject a line for reasons outside the file.",
				 build->shape->columns[bms_next_member(unsteady, -1)].name)));
}

/* Returns a stamp of the choice, which is not 0. */
static uint64
choose_facets(JsonlBuildSpec *build, const Bitmapset *columns)
{
	uint64 stamp = 0;
	ListCell *cell;

	check_columns(build, columns);
	foreach(cell, build->definition->facets)
	{
		JsonlFacet *facet = lfirst(cell);

		if (columns && !bms_is_member(facet->column, columns))
			continue;
		build->facets = lappend(build->facets, facet);
		stamp = jsonl_scramble(stamp + facet->number);
	}
	return stamp | 1;
}

/*
 * Whether any later change must show in what a listing tells.  A write within
 * the same tick of the clock would not, unless it can only add to the file.
 * S3's tags come from the content, but a web server's often from the time.
 */
static bool
is_settled(const JsonlBuildSpec *build, const JsonlFile *file, int64 now)
{
	const JsonlFileState *state = &file->state;
	int64 changed = state->changed != 0 ? state->changed : state->modified;

	if (state->size == JSONL_UNKNOWN_SIZE)
		return false;
	if (file->tag && (build->pattern->store->list || changed == 0))
		return file->tag[0] == '"';
	return changed != 0 && (changed <= now - COARSEST_TICK ||
							(build->options->live &&
							 !jsonl_is_named_as_compressed(file->path)));
}

/* A live file may be rotated before its turn, and is then found by this. */
static bool
can_follow(const JsonlBuildSpec *build, JsonlFile *file)
{
	if (!build->options->live || file->state.size == 0)
		return true;
	jsonl_take_fingerprint(build->pattern->store, file);
	return file->state.fingerprint != 0;
}

static void
find_new_files(Refresh *refresh, const JsonlStorage *storage, uint64 facets)
{
	JsonlBuildSpec *build = &refresh->build;
	int64 now = (GetCurrentTimestamp() - time_t_to_timestamptz(0)) * 1000;
	JsonlCoverage *coverage = jsonl_coverage_create(
		build->definition, jsonl_list_files(build->pattern));

	coverage->facets_stamp = facets;
	coverage->store = build->options->live ? build->pattern->store : NULL;
	jsonl_find_coverage(coverage, storage);
	for (int i = 0; i < coverage->count; i++)
	{
		JsonlCoveredFile *covered = &coverage->files[i];

		if (covered->is_whole)
			continue;
		if (is_settled(build, &covered->file, now) &&
			can_follow(build, &covered->file))
			build->files = lappend(build->files, covered);
		else
			covered->count = 0;
	}
	refresh->coverage = coverage;
}

static Bitmapset *
stored_packs(const JsonlStorage *storage)
{
	SysScanDesc scan = jsonl_scan_directories(storage);
	Bitmapset *packs = NULL;

	for (JsonlStoredRow row; jsonl_next_stored_row(scan, &row);)
		packs = bms_add_member(packs, row.pack);
	systable_endscan(scan);
	return packs;
}

static void
copy_blocks(const JsonlBuildSpec *build, const JsonlPack *pack,
			const JsonlPackedBlock *blocks, const bool *is_good)
{
	int count = list_length(build->facets);
	JsonlPackedFacet **facets = palloc(count * sizeof(JsonlPackedFacet *));
	JsonlSummary *summaries = palloc(count * sizeof(JsonlSummary));

	for (int i = 0; i < count; i++)
	{
		facets[i] = jsonl_packed_facet(pack, list_nth(build->facets, i));
		if (!facets[i])
			ereport(ERROR,
					(errcode(ERRCODE_DATA_CORRUPTED),
					 errmsg("the index of table \"%s\" lacks some of its rows",
							build->shape->name),
					 errhint("Call jsonl_drop_index() first.")));
	}
	for (int block = 0; block < pack->head.block_count; block++)
	{
		if (!is_good[block])
			continue;
		for (int i = 0; i < count; i++)
			summaries[i] = jsonl_whole_summary(facets[i], block);
		jsonl_write_block(build->writer, &blocks[block], summaries);
	}
}

static void
keep_or_copy(void *argument, JsonlPack *pack)
{
	Refresh *refresh = argument;
	int count = pack->head.block_count;
	bool *is_good = palloc(count);
	JsonlPackedBlock *blocks;
	MemoryContext caller;

	if (!jsonl_pack_is_current(refresh->coverage, pack))
	{
		refresh->files_dropped += pack->head.file_count;
		return;
	}
	blocks = jsonl_packed_blocks(pack);
	for (int i = 0; i < count; i++)
	{
		const JsonlCoveredFile *covered =
			jsonl_covered_file(refresh->coverage, blocks[i].file.path);

		is_good[i] = covered && blocks[i].block.number < covered->count;
		refresh->files_dropped += !is_good[i] && blocks[i].block.number == 0;
	}
	if (memchr(is_good, false, count) ||
		(pack->head.is_small && refresh->build.files != NIL))
	{
		if (memchr(is_good, true, count))
			copy_blocks(&refresh->build, pack, blocks, is_good);
		return;
	}
	caller = MemoryContextSwitchTo(refresh->context);
	refresh->kept_packs =
		bms_add_member(refresh->kept_packs, pack->directory.pack);
	MemoryContextSwitchTo(caller);
}

static JsonlBuildSpec
describe_table(Relation table)
{
	JsonlOptions *options = jsonl_table_options(RelationGetRelid(table));
	JsonlShape *shape = jsonl_shape_of_table(table, options);

	if (options->program)
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("table \"%s\" reads a program, and so cannot be indexed",
					shape->name)));
	return (JsonlBuildSpec){options, shape, jsonl_define_index(shape),
							.pattern = jsonl_pattern_of(options)};
}

JsonlIndexChange
jsonl_refresh_index(Relation table, const Bitmapset *columns)
{
	JsonlStorage *storage = open_for_change(table);
	Refresh refresh = {describe_table(table), .context = CurrentMemoryContext};
	JsonlBuildSpec *build = &refresh.build;
	JsonlPackHead stamps = {build->definition->stamp,
							build->definition->zone_stamp,
							choose_facets(build, columns)};
	int64 size;

	find_new_files(&refresh, storage, stamps.facets_stamp);
	build->writer = jsonl_pack_writer_create(storage, stamps, build->facets,
											 stored_packs(storage));

	/* The snapshot does not see the packs that are written from here on. */
	jsonl_visit_packs(storage, keep_or_copy, &refresh);
	jsonl_delete_packs(storage, refresh.kept_packs);
	if (build->files != NIL)
		jsonl_summarise_files(build);
	jsonl_flush_pack(build->writer);
	jsonl_storage_close(storage);

	storage = open_for_change(table);
	size = jsonl_stored_size(storage);
	jsonl_storage_close(storage);
	return (JsonlIndexChange){list_length(build->files), refresh.files_dropped,
							  size};
}

void
jsonl_remove_index(Relation table)
{
	JsonlStorage *storage = open_for_change(table);

	jsonl_delete_packs(storage, NULL);
	jsonl_storage_close(storage);
	CommandCounterIncrement();
}

bool *
jsonl_indexed_files(Relation table, List *files)
{
	Oid summaries = jsonl_extension_table(JSONL_SUMMARIES);
	Oid source = RelationGetRelid(table);
	bool *flags = palloc0(list_length(files));
	JsonlCoverage *coverage;
	JsonlStorage *storage;

	if (!OidIsValid(summaries))
		return flags;
	coverage = jsonl_coverage_create(jsonl_define_index(jsonl_shape_of_table(
										 table, jsonl_table_options(source))),
									 files);
	storage = jsonl_storage_open(summaries, source, GetActiveSnapshot(),
								 AccessShareLock);
	jsonl_find_coverage(coverage, storage);
	jsonl_storage_close(storage);
	for (int i = 0; i < coverage->count; i++)
		flags[i] = coverage->files[i].is_whole;
	return flags;
}
