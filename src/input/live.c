/*
 * live.c
 *	  Lists a folder of live logs so that each line is in just one file.
 *
 * A listing takes time, and a rotation during it could show a file under two
 * names or under none.  So it is repeated until two agree.  Then a file is set
 * aside if it is named as another's copy, and that other has all its text.
 *
 * A listing that fails to hold is freed with its context.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/encoding.h"
#include "input/live.h"
#include "input/live_names.h"
#include "input/text.h"
#include "store/liveness.h"

/* The pauses between them double from a millisecond. */
#define MOST_LISTINGS 9

#define BLOCK_SIZE 8192

/* Even a pruned file must be seen, or a filter would let its copy be read. */
static JsonlVerdict
judge_folder(void *argument, const char *path, const JsonlFileState *state)
{
	const JsonlListingSpec *spec = argument;

	return *jsonl_base_name(path) ? JSONL_ALL_WANTED :
									spec->judge(spec->argument, path, state);
}

static int
compare_paths(const void *left, const void *right)
{
	return strcmp(((const JsonlLiveFile *) left)->file.path,
				  ((const JsonlLiveFile *) right)->file.path);
}

static JsonlLiveFile *
find_file(const JsonlLiveFolder *folder, const char *path)
{
	return bsearch(&(JsonlLiveFile){{path}}, folder->files, folder->count,
				   sizeof(JsonlLiveFile), compare_paths);
}

static JsonlLiveFolder *
list_once(const JsonlListingSpec *spec)
{
	JsonlListing *listing = jsonl_listing_begin(
		&(JsonlListingSpec){spec->pattern, spec->judge ? judge_folder : NULL,
							unconstify(JsonlListingSpec *, spec)});
	JsonlLiveFolder *folder = palloc0(sizeof(JsonlLiveFolder));
	Size room = 64;

	folder->pattern = spec->pattern;
	folder->files = palloc(room * sizeof(JsonlLiveFile));
	for (const JsonlListed *listed; (listed = jsonl_listing_next(listing));)
	{
		if ((Size) folder->count == room)
			folder->files = repalloc_huge(folder->files,
										  (room *= 2) * sizeof(JsonlLiveFile));
		folder->files[folder->count++] =
			(JsonlLiveFile){jsonl_copy_file(&listed->file)};
	}
	folder->folders_pruned =
		jsonl_listing_take_pruned(listing, JSONL_ENTRY_FOLDER);
	jsonl_listing_end(listing);
	qsort(folder->files, folder->count, sizeof(JsonlLiveFile), compare_paths);
	return folder;
}

static List *
find_namesakes(const JsonlLiveFolder *folder, const char *path)
{
	List *namesakes = NIL;
	List *paths = jsonl_original_paths(path);
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach(cell, paths)
	{
		JsonlLiveFile *namesake = find_file(folder, lfirst(cell));

		if (namesake)
			namesakes = list_append_unique_ptr(namesakes, namesake);
	}
	list_free_deep(paths);
	return namesakes;
}

static bool
has_only_grown(const JsonlFileState *before, const JsonlFileState *after)
{
	return jsonl_is_same_inode(before, after) &&
		   before->error == after->error && before->size <= after->size;
}

/*
 * A file that only the later listing has may have dodged the first by a
 * rename.  But where files arrive all the time, we must do without the newest.
 */
static bool
agrees(JsonlLiveFolder *folder, const JsonlLiveFolder *later, bool is_retry)
{
	int found = 0;

	for (int i = 0; i < later->count; i++)
	{
		const JsonlFile *now = &later->files[i].file;
		JsonlLiveFile *file = find_file(folder, now->path);

		if (!file && (!is_retry || find_namesakes(folder, now->path)))
			return false;
		if (!file)
			continue;
		if (!has_only_grown(&file->file.state, &now->state) ||
			(now->state.error && !is_retry))
			return false;
		found++;

		/* A copy must be measured after its original, or it may seem short. */
		if (file->file.state.size != now->state.size &&
			find_namesakes(folder, now->path))
			file->file.state = now->state;
	}
	return found == folder->count;
}

/* False if it is no longer as listed.  Other faults wait for its reader. */
static bool
take_fingerprint(JsonlStore *store, JsonlFile *file)
{
	JsonlEntry entry = {.file = {file->path}};

	if (store->is_remote || file->state.fingerprint || file->state.size == 0)
		return true;
	jsonl_take_fingerprint(store, file);
	if (file->state.fingerprint)
		return true;
	store->examine(store, &entry);
	jsonl_take_fingerprint(store, &entry.file);
	return has_only_grown(&file->state, &entry.file.state) &&
		   !entry.file.state.fingerprint;
}

/*
 * Whether a file is a copy depends on whether its namesakes are, so they get
 * theirs too.  Otherwise a filter could turn the original into the copy.
 */
static bool
prepare_file(JsonlLiveFolder *folder, JsonlLiveFile *file)
{
	ListCell *cell;

	if (file->is_prepared)
		return true;
	file->is_prepared = true;
	if (!take_fingerprint(folder->pattern->store, &file->file))
		return false;
	file->namesakes = find_namesakes(folder, file->file.path);
	foreach(cell, file->namesakes)
	{
		if (!prepare_file(folder, lfirst(cell)))
			return false;
	}
	return true;
}

static bool
choose_files(JsonlLiveFolder *folder, const JsonlListingSpec *spec)
{
	for (int i = 0; i < folder->count; i++)
	{
		JsonlLiveFile *file = &folder->files[i];

		file->is_wanted = !spec->judge || file->file.state.error ||
						  spec->judge(spec->argument, file->file.path,
									  &file->file.state) != JSONL_NONE_WANTED;
		if (file->is_wanted && !prepare_file(folder, file))
			return false;
	}
	return true;
}

/* NULL if the files did not hold still.  An object store has no renames. */
static JsonlLiveFolder *
try_listing(const JsonlListingSpec *spec, bool is_retry)
{
	JsonlPattern *pattern = spec->pattern;
	JsonlLiveFolder *folder;

	/* A file that is named outright has been examined once and for all. */
	if (is_retry && pattern->only)
		pattern->store->examine(pattern->store, pattern->only);
	folder = list_once(spec);
	if (!pattern->store->is_remote &&
		!agrees(folder, list_once(spec), is_retry))
		return NULL;
	return choose_files(folder, spec) ? folder : NULL;
}

JsonlLiveFolder *
jsonl_list_live(const JsonlListingSpec *spec, const JsonlOptions *options)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw live files", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlLiveFolder *folder;

	Assert(options->live);
	for (int tries = 0; !(folder = try_listing(spec, tries > 0)); tries++)
	{
		if (tries == MOST_LISTINGS)
			ereport(
				ERROR,
				(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				 errmsg(
					 "the files of \"%s\" kept changing while they were listed",
					 jsonl_printable_name(spec->pattern->text)),
				 errhint("Run the statement again.")));
		MemoryContextReset(context);
		pg_usleep(1000L << tries);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextSwitchTo(caller);
	folder->options = options;
	return folder;
}

JsonlSource *
jsonl_open_live_text(const JsonlLiveFolder *folder, const JsonlLiveFile *file,
					 bool may_grow)
{
	return jsonl_open_text(folder->pattern->store, &file->file,
						   jsonl_follow_file(folder->pattern, &file->file,
											 folder->options, may_grow));
}

static bool
is_start_of(JsonlSource *part, JsonlSource *whole)
{
	char ours[BLOCK_SIZE];
	char theirs[BLOCK_SIZE];
	size_t count;

	while ((count = part->read(part, ours, BLOCK_SIZE)) > 0)
	{
		if (jsonl_read_fully(whole, theirs, count) != count ||
			memcmp(ours, theirs, count) != 0)
			return false;
	}
	return true;
}

/* Then it is an earlier log that begins alike.  Archives keep their times. */
static bool
is_older(const JsonlFileState *file, const JsonlFileState *other)
{
	return other->birth != 0 &&
		   (file->birth < other->birth ||
			file->modified < Min((int64) other->birth, other->modified));
}

bool
jsonl_is_readable(const JsonlLiveFolder *folder, const JsonlLiveFile *file)
{
	return folder->pattern->store->is_remote || file->file.state.fingerprint;
}

static bool
is_copy_of(const JsonlLiveFolder *folder, const JsonlLiveFile *file,
		   const JsonlLiveFile *other)
{
	bool is_archive = jsonl_is_archive_path(file->file.path, other->file.path);
	bool is_unpacked =
		jsonl_is_archive_path(other->file.path, file->file.path);
	bool is_later = !is_older(&file->file.state, &other->file.state);
	JsonlSource *text;
	JsonlSource *other_text;
	char byte;

	if (other->original || other->file.state.size == 0 ||
		!jsonl_is_readable(folder, other) ||
		!(is_later || is_archive || is_unpacked))
		return false;

	/* gzip keeps its output private until that is finished. */
	if (!jsonl_is_readable(folder, file))
		return is_archive;
	text = jsonl_open_live_text(folder, file, false);
	other_text = jsonl_open_live_text(folder, other, true);
	if (!is_start_of(text, other_text))
		return false;
	if (other_text->read(other_text, &byte, 1) > 0)
		return is_later || text->liveness->was_cut;

	/* Of two that are equal, the plain one is quicker to read. */
	return !is_unpacked || other->is_known;
}

void
jsonl_find_copies(JsonlLiveFolder *folder)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw copies", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	ListCell *cell;

	/* Backwards, so that a copy's archive comes before that copy. */
	for (int i = folder->count - 1; i >= 0; i--)
	{
		JsonlLiveFile *file = &folder->files[i];

		if (file->is_known || file->file.state.size == 0)
			continue;
		foreach(cell, file->namesakes)
		{
			if (!file->original && is_copy_of(folder, file, lfirst(cell)))
				file->original = lfirst(cell);
			MemoryContextReset(context);
		}
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

List *
jsonl_live_files(const JsonlListingSpec *spec, const JsonlOptions *options,
				 JsonlTally *tally)
{
	JsonlLiveFolder *folder = jsonl_list_live(spec, options);
	List *files = NIL;

	jsonl_add_to_total(tally, JSONL_FOLDERS_PRUNED, folder->folders_pruned);
	jsonl_find_copies(folder);
	for (int i = 0; i < folder->count; i++)
	{
		if (!folder->files[i].is_wanted)
			jsonl_add_to_total(tally, JSONL_FILES_PRUNED, 1);
		else if (!folder->files[i].original)
			files = lappend(files, &folder->files[i].file);
	}
	return files;
}
