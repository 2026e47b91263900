/*
 * hook.h
 *	  Taking over COPY ... (FORMAT jsonl).
 */
#ifndef JSONL_HOOK_H
#define JSONL_HOOK_H

extern void jsonl_install_copy_hook(void);

#endif
