/*
 * doubts.h
 *	  Tells the user where content alone could not show if a file is new.
 */
#ifndef JSONL_DOUBTS_H
#define JSONL_DOUBTS_H

typedef enum JsonlDoubt
{
	JSONL_TAKEN_AS_MOVED,
	JSONL_TAKEN_AS_RENAMED,
	JSONL_TAKEN_AS_COPY,
	JSONL_LOADED_THOUGH_ALIKE,
	JSONL_LOADED_THOUGH_EQUAL,
	JSONL_DOUBT_COUNT
} JsonlDoubt;

/* It starts as zeros.  Of each kind, it names one case and counts all. */
typedef struct JsonlDoubts
{
	struct
	{
		int64 count;
		const char *path;
		const char *other;
	} kinds[JSONL_DOUBT_COUNT];
} JsonlDoubts;

/* The paths must last until the report. */
extern void jsonl_note_doubt(JsonlDoubts *doubts, JsonlDoubt kind,
							 const char *path, const char *other);

/* A copy is a doubt, unless the names differ only by a codec's extension. */
extern void jsonl_note_copy(JsonlDoubts *doubts, const char *path,
							const char *original);

extern void jsonl_report_doubts(const JsonlDoubts *doubts);

#endif
