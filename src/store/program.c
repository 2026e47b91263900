/*
 * program.c
 *	  A command's output as a source of bytes.
 *
 * popen() hides the child, so that closing waits for it however long it runs.
 * We start the shell ourselves, in a process group that can be ended whole.
 */
#include "postgres.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "base/memory.h"
#include "store/source.h"

/* How long an unwanted child has to end by itself, in milliseconds. */
#define GRACE_PERIOD 200

typedef struct ProgramSource
{
	JsonlSource source;
	int output;	 /* -1 once closed */
	pid_t child; /* 0 once reaped */
} ProgramSource;

static void
wait_for(int descriptor, long milliseconds)
{
	int events = descriptor >= 0 ? WL_SOCKET_READABLE : WL_TIMEOUT;

	WaitLatchOrSocket(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | events,
					  descriptor, milliseconds, PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

/* It is left unreaped, so that its number stays ours to signal. */
static bool
has_exited(const ProgramSource *program)
{
	siginfo_t information = {0};

	return waitid(P_PID, program->child, &information,
				  WEXITED | WNOHANG | WNOWAIT) != 0 ||
		   information.si_pid != 0;
}

static int
reap(ProgramSource *program)
{
	int status = -1;

	while (waitpid(program->child, &status, 0) < 0 && errno == EINTR)
		continue;
	program->child = 0;
	return status;
}

static void
end_program(void *argument)
{
	ProgramSource *program = argument;

	if (program->output >= 0)
	{
		close(program->output);
		ReleaseExternalFD();
	}
	if (program->child == 0)
		return;
	kill(-program->child, SIGTERM);
	for (int i = 0; i < GRACE_PERIOD && !has_exited(program); i++)
		pg_usleep(1000);
	kill(-program->child, SIGKILL);
	reap(program);
}

static void
require_success(ProgramSource *program)
{
	int status;

	for (long pause = 1; !has_exited(program); pause = Min(pause * 2, 100))
		wait_for(PGINVALID_SOCKET, pause);
	status = reap(program);
	if (status != 0)
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("%s failed", program->source.label),
						errdetail_internal("%s", wait_result_to_str(status))));
}

static size_t
read_program(JsonlSource *source, char *into, size_t size)
{
	ProgramSource *program = (ProgramSource *) source;
	ssize_t count;

	CHECK_FOR_INTERRUPTS();
	while ((count = read(program->output, into, size)) < 0)
	{
		if (errno != EAGAIN && errno != EINTR)
			ereport(ERROR,
					(errcode_for_file_access(),
					 errmsg("could not read from %s: %m", source->label)));
		wait_for(program->output, -1);
	}
	if (count == 0 && program->child != 0)
		require_success(program);
	source->position += count;
	return count;
}

/* Returns an errno. */
static int
start_shell(const char *command, int output, pid_t *child)
{
	char *arguments[] = {"sh", "-c", unconstify(char *, command), NULL};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int error;

	posix_spawn_file_actions_init(&actions);
	error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);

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
		error = posix_spawn(child, "/bin/sh", &actions, &attributes, arguments,
							environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

static int
start_program(ProgramSource *program)
{
	int ends[2];
	int error;

	if (!AcquireExternalFD())
		return errno;
	if (pipe(ends) != 0)
	{
		ReleaseExternalFD();
		return errno;
	}
	program->output = ends[0];
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	error = start_shell(program->source.name, ends[1], &program->child);
	close(ends[1]);
	if (error != 0)
		program->child = 0;
	return error;
}

JsonlSource *
jsonl_open_program(const char *command)
{
	ProgramSource *program = palloc0(sizeof(ProgramSource));

	program->source.read = read_program;
	program->source.name = command;
	program->source.label = psprintf("program \"%s\"", command);
	program->output = -1;
	jsonl_at_context_end(end_program, program);

	errno = start_program(program);
	if (errno != 0)
		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not execute command \"%s\": %m", command)));
	return &program->source;
}
