/*
 * load.c
 *	  Inserts the rows of a foreign table that a target has not had yet.
 *
 * One reader and one insert serve the whole call.  The reader asks us for each
 * file's increment in turn, and progress is saved after the last row.
 *
 * The open file is in a context of its own, and the rest in the caller's.
 */
#include "postgres.h"

#include "access/table.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/roles.h"
#include "input/text.h"
#include "load/identity.h"
#include "load/increment.h"
#include "load/load.h"
#include "load/pairing.h"

typedef struct Load
{
	JsonlSurvey *survey;
	JsonlReader *reader;
	MemoryContext file_context;
	uint64 budget;
	int begun;	  /* of the pending files */
	int expected; /* by the store */
	bool has_put_off;
	JsonlSource *increment; /* that is being read, or NULL */
	JsonlKnownFile *known;	/* whose increment that is */
	JsonlLoadResult result;
} Load;

/* Let a remote store fetch the next new files while this one is loaded. */
static void
announce_files(Load *load)
{
	JsonlStore *store = load->survey->folder->pattern->store;
	List *pending = load->survey->pending;

	for (load->expected = Max(load->expected, load->begun);
		 store->expect && load->expected < list_length(pending);
		 load->expected++)
	{
		const JsonlArrival *arrival = list_nth(pending, load->expected);
		const JsonlFile *file = &arrival->live->file;

		if (!arrival->known &&
			!store->expect(store, file, 0, file->state.size, false))
			return;
	}
}

/* False if the file has to wait. */
static bool
begin_file(Load *load, JsonlSuppliedText *supplied)
{
	JsonlArrival *arrival = list_nth(load->survey->pending, load->begun++);
	JsonlSource *text =
		jsonl_open_live_text(load->survey->folder, arrival->live, false);

	if (!jsonl_identify(load->survey, arrival, text))
	{
		load->has_put_off = true;
		return false;
	}
	load->known = jsonl_note_sighting(load->survey, arrival);
	load->increment = jsonl_begin_increment(
		text, load->known, load->budget,
		jsonl_input_spec(jsonl_reader_input(load->reader)));
	*supplied = (JsonlSuppliedText){&arrival->live->file, load->increment,
									(int64) load->known->lines + 1};
	arrival->is_unchanged = true;
	return true;
}

static bool
supply_increment(void *argument, bool took_open_line,
				 JsonlSuppliedText *supplied)
{
	Load *load = argument;
	MemoryContext caller = MemoryContextSwitchTo(load->file_context);

	if (load->increment)
	{
		uint64 loaded = jsonl_end_increment(load->increment, took_open_line);

		load->budget -= Min(loaded, load->budget);
		load->result.files += loaded > 0;
		if (loaded > 0)
			jsonl_note_repeat(load->survey, load->known);
	}
	do
	{
		load->increment = NULL;
		MemoryContextReset(load->file_context);
		if (load->budget == 0 ||
			load->begun == list_length(load->survey->pending))
			break;
		announce_files(load);
	} while (!begin_file(load, supplied));
	MemoryContextSwitchTo(caller);
	return load->increment != NULL;
}

/* Where a file has not been read, this is an estimate. */
static uint64
waiting_bytes(const JsonlArrival *arrival)
{
	const JsonlKnownFile *known = arrival->known;
	uint64 size = arrival->live->file.state.size;

	if (arrival->is_unchanged)
		return known->waiting;
	if (arrival->live->original || size == JSONL_UNKNOWN_SIZE)
		return 0;
	if (!known)
		return size;
	return size - Min(known->file.state.size, size) + known->waiting;
}

static bool
has_loaded_before(const JsonlLoadProgress *progress)
{
	ListCell *cell;

	foreach(cell, progress->known)
	{
		if (((JsonlKnownFile *) lfirst(cell))->mark.offset > 0)
			return true;
	}
	return false;
}

static void
insert_news(Load *load, JsonlInsert *insert, const JsonlReaderSpec *spec)
{
	JsonlSurvey *survey = load->survey;

	load->reader = jsonl_reader_create(spec);
	load->result.rows = (int64) jsonl_insert_rows(insert, load->reader);
	load->result.rejected = jsonl_total(
		jsonl_plan_tally(jsonl_input_plan(jsonl_reader_input(load->reader))),
		JSONL_LINES_REJECTED);
	jsonl_reader_end(load->reader);

	Assert(!load->increment);
	jsonl_end_survey(survey, !load->has_put_off &&
								 load->begun == list_length(survey->pending));
	for (int i = 0; i < survey->folder->count; i++)
		load->result.waiting_bytes +=
			(int64) waiting_bytes(&survey->arrivals[i]);
}

JsonlLoadResult
jsonl_load_news(Relation source, JsonlOptions *options, Oid target_id,
				uint64 max_bytes)
{
	JsonlShape *shape = jsonl_shape_of_table(source, options);
	JsonlPairing pairing = jsonl_pair_tables(source, shape, target_id);
	JsonlInsert *insert = jsonl_begin_insert(&pairing.target, options);
	JsonlLoadProgress *progress =
		jsonl_open_progress(pairing.target.table, options->root);
	Load load = {.budget = max_bytes};
	JsonlReaderSpec spec = {.options = options,
							.shape = shape,
							.pattern = jsonl_pattern_of(options),
							.supply = supply_increment,
							.supplier = &load,
							.needed = pairing.read,
							.may_show_text =
								jsonl_has_owner_privileges(source),
							.has_matched_before = has_loaded_before(progress),
							.on_reject = jsonl_insert_reject,
							.argument = insert};

	shape->is_loaded = options->live = true;
	load.survey = jsonl_begin_survey(progress, spec.pattern, options);
	load.file_context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw increment", ALLOCSET_DEFAULT_SIZES);
	insert_news(&load, insert, &spec);
	jsonl_save_progress(progress);
	jsonl_close_progress(progress);
	table_close(pairing.target.table, NoLock);
	return load.result;
}

/* A copy has had as much as its original. */
static uint64
loaded_bytes(JsonlSurvey *survey, JsonlArrival *arrival)
{
	const JsonlLiveFile *original = arrival->live->original;
	uint64 size = arrival->live->file.state.size;
	const JsonlKnownFile *known;
	JsonlSource *text;

	if (arrival->is_unchanged)
		return size - Min(arrival->known->waiting, size);
	if (size == 0 || !jsonl_is_readable(survey->folder, arrival->live))
		return 0;
	text = jsonl_open_live_text(survey->folder, arrival->live, false);
	if (!original)
		jsonl_identify(survey, arrival, text);
	known = original ?
				survey->arrivals[original - survey->folder->files].known :
				arrival->known;
	if (size == JSONL_UNKNOWN_SIZE)
		return known ? known->mark.offset : 0;
	if (!known)
		return jsonl_text_left(text, 0) == 0 ? size : 0;
	return size - Min(jsonl_text_left(text, known->mark.offset), size);
}

uint64 *
jsonl_loaded_bytes(Relation target, JsonlPattern *pattern,
				   const JsonlOptions *options, List **files)
{
	JsonlLoadProgress *progress = jsonl_open_progress(target, options->root);
	JsonlSurvey *survey = jsonl_begin_survey(progress, pattern, options);
	uint64 *bytes = palloc(survey->folder->count * sizeof(uint64));
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw increment", ALLOCSET_DEFAULT_SIZES);

	*files = NIL;
	for (int i = 0; i < survey->folder->count; i++)
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		bytes[i] = loaded_bytes(survey, &survey->arrivals[i]);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
		*files = lappend(*files, &survey->folder->files[i].file);
	}
	jsonl_close_progress(progress);
	return bytes;
}
