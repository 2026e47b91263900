/*
 * location.c
 *	  Finds the store that holds what a table's options name.
 */
#include "postgres.h"

#include "store/local.h"

JsonlStore *
jsonl_open_store(const JsonlOptions *options, const char **pattern)
{
	if (options->is_confined)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("no store serves this location")));
	*pattern = options->filename;
	return jsonl_local_store();
}
