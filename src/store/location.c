/*
 * location.c
 *	  From a table's options to the store that holds its files.
 *
 * A path below a location needs no role, so it is checked twice: here as it
 * was written, and by the store as each name that a pattern leads to.
 */
#include "postgres.h"

#include "foreign/foreign.h"
#include "utils/syscache.h"

#include "base/address.h"
#include "base/encoding.h"
#include "store/http_transfer.h"
#include "store/local.h"
#include "store/location.h"

static bool
has_mapping(Oid user_id, Oid server_id)
{
	return SearchSysCacheExists2(USERMAPPINGUSERSERVER,
								 ObjectIdGetDatum(user_id),
								 ObjectIdGetDatum(server_id));
}

/* The user's own, or else that for PUBLIC, or else none. */
static JsonlMappingOptions
find_mapping(const JsonlOptions *options)
{
	if (!has_mapping(options->user_id, options->server_id) &&
		!has_mapping(InvalidOid, options->server_id))
		return (JsonlMappingOptions){0};
	return jsonl_mapping_options(
		GetUserMapping(options->user_id, options->server_id)->options);
}

/* With a final slash.  A URL's query goes to *query. */
static char *
folder_of_location(const char *location, char **query)
{
	int length;

	location = jsonl_path_for_store(location, location);
	if (jsonl_scheme_of(location) == JSONL_SCHEME_HTTP)
		location = jsonl_split_query(location, query);
	length = (int) strlen(location);
	while (length > 0 && location[length - 1] == '/')
		length--;
	return psprintf("%.*s/", length, location);
}

/* "query" is the location's. */
static JsonlStore *
open_remote_store(const JsonlOptions *options, const char *base,
				  const char *query)
{
	JsonlMappingOptions mapping = find_mapping(options);
	char *ignored;
	JsonlStore *store;

	if (options->query)
		query = psprintf("%s%s%s", query ? query : "", query ? "&" : "",
						 jsonl_to_utf8(options->query));
	if (jsonl_scheme_of(base) == JSONL_SCHEME_S3)
		store = jsonl_s3_store(base, options, &mapping);
	else
		store = jsonl_http_store(
			query,
			options->location ?
				folder_of_location(options->location, &ignored) :
				NULL,
			mapping.authorization);
	store->base = base;
	((JsonlRemote *) store)->is_confined = options->is_confined;
	return store;
}

static JsonlStore *
open_location(const JsonlOptions *options, const char **pattern)
{
	const char *path;
	char *query = NULL;
	char *base;

	if (!options->location)
		ereport(
			ERROR,
			(errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
			 errmsg("option \"files\" needs a server with a location"),
			 errhint(
				 "Give server \"%s\" a location, or use the option \"filename\".",
				 GetForeignServer(options->server_id)->servername)));
	base = folder_of_location(options->location, &query);
	path = jsonl_path_for_store(options->filename, base);
	if (is_absolute_path(path) ||
		jsonl_scheme_of(path) != JSONL_SCHEME_LOCAL ||
		!jsonl_stays_below(path, jsonl_scheme_of(base)))
		jsonl_refuse_way_out(
			jsonl_path_for_store(options->filename, options->filename));

	/* Only a file system knows "." for the folder itself. */
	while (path[0] == '.' && (path[1] == '/' || path[1] == '\0'))
		path += 1 + strspn(path + 1, "/");
	*pattern = path;
	if (jsonl_scheme_of(base) == JSONL_SCHEME_LOCAL)
		return jsonl_folder_store(base);
	return open_remote_store(options, base, query);
}

JsonlStore *
jsonl_open_store(const JsonlOptions *options, const char **pattern)
{
	const char *path;
	size_t length;

	if (options->is_confined)
		return open_location(options, pattern);
	*pattern = path =
		jsonl_path_for_store(options->filename, options->filename);
	if (jsonl_scheme_of(path) == JSONL_SCHEME_LOCAL)
		return jsonl_local_store();

	/* Braces may list hosts too. */
	length = jsonl_origin_length(path);
	if (jsonl_scheme_of(path) == JSONL_SCHEME_HTTP &&
		memchr(path, '{', length))
		length = strcspn(path, "/") + 1;
	*pattern = path + length + (path[length] == '/');
	return open_remote_store(options, psprintf("%.*s/", (int) length, path),
							 NULL);
}
