/*
 * listing.c
 *	  Walks the folders of any store that can hold a wanted match.
 *
 * The walk goes depth first and takes each folder's entries in order, so paths
 * come sorted without all of them being held.  Each open folder has a memory
 * context, below that of the folder around it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/encoding.h"
#include "store/listing_walk.h"

#define SAMPLE_SIZE 500

/* A folder costs as much to look into as this many files do. */
#define FILES_PER_FOLDER 40

static JsonlMatch *
make_match(JsonlEntry *entry, List *states)
{
	JsonlMatch *match = palloc(sizeof(JsonlMatch));

	*match = (JsonlMatch){{entry->file, 1}, entry, states};
	if (states)
		match->listed.file.path = psprintf("%s/", entry->file.path);
	return match;
}

/* A deep listing has paths of many names, each of which leaves states. */
static bool
accepts_file(JsonlListing *listing, List *states, const char *path)
{
	MemoryContext caller = MemoryContextSwitchTo(listing->scratch);
	bool is_accepted = jsonl_pattern_accept(states, path) != NULL;

	MemoryContextSwitchTo(caller);
	MemoryContextReset(listing->scratch);
	return is_accepted;
}

static void
match_entry(JsonlListing *listing, JsonlEntry *entry, List *states)
{
	JsonlFolder *folder = listing->folder;
	const char *name =
		entry->file.path + strlen(folder->match->listed.file.path);

	CHECK_FOR_INTERRUPTS();
	if (entry->kind == JSONL_ENTRY_FOLDER &&
		(states = jsonl_pattern_enter(states, name)))
		folder->matches = lappend(folder->matches, make_match(entry, states));
	else if (entry->kind == JSONL_ENTRY_FILE &&
			 accepts_file(listing, states, name))
		folder->matches = lappend(folder->matches, make_match(entry, NIL));
}

/* A remote store is asked only about a last name: the rest are folders. */
static void
match_by_name(JsonlListing *listing, JsonlFolder *folder,
			  JsonlPatternState *state)
{
	const JsonlPatternPart *part = state->part;
	JsonlEntry *entry = palloc0(sizeof(JsonlEntry));

	entry->file.path =
		psprintf("%s%s", folder->match->listed.file.path, part->text);
	entry->kind = JSONL_ENTRY_FOLDER;
	if (*entry->file.path && !(part->next && listing->store->is_remote))
		listing->store->examine(listing->store, entry);
	match_entry(listing, entry, list_make1(state));
}

/*
 * The start that all the names that the states take have in common.  It does
 * not end within a character of UTF-8, which S3 would refuse.
 */
static char *
common_prefix(List *states)
{
	const char *first = ((JsonlPatternState *) linitial(states))->part->text;
	size_t length = strcspn(first, "*?[\\$");
	ListCell *cell;

	foreach(cell, states)
	{
		const char *text = ((JsonlPatternState *) lfirst(cell))->part->text;
		size_t shared = 0;

		while (shared < length && first[shared] == text[shared])
			shared++;
		length = shared;
	}
	while (length > 0 && (first[length] & 0xC0) == 0x80)
		length--;
	return pnstrdup(first, length);
}

/* Whether a folder is listed, or only asked about by names. */
static bool
needs_listing(const JsonlMatch *folder, bool *is_deep)
{
	bool has_wildcard = false;
	ListCell *cell;

	*is_deep = false;
	foreach(cell, folder->states)
	{
		const JsonlPatternPart *part =
			((JsonlPatternState *) lfirst(cell))->part;

		has_wildcard |= part->is_glob;
		*is_deep |= part->is_glob && part->next &&
					folder->verdict != JSONL_FOLDERS_DECIDE;
	}
	return has_wildcard;
}

static void
find_matches(void *argument)
{
	JsonlListing *listing = argument;
	JsonlStore *store = listing->store;
	JsonlFolder *folder = listing->folder;
	List *states = folder->match->states;
	bool is_deep;
	bool has_wildcard = needs_listing(folder->match, &is_deep);
	ListCell *cell;

	folder->is_named &= !has_wildcard;
	foreach(cell, states)
	{
		const char *name = ((JsonlPatternState *) lfirst(cell))->part->text;

		/* No listing has the names "", "." and "..". */
		if (!has_wildcard || (strlen(name) <= 2 && !name[strspn(name, ".")]))
			match_by_name(listing, folder, lfirst(cell));
	}
	if (!has_wildcard)
		return;
	foreach(cell, store->list(store, folder->match->listed.file.path,
							  common_prefix(states), is_deep))
		match_entry(listing, lfirst(cell), states);
}

/* Tell the store what find_matches() will ask of a folder. */
static void
announce_folder(JsonlStore *store, const JsonlMatch *match)
{
	const char *path = match->listed.file.path;
	bool is_deep;

	if (!store->expect_examine)
		return;
	if (needs_listing(match, &is_deep))
	{
		store->expect_list(store, path, common_prefix(match->states), is_deep);
		return;
	}
	for (int i = list_length(match->states) - 1; i >= 0; i--)
	{
		const JsonlPatternPart *part =
			((JsonlPatternState *) list_nth(match->states, i))->part;

		if (!part->next)
			store->expect_examine(store, psprintf("%s%s", path, part->text));
	}
}

static int
compare_matches(const ListCell *left, const ListCell *right)
{
	return strcmp(((JsonlMatch *) lfirst(left))->listed.file.path,
				  ((JsonlMatch *) lfirst(right))->listed.file.path);
}

/* Alternatives may overlap. */
static void
sort_matches(JsonlFolder *folder)
{
	List *distinct = NIL;
	ListCell *cell;

	list_sort(folder->matches, compare_matches);
	foreach(cell, folder->matches)
	{
		JsonlMatch *last = distinct ? llast(distinct) : NULL;

		if (last && compare_matches(list_last_cell(distinct), cell) == 0)
			last->states = list_concat(last->states,
									   ((JsonlMatch *) lfirst(cell))->states);
		else
			distinct = lappend(distinct, lfirst(cell));
	}
	folder->matches = distinct;
}

static bool
judge(JsonlListing *listing, JsonlMatch *match, const JsonlFileState *state)
{
	const JsonlListingSpec *spec = &listing->spec;

	if (match->verdict == JSONL_FOLDERS_DECIDE ||
		(match->verdict == JSONL_FILES_DECIDE && !match->states))
		match->verdict =
			spec->judge(spec->argument, match->listed.file.path, state);
	listing->pruned[match->states ? JSONL_ENTRY_FOLDER : JSONL_ENTRY_FILE] +=
		match->verdict == JSONL_NONE_WANTED;
	return match->verdict != JSONL_NONE_WANTED;
}

/*
 * A folder is judged before its link is looked at.  A file is judged after, or
 * a filter could choose which of two links to it is read.
 */
static bool
is_wanted_by_path(JsonlListing *listing, JsonlMatch *match)
{
	bool is_linked = match->entry->is_link || listing->folder->is_linked;

	match->verdict = listing->folder->match->verdict;
	if (match->states)
		return judge(listing, match, NULL) &&
			   (!is_linked || jsonl_follow_link(listing, match));
	return (!is_linked || jsonl_follow_link(listing, match)) &&
		   judge(listing, match, NULL);
}

static bool
is_wanted_by_state(JsonlListing *listing, JsonlMatch *match)
{
	bool was_link = match->entry->is_link;

	if (match->states)
		return true;
	jsonl_examine_match(listing, match);

	/* A file may have been swapped for a link since its folder was read. */
	if (match->entry->is_link && !was_link &&
		!jsonl_follow_link(listing, match))
		return false;
	return match->listed.file.state.error ||
		   judge(listing, match, &match->listed.file.state);
}

static void
keep_matches(JsonlListing *listing,
			 bool (*is_wanted)(JsonlListing *listing, JsonlMatch *match))
{
	List *kept = NIL;
	ListCell *cell;

	foreach(cell, listing->folder->matches)
	{
		CHECK_FOR_INTERRUPTS();
		if (is_wanted(listing, lfirst(cell)))
			kept = lappend(kept, lfirst(cell));
	}
	listing->folder->matches = kept;
}

/* The one wanted file might be in any folder that is not wholly wanted. */
static bool
can_stand_for_others(const JsonlMatch *match, bool is_folder)
{
	return (match->states != NIL) == is_folder &&
		   match->verdict == JSONL_ALL_WANTED;
}

/* Keep evenly spread files, or folders, and return how many. */
static int
thin_out(JsonlFolder *folder, bool is_folder, int most)
{
	List *kept = NIL;
	int64 count = 0;
	int64 seen = 0;
	ListCell *cell;

	foreach(cell, folder->matches)
		count += can_stand_for_others(lfirst(cell), is_folder);
	if (count <= most)
		return (int) count;
	foreach(cell, folder->matches)
	{
		JsonlMatch *match = lfirst(cell);

		if (can_stand_for_others(match, is_folder))
		{
			if ((seen++ * most + count / 2) % count >= most)
				continue;
			match->listed.weight = (double) count / most;
		}
		kept = lappend(kept, match);
	}
	folder->matches = kept;
	return most;
}

static void
enter_folder(JsonlListing *listing, const JsonlMatch *match)
{
	JsonlFolder *outer = listing->folder;
	MemoryContext context =
		AllocSetContextCreate(outer ? outer->context : listing->context,
							  "jsonl_fdw folder", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlFolder *folder = listing->folder = palloc(sizeof(JsonlFolder));

	*folder = (JsonlFolder){outer, context, match,
							.is_named = !outer || outer->is_named};
	folder->top = folder->is_named ? match->listed.file.path : outer->top;
	folder->is_linked = outer && (outer->is_linked || match->entry->is_link);
	folder->budget = outer ? outer->budget : SAMPLE_SIZE;
	if (listing->spec.is_sample)
		jsonl_attempt(find_matches, listing);
	else
		find_matches(listing);
	sort_matches(folder);
	keep_matches(listing, is_wanted_by_path);
	if (listing->spec.is_sample)
	{
		int folders =
			thin_out(folder, true, Max(folder->budget / FILES_PER_FOLDER, 1));

		thin_out(folder, false, folder->budget);
		folder->budget =
			Max(folder->budget / Max(folders, 1), FILES_PER_FOLDER);
	}
	keep_matches(listing, is_wanted_by_state);
	for (int i = list_length(folder->matches) - 1; i >= 0; i--)
		announce_folder(listing->store, list_nth(folder->matches, i));
	MemoryContextSwitchTo(caller);
}

static void
prepare_pattern(void *pattern)
{
	jsonl_pattern_prepare(pattern);
}

/* A file that is named outright is listed as if in a folder of its own. */
static void
list_only_file(JsonlListing *listing, JsonlMatch *match)
{
	if (match->entry->kind == JSONL_ENTRY_SPECIAL && !listing->spec.is_sample)
		ereport(
			ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("file \"%s\" is not a regular file",
					jsonl_printable_name(match->listed.file.path)),
			 errhint("Read a pipe or a device through the program option.")));
	if (match->entry->kind != JSONL_ENTRY_FILE ||
		!is_wanted_by_state(listing, match))
		return;
	listing->folder = palloc0(sizeof(JsonlFolder));
	listing->folder->matches = list_make1(match);
}

JsonlListing *
jsonl_listing_begin(const JsonlListingSpec *spec)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw listing", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	JsonlListing *listing = palloc0(sizeof(JsonlListing));
	JsonlPattern *pattern = spec->pattern;
	JsonlMatch *first = palloc0(sizeof(JsonlMatch));

	*listing = (JsonlListing){*spec, pattern->store, context};
	listing->scratch = AllocSetContextCreate(context, "jsonl_fdw matching",
											 ALLOCSET_DEFAULT_SIZES);
	if (spec->is_sample)
		jsonl_attempt(prepare_pattern, pattern);
	else
		jsonl_pattern_prepare(pattern);
	if (pattern->only)
		first = make_match(pattern->only, NIL);
	else
		*first = (JsonlMatch){{{pattern->top}, 1}, NULL, pattern->states};
	first->verdict = spec->judge ? JSONL_FOLDERS_DECIDE : JSONL_ALL_WANTED;
	if (pattern->only)
		list_only_file(listing, first);
	else if (pattern->top && judge(listing, first, NULL))
	{
		announce_folder(listing->store, first);
		enter_folder(listing, first);
	}
	MemoryContextSwitchTo(caller);
	return listing;
}

const JsonlListed *
jsonl_listing_next(JsonlListing *listing)
{
	for (JsonlFolder *folder; (folder = listing->folder) != NULL;)
	{
		JsonlMatch *match;

		if (folder->taken == list_length(folder->matches))
		{
			listing->folder = folder->outer;
			if (folder->outer)
				MemoryContextDelete(folder->context);
			continue;
		}
		match = list_nth(folder->matches, folder->taken++);
		match->listed.weight *=
			folder->match ? folder->match->listed.weight : 1;
		if (!match->states)
			return &match->listed;
		enter_folder(listing, match);
	}
	return NULL;
}

int64
jsonl_listing_take_pruned(JsonlListing *listing, JsonlEntryKind kind)
{
	int64 count = listing->pruned[kind];

	listing->pruned[kind] = 0;
	return count;
}

void
jsonl_listing_end(JsonlListing *listing)
{
	MemoryContextDelete(listing->context);
}

List *
jsonl_list_files(JsonlPattern *pattern)
{
	JsonlListing *listing = jsonl_listing_begin(&(JsonlListingSpec){pattern});
	List *files = NIL;

	for (const JsonlListed *listed; (listed = jsonl_listing_next(listing));)
	{
		JsonlFile *file = palloc(sizeof(JsonlFile));

		*file = jsonl_copy_file(&listed->file);
		files = lappend(files, file);
	}
	jsonl_listing_end(listing);
	return files;
}
