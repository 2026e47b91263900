/*
 * identity.h
 *	  Tells which known file, if any, each listed file continues.
 *
 * All is in the context that was current when the survey was begun.
 */
#ifndef JSONL_IDENTITY_H
#define JSONL_IDENTITY_H

#include "input/live.h"
#include "load/progress.h"

/* A listed file. */
typedef struct JsonlArrival
{
	JsonlLiveFile *live;
	JsonlKnownFile *known; /* that it continues, or NULL */
	bool is_unchanged;	   /* so what is known of it is exact */
} JsonlArrival;

typedef struct JsonlSurvey
{
	JsonlLoadProgress *progress;
	JsonlLiveFolder *folder;
	JsonlArrival *arrivals; /* one for each of the folder's files */

	/* Those that may have something new and are no copies, oldest first. */
	List *pending;

	struct JsonlKnownIndex *index;
	struct JsonlDoubts *doubts;
	int64 listed_at; /* by the clock that stamps files */
	MemoryContext context;
} JsonlSurvey;

/* List the files, and settle all that inodes and names can. */
extern JsonlSurvey *jsonl_begin_survey(JsonlLoadProgress *progress,
									   JsonlPattern *pattern,
									   const JsonlOptions *options);

/*
 * Settle a pending file by its text, which leaves "known" NULL if it is new.
 * False if it is too soon to tell.
 */
extern bool jsonl_identify(JsonlSurvey *survey, JsonlArrival *arrival,
						   JsonlSource *text);

/* Note that the file is as listed, and make it known if it is new. */
extern JsonlKnownFile *jsonl_note_sighting(JsonlSurvey *survey,
										   JsonlArrival *arrival);

/* After loading from a file: note if it may have repeated another. */
extern void jsonl_note_repeat(const JsonlSurvey *survey,
							  const JsonlKnownFile *loaded);

/*
 * After loading: note the copies, and say what could not be told for sure.
 * "is_complete" tells that every pending file has been identified.
 */
extern void jsonl_end_survey(JsonlSurvey *survey, bool is_complete);

#endif
