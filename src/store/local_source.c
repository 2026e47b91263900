/*
 * local_source.c
 *	  One version of a server file as a source of bytes.
 *
 * The descriptor is our own.  A transient one would be closed with the
 * savepoint that a cursor outlives, and a virtual one may be opened again by
 * name, unchecked.  Here each read is followed by a look at the file's state,
 * so the bytes are of the version that was listed, or of one that only adds to
 * it.  The source is in the context that it was opened in.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/ilist.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/wait_event.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "store/liveness.h"
#include "store/local.h"

#define WITNESS_SIZE 2048

/* An append sets the time before the size; wait this many ms for the size. */
#define APPEND_PATIENCE 250

/* Bytes that were read, which a rewrite is unlikely to leave as they were. */
typedef struct Witness
{
	uint64 offset;
	size_t length;
	char bytes[WITNESS_SIZE];
} Witness;

typedef struct FileSource
{
	JsonlSource source;
	const char *path;
	JsonlFileState known; /* as last found sound */
	int descriptor;		  /* or -1 */
	dlist_node among_open;
	Witness head;
	Witness latest;
} FileSource;

/* Scans that stop early keep their files, so the idlest have to give way. */
static dlist_head open_files = DLIST_STATIC_INIT(open_files);
static int open_count;

static void
raise_changed(const FileSource *file, const char *how)
{
	jsonl_raise_changed(file->source.liveness, file->source.label, how);
}

static void
raise_unopened(const FileSource *file, int error)
{
	const JsonlLiveness *liveness =
		error == ENOENT ? file->source.liveness : NULL;

	if (liveness && liveness->options->live)
		raise_changed(file, "renamed or removed");
	errno = error;
	ereport(ERROR,
			(errcode_for_file_access(),
			 errmsg("could not open %s for reading: %m", file->source.label),
			 liveness ? jsonl_hint_at_change(liveness) : 0));
}

static void
close_file(void *argument)
{
	FileSource *file = argument;

	if (file->descriptor < 0)
		return;
	close(file->descriptor);
	ReleaseExternalFD();
	dlist_delete(&file->among_open);
	open_count--;
	file->descriptor = -1;
}

static void
ensure_open(FileSource *file)
{
	if (file->descriptor >= 0)
	{
		dlist_move_head(&open_files, &file->among_open);
		return;
	}

	/* A third of max_safe_fds is external; leave half of that to others. */
	if (open_count > max_safe_fds / 6)
		close_file(dlist_tail_element(FileSource, among_open, &open_files));
	if (!AcquireExternalFD())
		raise_unopened(file, errno);

	/* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
	file->descriptor =
		BasicOpenFile(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file->descriptor < 0)
	{
		ReleaseExternalFD();
		raise_unopened(file, errno);
	}
	dlist_push_head(&open_files, &file->among_open);
	open_count++;
}

static size_t
read_at(FileSource *file, char *into, size_t size, uint64 offset)
{
	ssize_t count;

	do
	{
		CHECK_FOR_INTERRUPTS();
		pgstat_report_wait_start(WAIT_EVENT_COPY_FILE_READ);
		count = pread(file->descriptor, into, size, (off_t) offset);
		pgstat_report_wait_end();
	} while (count < 0 && errno == EINTR);

	if (count < 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read %s: %m", file->source.label)));
	return count;
}

static bool
still_holds(FileSource *file, const Witness *witness)
{
	char bytes[WITNESS_SIZE];

	return read_at(file, bytes, witness->length, witness->offset) ==
			   witness->length &&
		   memcmp(bytes, witness->bytes, witness->length) == 0;
}

static void
keep_witness(Witness *witness, const char *bytes, size_t length, uint64 offset)
{
	Assert(length <= WITNESS_SIZE);
	witness->offset = offset;
	witness->length = length;
	memcpy(witness->bytes, bytes, length);
}

static JsonlFileState
current_state(FileSource *file)
{
	mode_t mode;
	JsonlFileState now = jsonl_local_state(file->descriptor, "", 0, &mode);

	if (now.error)
		raise_unopened(file, now.error);
	if (now.device != file->known.device || now.inode != file->known.inode ||
		now.birth != file->known.birth)
		raise_changed(file, "replaced");
	if (now.size < file->known.size)
		raise_changed(file, "truncated");
	return now;
}

/*
 * A write that does not lengthen the file has changed it in place.  One that
 * does may also have, which the witnesses show.  They are read after the
 * state, so that a rewrite which they miss changes the state again.
 */
static void
check_version(FileSource *file)
{
	JsonlFileState now = current_state(file);

	if (now.changed == file->known.changed &&
		now.modified == file->known.modified && now.size == file->known.size)
		return;
	for (int waited = 0;
		 now.size == file->known.size && now.modified != file->known.modified;
		 waited++)
	{
		if (waited == APPEND_PATIENCE)
			raise_changed(file, "rewritten");
		pg_usleep(1000);
		CHECK_FOR_INTERRUPTS();
		now = current_state(file);
	}
	if (!still_holds(file, &file->head) || !still_holds(file, &file->latest))
		raise_changed(file, "rewritten");
	file->known = now;
}

static size_t
read_file(JsonlSource *source, char *into, size_t size)
{
	FileSource *file = (FileSource *) source;
	size_t count;
	size_t kept;

	ensure_open(file);
	count = read_at(file, into, size, source->position);
	check_version(file);
	if (count == 0 && source->position < source->size)
		raise_changed(file, "truncated");
	if (count == 0)
		return 0;

	kept = Min(count, WITNESS_SIZE);
	if (source->position <= WITNESS_SIZE && kept > file->head.length)
		keep_witness(&file->head, into, kept, source->position);
	source->position += count;

	/* A hole would still be there after another truncation. */
	if (into[count - 1] != '\0' || file->latest.length == 0)
		keep_witness(&file->latest, into + count - kept, kept,
					 source->position - kept);
	return count;
}

static void
seek_file(JsonlSource *source, uint64 offset, uint64 stop)
{
	source->position = offset;
}

JsonlSource *
jsonl_open_local_file(JsonlStore *store, const JsonlFile *listed)
{
	FileSource *file = palloc(sizeof(FileSource));
	const char *path = pstrdup(listed->path);
	const char *name = jsonl_printable_name(path);

	file->source = (JsonlSource){.read = read_file,
								 .seek = seek_file,
								 .name = name,
								 .label = psprintf("file \"%s\"", name),
								 .size = listed->state.size};
	file->path = path;
	file->known = listed->state;
	file->descriptor = -1;
	file->head.offset = file->head.length = 0;
	file->latest.offset = file->latest.length = 0;
	jsonl_at_context_end(close_file, file);
	if (listed->state.error)
		raise_unopened(file, listed->state.error);

	/* The first read opens it, by when it has its liveness. */
	return &file->source;
}
