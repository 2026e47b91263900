/*
 * descriptor.c
 *	  Waiting for pipes in a way that a cancel can end.
 *
 * A backend's signal handlers restart system calls, so a call that blocks
 * would outlast any cancel.  Pipes must therefore have O_NONBLOCK.
 */
#include "postgres.h"

#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "store/descriptor.h"

static void
wait_for(int event, int descriptor, long milliseconds)
{
	WaitLatchOrSocket(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | event,
					  descriptor, milliseconds, PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

void
jsonl_pause(long milliseconds)
{
	wait_for(WL_TIMEOUT, PGINVALID_SOCKET, milliseconds);
}

ssize_t
jsonl_read_some(int descriptor, char *into, size_t size)
{
	ssize_t count;

	CHECK_FOR_INTERRUPTS();
	while ((count = read(descriptor, into, size)) < 0 &&
		   (errno == EAGAIN || errno == EINTR))
		wait_for(WL_SOCKET_READABLE, descriptor, -1);
	return count;
}

bool
jsonl_write_all(int descriptor, const char *bytes, size_t length)
{
	for (size_t done = 0; done < length;)
	{
		ssize_t count;

		CHECK_FOR_INTERRUPTS();
		errno = ENOSPC; /* if nothing is written, and no reason is given */
		count = write(descriptor, bytes + done, length - done);
		if (count > 0)
			done += count;
		else if (errno == EAGAIN || errno == EINTR)
			wait_for(WL_SOCKET_WRITEABLE, descriptor, -1);
		else
			return false;
	}
	return true;
}

int
jsonl_close_counted(int *descriptor)
{
	int open_one = *descriptor;

	if (open_one < 0)
		return 0;
	*descriptor = -1;
	ReleaseExternalFD();
	return close(open_one);
}
