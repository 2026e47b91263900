/*
 * file.c
 *	  A server file as a source of bytes.
 *
 * The descriptor is our own.  A transient one would be closed with the
 * savepoint that a cursor outlives, and a virtual one may be opened again by
 * name, which can mean another file.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/wait_event.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "store/source.h"

typedef struct FileSource
{
	JsonlSource source;
	int descriptor;
} FileSource;

/* Examine the path, or with an empty one the descriptor. */
static JsonlFileIdentity
identify(int descriptor, const char *path, mode_t *mode)
{
#ifdef STATX_BTIME
	struct statx status;

	if (statx(descriptor, path, *path ? 0 : AT_EMPTY_PATH,
			  STATX_TYPE | STATX_SIZE | STATX_INO | STATX_BTIME, &status) != 0)
		return (JsonlFileIdentity){.error = errno};
	*mode = status.stx_mode;
	return (JsonlFileIdentity){
		.size = status.stx_size,
		.device = (uint64) status.stx_dev_major << 32 | status.stx_dev_minor,
		.inode = status.stx_ino,
		.birth = status.stx_mask & STATX_BTIME ?
					 (uint64) status.stx_btime.tv_sec << 32 |
						 status.stx_btime.tv_nsec :
					 0};
#else
	struct stat status;

	if ((*path ? stat(path, &status) : fstat(descriptor, &status)) != 0)
		return (JsonlFileIdentity){.error = errno};
	*mode = status.st_mode;
	return (JsonlFileIdentity){.size = status.st_size,
							   .device = status.st_dev,
							   .inode = status.st_ino};
#endif
}

JsonlFileIdentity
jsonl_identify_file(const char *path)
{
	mode_t mode;

	return identify(AT_FDCWD, path, &mode);
}

static void
raise_changed(const JsonlSource *file, const char *how)
{
	ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
					errmsg("%s was %s during the scan", file->label, how),
					errhint("Run the statement again.")));
}

static void
raise_unopened(const JsonlSource *file, int error)
{
	errno = error;
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not open %s for reading: %m", file->label)));
}

size_t
jsonl_read_file_at(JsonlSource *file, char *into, size_t size, uint64 offset)
{
	ssize_t count;

	do
	{
		CHECK_FOR_INTERRUPTS();
		pgstat_report_wait_start(WAIT_EVENT_COPY_FILE_READ);
		count = pread(((FileSource *) file)->descriptor, into, size,
					  (off_t) offset);
		pgstat_report_wait_end();
	} while (count < 0 && errno == EINTR);

	if (count < 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read %s: %m", file->label)));
	if (count == 0 && offset < file->size)
		raise_changed(file, "truncated");
	return count;
}

static size_t
read_file(JsonlSource *file, char *into, size_t size)
{
	size_t count = jsonl_read_file_at(file, into, size, file->position);

	file->position += count;
	return count;
}

static void
close_file(void *argument)
{
	FileSource *file = argument;

	if (file->descriptor >= 0)
	{
		close(file->descriptor);
		ReleaseExternalFD();
	}
}

static void
check_identity(FileSource *file, const JsonlFileIdentity *listed)
{
	mode_t mode = 0;
	JsonlFileIdentity now = identify(file->descriptor, "", &mode);

	if (now.error)
		raise_unopened(&file->source, now.error);
	if (!S_ISREG(mode))
		ereport(
			ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("%s is not a regular file", file->source.label),
			 errhint("Read a pipe or a device through the program option.")));
	if (!listed)
		listed = &now;
	if (now.device != listed->device || now.inode != listed->inode ||
		now.birth != listed->birth)
		raise_changed(&file->source, "replaced");
	if (now.size < listed->size)
		raise_changed(&file->source, "truncated");
	file->source.size = listed->size;
}

/* With "listed", the file must still be that one, and is read to that size. */
JsonlSource *
jsonl_open_file(const char *path, const JsonlFileIdentity *listed)
{
	FileSource *file = palloc0(sizeof(FileSource));

	file->source.read = read_file;
	file->source.name = jsonl_printable_name(path);
	file->source.label = psprintf("file \"%s\"", file->source.name);
	file->descriptor = -1;
	jsonl_at_context_end(close_file, file);

	if (listed && listed->error)
		raise_unopened(&file->source, listed->error);
	if (!AcquireExternalFD())
		raise_unopened(&file->source, errno);

	/* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
	file->descriptor = BasicOpenFile(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file->descriptor < 0)
	{
		ReleaseExternalFD();
		raise_unopened(&file->source, errno);
	}
	check_identity(file, listed);
	return &file->source;
}
