/*
 * analyze.c
 *	  Samples a table's rows for ANALYZE, by PostgreSQL's reservoir method.
 *
 * Rows are chosen before they are converted, so most are only scanned.  The
 * sample is in the caller's memory context.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "fdw/estimate.h"
#include "fdw/fdw.h"

typedef struct Sampler
{
	ReservoirStateData reservoir;
	int size;
	double seen;
	double to_skip; /* negative if it is yet to be drawn */
	double bad_values;
} Sampler;

static int
choose_rows(void *argument, uint16 *rows, int count)
{
	Sampler *sampler = argument;
	int kept = 0;

	jsonl_analyze_delay_point();
	for (int i = 0; i < count; i++)
	{
		if (sampler->seen >= sampler->size && sampler->to_skip < 0)
			sampler->to_skip = reservoir_get_next_S(
				&sampler->reservoir, sampler->seen, sampler->size);
		if (sampler->to_skip <= 0)
			rows[kept++] = rows[i];
		sampler->to_skip = Max(sampler->to_skip - 1, -1);
		sampler->seen++;
	}
	return kept;
}

static void
count_bad_value(void *argument, const JsonlReject *reject)
{
	((Sampler *) argument)->bad_values += reject->column != NULL;
}

static JsonlReader *
open_reader(Relation table, Sampler *sampler)
{
	JsonlOptions *options = jsonl_table_options(RelationGetRelid(table));
	JsonlReaderSpec spec = {.options = options,
							.table = table,
							.needed = bms_make_singleton(0),
							.choose_rows = choose_rows,
							.on_reject = count_bad_value,
							.argument = sampler};

	/* ANALYZE runs as the table's owner, whoever has asked for it. */
	spec.may_show_text =
		has_privs_of_role(GetOuterUserId(), table->rd_rel->relowner);
	return jsonl_reader_create(&spec);
}

static int
acquire_sample(Relation table, int level, HeapTuple *rows, int size,
			   double *live_rows, double *dead_rows)
{
	TupleDesc description = RelationGetDescr(table);
	Datum *values = palloc0(description->natts * sizeof(Datum));
	bool *nulls = palloc(description->natts * sizeof(bool));
	Sampler sampler = {.size = size, .to_skip = -1};
	JsonlReader *reader = open_reader(table, &sampler);
	int count = 0;

	memset(nulls, true, description->natts * sizeof(bool));
	reservoir_init_selection_state(&sampler.reservoir, size);
	while (jsonl_reader_next_row(reader, values, nulls))
	{
		int place = count;

		if (count < size)
			count++;
		else
		{
			place = (int) (size * jsonl_random_fraction(&sampler.reservoir));
			heap_freetuple(rows[place]);
		}
		rows[place] = heap_form_tuple(description, values, nulls);
	}
	jsonl_reader_end(reader);

	*live_rows = sampler.seen - sampler.bad_values;
	*dead_rows = 0;
	ereport(level,
			(errmsg("\"%s\": input contains %.0f rows; %d rows in sample",
					RelationGetRelationName(table), *live_rows, count)));
	return count;
}

bool
jsonl_analyze_table(Relation table, AcquireSampleRowsFunc *sampler,
					BlockNumber *pages)
{
	JsonlOptions *options = jsonl_table_options(RelationGetRelid(table));

	*pages = jsonl_pages_of(jsonl_estimate_input(options, NULL, true).bytes);
	*sampler = acquire_sample;
	return true;
}
