/*
 * generate.c
 *	  Writes seeded JSON Lines for the benchmark: generate SHAPE BYTES [STYLE]
 *
 * All memory is static.  The same arguments always give the same file.
 */
#include <stdlib.h>
#include <string.h>

#include "values.h"

#define WIDE_COLUMNS 1000

typedef struct Shape
{
	const char *name;
	void (*write_line)(void);
	void (*write_value)(void); /* for write_values */
} Shape;

static const Shape *shape;
static int line_number;

/*
 * The styles that damage logs pick the lines where bytes % 10 = 3, so that a
 * query on the clean file can tell what must be left.
 */
static bool to_damage;

/* Styles draw from their own sequence, to leave the values as they were. */
static uint64_t style_seed = 2;

static void
write_log(void)
{
	static const int statuses[] = {200, 200, 304, 201, 404,
								   302, 401, 500, 503};
	int bytes = between(100, 1000);

	bytes += skewed(500000);
	to_damage = bytes % 10 == 3;
	key("ts"), moment(YEAR_2024_MS + line_number * 40LL + below(40), true);
	key("level"), ONE_OF("info", "info", "debug", "warn", "error");
	key("service"), name("svc-", 100 + skewed(24));
	key("host"), put("\"web-%02d\"", below(64));
	key("method"), ONE_OF("GET", "GET", "POST", "PUT", "DELETE");
	key("path"), name("/api/v1/", skewed(5000));
	key("status"), put("%d", statuses[skewed(lengthof(statuses))]);
	key("bytes"), put("%d", bytes);
	key("duration_ms"), put("%.3f", skewed(3000000) / 1000.0);
	key("client_ip"), any_address();
	if (percent(70))
		key("user_id"), put("%d", skewed(200000));
	if (percent(50))
		key("trace_id"), hex(32);
	key("cached"), any_boolean();
	key("message"), phrase(between(2, 9));
	if (percent(5))
		key("error"), prose(&latin, between(3, 12));
}

static void
write_account(int id)
{
	begin('{');
	key("id"), put("%d", id);
	key("login"), name("", id);
	key("url"), name("https://api.example.com/users/", id);
	key("avatar_url"), put("\"https://avatars.example.com/u/%d?v=4\"", id);
	end('}');
}

static void
write_commit(void)
{
	int author = skewed(1000000);

	begin('{');
	key("sha"), hex(40);
	key("author"), begin('{');
	key("name"), name("", author);
	key("email"), put("\"user%d@example.com\"", author);
	end('}');
	key("message"), prose(&latin, between(2, 16));
	key("distinct"), any_boolean();
	end('}');
}

static void
write_event(void)
{
	int repo = skewed(5000000);
	int commits = below(6);

	key("id"), put("%lld", 30000000000LL + line_number * 7LL + below(7));
	key("type"), ONE_OF("PushEvent", "CreateEvent", "PullRequestEvent",
						"WatchEvent", "IssuesEvent", "ReleaseEvent");
	key("actor"), write_account(skewed(1000000));
	key("repo"), begin('{');
	key("id"), put("%d", repo);
	key("name"), name("", repo);
	key("url"), name("https://api.example.com/repos/", repo);
	end('}');
	key("payload"), begin('{');
	key("size"), put("%d", commits);
	key("ref"), name("refs/heads/", skewed(500));
	key("labels"), list(any_word, below(4));
	key("commits"), list(write_commit, commits);
	end('}');
	key("public"), any_boolean();
	key("created_at"), moment(YEAR_2024_MS + line_number * 300LL, false);
	if (percent(30))
		key("org"), write_account(skewed(50000));
}

static void
write_document(const Script *script, int words)
{
	key("id"), put("%d", line_number);
	key("created_at"), moment(any_epoch_ms(), false);
	key("source"), ONE_OF("web", "forum", "chat", "news", "wiki", "code");
	key("title"), prose(script, between(3, 10));
	key("body"), prose(script, words);
	key("score"), put("%.4f", fraction());
	if (percent(80))
		key("votes"), put("%d", skewed(5000));
}

static void
write_text(void)
{
	write_document(&latin, 200 + skewed(1500));
}

static void
write_unicode(void)
{
	const Script *script = &other_scripts[below(lengthof(other_scripts))];

	write_document(script, 10 + skewed(200));
}

static void
write_numbers(void)
{
	key("id"), put("%d", line_number);
	key("sensor"), put("%d", below(500));
	key("reading"), put("%d", skewed(100000));
	key("x"), put("%.6f", fraction() * 360 - 180);
	key("y");
	if (percent(98))
		put("%.2f", fraction() * 100);
	else
		put("null");
}

static void
write_arrays(void)
{
	key("id"), put("%d", line_number);
	key("tags"), list(any_word, between(1, 10));
	key("counts"), list(any_integer, between(1, 30));
	key("weights"), list(any_price, between(16, 48));
}

/* An account's identifier, which is the same for the same number. */
static void
put_account(int number)
{
	uint64_t state = (uint64_t) number;

	put("did:plc:%016llx%08x", (unsigned long long) next_random(&state),
		(unsigned) number);
}

static void
write_reference(void)
{
	begin('{');
	key("cid"), hex(58);
	key("uri"), put("\"at://"), put_account(skewed(300000));
	put("/app.bsky.feed.post/"), put_hex(13), put_byte('"');
	end('}');
}

static void
write_record(const char *collection, long long epoch_ms)
{
	begin('{');
	key("$type"), put("\"app.bsky.%s\"", collection);
	key("createdAt"), moment(epoch_ms, true);
	if (strcmp(collection, "feed.post") == 0)
	{
		key("langs"), put("[\"%s\"]", percent(70) ? "en" : "ja");
		if (percent(40))
			key("parent"), write_reference();
		key("text"), prose(&latin, between(3, 30));
	}
	else if (strncmp(collection, "graph.", 6) == 0)
		key("subject"), put_byte('"'), put_account(skewed(300000)),
			put_byte('"');
	else
		key("subject"), write_reference();
	end('}');
}

/* Shaped like the events of Bluesky's stream. */
static void
write_stream(void)
{
	static const char *const collections[] = {"feed.like",	  "feed.like",
											  "graph.follow", "feed.post",
											  "feed.repost",  "graph.block"};
	const char *collection = collections[skewed(lengthof(collections))];
	long long epoch_ms = YEAR_2024_MS + line_number * 300LL;
	bool creates = percent(96);

	key("did"), put_byte('"'), put_account(skewed(300000)), put_byte('"');
	key("time_us"), put("%lld", epoch_ms * 1000 + below(1000));
	if (percent(1))
	{
		key("kind"), put("\"identity\"");
		key("identity"), write_account(skewed(300000));
		return;
	}
	key("kind"), put("\"commit\"");
	key("commit"), begin('{');
	key("rev"), hex(13);
	key("operation"), put("\"%s\"", creates ? "create" : "delete");
	key("collection"), put("\"app.bsky.%s\"", collection);
	key("rkey"), hex(13);
	if (creates)
	{
		key("record"), write_record(collection, epoch_ms);
		key("cid"), hex(58);
	}
	end('}');
}

static void
write_call(void)
{
	int user = skewed(200);

	begin('{');
	key("eventVersion"), put("\"1.08\"");
	key("userIdentity"), begin('{');
	key("type"), ONE_OF("AssumedRole", "IAMUser", "AWSService");
	key("principalId"), hex(20);
	key("arn"), name("arn:aws:iam::123456789012:user/", user);
	key("userName"), name("", user);
	end('}');
	key("eventTime"), moment(any_epoch_ms(), false);
	key("eventSource"),
		ONE_OF("s3.example.com", "ec2.example.com", "sts.example.com");
	key("eventName"), name("Get", skewed(80));
	key("awsRegion"), ONE_OF("us-east-1", "eu-west-1", "ap-south-1");
	key("sourceIPAddress"), any_address();
	key("userAgent"), phrase(between(4, 12));
	key("requestParameters"), any_object();
	key("responseElements"), put("null");
	key("requestID"), any_uuid();
	key("eventID"), any_uuid();
	key("readOnly"), any_boolean();
	end('}');
}

/* A line is as one of CloudTrail's files. */
static void
write_trail(void)
{
	key("Records"), list(write_call, between(60, 140));
}

static void
write_message(void)
{
	begin('{');
	key("role"), ONE_OF("user", "assistant", "user", "assistant", "tool");
	key("content"), prose(&latin, 5 + skewed(200));
	key("tokens"), put("%d", skewed(2000));
	end('}');
}

static void
write_chat(void)
{
	key("id"), put("%d", line_number);
	key("model"), name("model-", skewed(8));
	key("messages"), list(write_message, between(2, 12));
}

static void
write_columns(void)
{
	static void (*const kinds[])(void) = {any_integer, any_price, any_word,
										  any_boolean};
	static char names[WIDE_COLUMNS][16];

	for (int i = 0; i < WIDE_COLUMNS; i++)
	{
		if (line_number == 1)
			snprintf(names[i], sizeof(names[i]), "field_%d", i);
		key(names[i]), kinds[i % lengthof(kinds)]();
	}
}

/* Four values of one kind.  Some repeat, for types that only compare. */
static void
write_values(void)
{
	static const char *const names[] = {"a", "b", "c", "d"};
	uint64_t first = seed;

	for (int i = 0; i < lengthof(names); i++)
	{
		uint64_t resume = next_random(&seed);

		if (i == 0 || percent(10))
			seed = first;
		key(names[i]), shape->write_value();
		seed = resume;
	}
}

static const Shape shapes[] = {
	{"logs", write_log, NULL},
	{"events", write_event, NULL},
	{"text", write_text, NULL},
	{"unicode", write_unicode, NULL},
	{"numbers", write_numbers, NULL},
	{"arrays", write_arrays, NULL},
	{"stream", write_stream, NULL},
	{"trail", write_trail, NULL},
	{"chats", write_chat, NULL},
	{"columns", write_columns, NULL},
	{"integers", write_values, any_integer},
	{"floats", write_values, any_float},
	{"prices", write_values, any_price},
	{"booleans", write_values, any_boolean},
	{"strings", write_values, any_text},
	{"dates", write_values, any_date},
	{"timestamps", write_values, any_timestamp},
	{"epochs", write_values, any_epoch},
	{"uuids", write_values, any_uuid},
	{"addresses", write_values, any_address},
	{"lists", write_values, any_integers},
	{"objects", write_values, any_object},
};

static int
style_below(int limit)
{
	return (int) (next_random(&style_seed) % (uint64_t) limit);
}

static void
print_part(int start, int stop)
{
	fwrite(line + start, 1, stop - start, stdout);
}

static void
print_shuffled(void)
{
	for (int left = member_count; left > 0; left--)
	{
		Member *member = &members[style_below(left)];

		putchar(left == member_count ? '{' : ',');
		print_part(member->start, member->end);
		*member = members[left - 1];
	}
	putchar('}');
}

static void
print_replacing(const char *name, const char *value)
{
	const Member *member = members;

	while (strcmp(member->key, name) != 0)
		member++;
	print_part(0, member->value);
	fputs(value, stdout);
	print_part(member->end, length);
}

static void
print_line(const char *style)
{
	static const char *const bad_values[][2] = {
		{"status", "\"n/a\""},
		{"status", "200.5"},
		{"duration_ms", "\"12 ms\""},
		{"ts", "\"2024-02-30T10:00:00.000Z\""},
	};

	if (strcmp(style, "shuffled") == 0)
		print_shuffled();
	else if (to_damage && strcmp(style, "malformed") == 0)
	{
		if (style_below(2) == 0)
			print_part(0, 1 + style_below(length - 1));
		else
			print_replacing("cached", "undefined");
	}
	else if (to_damage && strcmp(style, "mistyped") == 0)
	{
		const char *const *bad = bad_values[style_below(lengthof(bad_values))];

		print_replacing(bad[0], bad[1]);
	}
	else
		print_part(0, length);
	putchar('\n');
}

int
main(int argc, char **argv)
{
	const char *style = argc > 3 ? argv[3] : "";

	for (int i = 0; argc > 2 && i < lengthof(shapes); i++)
		if (strcmp(argv[1], shapes[i].name) == 0)
			shape = &shapes[i];
	if (shape == NULL)
	{
		fputs("usage: generate SHAPE BYTES "
			  "[spaced|escaped|shuffled|malformed|mistyped]\n",
			  stderr);
		return EXIT_FAILURE;
	}
	spaced = strcmp(style, "spaced") == 0;
	ascii_only = strcmp(style, "escaped") == 0;

	for (long long left = strtoll(argv[2], NULL, 10); left > 0;
		 left -= length + 1)
	{
		line_number++;
		begin('{');
		shape->write_line();
		end('}');
		print_line(style);
	}
	return fflush(stdout) != 0 || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
