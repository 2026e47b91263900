/*
 * http_client.h
 *	  The process's one libcurl client, which all transfers share.
 */
#ifndef JSONL_HTTP_CLIENT_H
#define JSONL_HTTP_CLIENT_H

#include <curl/curl.h>

/* How many requests a process sends ahead, and connections it keeps. */
#define JSONL_MOST_CONNECTIONS 64

/* One request, sent once. */
typedef struct JsonlHttpAttempt
{
	CURL *handle;
	bool is_running;
	CURLcode result;
	char error[CURL_ERROR_SIZE];
} JsonlHttpAttempt;

/* Keep the client and its idle connections until the current context ends. */
extern void jsonl_hold_client(void);

/* Give it a fresh handle, with the options that all requests have. */
extern void jsonl_prepare_attempt(JsonlHttpAttempt *attempt);
extern void jsonl_start_attempt(JsonlHttpAttempt *attempt);

/* Let go of its handle, if it has one.  Never raises. */
extern void jsonl_end_attempt(JsonlHttpAttempt *attempt);

/*
 * Move the bytes of all attempts.  Nothing moves between these calls, and
 * neither raises.  The first is cheap; the second waits briefly for news.
 */
extern void jsonl_poll_client(void);
extern void jsonl_wait_for_client(void);

#endif
