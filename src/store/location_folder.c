/*
 * location_folder.c
 *	  The local store, for users who may reach only one folder of it.
 *
 * Each method first makes sure of where its path really leads.  A link is
 * followed only if it stays inside, whoever owns it.  Swapping a link in after
 * that look gains a reader nothing: only a file that was found inside gets a
 * state, and the local store reads no other file than the state names.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "base/address.h"
#include "store/local.h"
#include "store/location.h"

/* As open as the files that COPY writes, whatever the server's mask. */
#define NEW_FOLDER_MODE (S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH)

typedef struct FolderStore
{
	JsonlStore store;
	JsonlStore *local;
	char real_base[PATH_MAX + 1]; /* empty until it is needed */
} FolderStore;

/* Unlike realpath(), this gives the place and the state of one same file. */
static bool
locate(const char *path, char *real, JsonlFileState *state)
{
	int descriptor = BasicOpenFile(path, O_PATH | O_CLOEXEC);
	char link[sizeof("/proc/self/fd/2147483647")];
	ssize_t length;
	mode_t mode;

	if (descriptor < 0)
		return false;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", descriptor);
	*state = jsonl_local_state(descriptor, "", 0, &mode);
	length = readlink(link, real, PATH_MAX - 1);
	close(descriptor);
	real[Max(length, 0)] = '\0';
	return length > 0;
}

static const char *
real_base_of(FolderStore *folder)
{
	JsonlFileState state;

	if (folder->real_base[0] != '\0')
		return folder->real_base;
	if (!locate(folder->store.base, folder->real_base, &state))
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not open folder \"%s\": %m",
							   folder->store.base)));
	if (strcmp(folder->real_base, "/") != 0)
		strlcat(folder->real_base, "/", sizeof(folder->real_base));
	return folder->real_base;
}

/*
 * What does not exist is judged by the folder that would hold it, whose state
 * is then the result.  A broken link counts as outside, so that no error tells
 * what exists out there.
 */
static JsonlFileState
require_inside(FolderStore *folder, const char *path)
{
	const char *real_base = real_base_of(folder);
	char *known = pstrdup(path);
	char real[PATH_MAX];
	JsonlFileState state;
	struct stat status;

	if (!jsonl_lies_below(path, folder->store.base))
		jsonl_refuse_way_out(path);
	while (!locate(known, real, &state))
	{
		if (strlen(known) < strlen(folder->store.base) ||
			(lstat(known, &status) == 0 && S_ISLNK(status.st_mode)))
			jsonl_refuse_way_out(path);
		*strrchr(known, '/') = '\0';
	}
	if (!jsonl_lies_below(real, real_base))
		jsonl_refuse_way_out(path);
	pfree(known);
	return state;
}

static List *
list_inside(JsonlStore *store, const char *path, const char *prefix, bool deep)
{
	FolderStore *folder = (FolderStore *) store;
	List *entries;
	ListCell *cell;

	require_inside(folder, path);
	entries = folder->local->list(folder->local, path, prefix, deep);
	foreach(cell, entries)
		((JsonlEntry *) lfirst(cell))->is_examined = false;
	return entries;
}

/* The two looks differ only if the file was replaced between them. */
static void
examine_inside(JsonlStore *store, JsonlEntry *entry)
{
	FolderStore *folder = (FolderStore *) store;
	const JsonlFileState *state = &entry->file.state;
	JsonlFileState inside;

	do
	{
		CHECK_FOR_INTERRUPTS();
		inside = require_inside(folder, entry->file.path);
		folder->local->examine(folder->local, entry);
	} while (!state->error &&
			 (state->device != inside.device || state->inode != inside.inode));
}

static const char *
resolve_inside(JsonlStore *store, const JsonlEntry *entry, const char *top)
{
	FolderStore *folder = (FolderStore *) store;

	require_inside(folder, entry->file.path);
	return folder->local->resolve(folder->local, entry, top);
}

static JsonlSource *
open_inside(JsonlStore *store, const JsonlFile *file)
{
	FolderStore *folder = (FolderStore *) store;

	require_inside(folder, file->path);
	return folder->local->open(folder->local, file);
}

/* Its users may have no other way to make one, and a bucket needs none. */
static void
make_folders(const char *base, char *path)
{
	for (char *slash = path + strlen(base);
		 (slash = strchr(slash, '/')) != NULL; slash++)
	{
		*slash = '\0';
		if (mkdir(path, NEW_FOLDER_MODE) == 0)
			(void) chmod(path, NEW_FOLDER_MODE);
		*slash = '/';
	}
}

static JsonlSink *
create_inside(JsonlStore *store, const char *path, bool may_replace)
{
	FolderStore *folder = (FolderStore *) store;

	require_inside(folder, path);
	if (is_absolute_path(path))
		make_folders(store->base, pstrdup(path));
	return folder->local->create(folder->local, path, may_replace);
}

JsonlStore *
jsonl_folder_store(const char *base)
{
	FolderStore *folder = palloc0(sizeof(FolderStore));

	folder->local = jsonl_local_store();
	folder->store = (JsonlStore){.list = list_inside,
								 .examine = examine_inside,
								 .resolve = resolve_inside,
								 .open = open_inside,
								 .create = create_inside,
								 .remove = folder->local->remove,
								 .base = base};
	return &folder->store;
}
