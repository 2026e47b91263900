/*
 * analyze.c
 *	  Samples a table's rows for ANALYZE, by PostgreSQL's reservoir method.
 *
 * Rows are chosen before they are converted, so most are only scanned.  The
 * sample is in the caller's memory context.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "access/htup_details.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "fdw/estimate.h"
#include "fdw/fdw.h"

#define MOST_WIDE_BYTES ((size_t) 8 * 1024 * 1024)

typedef struct Sampler
{
	ReservoirStateData reservoir;
	int size;
	double seen;
	double to_skip; /* negative if it is yet to be drawn */
	double bad_values;
	List **wide_values; /* by column */
	size_t wide_bytes;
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

static JsonlOptions *
options_of(Relation table)
{
	JsonlOptions *options = jsonl_table_options(RelationGetRelid(table));

	options->user_id = table->rd_rel->relowner;
	return options;
}

/*
 * In an ordinary table, the sample holds only pointers to wide values.  So it
 * does here: the first few are kept, and later ones point to one of those.
 */
static void
share_wide_values(Sampler *sampler, TupleDesc description, Datum *values,
				  const bool *nulls)
{
	for (int i = 0; i < description->natts; i++)
	{
		List **kept = &sampler->wide_values[i];

		if (nulls[i] || TupleDescAttr(description, i)->attlen != -1 ||
			VARSIZE_ANY(DatumGetPointer(values[i])) <= TOAST_TUPLE_THRESHOLD)
			continue;
		if (*kept == NIL || sampler->wide_bytes < MOST_WIDE_BYTES)
		{
			char *pointer = palloc(INDIRECT_POINTER_SIZE);
			varatt_indirect target = {PG_DETOAST_DATUM_COPY(values[i])};

			SET_VARTAG_EXTERNAL(pointer, VARTAG_INDIRECT);
			memcpy(VARDATA_EXTERNAL(pointer), &target, sizeof(target));
			sampler->wide_bytes += VARSIZE(target.pointer);
			*kept = lappend(*kept, pointer);
			values[i] = PointerGetDatum(pointer);
		}
		else
			values[i] = PointerGetDatum(list_nth(
				*kept, (int) (list_length(*kept) *
							  jsonl_random_fraction(&sampler->reservoir))));
	}
}

static JsonlReader *
open_reader(Relation table, Sampler *sampler)
{
	JsonlOptions *options = options_of(table);
	JsonlShape *shape = jsonl_shape_of_table(table, options);
	JsonlReaderSpec spec = {.options = options,
							.shape = shape,
							.needed = jsonl_all_columns(shape),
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
	Sampler sampler = {.size = size,
					   .to_skip = -1,
					   .wide_values =
						   palloc0(description->natts * sizeof(List *))};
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
		share_wide_values(&sampler, description, values, nulls);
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
	JsonlReaderSpec spec = {.options = options_of(table),
							.shape = &jsonl_no_columns};
	JsonlReader *reader = jsonl_reader_create(&spec);

	*pages = jsonl_pages_of(
		jsonl_estimate_input(reader, JSONL_LOOK_ANYWHERE).bytes);
	jsonl_reader_end(reader);
	*sampler = acquire_sample;
	return true;
}
