/*
 * file_sink.c
 *	  Writes a local file, which appears whole or not at all.
 *
 * The bytes go to a hidden draft in the file's folder, which is synced and
 * then renamed.  The draft is removed if the sink's context ends first.  A
 * FIFO or a device cannot be replaced, and is written directly.
 */
#include "postgres.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "base/memory.h"
#include "store/descriptor.h"
#include "store/sink.h"

/* As the kernel allows. */
#define MOST_LINKS 40

/* As in any COPY.  The server's own mask would hide the file from its user. */
#define NEW_FILE_MODE (S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH)

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* The disk is set to work after this much, so that the last sync is short. */
#define WRITEBACK_SIZE ((size_t) 8 * 1024 * 1024)

#define READER_POLL_MILLISECONDS 20

typedef struct FileSink
{
	JsonlSink sink;
	const char *path;	/* as the user gave it */
	const char *target; /* where its links lead */
	char *draft;		/* NULL unless there is one to remove */
	int descriptor;
	bool may_replace;
	size_t since_writeback;
} FileSink;

/* The path of "name" in the folder that holds "path". */
static char *
beside(const char *path, const char *name)
{
	return psprintf("%.*s/%s", (int) (strrchr(path, '/') - path), path, name);
}

static void
discard(void *argument)
{
	FileSink *file = argument;

	jsonl_close_counted(&file->descriptor);
	if (file->draft)
		unlink(file->draft);
}

static void
report_write_failure(const FileSink *file)
{
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not write to file \"%s\": %m", file->path)));
}

static void
report_open_failure(const FileSink *file)
{
	bool may_be_clients = errno == EACCES || errno == ENOENT;

	ereport(
		ERROR,
		(errcode_for_file_access(),
		 errmsg("could not open file \"%s\" for writing: %m", file->path),
		 may_be_clients ?
			 errhint(
				 "The server writes this file, and needs to write in its folder too. To write one on the client, use psql's \\copy.") :
			 0));
}

static void
write_to_file(JsonlSink *sink, const char *bytes, size_t length)
{
	FileSink *file = (FileSink *) sink;

	if (!jsonl_write_all(file->descriptor, bytes, length))
		report_write_failure(file);
	file->since_writeback += length;
	if (file->draft && file->since_writeback >= WRITEBACK_SIZE)
	{
		/* Only advice: fsync() reports what goes wrong. */
		(void) sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
		file->since_writeback = 0;
	}
}

static bool
rename_draft(const FileSink *file)
{
	if (file->may_replace)
		return rename(file->draft, file->target) == 0;
	if (renameat2(AT_FDCWD, file->draft, AT_FDCWD, file->target,
				  RENAME_NOREPLACE) == 0)
		return true;

	/* NFS lacks that flag, but a link does not replace either. */
	return errno == EINVAL && link(file->draft, file->target) == 0 &&
		   unlink(file->draft) == 0;
}

/* A folder that we may only write in cannot be synced, nor on every system. */
static void
sync_folder(const FileSink *file)
{
	int folder = OpenTransientFile(beside(file->target, "."), O_RDONLY);

	if (folder < 0 ? errno != EACCES : fsync(folder) != 0 && errno != EINVAL)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not sync the folder of file \"%s\": %m",
							   file->path)));
	if (folder >= 0)
		CloseTransientFile(folder);
}

static void
finish_file(JsonlSink *sink)
{
	FileSink *file = (FileSink *) sink;

	if ((file->draft && fsync(file->descriptor) != 0) ||
		jsonl_close_counted(&file->descriptor) != 0)
		report_write_failure(file);
	if (!file->draft)
		return;

	/* The last moment at which a cancel can keep the old file. */
	CHECK_FOR_INTERRUPTS();
	if (!rename_draft(file))
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not put file \"%s\" in place: %m",
							   file->path)));
	file->draft = NULL;
	sync_folder(file);
}

/* Unlike realpath(), this also leads to a file that does not exist yet. */
static const char *
follow_links(const char *path)
{
	char next[PATH_MAX];

	for (int i = 0; i < MOST_LINKS; i++)
	{
		ssize_t length = readlink(path, next, sizeof(next) - 1);

		if (length < 0)
			break;
		next[length] = '\0';
		path = is_absolute_path(next) ? pstrdup(next) : beside(path, next);
	}
	return path;
}

/* Let the same people use the new file, as far as we may arrange it. */
static bool
copy_access(const FileSink *file, const struct stat *old)
{
	char *acl = palloc(XATTR_SIZE_MAX);
	ssize_t size = getxattr(file->target, ACL_ATTRIBUTE, acl, XATTR_SIZE_MAX);

	if (fchown(file->descriptor, -1, old->st_gid) != 0)
		elog(DEBUG1, "could not keep the group of file \"%s\": %m",
			 file->path);
	if (size <= 0)
		(void) fremovexattr(file->descriptor, ACL_ATTRIBUTE);
	else if (fsetxattr(file->descriptor, ACL_ATTRIBUTE, acl, size, 0) != 0)
		return false;
	return fchmod(file->descriptor,
				  old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO)) == 0;
}

static void
open_draft(FileSink *file, const struct stat *old)
{
	char *draft;

	file->target = follow_links(file->path);
	draft = beside(file->target, ".jsonl_fdw.XXXXXX");
	file->descriptor = mkostemp(draft, O_CLOEXEC);
	if (file->descriptor < 0)
		report_open_failure(file);
	ReserveExternalFD();
	file->draft = draft;

	/* A file system without modes may refuse one, which harms no new file. */
	if (!old)
		(void) fchmod(file->descriptor, NEW_FILE_MODE);
	else if (!copy_access(file, old))
		report_open_failure(file);
}

/* A FIFO cannot be opened until it has a reader. */
static void
open_directly(FileSink *file, bool is_fifo)
{
	while ((file->descriptor = open(file->path, O_WRONLY | O_NONBLOCK |
													O_NOCTTY | O_CLOEXEC)) < 0)
	{
		if (!is_fifo || errno != ENXIO)
			report_open_failure(file);
		jsonl_pause(READER_POLL_MILLISECONDS);
	}
	ReserveExternalFD();
}

JsonlSink *
jsonl_create_local_file(const char *path, bool may_replace)
{
	FileSink *file = palloc(sizeof(FileSink));
	struct stat old;

	/* A slip must not overwrite the files of the data directory. */
	if (!is_absolute_path(path))
		ereport(ERROR, (errcode(ERRCODE_INVALID_NAME),
						errmsg("relative path not allowed for COPY to file")));

	/* This only spares the work.  It is the renaming that makes sure. */
	if (!may_replace && lstat(path, &old) == 0)
		ereport(ERROR, (errcode(ERRCODE_DUPLICATE_FILE),
						errmsg("file \"%s\" already exists", path)));

	*file = (FileSink){{write_to_file, finish_file, JSONL_SINK_BATCH_SIZE},
					   .path = pstrdup(path),
					   .descriptor = -1,
					   .may_replace = may_replace};
	jsonl_at_context_end(discard, file);

	/* Renaming would get round the protection of a file, or of a link. */
	if (access(path, W_OK) != 0 && errno != ENOENT)
		report_open_failure(file);
	if (stat(path, &old) != 0)
		open_draft(file, NULL);
	else if (S_ISREG(old.st_mode))
		open_draft(file, &old);
	else
		open_directly(file, S_ISFIFO(old.st_mode));
	return &file->sink;
}
