/*
 * descriptor.h
 *	  Waiting for pipes in a way that a cancel can end.
 */
#ifndef JSONL_DESCRIPTOR_H
#define JSONL_DESCRIPTOR_H

extern void jsonl_pause(long milliseconds);

/* These act as on a blocking descriptor, and leave a failure in errno. */
extern ssize_t jsonl_read_some(int descriptor, char *into, size_t size);
extern bool jsonl_write_all(int descriptor, const char *bytes, size_t length);

/* Close what AcquireExternalFD() has counted, unless it is -1; leave -1. */
extern int jsonl_close_counted(int *descriptor);

#endif
