/*
 * plan.h
 *	  What a scan is to read: list, prune, split, and hand out the units.
 *
 * A plan lives in the memory context that was current when it was created.
 * Nothing is listed until it is first asked for something.
 */
#ifndef JSONL_READ_PLAN_H
#define JSONL_READ_PLAN_H

#include "utils/dsa.h"

#include "input/tally.h"
#include "store/listing.h"

typedef enum JsonlCodec
{
	JSONL_CODEC_UNKNOWN,
	JSONL_CODEC_NONE,
	JSONL_CODEC_GZIP,
	JSONL_CODEC_ZSTD
} JsonlCodec;

/*
 * The lines of one file whose first byte is from "start" up to "stop".  Only
 * content shows that a file is compressed, so such a file may have been cut
 * like a plain one.  Its first unit then stands for all of it, and those with
 * no first_line are empty.  A chooser that knows a file's codec may cut it
 * where both a line and a frame end, and gives each part its first_line.
 */
typedef struct JsonlUnit
{
	uint64 start;
	uint64 stop;
	int64 first_line; /* 0 if unknown, when "start" may be within a line */
	JsonlCodec codec;
	uint64 text_offset; /* of its first line, if the codec is known */
	int64 rank;			/* the chooser's own */
	uint32 file;
	bool is_first; /* of its file, in this pass */

	/* For the reader, who reports a row once however often it is read. */
	int64 rows_reported;
} JsonlUnit;

typedef struct JsonlPlan JsonlPlan;

/* Decides what is read of the files, and in what order. */
typedef struct JsonlChooser
{
	/*
	 * Add the units of these files.  One process is asked about each file in
	 * each pass.  A unit with rows to report must be the same in all passes.
	 */
	void (*choose)(void *argument, JsonlPlan *plan, const uint32 *files,
				   int count);

	/* If not NULL, any process asks this when the unit's turn has come. */
	bool (*is_wanted)(void *argument, JsonlPlan *plan, const JsonlUnit *unit);
	void *argument;
} JsonlChooser;

/* Zero is a sound default.  With no pattern, there is one unit: a stream. */
typedef struct JsonlPlanSpec
{
	JsonlListingSpec listing;
	List *files; /* JsonlFiles that the pattern is known to mean, or NIL */

	const JsonlOptions *live; /* the options, if they say "live" */
	uint64 range_size; /* cut files into ranges of this size; 0 for none */
	bool is_lazy;	   /* few rows may be wanted, so list a few files first */
	bool is_quiet;	   /* no NOTICE that nothing matches */

	/* The judge may think otherwise after a rewind, so the list is redone. */
	bool verdicts_vary;
	JsonlChooser chooser; /* without one, all of each file is read */
	int extra_totals;
} JsonlPlanSpec;

extern JsonlPlan *jsonl_plan_create(const JsonlPlanSpec *spec);

/*
 * For a chooser: add a unit as it is, or all from its start to the end of its
 * file, in ranges.  Units should have about so many bytes.
 */
extern void jsonl_plan_add_unit(JsonlPlan *plan, JsonlUnit unit);
extern void jsonl_plan_add_rest(JsonlPlan *plan, JsonlUnit unit);
extern uint64 jsonl_plan_range_size(const JsonlPlan *plan);

/* Orders JsonlUnits by their files and their starts. */
extern int jsonl_compare_places(const void *left, const void *right);

/* The number of a unit that no other process has in this pass, or -1. */
extern int64 jsonl_plan_claim(JsonlPlan *plan);

/* Whether this process should claim a unit well before it can read it. */
extern bool jsonl_plan_has_spare_units(JsonlPlan *plan);

/* These last until the next claim. */
extern JsonlUnit *jsonl_plan_unit(JsonlPlan *plan, int64 number);
extern JsonlFile jsonl_plan_file(const JsonlPlan *plan, uint32 number);

/* The size of all the files, as far as it is known.  This lists them all. */
extern uint64 jsonl_plan_stored_bytes(JsonlPlan *plan);

/* Summed over all processes and passes. */
extern JsonlTally *jsonl_plan_tally(const JsonlPlan *plan);

/* Start another pass.  A file that was listed before keeps its size. */
extern void jsonl_plan_rewind(JsonlPlan *plan);

/*
 * A parallel scan.  The leader sets up memory of this size, and each process
 * attaches.  The first to need the units lists them, and puts them in the
 * area.
 */
extern size_t jsonl_plan_shared_size(const JsonlPlan *plan);
extern void jsonl_plan_share(JsonlPlan *plan, void *memory, dsa_area *area);
extern void jsonl_plan_attach(JsonlPlan *plan, void *memory, dsa_area *area);

/* For the leader: between passes, and before the memory goes. */
extern void jsonl_plan_rewind_shared(JsonlPlan *plan);
extern void jsonl_plan_withdraw(JsonlPlan *plan);

#endif
