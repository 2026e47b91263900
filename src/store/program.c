/*
 * program.c
 *	  A shell command's output as a source, or its input as a sink.
 *
 * popen() hides the child, so that closing waits for it however long it runs,
 * and hands it all the backend's descriptors.  We start the shell ourselves,
 * in a process group that can be ended whole.  It gets its end of one pipe,
 * and no other child gets ours: a stray copy would keep a pipe from closing.
 *
 * The group is ended with the memory context, unless the shell ended first.
 */
#include "postgres.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nodes/pg_list.h"
#include "storage/fd.h"

#include "base/memory.h"
#include "store/descriptor.h"
#include "store/sink.h"
#include "store/source.h"

/* How long an unwanted child has to end by itself, in milliseconds. */
#define GRACE_PERIOD 200

#define OPEN_DESCRIPTORS "/proc/self/fd"

typedef struct Program
{
	union
	{
		JsonlSource source;
		JsonlSink sink;
	};
	const char *label;
	pid_t shell; /* leads the group; 0 once reaped */

	/* Each is -1 once closed. */
	int data[2];
	int tripwire[2];
	int *ours; /* one end of "data" */
} Program;

/*
 * A backend that crashes or is stopped at once runs no clean-up, and the
 * postmaster's signal misses our group.  But its descriptors close, and when
 * one end of a pipe does, Linux signals whoever owns the other.  0 disarms.
 */
static bool
aim_tripwire(const Program *program, pid_t group)
{
	for (int i = 0; i < 2; i++)
	{
		if (fcntl(program->tripwire[i], F_SETOWN, -group) != 0 ||
			fcntl(program->tripwire[i], F_SETSIG, SIGKILL) != 0 ||
			fcntl(program->tripwire[i], F_SETFL, O_ASYNC) != 0)
			return false;
	}
	return true;
}

/* It is left unreaped, so that its number stays ours to signal. */
static bool
has_exited(const Program *program)
{
	siginfo_t information = {0};

	return waitid(P_PID, program->shell, &information,
				  WEXITED | WNOHANG | WNOWAIT) != 0 ||
		   information.si_pid != 0;
}

/*
 * We adopt the shell's children as it dies.  In a container they would pass to
 * the postmaster, which takes a killed child for a crashed backend.
 */
static void
end_group(const Program *program)
{
	pid_t reaped;

	prctl(PR_SET_CHILD_SUBREAPER, 1UL);
	kill(-program->shell, SIGTERM);
	for (int i = 0; i < GRACE_PERIOD && !has_exited(program); i++)
		pg_usleep(1000);
	kill(-program->shell, SIGKILL);

	/* One that has become another user is beyond our signals. */
	for (int i = 0; i < GRACE_PERIOD * 10 &&
					(reaped = waitpid(-program->shell, NULL, WNOHANG)) >= 0;)
	{
		if (reaped == 0)
		{
			pg_usleep(1000);
			i++;
		}
	}
	prctl(PR_SET_CHILD_SUBREAPER, 0UL);
}

/* The pipe closes last, or a reader would take what it has for the whole. */
static void
end_program(void *argument)
{
	Program *program = argument;

	if (program->shell != 0)
		end_group(program);
	for (int i = 0; i < 2; i++)
	{
		jsonl_close_counted(&program->tripwire[i]);
		jsonl_close_counted(&program->data[i]);
	}
}

/* What the shell leaves running when it ends is its own business. */
static void
require_success(Program *program)
{
	int status = -1;

	for (long pause = 1; !has_exited(program); pause = Min(pause * 2, 20))
		jsonl_pause(pause);
	aim_tripwire(program, 0);
	waitpid(program->shell, &status, WNOHANG);
	program->shell = 0;
	end_program(program);
	if (status != 0)
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("%s failed", program->label),
						errdetail_internal("%s", wait_result_to_str(status))));
}

/* The backend's descriptors, but for the three standard ones. */
static List *
list_descriptors(void)
{
	DIR *folder = AllocateDir(OPEN_DESCRIPTORS);
	List *descriptors = NIL;
	const struct dirent *entry;

	while ((entry = ReadDir(folder, OPEN_DESCRIPTORS)))
	{
		int descriptor = (int) strtol(entry->d_name, NULL, 10);

		if (descriptor > STDERR_FILENO)
			descriptors = lappend_int(descriptors, descriptor);
	}
	FreeDir(folder);
	return descriptors;
}

/* Starts it with "end" as its "stream".  A failure is in errno. */
static bool
start_shell(Program *program, const char *command, int end, int stream)
{
	char *arguments[] = {"sh", "-c", unconstify(char *, command), NULL};
	List *unwanted = list_descriptors();
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t shell = 0;
	int error;

	posix_spawn_file_actions_init(&actions);
	error = posix_spawn_file_actions_adddup2(&actions, end, stream);
	for (int i = 0; i < list_length(unwanted) && error == 0; i++)
		error = posix_spawn_file_actions_addclose(&actions,
												  list_nth_int(unwanted, i));

	/* The child must not inherit the signals that a backend ignores. */
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
											  POSIX_SPAWN_SETSIGDEF |
											  POSIX_SPAWN_SETSIGMASK);
	if (error == 0)
		error = posix_spawn(&shell, "/bin/sh", &actions, &attributes,
							arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	program->shell = error == 0 ? shell : 0;
	errno = error;
	return error == 0;
}

/* The ends are untouched after a failure, which is in errno. */
static bool
open_pipe(int ends[2])
{
	if (!AcquireExternalFD())
		return false;
	ReserveExternalFD();
	if (pipe2(ends, O_CLOEXEC) == 0)
		return true;
	ReleaseExternalFD();
	ReleaseExternalFD();
	return false;
}

/* "stream" is the command's standard input or output, whichever we want. */
static Program *
start_program(const char *command, const char *label, int stream)
{
	Program *program = palloc(sizeof(Program));
	int *theirs = &program->data[stream == STDIN_FILENO ? 0 : 1];

	*program =
		(Program){.label = label ? label : psprintf("program \"%s\"", command),
				  .data = {-1, -1},
				  .tripwire = {-1, -1},
				  .ours = &program->data[stream == STDIN_FILENO ? 1 : 0]};
	jsonl_at_context_end(end_program, program);
	if (!open_pipe(program->tripwire) || !open_pipe(program->data) ||
		fcntl(*program->ours, F_SETFL, O_NONBLOCK) != 0 ||
		!start_shell(program, command, *theirs, stream))
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not execute %s: %m", program->label)));
	jsonl_close_counted(theirs);
	if (!aim_tripwire(program, program->shell))
		elog(DEBUG1, "%s would outlive a crash: %m", program->label);
	return program;
}

static size_t
read_program(JsonlSource *source, char *into, size_t size)
{
	Program *program = (Program *) source;
	ssize_t count;

	if (program->shell == 0)
		return 0;
	count = jsonl_read_some(*program->ours, into, size);
	if (count < 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read from %s: %m", program->label)));
	if (count == 0)
		require_success(program);
	source->position += count;
	return count;
}

JsonlSource *
jsonl_open_labeled_program(const char *command, const char *label)
{
	Program *program = start_program(command, label, STDOUT_FILENO);

	program->source = (JsonlSource){
		.read = read_program, .name = command, .label = program->label};
	return &program->source;
}

static void
finish_program(JsonlSink *sink)
{
	Program *program = (Program *) sink;

	jsonl_close_counted(program->ours);
	require_success(program);
}

static void
write_to_program(JsonlSink *sink, const char *bytes, size_t length)
{
	Program *program = (Program *) sink;
	int error;

	if (jsonl_write_all(*program->ours, bytes, length))
		return;
	error = errno;

	/* The program's status says more than a broken pipe does. */
	if (error == EPIPE)
		require_success(program);
	errno = error;
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not write to %s: %m", program->label)));
}

JsonlSink *
jsonl_open_program_sink(const char *command)
{
	Program *program = start_program(command, NULL, STDIN_FILENO);

	program->sink =
		(JsonlSink){write_to_program, finish_program, JSONL_SINK_BATCH_SIZE};
	return &program->sink;
}
