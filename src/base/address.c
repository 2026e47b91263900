/*
 * address.c
 *	  Addresses of objects and web pages, and what keeps a path below a folder.
 *
 * These look only at text.  Results are in the current memory context.
 */
#include "postgres.h"

#include <ctype.h>

#include "base/address.h"
#include "base/encoding.h"

/* No honest path is encoded more often than this. */
#define MOST_DECODINGS 4

static bool
starts_with(const char *string, const char *prefix)
{
	return pg_strncasecmp(string, prefix, strlen(prefix)) == 0;
}

JsonlScheme
jsonl_scheme_of(const char *path)
{
	if (starts_with(path, JSONL_S3_PREFIX))
		return JSONL_SCHEME_S3;
	if (starts_with(path, "http://") || starts_with(path, "https://"))
		return JSONL_SCHEME_HTTP;
	return JSONL_SCHEME_LOCAL;
}

size_t
jsonl_origin_length(const char *address)
{
	size_t host = strcspn(address, ":") + strlen("://");

	Assert(jsonl_scheme_of(address) != JSONL_SCHEME_LOCAL);
	return host + strcspn(address + host, "/");
}

char *
jsonl_split_query(const char *url, char **query)
{
	char *path = pnstrdup(url, strcspn(url, "#"));
	char *mark = strchr(path, '?');

	if (mark)
	{
		*mark = '\0';
		*query = mark + 1;
	}
	return path;
}

void
jsonl_check_address(const char *address)
{
	size_t length;

	if (jsonl_scheme_of(address) == JSONL_SCHEME_LOCAL)
		return;
	length = jsonl_origin_length(address);
	if (address[length - 1] == '/')
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("an address must name a host or a bucket")));
	if (memchr(address, '@', length))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("an address must not hold a user name or a password"),
			 errhint("Put credentials in the options of a user mapping.")));
}

void
jsonl_check_server(const char *location, const char *endpoint,
				   const char *region)
{
	if (location && jsonl_scheme_of(location) == JSONL_SCHEME_LOCAL &&
		strstr(location, "://"))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("invalid value for option \"location\""),
			 errhint(
				 "A location is a folder, or starts with s3://, http:// or https://.")));
	if (endpoint &&
		(jsonl_scheme_of(endpoint) != JSONL_SCHEME_HTTP ||
		 strpbrk(endpoint, "?#% ") || !jsonl_fits_header(endpoint)))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("invalid value for option \"endpoint\""),
			 errhint(
				 "An endpoint starts with http:// or https://, and has no query.")));
	if (region && !jsonl_fits_region(region))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("invalid value for option \"region\": \"%s\"", region),
				 errhint("A region is a name such as eu-west-1.")));
	if (location)
		jsonl_check_address(pnstrdup(location, strcspn(location, "?#")));
	if (endpoint)
		jsonl_check_address(endpoint);
}

char *
jsonl_percent_encode(const char *string, const char *kept)
{
	char *encoded = palloc(3 * strlen(string) + 1);
	char *out = encoded;

	for (const char *at = string; *at; at++)
	{
		if ((isascii(*at) && isalnum((uint8) *at)) || strchr("-._~", *at) ||
			strchr(kept, *at))
			*out++ = *at;
		else
			out += sprintf(out, "%%%02X", (uint8) *at);
	}
	*out = '\0';
	return encoded;
}

char *
jsonl_percent_decode(char *string)
{
	char *out = string;

	for (const char *at = string; *at; at++)
	{
		if (*at == '%' && isxdigit((uint8) at[1]) && isxdigit((uint8) at[2]) &&
			!starts_with(at, JSONL_ENCODED_NUL))
		{
			*out++ = (char) strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
			at += 2;
		}
		else
			*out++ = *at;
	}
	*out = '\0';
	return string;
}

/* A step is ".." if one of the "endings", or nothing, follows the dots. */
static bool
has_step_up(const char *path, const char *separators, const char *endings)
{
	for (const char *at = path; (at = strstr(at, "..")) != NULL; at++)
	{
		if ((at == path || strchr(separators, at[-1])) &&
			strchr(endings, at[2]))
			return true;
	}
	return false;
}

/*
 * Web servers and the proxies before them differ in how often they decode, in
 * what separates steps and in what they ignore after one, so allow for all.
 * The bytes C0 and C1 start the overlong forms of dots and slashes.
 */
static bool
url_stays_below(const char *relative)
{
	char *path = pstrdup(relative);

	for (int i = 0; i < MOST_DECODINGS && !strstr(path, JSONL_ENCODED_NUL);
		 i++)
	{
		size_t before = strlen(path);

		if (strlen(jsonl_percent_decode(path)) == before)
			return jsonl_fits_header(path) && !strpbrk(path, "\xC0\xC1") &&
				   !has_step_up(path, "/\\", "/\\;?# ");
	}
	return false;
}

bool
jsonl_stays_below(const char *relative, JsonlScheme scheme)
{
	return scheme == JSONL_SCHEME_HTTP ? url_stays_below(relative) :
										 !has_step_up(relative, "/", "/");
}

bool
jsonl_lies_below(const char *path, const char *folder)
{
	size_t length = strlen(folder) - 1;

	Assert(folder[length] == '/');
	return strncmp(path, folder, length) == 0 &&
		   (path[length] == '/' || path[length] == '\0') &&
		   jsonl_stays_below(path + length, jsonl_scheme_of(folder));
}

void
jsonl_refuse_way_out(const char *path)
{
	ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("path \"%s\" is not below the server's location",
						   jsonl_printable_name(path))));
}

bool
jsonl_fits_header(const char *value)
{
	for (; *value; value++)
	{
		if ((uint8) *value < ' ' || *value == 0x7F)
			return false;
	}
	return true;
}

bool
jsonl_fits_region(const char *name)
{
	size_t length = 0;

	while (isascii(name[length]) &&
		   (isalnum((uint8) name[length]) || name[length] == '-' ||
			name[length] == '_'))
		length++;
	return length > 0 && name[length] == '\0';
}
