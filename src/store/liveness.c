/*
 * liveness.c
 *	  Words the errors for files that change, or that stop short.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "base/hints.h"
#include "store/liveness.h"

JsonlLiveness *
jsonl_liveness(const JsonlOptions *options)
{
	JsonlLiveness *liveness = palloc(sizeof(JsonlLiveness));

	*liveness = (JsonlLiveness){options};
	return liveness;
}

/* NULL where it is no way out. */
static const char *
spell_live(const JsonlOptions *options)
{
	if (options->live || options->program ||
		!jsonl_option_fits("live", options->place))
		return NULL;
	return jsonl_spell_option(options, "live", "true");
}

const char *
jsonl_advise_on_open_end(const JsonlOptions *options)
{
	const char *live = spell_live(options);

	return live ?
			   psprintf("If the file is still being written, set %s.", live) :
			   NULL;
}

int
jsonl_hint_at_change(const JsonlLiveness *liveness)
{
	const char *live = liveness ? spell_live(liveness->options) : NULL;

	if (!live)
		return errhint("Run the statement again.");
	return errhint(
		"Run the statement again. If these are logs that get rotated, set %s.",
		live);
}

void
jsonl_raise_changed(const JsonlLiveness *liveness, const char *label,
					const char *how)
{
	ereport(ERROR, (errcode(liveness && liveness->options->live ?
								ERRCODE_T_R_SERIALIZATION_FAILURE :
								ERRCODE_IO_ERROR),
					errmsg("%s was %s during the scan", label, how),
					jsonl_hint_at_change(liveness)));
}
