/*
 * address.h
 *	  Addresses of objects and web pages, and what keeps a path below a folder.
 */
#ifndef JSONL_ADDRESS_H
#define JSONL_ADDRESS_H

#define JSONL_S3_PREFIX "s3://"

typedef enum JsonlScheme
{
	JSONL_SCHEME_LOCAL,
	JSONL_SCHEME_S3,
	JSONL_SCHEME_HTTP /* or https */
} JsonlScheme;

extern JsonlScheme jsonl_scheme_of(const char *path);

/* The length of "scheme://host" at the start of an address. */
extern size_t jsonl_origin_length(const char *address);

/* A copy without the query, which goes to *query if there is one. */
extern char *jsonl_split_query(const char *url, char **query);

/* Raise if an address lacks a host, or holds a password.  Paths pass. */
extern void jsonl_check_address(const char *address);

/* Raise unless these options of a server are sound.  Any may be NULL. */
extern void jsonl_check_server(const char *location, const char *endpoint,
							   const char *region);

/* Whether no reader of that scheme could take it to leave its folder. */
extern bool jsonl_stays_below(const char *relative, JsonlScheme scheme);

/* The same for a whole path, and a folder that ends with a slash. */
extern bool jsonl_lies_below(const char *path, const char *folder);

/* Raise, naming a path that does not stay below its location. */
extern void jsonl_refuse_way_out(const char *path);

/* Encode all bytes but letters, digits, "-._~" and those to be "kept". */
extern char *jsonl_percent_encode(const char *string, const char *kept);

/* Decode each %XX in place, but for this one, which no string could hold. */
#define JSONL_ENCODED_NUL "%00"
extern char *jsonl_percent_decode(char *string);

/* Whether it can go into a request's header. */
extern bool jsonl_fits_header(const char *value);

/* A region becomes part of a host's name, so must not spell another host. */
extern bool jsonl_fits_region(const char *name);

#endif
