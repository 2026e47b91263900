/*
 * plan.c
 *	  What a scan is to read: list, prune, split, and hand out the units.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "input/live.h"
#include "input/plan_state.h"

/* Enough for most queries with a LIMIT.  Past it, all the rest are listed. */
#define FIRST_FILES 256

/* Ranges grow so that a file never has more than this many. */
#define MOST_RANGES (UINT64CONST(64) * 1024)

/* A request costs about as much as the transfer of a megabyte or two. */
#define LEAST_REMOTE_RANGE (UINT64CONST(8) * 1024 * 1024)

/* A chooser that ranks its units often wants no more than this many. */
#define FEW_UNITS 8

typedef struct PlannedFile
{
	JsonlFileState state;
	size_t path_at; /* in the names; the tag follows, and is empty for none */
	bool has_units; /* in this pass */
} PlannedFile;

typedef struct KnownFile
{
	uint32 key; /* its number */
	char status;
} KnownFile;

static inline PlannedFile *
planned_file(const JsonlPlan *plan, uint32 number)
{
	Assert(number < COUNT_OF(plan, FILES, PlannedFile));
	return (PlannedFile *) plan->arrays[FILES] + number;
}

static inline const char *
path_of(const JsonlPlan *plan, uint32 number)
{
	return plan->arrays[NAMES] + planned_file(plan, number)->path_at;
}

#define SH_PREFIX known
#define SH_ELEMENT_TYPE KnownFile
#define SH_KEY_TYPE uint32
#define SH_KEY key
#define SH_HASH_KEY(table, k)                                                 \
	string_hash(path_of((table)->private_data, k), INT_MAX)
#define SH_EQUAL(table, a, b)                                                 \
	(strcmp(path_of((table)->private_data, a),                                \
			path_of((table)->private_data, b)) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

JsonlPlan *
jsonl_plan_create(const JsonlPlanSpec *spec)
{
	JsonlPlan *plan = palloc0(sizeof(JsonlPlan));

	plan->spec = *spec;
	plan->context = CurrentMemoryContext;
	plan->tally = plan->own_tally = palloc0(tally_size(plan));
	pg_atomic_init_u64(&plan->tally->units_claimed, 0);
	pg_atomic_init_u32(&plan->tally->notes_taken, 0);
	for (int i = 0; i < JSONL_VALUES_NULLED + spec->extra_totals; i++)
		pg_atomic_init_u64(&plan->tally->totals[i], 0);
	return plan;
}

void
jsonl_plan_append(JsonlPlan *plan, Part part, const void *item, size_t size)
{
	JsonlAllocator allocator = jsonl_context_allocator(plan->context);

	Assert(plan->arrays[part] == plan->buffers[part].bytes);
	if (size == 0)
		return;
	jsonl_buffer_reserve(&plan->buffers[part], &allocator,
						 plan->lengths[part] + size);
	plan->arrays[part] = plan->buffers[part].bytes;
	memcpy(plan->arrays[part] + plan->lengths[part], item, size);
	plan->lengths[part] += size;
}

int
jsonl_compare_places(const void *left, const void *right)
{
	const JsonlUnit *a = left;
	const JsonlUnit *b = right;

	if (a->file != b->file)
		return a->file < b->file ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

void
jsonl_plan_forget_units(JsonlPlan *plan)
{
	JsonlUnit *units = (JsonlUnit *) plan->arrays[UNITS];
	size_t kept = 0;

	for (size_t i = 0; i < COUNT_OF(plan, UNITS, JsonlUnit); i++)
	{
		if (units[i].rows_reported > 0)
			units[kept++] = units[i];
	}
	if (kept > 1)
		qsort(units, kept, sizeof(JsonlUnit), jsonl_compare_places);
	plan->earlier_units = kept;
	plan->lengths[UNITS] = kept * sizeof(JsonlUnit);
	plan->lengths[QUEUE] = plan->files_chosen = 0;
}

void
jsonl_plan_add_unit(JsonlPlan *plan, JsonlUnit unit)
{
	PlannedFile *file = planned_file(plan, unit.file);
	JsonlUnit *units = (JsonlUnit *) plan->arrays[UNITS];
	JsonlUnit *earlier = plan->earlier_units == 0 ?
							 NULL :
							 bsearch(&unit, units, plan->earlier_units,
									 sizeof(JsonlUnit), jsonl_compare_places);
	uint32 number = earlier ? (uint32) (earlier - units) :
							  (uint32) COUNT_OF(plan, UNITS, JsonlUnit);

	unit.is_first = !file->has_units;
	unit.rows_reported = earlier ? earlier->rows_reported : 0;
	file->has_units = true;
	if (earlier)
		*earlier = unit;
	else
		jsonl_plan_append(plan, UNITS, &unit, sizeof(unit));
	jsonl_plan_append(plan, QUEUE, &number, sizeof(number));
}

uint64
jsonl_plan_range_size(const JsonlPlan *plan)
{
	const JsonlPattern *pattern = plan->spec.listing.pattern;

	if (plan->spec.range_size == 0 || !pattern)
		return PG_UINT64_MAX;
	return Max(plan->spec.range_size,
			   pattern->store->is_remote ? LEAST_REMOTE_RANGE : 0);
}

void
jsonl_plan_add_rest(JsonlPlan *plan, JsonlUnit unit)
{
	uint64 size = planned_file(plan, unit.file)->state.size;
	uint64 range_size = Max(jsonl_plan_range_size(plan), size / MOST_RANGES);

	Assert(unit.start <= size);
	if (size == JSONL_UNKNOWN_SIZE ||
		(size > range_size &&
		 jsonl_is_named_as_compressed(path_of(plan, unit.file))))
		range_size = PG_UINT64_MAX;
	do
	{
		unit.stop = unit.start + Min(range_size, size - unit.start);
		jsonl_plan_add_unit(plan, unit);
		unit = (JsonlUnit){
			.start = unit.stop, .rank = unit.rank, .file = unit.file};
	} while (unit.start < size);
}

/* Returns its number: the old one, if an earlier pass has listed it. */
static uint32
add_file(JsonlPlan *plan, const JsonlFile *file)
{
	PlannedFile planned = {file->state, plan->lengths[NAMES]};
	uint32 number = (uint32) COUNT_OF(plan, FILES, PlannedFile);
	const char *tag = file->tag ? file->tag : "";
	bool is_known = false;

	jsonl_plan_append(plan, NAMES, file->path, strlen(file->path) + 1);
	jsonl_plan_append(plan, NAMES, tag, strlen(tag) + 1);
	jsonl_plan_append(plan, FILES, &planned, sizeof(planned));
	if (plan->known)
		number = known_insert(plan->known, number, &is_known)->key;
	if (is_known)
	{
		plan->lengths[NAMES] = planned.path_at;
		plan->lengths[FILES] -= sizeof(planned);
		return number;
	}
	if (file->state.size != JSONL_UNKNOWN_SIZE)
		plan->stored_bytes += file->state.size;
	return number;
}

static void
want_file(JsonlPlan *plan, const JsonlFile *file)
{
	uint32 number = add_file(plan, file);

	jsonl_plan_append(plan, WANTED, &number, sizeof(number));
}

static void
report_no_files(JsonlPlan *plan)
{
	const char *text = plan->spec.listing.pattern->text;

	if (plan->lengths[FILES] > 0 || plan->spec.is_quiet ||
		jsonl_total(plan->tally, JSONL_FILES_PRUNED) +
				jsonl_total(plan->tally, JSONL_FOLDERS_PRUNED) >
			0)
		return;
	plan->spec.is_quiet = true;
	ereport(
		NOTICE,
		(errcode(ERRCODE_NO_DATA),
		 errmsg("no files match \"%s\"", jsonl_printable_name(text)),
		 strchr(text, '=') || strstr(text, "${") ?
			 errhint(
				 "To read the folders that a pattern matches, end it with a slash.") :
			 0));
}

/* A later listing would show a rotated file again, so there is only one. */
static void
want_live_files(JsonlPlan *plan)
{
	JsonlListingSpec listing = plan->spec.listing;
	const JsonlListingSpec *each_pass = &plan->spec.listing;
	ListCell *cell;

	if (plan->spec.verdicts_vary)
		listing.judge = NULL;
	if (plan->lengths[FILES] == 0)
	{
		foreach(cell, jsonl_live_files(&listing, plan->spec.live, plan->tally))
			add_file(plan, lfirst(cell));
		report_no_files(plan);
	}
	for (uint32 i = 0; i < COUNT_OF(plan, FILES, PlannedFile); i++)
	{
		if (each_pass->judge && !listing.judge &&
			each_pass->judge(each_pass->argument, path_of(plan, i),
							 &planned_file(plan, i)->state) ==
				JSONL_NONE_WANTED)
			jsonl_add_to_total(plan->tally, JSONL_FILES_PRUNED, 1);
		else
			jsonl_plan_append(plan, WANTED, &i, sizeof(i));
	}
}

static void
know_files(JsonlPlan *plan, uint32 count)
{
	bool found;

	if (!plan->known)
		plan->known = known_create(plan->context, count, plan);
	for (uint32 i = plan->known->members; i < count; i++)
		known_insert(plan->known, i, &found);
}

static void
begin_listing(JsonlPlan *plan)
{
	const JsonlPlanSpec *spec = &plan->spec;
	uint32 earlier = (uint32) COUNT_OF(plan, FILES, PlannedFile);
	ListCell *cell;

	plan->lengths[WANTED] = 0;
	jsonl_plan_forget_units(plan);
	if (earlier > 0)
		know_files(plan, earlier);

	plan->stage = LISTED;
	if (!spec->listing.pattern &&
		(!spec->listing.judge ||
		 spec->listing.judge(spec->listing.argument, NULL, NULL) !=
			 JSONL_NONE_WANTED))
		want_file(plan, &(JsonlFile){"", NULL, {JSONL_UNKNOWN_SIZE}});
	foreach(cell, spec->files)
		want_file(plan, lfirst(cell));
	if (!spec->listing.pattern || spec->files)
		return;
	if (spec->live)
	{
		want_live_files(plan);
		return;
	}
	plan->listing = jsonl_listing_begin(&spec->listing);
	plan->stage = LISTING;
}

static void
end_listing(JsonlPlan *plan)
{
	jsonl_listing_end(plan->listing);
	plan->listing = NULL;
	plan->stage = LISTED;
	report_no_files(plan);
}

static void
list_files(JsonlPlan *plan, int64 most)
{
	MemoryContext caller = MemoryContextSwitchTo(plan->context);
	const JsonlListed *listed = NULL;

	if (plan->stage == UNLISTED)
		begin_listing(plan);
	if (plan->stage == LISTING && most > 0)
	{
		while (most-- > 0 && (listed = jsonl_listing_next(plan->listing)))
			want_file(plan, &listed->file);
		jsonl_add_to_total(
			plan->tally, JSONL_FILES_PRUNED,
			jsonl_listing_take_pruned(plan->listing, JSONL_ENTRY_FILE));
		jsonl_add_to_total(
			plan->tally, JSONL_FOLDERS_PRUNED,
			jsonl_listing_take_pruned(plan->listing, JSONL_ENTRY_FOLDER));
		if (!listed)
			end_listing(plan);
	}
	MemoryContextSwitchTo(caller);
}

/* List so many more files, and queue the units of all that have none yet. */
void
jsonl_plan_fill_queue(JsonlPlan *plan, int64 most)
{
	const JsonlChooser *chooser = &plan->spec.chooser;
	const uint32 *files;
	int count;

	list_files(plan, most);
	count = (int) (COUNT_OF(plan, WANTED, uint32) - plan->files_chosen);
	if (count == 0)
		return;
	files = (uint32 *) plan->arrays[WANTED] + plan->files_chosen;
	plan->files_chosen += count;
	for (int i = 0; i < count; i++)
	{
		planned_file(plan, files[i])->has_units = false;
		if (!chooser->choose)
			jsonl_plan_add_rest(
				plan, (JsonlUnit){.first_line = 1, .file = files[i]});
	}
	if (chooser->choose)
		chooser->choose(chooser->argument, plan, files, count);
}

static int64
claim_next(JsonlPlan *plan)
{
	uint64 place;

	if (plan->stage == UNLISTED && plan->shared)
		jsonl_plan_list_together(plan);
	else if (plan->stage == UNLISTED)
		jsonl_plan_fill_queue(plan,
							  plan->spec.is_lazy ? FIRST_FILES : PG_INT64_MAX);
	else
		jsonl_plan_fill_queue(plan, 0);
	place = pg_atomic_fetch_add_u64(&plan->tally->units_claimed, 1);
	if (place >= COUNT_OF(plan, QUEUE, uint32))
		jsonl_plan_fill_queue(plan, PG_INT64_MAX);
	if (place >= COUNT_OF(plan, QUEUE, uint32))
		return -1;
	return ((uint32 *) plan->arrays[QUEUE])[place];
}

int64
jsonl_plan_claim(JsonlPlan *plan)
{
	const JsonlChooser *chooser = &plan->spec.chooser;
	int64 number;

	do
		number = claim_next(plan);
	while (number >= 0 && chooser->is_wanted &&
		   !chooser->is_wanted(chooser->argument, plan,
							   jsonl_plan_unit(plan, number)));
	return number;
}

/* The last units are left for whichever process is first to be idle. */
bool
jsonl_plan_has_spare_units(JsonlPlan *plan)
{
	uint64 claimed = pg_atomic_read_u64(&plan->tally->units_claimed);

	return claimed + (plan->shared ? 2 : 0) < COUNT_OF(plan, QUEUE, uint32) &&
		   (!plan->spec.chooser.is_wanted || claimed >= FEW_UNITS);
}

JsonlUnit *
jsonl_plan_unit(JsonlPlan *plan, int64 number)
{
	Assert(number >= 0 && (size_t) number < COUNT_OF(plan, UNITS, JsonlUnit));
	return (JsonlUnit *) plan->arrays[UNITS] + number;
}

JsonlFile
jsonl_plan_file(const JsonlPlan *plan, uint32 number)
{
	const char *path = path_of(plan, number);
	const char *tag = path + strlen(path) + 1;

	return (JsonlFile){path, *tag ? tag : NULL,
					   planned_file(plan, number)->state};
}

uint64
jsonl_plan_stored_bytes(JsonlPlan *plan)
{
	Assert(!plan->shared);
	list_files(plan, PG_INT64_MAX);
	return plan->stored_bytes;
}

JsonlTally *
jsonl_plan_tally(const JsonlPlan *plan)
{
	return plan->tally;
}

void
jsonl_plan_forget_listing(JsonlPlan *plan)
{
	if (plan->listing)
		jsonl_listing_end(plan->listing);
	plan->listing = NULL;
	plan->stage = UNLISTED;
}

/* A shared plan's processes are rewound in any order, so each asks again. */
void
jsonl_plan_rewind(JsonlPlan *plan)
{
	if (!plan->shared)
		pg_atomic_write_u64(&plan->tally->units_claimed, 0);
	if (!plan->shared && plan->spec.chooser.choose)
		jsonl_plan_forget_units(plan);
	if (plan->shared || plan->spec.verdicts_vary)
		jsonl_plan_forget_listing(plan);
}
