/*
 * plan.c
 *	  What a scan is to read: list, prune, split, and hand out the units.
 *
 *	  files    each file that any pass has listed, with its state then
 *	  wanted   the numbers of the files that this pass has listed
 *	  units    this pass's, after the earlier ones that have reported rows
 *	  queue    the numbers of the units that this pass reads, in order
 *	  names    the files' paths and tags
 *
 * These arrays hold no pointers.  They are in the plan's context, or during a
 * parallel scan in the query's shared area, where they never grow.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/condition_variable.h"
#include "utils/wait_event.h"

#include "base/memory.h"
#include "input/live.h"
#include "input/plan.h"

/* Enough for most queries with a LIMIT.  Past it, all the rest are listed. */
#define FIRST_FILES 256

/* Ranges grow so that a file never has more than this many. */
#define MOST_RANGES (UINT64CONST(64) * 1024)

/* A request costs about as much as the transfer of a megabyte or two. */
#define LEAST_REMOTE_RANGE (UINT64CONST(8) * 1024 * 1024)

/* A chooser that ranks its units often wants no more than this many. */
#define FEW_UNITS 8

typedef enum Part
{
	FILES,
	WANTED,
	UNITS,
	QUEUE,
	NAMES,
	PART_COUNT
} Part;

typedef struct PlannedFile
{
	JsonlFileState state;
	size_t path_at; /* in the names; the tag follows, and is empty for none */
	bool has_units; /* in this pass */
} PlannedFile;

typedef enum Stage
{
	UNLISTED, /* for this pass */
	LISTING,
	UNCHOSEN, /* only when shared: the files stay, and the units do not */
	LISTED
} Stage;

/* A JsonlTally follows it. */
typedef struct Shared
{
	pg_atomic_uint32 stage;
	ConditionVariable listed;
	dsa_pointer arrays;
	size_t lengths[PART_COUNT];
} Shared;

typedef struct KnownFile
{
	uint32 key; /* its number */
	char status;
} KnownFile;

struct JsonlPlan
{
	JsonlPlanSpec spec;
	MemoryContext context;
	JsonlTally *tally;

	Stage stage;
	JsonlListing *listing;
	struct known_hash *known; /* the files by path, if listed more than once */
	uint64 stored_bytes;
	size_t files_chosen;  /* of the wanted ones, those that have their units */
	size_t earlier_units; /* sorted by place */

	/* What is in use: the private buffers' bytes, or the shared arrays. */
	char *arrays[PART_COUNT];
	size_t lengths[PART_COUNT];

	JsonlBuffer buffers[PART_COUNT];
	JsonlTally *own_tally;
	Shared *shared;
	dsa_area *area;
};

#define COUNT_OF(plan, part, type) ((plan)->lengths[part] / sizeof(type))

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

static size_t
tally_size(const JsonlPlan *plan)
{
	return offsetof(JsonlTally, totals) +
		   (JSONL_VALUES_NULLED + plan->spec.extra_totals) *
			   sizeof(pg_atomic_uint64);
}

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

static void
append(JsonlPlan *plan, Part part, const void *item, size_t size)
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

static void
forget_units(JsonlPlan *plan)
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
		append(plan, UNITS, &unit, sizeof(unit));
	append(plan, QUEUE, &number, sizeof(number));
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

/* Returns its number, which is the old one if an earlier pass has listed it.
 */
static uint32
add_file(JsonlPlan *plan, const JsonlFile *file)
{
	PlannedFile planned = {file->state, plan->lengths[NAMES]};
	uint32 number = (uint32) COUNT_OF(plan, FILES, PlannedFile);
	const char *tag = file->tag ? file->tag : "";
	bool is_known = false;

	append(plan, NAMES, file->path, strlen(file->path) + 1);
	append(plan, NAMES, tag, strlen(tag) + 1);
	append(plan, FILES, &planned, sizeof(planned));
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

	append(plan, WANTED, &number, sizeof(number));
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
		(errcode(ERRCODE_NO_DATA), errmsg("no files match \"%s\"", text),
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
			append(plan, WANTED, &i, sizeof(i));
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
	forget_units(plan);
	if (earlier > 0)
		know_files(plan, earlier);

	plan->stage = LISTED;
	if (!spec->listing.pattern)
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
static void
fill_queue(JsonlPlan *plan, int64 most)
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

static void
use_shared_arrays(JsonlPlan *plan)
{
	char *at = dsa_get_address(plan->area, plan->shared->arrays);

	for (Part part = 0; part < PART_COUNT; part++)
	{
		plan->arrays[part] = at;
		plan->lengths[part] = plan->shared->lengths[part];
		at += MAXALIGN(plan->lengths[part]);
	}
	plan->files_chosen = COUNT_OF(plan, WANTED, uint32);
}

static void
copy_shared_arrays(JsonlPlan *plan)
{
	if (!DsaPointerIsValid(plan->shared->arrays))
		return;
	use_shared_arrays(plan);
	for (Part part = 0; part < PART_COUNT; part++)
	{
		const char *array = plan->arrays[part];

		plan->arrays[part] = plan->buffers[part].bytes;
		plan->lengths[part] = 0;
		append(plan, part, array, plan->shared->lengths[part]);
	}
}

static void
publish_arrays(JsonlPlan *plan)
{
	Shared *shared = plan->shared;
	size_t size = 1;

	if (DsaPointerIsValid(shared->arrays))
		dsa_free(plan->area, shared->arrays);
	for (Part part = 0; part < PART_COUNT; part++)
		size += MAXALIGN(shared->lengths[part] = plan->lengths[part]);
	shared->arrays = dsa_allocate_extended(plan->area, size, DSA_ALLOC_HUGE);
	use_shared_arrays(plan);
	for (Part part = 0; part < PART_COUNT; part++)
	{
		if (plan->lengths[part] > 0)
			memcpy(plan->arrays[part], plan->buffers[part].bytes,
				   plan->lengths[part]);
	}
}

/* If the process that lists fails, so does the query, which ends the wait. */
static void
list_together(JsonlPlan *plan)
{
	Shared *shared = plan->shared;
	uint32 stage = pg_atomic_read_u32(&shared->stage);

	if ((stage == UNLISTED || stage == UNCHOSEN) &&
		pg_atomic_compare_exchange_u32(&shared->stage, &stage, LISTING))
	{
		copy_shared_arrays(plan);
		forget_units(plan);
		plan->stage = stage == UNCHOSEN ? LISTED : UNLISTED;
		fill_queue(plan, PG_INT64_MAX);
		publish_arrays(plan);
		pg_atomic_exchange_u32(&shared->stage, LISTED);
		ConditionVariableBroadcast(&shared->listed);
	}
	while (pg_atomic_fetch_or_u32(&shared->stage, 0) != LISTED)
		ConditionVariableSleep(&shared->listed, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
	use_shared_arrays(plan);
	plan->stage = LISTED;
}

static int64
claim_next(JsonlPlan *plan)
{
	uint64 place;

	if (plan->stage == UNLISTED && plan->shared)
		list_together(plan);
	else if (plan->stage == UNLISTED)
		fill_queue(plan, plan->spec.is_lazy ? FIRST_FILES : PG_INT64_MAX);
	else
		fill_queue(plan, 0);
	place = pg_atomic_fetch_add_u64(&plan->tally->units_claimed, 1);
	if (place >= COUNT_OF(plan, QUEUE, uint32))
		fill_queue(plan, PG_INT64_MAX);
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

static void
forget_listing(JsonlPlan *plan)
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
		forget_units(plan);
	if (plan->shared || plan->spec.verdicts_vary)
		forget_listing(plan);
}

size_t
jsonl_plan_shared_size(const JsonlPlan *plan)
{
	return MAXALIGN(sizeof(Shared)) + tally_size(plan);
}

void
jsonl_plan_attach(JsonlPlan *plan, void *memory, dsa_area *area)
{
	plan->shared = memory;
	plan->area = area;
	plan->tally = (JsonlTally *) ((char *) memory + MAXALIGN(sizeof(Shared)));
	forget_listing(plan);
}

/* An earlier Gather may have left us files, and rows that were reported. */
void
jsonl_plan_share(JsonlPlan *plan, void *memory, dsa_area *area)
{
	Shared *shared = memory;
	bool is_listed = plan->stage == LISTED;

	/* With no shared memory to be had, there are no workers either. */
	if (!area)
		return;
	jsonl_plan_attach(plan, memory, area);
	memcpy(plan->tally, plan->own_tally, tally_size(plan));
	pg_atomic_init_u32(&shared->stage, is_listed ? LISTED : UNLISTED);
	ConditionVariableInit(&shared->listed);
	shared->arrays = InvalidDsaPointer;
	if (is_listed || plan->lengths[FILES] > 0)
		publish_arrays(plan);
	jsonl_plan_rewind_shared(plan);
}

void
jsonl_plan_rewind_shared(JsonlPlan *plan)
{
	if (!plan->shared)
		return;
	pg_atomic_write_u64(&plan->tally->units_claimed, 0);
	if (plan->spec.verdicts_vary)
		pg_atomic_write_u32(&plan->shared->stage, UNLISTED);
	else if (plan->spec.chooser.choose &&
			 pg_atomic_read_u32(&plan->shared->stage) == LISTED)
		pg_atomic_write_u32(&plan->shared->stage, UNCHOSEN);
}

/* Workers may still be running, and one of them may be replacing the arrays.
 */
void
jsonl_plan_withdraw(JsonlPlan *plan)
{
	if (!plan->shared)
		return;
	plan->stage = pg_atomic_fetch_or_u32(&plan->shared->stage, 0) == LISTED ?
					  LISTED :
					  UNLISTED;
	if (plan->stage == LISTED)
		copy_shared_arrays(plan);
	else
	{
		plan->known = NULL;
		for (Part part = 0; part < PART_COUNT; part++)
		{
			plan->arrays[part] = plan->buffers[part].bytes;
			plan->lengths[part] = 0;
		}
	}
	plan->tally = memcpy(plan->own_tally, plan->tally, tally_size(plan));
	plan->shared = NULL;
}
