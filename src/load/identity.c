/*
 * identity.c
 *	  Tells which known file, if any, each listed file continues.
 *
 * A known file is claimed by at most one listed file, in these steps:
 *
 *	1. A file whose state has not changed keeps its own, unopened.
 *	2. A file with a known inode claims that one, if its content agrees.
 *	3. A copy of another listed file claims nothing, and is not loaded.
 *	4. Any other claims the longest one that it starts with, or is new.
 *
 * If two files could continue one, it matters little which does: the other is
 * loaded from its start, so the target gets the same lines.
 *
 * A log may be loaded beyond the point where copytruncate has copied it.  The
 * copy then continues nothing, so it is made known while both still stand.
 */
#include "postgres.h"

#include <time.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/live_names.h"
#include "input/text.h"
#include "load/continuation.h"
#include "load/doubts.h"
#include "load/identity.h"
#include "load/known_index.h"
#include "store/liveness.h"

#define NS_PER_SECOND INT64CONST(1000000000)

/* A grown file is checked whole if that costs little beside loading it. */
#define ALWAYS_CHECKED (UINT64CONST(1024) * 1024)
#define CHECKED_PER_NEW_BYTE 4

/* A rename changes the ctime, and so does a write that puts the mtime back. */
static bool
is_unchanged(const JsonlFile *known, const JsonlFile *listed)
{
	const JsonlFileState *then = &known->state;
	const JsonlFileState *now = &listed->state;

	if (now->error || now->size == JSONL_UNKNOWN_SIZE ||
		then->size != now->size || !jsonl_is_same_inode(then, now))
		return false;
	if (now->inode == 0)
		return strcmp(known->path, listed->path) == 0 &&
			   (listed->tag ?
					known->tag && strcmp(known->tag, listed->tag) == 0 :
					now->modified != 0 && then->modified == now->modified);
	return then->modified == now->modified && then->changed != 0 &&
		   (then->changed == now->changed ||
			strcmp(known->path, listed->path) != 0);
}

static JsonlKnownFile *
find_unchanged(const JsonlSurvey *survey, const JsonlFile *file, bool by_inode)
{
	ListCell *cell;

	foreach(cell, by_inode ?
					  jsonl_known_at_inode(survey->index, file->state.inode) :
					  jsonl_known_at_path(survey->index, file->path))
	{
		JsonlKnownFile *known = lfirst(cell);

		if (!known->is_claimed && is_unchanged(&known->file, file))
			return known;
	}
	return NULL;
}

static void
claim(JsonlArrival *arrival, JsonlKnownFile *known)
{
	Assert(!arrival->known && !known->is_claimed && !known->is_dropped);
	arrival->known = known;
	known->is_claimed = true;
}

static void
claim_unchanged(JsonlSurvey *survey, bool by_inode)
{
	for (int i = 0; i < survey->folder->count; i++)
	{
		JsonlArrival *arrival = &survey->arrivals[i];
		JsonlKnownFile *known =
			arrival->known ?
				NULL :
				find_unchanged(survey, &arrival->live->file, by_inode);

		CHECK_FOR_INTERRUPTS();
		if (!known)
			continue;
		claim(arrival, known);
		arrival->is_unchanged = arrival->live->is_known = true;
	}
}

static JsonlVerdict
want_if_changed(void *argument, const char *path, const JsonlFileState *state)
{
	const JsonlKnownFile *known;

	/* This only spares a fingerprint, which takes an inode. */
	if (!state || state->inode == 0)
		return JSONL_ALL_WANTED;
	known = find_unchanged(argument, &(JsonlFile){path, NULL, *state}, false);
	return known && known->is_drained ? JSONL_NONE_WANTED : JSONL_ALL_WANTED;
}

static bool
continues_in_place(const JsonlSurvey *survey, const JsonlLiveFile *file,
				   const JsonlKnownFile *known)
{
	const JsonlFileState *then = &known->file.state;
	uint64 size = file->file.state.size;
	uint64 digest = 0;
	JsonlSource *text;

	if (size == 0)
		return false;
	text = jsonl_open_live_text(survey->folder, file, false);
	if (jsonl_text_is_plain(text) && !known->is_copy &&
		(size > then->size || (size == then->size && then->changed == 0)) &&
		known->mark.offset >
			Max(ALWAYS_CHECKED, CHECKED_PER_NEW_BYTE * (size - then->size)))
		return jsonl_has_mark(text, &known->mark);
	return jsonl_continues(text, known, &digest);
}

/* An inode that holds something else now must not claim it later either. */
static void
claim_by_inode(JsonlSurvey *survey, JsonlArrival *arrival)
{
	const JsonlFileState *state = &arrival->live->file.state;
	ListCell *cell;

	foreach(cell, jsonl_known_at_inode(survey->index, state->inode))
	{
		JsonlKnownFile *known = lfirst(cell);

		if (arrival->known || known->is_claimed || known->mark.offset == 0 ||
			!jsonl_is_same_inode(&known->file.state, state))
			continue;
		if (continues_in_place(survey, arrival->live, known))
		{
			claim(arrival, known);
			arrival->live->is_known = true;
			continue;
		}
		known->file.state = (JsonlFileState){0};
		known->is_changed = true;
		known->is_dropped = known->is_copy;
	}
}

static int
compare_ages(const ListCell *left, const ListCell *right)
{
	const JsonlLiveFile *a = ((const JsonlArrival *) lfirst(left))->live;
	const JsonlLiveFile *b = ((const JsonlArrival *) lfirst(right))->live;

	if (a->file.state.modified != b->file.state.modified)
		return a->file.state.modified < b->file.state.modified ? -1 : 1;
	return (a > b) - (a < b);
}

static void
gather_pending(JsonlSurvey *survey)
{
	for (int i = 0; i < survey->folder->count; i++)
	{
		JsonlArrival *arrival = &survey->arrivals[i];
		const JsonlFileState *state = &arrival->live->file.state;

		if (!arrival->live->original && (state->size > 0 || state->error) &&
			!(arrival->is_unchanged && arrival->known->is_drained))
			survey->pending = lappend(survey->pending, arrival);
	}
	list_sort(survey->pending, compare_ages);
}

static void
note_listed(const JsonlSurvey *survey, const char *path)
{
	ListCell *cell;

	foreach(cell, jsonl_known_at_path(survey->index, path))
	{
		JsonlKnownFile *known = lfirst(cell);

		known->is_listed |= strcmp(known->file.path, path) == 0;
	}
}

JsonlSurvey *
jsonl_begin_survey(JsonlLoadProgress *progress, JsonlPattern *pattern,
				   const JsonlOptions *options)
{
	JsonlSurvey *survey = palloc0(sizeof(JsonlSurvey));
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw survey", ALLOCSET_DEFAULT_SIZES);
	struct timespec now;

	survey->progress = progress;
	survey->context = CurrentMemoryContext;
	survey->index = jsonl_index_known_files(progress->known);
	survey->doubts = palloc0(sizeof(JsonlDoubts));
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	survey->listed_at = now.tv_sec * NS_PER_SECOND + now.tv_nsec;
	survey->folder = jsonl_list_live(
		&(JsonlListingSpec){pattern, want_if_changed, survey}, options);
	survey->arrivals =
		palloc_extended(survey->folder->count * sizeof(JsonlArrival),
						MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (int i = 0; i < survey->folder->count; i++)
	{
		survey->arrivals[i].live = &survey->folder->files[i];
		note_listed(survey, survey->folder->files[i].file.path);
	}

	claim_unchanged(survey, false);
	claim_unchanged(survey, true);
	MemoryContextSwitchTo(scratch);
	for (int i = 0; i < survey->folder->count; i++)
	{
		claim_by_inode(survey, &survey->arrivals[i]);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(survey->context);
	MemoryContextDelete(scratch);
	jsonl_find_copies(survey->folder);
	gather_pending(survey);
	return survey;
}

bool
jsonl_identify(JsonlSurvey *survey, JsonlArrival *arrival, JsonlSource *text)
{
	JsonlKnownFile *known = NULL;

	if (!arrival->known &&
		!jsonl_find_continued(survey, &arrival->live->file, text, &known))
		return false;
	if (known)
		claim(arrival, known);
	return true;
}

JsonlKnownFile *
jsonl_note_sighting(JsonlSurvey *survey, JsonlArrival *arrival)
{
	JsonlFileState *state;
	int64 tick;

	if (!arrival->known)
	{
		MemoryContext caller = MemoryContextSwitchTo(survey->context);

		claim(arrival, palloc0(sizeof(JsonlKnownFile)));
		survey->progress->known =
			lappend(survey->progress->known, arrival->known);
		MemoryContextSwitchTo(caller);
	}
	arrival->known->file = arrival->live->file;
	arrival->known->is_changed = true;

	/* Another write within the clock's tick would not change the times. */
	state = &arrival->known->file.state;
	tick = state->changed % NS_PER_SECOND == 0 ? 2 * NS_PER_SECOND : 0;
	if (state->changed + tick >= survey->listed_at)
		state->changed = 0;
	return arrival->known;
}

static bool
have_same_text(const JsonlKnownFile *a, const JsonlKnownFile *b)
{
	return a->mark.offset == b->mark.offset && a->digest == b->digest;
}

/* app.log.2.gz may have been made of app.log.1, or be an equal, older log. */
void
jsonl_note_repeat(const JsonlSurvey *survey, const JsonlKnownFile *loaded)
{
	const char *path = loaded->file.path;
	ListCell *cell;

	if (!jsonl_is_named_as_compressed(path))
		return;
	foreach(cell, jsonl_known_with_head(survey->index, loaded->mark.head))
	{
		const JsonlKnownFile *known = lfirst(cell);

		if (known->is_claimed && have_same_text(known, loaded) &&
			!jsonl_is_named_as_compressed(known->file.path) &&
			jsonl_kinship(path, known->file.path) != JSONL_UNRELATED &&
			!jsonl_differ_in_partition(survey->folder->pattern, path,
									   known->file.path))
		{
			jsonl_note_doubt(survey->doubts, JSONL_LOADED_THOUGH_EQUAL, path,
							 known->file.path);
			return;
		}
	}
}

/* Once all its text has been loaded from the original. */
static void
make_copy_known(JsonlSurvey *survey, JsonlArrival *arrival)
{
	const JsonlLiveFile *original = arrival->live->original;
	const JsonlKnownFile *loaded =
		survey->arrivals[original - survey->folder->files].known;
	JsonlKnownFile *known;
	JsonlSource *text;
	uint64 digest = 0;

	if (!loaded || !jsonl_is_readable(survey->folder, arrival->live))
		return;
	text = jsonl_open_live_text(survey->folder, arrival->live, false);
	if (jsonl_digest_to(text, loaded->mark.offset + 1, &digest) ||
		text->liveness->was_cut)
		return;
	known = jsonl_note_sighting(survey, arrival);
	known->mark = jsonl_mark_at(text, text->position);
	known->digest = digest;
	known->is_copy = known->is_drained = true;
	if (known->mark.offset > 0)
		jsonl_note_copy(survey->doubts, arrival->live->file.path,
						original->file.path);
}

/* Left unclaimed, it would let a second file with that text go unloaded. */
static void
succeed_original(const JsonlSurvey *survey, JsonlKnownFile *copy)
{
	ListCell *cell;

	foreach(cell, jsonl_known_with_head(survey->index, copy->mark.head))
	{
		JsonlKnownFile *known = lfirst(cell);

		if (!copy->is_copy || known->is_claimed || known->is_dropped ||
			!have_same_text(known, copy) ||
			jsonl_kinship(copy->file.path, known->file.path) ==
				JSONL_UNRELATED)
			continue;
		copy->is_copy = known->is_copy;
		copy->lines = known->lines;
		copy->is_changed = known->is_dropped = true;
	}
}

void
jsonl_end_survey(JsonlSurvey *survey, bool is_complete)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw survey", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ListCell *cell;

	for (int i = 0; i < survey->folder->count; i++)
	{
		JsonlArrival *arrival = &survey->arrivals[i];

		if (arrival->live->original)
			make_copy_known(survey, arrival);
		else if (arrival->is_unchanged && arrival->live->is_wanted &&
				 strcmp(arrival->known->file.path, arrival->live->file.path) !=
					 0)
			jsonl_note_sighting(survey, arrival);
		MemoryContextReset(scratch);
	}
	foreach(cell, survey->progress->known)
	{
		JsonlKnownFile *known = lfirst(cell);

		if (known->is_claimed && known->is_copy && is_complete)
			succeed_original(survey, known);
		known->is_dropped |= !known->is_claimed && known->mark.offset == 0;
	}
	jsonl_report_doubts(survey->doubts);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
