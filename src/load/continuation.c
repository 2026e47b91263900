/*
 * continuation.c
 *	  Finds the known file that a text continues, where no inode tells.
 *
 * One pass over the text checks all the known files that begin as it does.
 * Names and partitions then choose among those that it starts with.
 *
 * Lists are in the current memory context.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/address.h"
#include "input/live_names.h"
#include "input/text.h"
#include "load/continuation.h"
#include "load/doubts.h"
#include "load/known_index.h"
#include "store/liveness.h"

typedef struct Visit
{
	const JsonlSurvey *survey;
	JsonlKnownFile *known;
} Visit;

bool
jsonl_continues(JsonlSource *text, const JsonlKnownFile *known, uint64 *digest)
{
	uint64 offset = known->mark.offset;
	bool goes_on;

	if (!jsonl_digest_to(text, offset, digest) || *digest != known->digest)
		return false;

	/* A copy was never loaded itself, so a longer file has all to give. */
	goes_on = known->is_copy && jsonl_text_left(text, offset) > 0;
	text->seek(text, offset, offset);
	return !goes_on;
}

static void
visit_old_path(void *argument)
{
	Visit *visit = argument;
	JsonlStore *store = visit->survey->folder->pattern->store;
	JsonlEntry entry = {.file = {visit->known->file.path}};
	JsonlOptions options = *visit->survey->folder->options;
	JsonlSource *stored;

	store->examine(store, &entry);
	if (entry.kind != JSONL_ENTRY_FILE)
		return;

	/* If it changes meanwhile, that is a fault which we pass over. */
	options.live = false;
	stored = store->open(store, &entry.file);
	stored->liveness = jsonl_liveness(&options);
	visit->known->stands = jsonl_has_mark(
		jsonl_open_text(store, &entry.file, stored), &visit->known->mark);
	visit->known->standing = entry.file.state;
}

/* It need not be listed: the target may have other sources too. */
static void
look_for(const JsonlSurvey *survey, JsonlKnownFile *known)
{
	const JsonlPattern *pattern = survey->folder->pattern;
	const char *path = known->file.path;
	size_t shared = strlen(pattern->store->base);

	/* The store's credentials are for its own host. */
	if (pattern->store->is_remote)
		shared = Max(shared, jsonl_origin_length(pattern->text) + 1);
	if (jsonl_scheme_of(path) != jsonl_scheme_of(pattern->text) ||
		strncmp(path, pattern->text, shared) != 0)
		return;
	jsonl_attempt_and_free(visit_old_path, &(Visit){survey, known});
}

/* A moved folder may have left a link, through which the file meets itself. */
static bool
stands_beside(const JsonlSurvey *survey, JsonlKnownFile *known,
			  const JsonlFile *file)
{
	if (!known->was_sought)
		look_for(survey, known);
	known->was_sought = true;
	return known->stands &&
		   (file->state.inode == 0 ||
			!jsonl_is_same_inode(&known->standing, &file->state));
}

static bool
is_named_as_copy(const char *path, const char *original)
{
	ListCell *cell;

	foreach(cell, jsonl_original_paths(path))
	{
		if (strcmp(lfirst(cell), original) == 0)
			return true;
	}
	return false;
}

/*
 * Whether the known file still stands, so that this one is another.  Under a
 * rotated name, a listed one has had its turn to claim it, and one in another
 * source may be the file that this is a copy of.
 */
static bool
is_another_file(const JsonlSurvey *survey, JsonlKnownFile *known,
				const JsonlFile *file, JsonlKinship kinship)
{
	if (kinship == JSONL_ROTATED &&
		(known->is_listed || is_named_as_copy(file->path, known->file.path) ||
		 is_named_as_copy(known->file.path, file->path)))
		return false;
	return stands_beside(survey, known, file);
}

/*
 * Whether a log gets this name along with a new inode.  Any other step of a
 * rotation is a rename, which the inode would have shown.
 */
static bool
is_copied_or_packed(const char *path, const char *earlier)
{
	return strcmp(path, earlier) == 0 || is_named_as_copy(path, earlier) ||
		   (jsonl_is_named_as_compressed(path) &&
			!jsonl_is_named_as_compressed(earlier));
}

static void
note_guess(const JsonlSurvey *survey, JsonlKnownFile *known,
		   const JsonlFile *file, JsonlKinship kinship)
{
	const char *earlier = known->file.path;

	if (kinship == JSONL_MOVED)
		jsonl_note_doubt(survey->doubts, JSONL_TAKEN_AS_MOVED, file->path,
						 earlier);
	else if (kinship == JSONL_UNRELATED ||
			 !is_copied_or_packed(file->path, earlier))
		jsonl_note_doubt(survey->doubts, JSONL_TAKEN_AS_RENAMED, file->path,
						 earlier);
	else if (!known->is_listed && stands_beside(survey, known, file))
		jsonl_note_copy(survey->doubts, file->path, earlier);
}

bool
jsonl_differ_in_partition(JsonlPattern *pattern, const char *path,
						  const char *other)
{
	List *others = jsonl_path_values(pattern, other);
	ListCell *cell;

	foreach(cell, jsonl_path_values(pattern, path))
	{
		const JsonlPathValue *ours = lfirst(cell);
		const JsonlPathValue *theirs =
			jsonl_find_path_value(others, ours->name);

		if (theirs && (ours->value && theirs->value ?
						   strcmp(ours->value, theirs->value) != 0 :
						   ours->value != theirs->value))
			return true;
	}
	return false;
}

/* Of the known files that it starts with, one of this length and kinship. */
static JsonlKnownFile *
choose_kin(JsonlSurvey *survey, const JsonlFile *file, List *matches,
		   uint64 offset, JsonlKinship kinship,
		   const JsonlKnownFile **namesake)
{
	ListCell *cell;

	foreach(cell, matches)
	{
		JsonlKnownFile *known = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (known->mark.offset != offset ||
			jsonl_kinship(file->path, known->file.path) != kinship)
			continue;

		/* A ${name} may take in what rotation has added to a name. */
		if (!(kinship == JSONL_ROTATED &&
			  is_copied_or_packed(file->path, known->file.path)) &&
			jsonl_differ_in_partition(survey->folder->pattern, file->path,
									  known->file.path))
			continue;
		if (!is_another_file(survey, known, file, kinship))
			return known;
		if (kinship != JSONL_UNRELATED)
			*namesake = known;
	}
	return NULL;
}

/* The longest, and of those the nearest by name.  They come shortest first. */
static JsonlKnownFile *
choose_match(JsonlSurvey *survey, const JsonlFile *file, List *matches)
{
	const JsonlKnownFile *namesake = NULL;
	uint64 tried = 0;

	for (int i = list_length(matches) - 1; i >= 0; i--)
	{
		uint64 offset = ((JsonlKnownFile *) list_nth(matches, i))->mark.offset;

		for (int kinship = JSONL_ROTATED;
			 offset != tried && kinship >= JSONL_UNRELATED; kinship--)
		{
			JsonlKnownFile *known =
				choose_kin(survey, file, matches, offset, kinship, &namesake);

			if (!known)
				continue;
			note_guess(survey, known, file, kinship);
			return known;
		}
		tried = offset;
	}
	if (namesake)
		jsonl_note_doubt(survey->doubts, JSONL_LOADED_THOUGH_EQUAL, file->path,
						 namesake->file.path);
	return NULL;
}

/* One of these that the file may be a later name of, and that is this long. */
static const JsonlKnownFile *
find_forerunner(List *candidates, const char *path, uint64 least)
{
	ListCell *cell;

	foreach(cell, candidates)
	{
		const JsonlKnownFile *known = lfirst(cell);

		if (!known->is_claimed && known->mark.offset >= least &&
			jsonl_kinship(path, known->file.path) == JSONL_ROTATED)
			return known;
	}
	return NULL;
}

/* Whether it is an archive in the making, which may yet reach a known file. */
static bool
is_too_soon(const JsonlSurvey *survey, const char *path, JsonlSource *text,
			List *alike, uint64 reached)
{
	if (!text->liveness->was_cut)
		return false;
	if (reached < JSONL_MARK_SPAN)
		return find_forerunner(survey->progress->known, path, reached + 1);
	return alike != NIL &&
		   ((JsonlKnownFile *) llast(alike))->mark.offset > reached;
}

static bool
starts_with_hole(JsonlSource *text)
{
	char first;

	text->seek(text, 0, 1);
	return text->read(text, &first, 1) == 1 && first == '\0';
}

bool
jsonl_find_continued(JsonlSurvey *survey, const JsonlFile *file,
					 JsonlSource *text, JsonlKnownFile **continued)
{
	const char *path = file->path;
	List *alike = jsonl_known_alike(survey->index, text);
	uint64 reached = text->position;
	List *matches = NIL;
	const JsonlKnownFile *forerunner;
	uint64 digest = 0;
	ListCell *cell;

	text->seek(text, 0, 0);
	foreach(cell, alike)
	{
		CHECK_FOR_INTERRUPTS();
		if (jsonl_continues(text, lfirst(cell), &digest))
			matches = lappend(matches, lfirst(cell));
	}
	if (is_too_soon(survey, path, text, alike, Max(reached, text->position)))
		return false;

	*continued = choose_match(survey, file, matches);
	forerunner =
		*continued ? NULL : find_forerunner(alike, path, JSONL_MARK_SPAN);

	/* After copytruncate, all of a log's generations may begin with a hole. */
	if (forerunner && !starts_with_hole(text))
		jsonl_note_doubt(survey->doubts, JSONL_LOADED_THOUGH_ALIKE, path,
						 forerunner->file.path);
	return true;
}
