/*
 * live_follow.c
 *	  Finds the bytes of a listed file after a rename, a copy or compression.
 *
 * A fingerprint covers the first and last bytes that the file had when it was
 * listed.  Any file or archive that has them there will do, as only that much
 * of it is read.  Names and inodes merely say where to look.
 *
 * Each place is tried in a context of its own, which is kept if it is right.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/encoding.h"
#include "input/live.h"
#include "input/live_names.h"
#include "input/mark.h"
#include "input/text.h"
#include "store/liveness.h"

/* The file may move on while we look. */
#define MOST_SEARCHES 3

typedef struct Search
{
	JsonlPattern *pattern;
	JsonlStore *store;
	JsonlFile *listed;
	const JsonlFile *place; /* that is being tried */
	JsonlLiveness *liveness;
	JsonlSource *found;
} Search;

/* What was listed of a file that may be longer now. */
typedef struct Limited
{
	JsonlSource source;
	JsonlSource *inner;
} Limited;

static size_t
read_limited(JsonlSource *source, char *into, size_t size)
{
	JsonlSource *inner = ((Limited *) source)->inner;
	size_t count;

	if (source->position >= source->size)
		return 0;
	count =
		inner->read(inner, into, Min(size, source->size - source->position));
	source->position += count;
	return count;
}

static void
seek_limited(JsonlSource *source, uint64 offset, uint64 stop)
{
	JsonlSource *inner = ((Limited *) source)->inner;

	inner->seek(inner, offset, stop);
	source->position = offset;
}

static JsonlSource *
limit_source(JsonlSource *inner, uint64 size)
{
	Limited *limited = palloc(sizeof(Limited));

	*limited = (Limited){*inner, inner};
	limited->source.read = read_limited;
	limited->source.seek = seek_limited;
	limited->source.size = size;
	return &limited->source;
}

/* Never 0. */
static uint64
fingerprint_of(JsonlSource *source, uint64 size)
{
	JsonlMark mark = jsonl_mark_at(source, size);

	return (mark.head ^ mark.tail << 1) | 1;
}

static void
read_fingerprint(void *argument)
{
	Search *search = argument;

	search->listed->state.fingerprint =
		fingerprint_of(search->store->open(search->store, search->listed),
					   search->listed->state.size);
}

/* The source that it finds, if any, stays in the current context. */
static bool
attempt(void (*action)(void *argument), Search *search)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw live file", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);

	jsonl_attempt(action, search);
	MemoryContextSwitchTo(caller);
	if (!search->found)
		MemoryContextDelete(context);
	return search->found != NULL;
}

void
jsonl_take_fingerprint(JsonlStore *store, JsonlFile *file)
{
	jsonl_attempt_and_free(read_fingerprint,
						   &(Search){.store = store, .listed = file});
}

static bool
holds_listed_bytes(const Search *search, JsonlSource *source)
{
	const JsonlFileState *listed = &search->listed->state;

	return fingerprint_of(source, listed->size) == listed->fingerprint;
}

static void
try_place(void *argument)
{
	Search *search = argument;
	JsonlSource *source = search->store->open(search->store, search->place);

	/* Until it is found, a change is just a fault that we pass over. */
	source->liveness = search->liveness;
	if (!holds_listed_bytes(search, source))
	{
		source = jsonl_open_text(search->store, search->place, source);
		if (jsonl_text_is_plain(source) || !holds_listed_bytes(search, source))
			return;
	}
	search->found = source;
}

/* The same inode first, as a rename is the commonest and quickest to check. */
static bool
try_files(Search *search, List *files)
{
	const JsonlFile *listed = search->listed;
	ListCell *cell;

	for (int pass = 0; pass < 2; pass++)
	{
		foreach(cell, files)
		{
			const JsonlFile *file = search->place = lfirst(cell);
			bool is_likely =
				pass == 0 ? file->state.inode == listed->state.inode :
							file->state.changed >= listed->state.changed &&
								jsonl_kinship(file->path, listed->path) !=
									JSONL_UNRELATED;

			CHECK_FOR_INTERRUPTS();
			if (is_likely && attempt(try_place, search))
				return true;
		}
	}
	return false;
}

/* Those beside a path, or with "alike" only those that start like its name. */
static List *
list_neighbours(JsonlStore *store, const char *path, bool alike)
{
	const char *name = jsonl_base_name(path);
	List *files = NIL;
	ListCell *cell;

	foreach(cell,
			store->list(store, pnstrdup(path, name - path),
						pnstrdup(name, alike ? strcspn(name, ".") : 0), false))
	{
		JsonlEntry *entry = lfirst(cell);

		if (!entry->is_examined)
			store->examine(store, entry);
		if (entry->kind == JSONL_ENTRY_FILE && !entry->is_link)
			files = lappend(files, &entry->file);
	}
	return files;
}

/* A new name need not be one that the pattern takes. */
static void
look_around(void *argument)
{
	Search *search = argument;
	JsonlStore *store = search->store;
	JsonlEntry entry = {.file = {search->listed->path}};
	const char *path = entry.file.path;

	store->examine(store, &entry);
	if (entry.is_link && !entry.file.state.error)
		path = store->resolve(store, &entry, NULL);
	if (!try_files(search, list_neighbours(store, path, true)) &&
		!try_files(search, list_neighbours(store, path, false)))
		try_files(search, jsonl_list_files(search->pattern));
}

JsonlSource *
jsonl_follow_file(JsonlPattern *pattern, const JsonlFile *file,
				  const JsonlOptions *options, bool may_grow)
{
	JsonlOptions patient = *options;
	JsonlFile listed = *file;
	Search search = {pattern, pattern->store, &listed, &listed,
					 jsonl_liveness(&patient)};

	patient.live = false;
	if (!file->state.fingerprint)
		search.found = search.store->open(search.store, file);
	else if (!attempt(try_place, &search))
	{
		for (int i = 0; i < MOST_SEARCHES && !search.found; i++)
			attempt(look_around, &search);
	}
	search.liveness->options = options;
	if (!search.found)
	{
		jsonl_raise_changed(
			search.liveness,
			psprintf("file \"%s\"", jsonl_printable_name(file->path)),
			"truncated or removed");
		pg_unreachable();
	}
	search.found->liveness = search.liveness;
	if (!file->state.fingerprint)
		return search.found;
	search.found->seek(search.found, 0, file->state.size);
	return may_grow ? search.found :
					  limit_source(search.found, file->state.size);
}
