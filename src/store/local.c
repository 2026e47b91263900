/*
 * local.c
 *	  The server's own files as a store: folders, states and links.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "base/encoding.h"
#include "store/local.h"

static int64
nanoseconds(struct statx_timestamp time)
{
	return time.tv_sec * INT64CONST(1000000000) + time.tv_nsec;
}

JsonlFileState
jsonl_local_state(int descriptor, const char *path, int flags, mode_t *mode)
{
	struct statx status;

	if (descriptor != AT_FDCWD)
		flags |= AT_EMPTY_PATH;
	if (statx(descriptor, path, flags, STATX_BASIC_STATS | STATX_BTIME,
			  &status) != 0)
		return (JsonlFileState){.error = errno};
	*mode = status.stx_mode;
	return (JsonlFileState){
		.size = status.stx_size,
		.modified = nanoseconds(status.stx_mtime),
		.changed = nanoseconds(status.stx_ctime),
		.device = (uint64) status.stx_dev_major << 32 | status.stx_dev_minor,
		.inode = status.stx_ino,
		.birth =
			status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0};
}

/* What cannot be examined counts as a file, so that reading it raises. */
static void
examine_entry(JsonlStore *store, JsonlEntry *entry)
{
	JsonlFile *file = &entry->file;
	mode_t mode = 0;

	file->state =
		jsonl_local_state(AT_FDCWD, file->path, AT_SYMLINK_NOFOLLOW, &mode);
	entry->is_examined = true;
	entry->is_link = S_ISLNK(mode);
	if (entry->is_link)
		file->state = jsonl_local_state(AT_FDCWD, file->path, 0, &mode);
	if (!entry->is_link &&
		(file->state.error == ENOENT || file->state.error == ENOTDIR))
		entry->kind = JSONL_ENTRY_NONE;
	else if (file->state.error || S_ISREG(mode))
		entry->kind = JSONL_ENTRY_FILE;
	else
		entry->kind = S_ISDIR(mode) ? JSONL_ENTRY_FOLDER : JSONL_ENTRY_SPECIAL;
}

static void
raise_unopened(const char *kind, const char *path)
{
	int error = errno;
	const char *name = jsonl_printable_name(path);

	errno = error;
	ereport(ERROR,
			(errcode_for_file_access(),
			 errmsg("could not open %s \"%s\" for reading: %m", kind, name)));
}

static List *
list_folder(JsonlStore *store, const char *folder, const char *prefix,
			bool deep)
{
	const char *path = *folder ? folder : ".";
	DIR *directory = AllocateDir(path);
	struct dirent *found;
	List *entries = NIL;

	if (!directory && (errno == ENOENT || errno == ENOTDIR))
		return NIL;
	if (!directory)
		raise_unopened("folder", path);
	while ((found = ReadDir(directory, path)) != NULL)
	{
		const char *name = found->d_name;
		JsonlEntry *entry;

		CHECK_FOR_INTERRUPTS();
		if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
			strncmp(name, prefix, strlen(prefix)) != 0)
			continue;
		entry = palloc(sizeof(JsonlEntry) + strlen(folder) + strlen(name) + 1);
		*entry = (JsonlEntry){{(char *) (entry + 1)},
							  found->d_type == DT_DIR ? JSONL_ENTRY_FOLDER :
														JSONL_ENTRY_FILE};
		stpcpy(stpcpy((char *) (entry + 1), folder), name);
		if (found->d_type != DT_REG && found->d_type != DT_DIR)
			examine_entry(store, entry);
		entries = lappend(entries, entry);
	}
	FreeDir(directory);
	return entries;
}

static char *
real_path(const char *path)
{
	char real[PATH_MAX];

	if (!realpath(path, real))
		raise_unopened("file", path);
	return pstrdup(real);
}

/* Whoever can write in a folder must not get to show it the server's files. */
static bool
may_follow(const JsonlEntry *link, const char *real, const char *top)
{
	mode_t mode;
	JsonlFileState state =
		jsonl_local_state(AT_FDCWD, real, AT_SYMLINK_NOFOLLOW, &mode);
	const char *real_top = real_path(psprintf("%s.", top));
	struct stat own;
	struct stat target;

	/* What we judge must be what was examined, as only that will be read. */
	if (state.device != link->file.state.device ||
		state.inode != link->file.state.inode)
		return false;
	if (strcmp(real_top, "/") == 0 || path_is_prefix_of_path(real_top, real))
		return true;
	return lstat(link->file.path, &own) == 0 && lstat(real, &target) == 0 &&
		   (own.st_uid == 0 || own.st_uid == geteuid() ||
			own.st_uid == target.st_uid);
}

static const char *
resolve_link(JsonlStore *store, const JsonlEntry *entry, const char *top)
{
	const char *real = real_path(entry->file.path);

	if (top && !may_follow(entry, real, top))
		ereport(
			ERROR,
			(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			 errmsg("symbolic link \"%s\" leads out of folder \"%s\"",
					jsonl_printable_name(entry->file.path),
					jsonl_printable_name(top)),
			 errdetail(
				 "Such a link is followed only if it belongs to root, to the server's user or to its target's owner."),
			 errhint("Remove the link, or change its owner with chown -h.")));
	return real;
}

static JsonlSink *
create_file(JsonlStore *store, const char *path, bool may_replace)
{
	return jsonl_create_local_file(path, may_replace);
}

static void
remove_file(JsonlStore *store, const char *path)
{
	if (unlink(path) != 0)
		ereport(LOG_SERVER_ONLY,
				(errcode_for_file_access(),
				 errmsg("could not remove file \"%s\": %m", path)));
}

JsonlStore *
jsonl_local_store(void)
{
	JsonlStore *store = palloc(sizeof(JsonlStore));

	*store = (JsonlStore){.list = list_folder,
						  .examine = examine_entry,
						  .resolve = resolve_link,
						  .open = jsonl_open_local_file,
						  .create = create_file,
						  .remove = remove_file,
						  .base = ""};
	return store;
}
