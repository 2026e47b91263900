/*
 * settings.c
 *	  The jsonl_fdw.* configuration parameters.
 */
#include "postgres.h"

#include "base/compat.h"
#include "base/settings.h"
#include "json/variant.h"

#define MEGABYTE (1024 * 1024)

/* A line must fit in one text value, with room for padding. */
#define GREATEST_LINE_SIZE (1000 * MEGABYTE)

int jsonl_max_line_size = 256 * MEGABYTE;
int jsonl_range_size = 2 * MEGABYTE;
int jsonl_timeout = 60 * 1000;
char *jsonl_ca_file;
bool jsonl_enable_filter_pushdown = true;
bool jsonl_enable_aggregate_pushdown = true;
bool jsonl_enable_index = true;

static int variant_number;

static void
use_variant(int number, void *extra)
{
	jsonl_variant = jsonl_usable_variants()[number];
}

static void
define_scanner_setting(void)
{
	static struct config_enum_entry names[JSONL_MOST_VARIANTS + 1];
	const JsonlVariant *const *variants = jsonl_usable_variants();

	for (int i = 0; variants[i]; i++)
		names[i] = (struct config_enum_entry){variants[i]->name, i, false};
	DefineCustomEnumVariable(
		"jsonl_fdw.scanner", "Sets the instruction set of the JSON scanner.",
		"The default is the best one that the processor has.", &variant_number,
		0, names, PGC_USERSET, 0, NULL, use_variant, NULL);
}

static void
define_remote_settings(void)
{
	DefineCustomIntVariable(
		"jsonl_fdw.timeout",
		"Sets how long an S3 or HTTP server may stay silent.",
		"0 waits forever.", &jsonl_timeout, jsonl_timeout, 0, INT_MAX,
		PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomStringVariable(
		"jsonl_fdw.ca_file",
		"Sets a file of authorities that sign the certificates of S3 and HTTP servers.",
		"The system's own are the default.", &jsonl_ca_file, "", PGC_SUSET, 0,
		NULL, NULL, NULL);
}

void
jsonl_define_settings(void)
{
	/* It bounds memory, and decides which lines a table has. */
	DefineCustomIntVariable("jsonl_fdw.max_line_size",
							"Sets the longest line that is read.",
							"A longer line is rejected.", &jsonl_max_line_size,
							jsonl_max_line_size, 1, GREATEST_LINE_SIZE,
							PGC_SUSET, GUC_UNIT_BYTE, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"jsonl_fdw.range_size",
		"Sets how much of a file a parallel worker claims at a time.", NULL,
		&jsonl_range_size, jsonl_range_size, 1, INT_MAX, PGC_USERSET,
		GUC_UNIT_BYTE, NULL, NULL, NULL);
	DefineCustomBoolVariable("jsonl_fdw.enable_filter_pushdown",
							 "Enables testing filters before rows are built.",
							 NULL, &jsonl_enable_filter_pushdown, true,
							 PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("jsonl_fdw.enable_aggregate_pushdown",
							 "Enables computing aggregates in the scan.", NULL,
							 &jsonl_enable_aggregate_pushdown, true,
							 PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("jsonl_fdw.enable_index",
							 "Enables skipping blocks by a table's index.",
							 NULL, &jsonl_enable_index, true, PGC_USERSET, 0,
							 NULL, NULL, NULL);
	define_scanner_setting();
	define_remote_settings();
	MarkGUCPrefixReserved("jsonl_fdw");
}
