/*
 * settings.h
 *	  The jsonl_fdw.* configuration parameters.
 */
#ifndef JSONL_SETTINGS_H
#define JSONL_SETTINGS_H

extern int jsonl_max_line_size;
extern int jsonl_range_size;
extern int jsonl_timeout; /* in milliseconds, or 0 */
extern char *jsonl_ca_file;
extern bool jsonl_enable_filter_pushdown;
extern bool jsonl_enable_aggregate_pushdown;
extern bool jsonl_enable_index;

extern void jsonl_define_settings(void);

#endif
