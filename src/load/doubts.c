/*
 * doubts.c
 *	  Tells the user where content alone could not show if a file is new.
 *
 * Messages are made in the current memory context.
 */
#include "postgres.h"

#include "base/encoding.h"
#include "input/live_names.h"
#include "load/doubts.h"

static const struct
{
	int level;
	const char *relation; /* between the two paths */
	const char *outcome;
} wordings[JSONL_DOUBT_COUNT] = {
	[JSONL_TAKEN_AS_MOVED] =
		{NOTICE, "is taken to have been moved from",
		 "It starts with all that was loaded from there, which is not loaded again."},
	[JSONL_TAKEN_AS_RENAMED] =
		{WARNING, "is taken to have been renamed from",
		 "It starts with all that was loaded from there, which is not loaded again."},
	[JSONL_TAKEN_AS_COPY] =
		{WARNING, "is taken for a copy of",
		 "The lines that were loaded from there are not loaded again."},
	[JSONL_LOADED_THOUGH_ALIKE] =
		{WARNING, "begins like, but does not continue, what was loaded from",
		 "It is loaded as a new file, so some rows may be repeated."},
	[JSONL_LOADED_THOUGH_EQUAL] =
		{WARNING, "starts with all that was loaded from",
		 "As that file still exists, this one is loaded as a new file."},
};

void
jsonl_note_doubt(JsonlDoubts *doubts, JsonlDoubt kind, const char *path,
				 const char *other)
{
	if (doubts->kinds[kind].count++ > 0)
		return;
	doubts->kinds[kind].path = path;
	doubts->kinds[kind].other = other;
}

void
jsonl_note_copy(JsonlDoubts *doubts, const char *path, const char *original)
{
	if (!jsonl_is_archive_path(path, original) &&
		!jsonl_is_archive_path(original, path))
		jsonl_note_doubt(doubts, JSONL_TAKEN_AS_COPY, path, original);
}

void
jsonl_report_doubts(const JsonlDoubts *doubts)
{
	for (int kind = 0; kind < JSONL_DOUBT_COUNT; kind++)
	{
		long long others = doubts->kinds[kind].count - 1;

		if (others < 0)
			continue;
		ereport(wordings[kind].level,
				(errmsg("file \"%s\" %s \"%s\"",
						jsonl_printable_name(doubts->kinds[kind].path),
						wordings[kind].relation,
						jsonl_printable_name(doubts->kinds[kind].other)),
				 others == 0 ? errdetail("%s", wordings[kind].outcome) :
							   errdetail_plural(
								   "%s The same goes for %lld other file.",
								   "%s The same goes for %lld other files.",
								   others, wordings[kind].outcome, others)));
	}
}
