/*
 * http_client.c
 *	  The process's one libcurl client, which all transfers share.
 *
 * It starts with the first request, so never in the postmaster, and ends with
 * the last context that holds it, so no socket outlives a statement.  No
 * callback of libcurl may raise an error.
 */
#include "postgres.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "storage/fd.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "base/memory.h"
#include "base/settings.h"
#include "store/http_client.h"

/* A signal that comes just before a wait goes unnoticed for this long. */
#define LONGEST_WAIT_MS 20

/* Each poll costs a system call for each connection. */
#define POLL_INTERVAL_US 1000

static CURLM *client;
static int holders;
static TimestampTz last_move;

static void
release_client(void *argument)
{
	Assert(holders > 0);
	if (--holders == 0 && client)
	{
		curl_multi_cleanup(client);
		client = NULL;
	}
}

void
jsonl_hold_client(void)
{
	jsonl_at_context_end(release_client, NULL);
	holders++;
}

static void
require_success(bool succeeded)
{
	if (!succeeded)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY),
						errmsg("could not set up a request with libcurl")));
}

static void
start_client(void)
{
	static bool is_initialized;

	if (!is_initialized)
		require_success(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
	is_initialized = true;
	client = curl_multi_init();
	require_success(client != NULL);
	curl_multi_setopt(client, CURLMOPT_MAXCONNECTS,
					  (long) JSONL_MOST_CONNECTIONS);
}

/* The server must know of our descriptors, and programs must not get them. */
static curl_socket_t
open_socket(void *argument, curlsocktype purpose,
			struct curl_sockaddr *address)
{
	curl_socket_t descriptor;

	if (!AcquireExternalFD())
		return CURL_SOCKET_BAD;
	descriptor = socket(address->family, address->socktype | SOCK_CLOEXEC,
						address->protocol);
	if (descriptor == CURL_SOCKET_BAD)
		ReleaseExternalFD();
	return descriptor;
}

static int
close_socket(void *argument, curl_socket_t descriptor)
{
	ReleaseExternalFD();
	return close(descriptor);
}

void
jsonl_prepare_attempt(JsonlHttpAttempt *attempt)
{
	CURL *handle;

	Assert(holders > 0);
	if (!client)
		start_client();
	jsonl_end_attempt(attempt);
	attempt->handle = handle = curl_easy_init();
	require_success(handle != NULL);
	attempt->error[0] = '\0';
	curl_easy_setopt(handle, CURLOPT_PRIVATE, attempt);
	curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, attempt->error);
	curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
	curl_easy_setopt(handle, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
	curl_easy_setopt(handle, CURLOPT_USERAGENT, "jsonl_fdw");
	curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
	curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(handle, CURLOPT_FILETIME, 1L);

	/* HTTP/2 would share one connection's speed, and buffer paused streams. */
	curl_easy_setopt(handle, CURLOPT_HTTP_VERSION,
					 (long) CURL_HTTP_VERSION_1_1);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	/* A cancel need not wait for the thread that looks up a name. */
	curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
	if (jsonl_ca_file[0] != '\0')
		curl_easy_setopt(handle, CURLOPT_CAINFO, jsonl_ca_file);
}

void
jsonl_start_attempt(JsonlHttpAttempt *attempt)
{
	require_success(curl_multi_add_handle(client, attempt->handle) ==
					CURLM_OK);
	attempt->is_running = true;
}

void
jsonl_end_attempt(JsonlHttpAttempt *attempt)
{
	if (!attempt->handle)
		return;
	curl_multi_remove_handle(client, attempt->handle);
	curl_easy_cleanup(attempt->handle);
	attempt->handle = NULL;
	attempt->is_running = false;
}

static void
move_bytes(void)
{
	sigset_t all;
	sigset_t before;
	CURLMsg *message;
	int count;

	/* A thread that looks up a name inherits this, and so takes no signal. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	curl_multi_perform(client, &count);
	sigprocmask(SIG_SETMASK, &before, NULL);

	while ((message = curl_multi_info_read(client, &count)) != NULL)
	{
		char *attempt;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &attempt);
		((JsonlHttpAttempt *) attempt)->result = message->data.result;
		((JsonlHttpAttempt *) attempt)->is_running = false;
	}
	last_move = GetCurrentTimestamp();
}

void
jsonl_poll_client(void)
{
	if (client &&
		(uint64) (GetCurrentTimestamp() - last_move) >= POLL_INTERVAL_US)
		move_bytes();
}

void
jsonl_wait_for_client(void)
{
	pgstat_report_wait_start(PG_WAIT_EXTENSION);
	curl_multi_poll(client, NULL, 0, LONGEST_WAIT_MS, NULL);
	pgstat_report_wait_end();
	move_bytes();
}
