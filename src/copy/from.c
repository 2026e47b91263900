/*
 * from.c
 *	  COPY FROM: hands the reader's rows to PostgreSQL's own CopyFrom().
 *
 * CopyFrom() takes only text, and converting twice would be slow.  So it is
 * told that the input has no columns, and that each column that we read has a
 * default.  It then gets an empty line for each row, and evaluates "defaults"
 * that return the reader's Datums.  This works alike on every version.
 *
 * Everything is in the COPY's memory context.  A row's values are the
 * reader's, and CopyFrom() has copied them before it asks for the next.
 */
#include "postgres.h"

#include "commands/copy.h"
#include "commands/copyfrom_internal.h"
#include "commands/progress.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "pgstat.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "copy/from.h"
#include "load/reject_table.h"
#include "store/client.h"
#include "row/reader.h"

/*
 * CopyFrom() stores its buffered rows after 64 kB of lines, or 1,000 rows.
 * JSON is much longer than the rows that it makes, so we understate it.
 */
#define BUFFER_SCALE 8

/*
 * CopyFrom() remembers one number for each row that it buffers.  So lines are
 * numbered on through all the files, and these lead back from such a number.
 */
typedef struct InputFile
{
	uint64 lines_before;
	char *label;
} InputFile;

typedef struct Load
{
	CopyFromState core;
	MemoryContext context;
	JsonlReader *reader;
	const JsonlInput *input;		/* the reader's */
	JsonlRejectTable *reject_table; /* or NULL */
	int64 rejected;

	List *files;		 /* of InputFile: those that have given rows */
	uint64 file_number;	 /* of the last of them, among all the input's */
	uint64 bytes_before; /* that file, as stored */
	bool is_reading; /* in the reader, whose messages say where they arose */

	/* The current row. */
	uint64 line; /* numbered through all the files */
	int size;	 /* as CopyFrom() is to count it */
	Datum *values;
	bool *nulls;
} Load;

/* The default of one column. */
typedef struct Field
{
	ExprState state;
	Load *load;
	int index;
} Field;

/* The data callback has no argument.  A trigger's own COPY nests in this. */
static Load *current_load;

static Datum
evaluate_field(ExprState *state, ExprContext *context, bool *isnull)
{
	Field *field = (Field *) state;
	Load *load = field->load;

	/*
	 * CopyFrom() limits its buffer by the lengths of the lines.  It has parsed
	 * the empty line by now, and does not look at its bytes again.
	 */
	load->core->line_buf.len = load->size;

	*isnull = load->nulls[field->index];
	return load->values[field->index];
}

static void
turn_columns_into_defaults(Load *load)
{
	CopyFromState core = load->core;
	ListCell *cell;

	foreach(cell, core->attnumlist)
	{
		Field *field = palloc(sizeof(Field));

		*field =
			(Field){{.evalfunc = evaluate_field}, load, lfirst_int(cell) - 1};
		NodeSetTag(&field->state, T_ExprState);
		core->defmap[core->num_defaults] = field->index;
		jsonl_copy_default(core, core->num_defaults) = &field->state;
		core->num_defaults++;
	}
	core->attnumlist = NIL;
	core->max_fields = 0;
}

static void
enter_file(Load *load, const char *label)
{
	const JsonlWork *work = load->input->work;
	MemoryContext caller = MemoryContextSwitchTo(load->context);
	InputFile *file = palloc(sizeof(InputFile));

	*file = (InputFile){load->line, pstrdup(label)};
	load->files = lappend(load->files, file);
	MemoryContextSwitchTo(caller);

	for (; load->file_number < load->input->unit.file; load->file_number++)
		load->bytes_before += work->files[load->file_number].identity.size;
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_TOTAL,
								 (int64) work->stored_bytes);
}

static void
note_row(Load *load)
{
	JsonlLocation location = jsonl_reader_location(load->reader);
	const InputFile *file;

	if (!load->files || load->file_number != load->input->unit.file)
		enter_file(load, location.label);
	file = llast(load->files);
	load->line = file->lines_before + location.line;
	load->size = (int) jsonl_reader_json(load->reader).length / BUFFER_SCALE;

	/* CopyFrom() adds the empty line's byte, and reports the sum. */
	load->core->bytes_processed =
		load->bytes_before + load->input->source->position - 1;
}

/*
 * While CopyFrom() stores a whole batch, it still shows the last line read.
 * It goes back to each row's own line for the indexes, and so for constraints.
 */
static bool
may_blame_an_earlier_line(const Load *load)
{
	return jsonl_copy_is_in_foreign_batch(load->core) ||
		   (!load->core->line_buf_valid &&
			load->core->cur_lineno == load->line &&
			ERRCODE_TO_CATEGORY(geterrcode()) !=
				ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION);
}

/* Damage usually stops the decoder, but may come out as a bad line first. */
static bool
may_be_damaged_by_psql(const Load *load)
{
	if (!load->input->client ||
		!jsonl_client_is_compressed(load->input->client))
		return false;
	return geterrcode() == ERRCODE_INVALID_BINARY_REPRESENTATION ||
		   (ERRCODE_TO_CATEGORY(geterrcode()) == ERRCODE_DATA_EXCEPTION &&
			strcmp(application_name, "psql") == 0);
}

/* Stands in for CopyFrom()'s own context, which would quote the empty line. */
static void
describe_position(void *argument)
{
	Load *load = argument;
	uint64 line = load->core->cur_lineno;

	for (int i = list_length(load->files) - 1; i >= 0 && !load->is_reading;
		 i--)
	{
		const InputFile *file = list_nth(load->files, i);

		if (file->lines_before < line)
		{
			errcontext("COPY %s, %s, line %llu%s", load->core->cur_relname,
					   file->label,
					   (unsigned long long) (line - file->lines_before),
					   may_blame_an_earlier_line(load) ? " or earlier" : "");
			return;
		}
	}
	errcontext("COPY %s", load->core->cur_relname);
	if (may_be_damaged_by_psql(load))
		errhint(
			"psql's \\copy damages compressed files. Use \\copy ... FROM PROGRAM 'zcat FILE', or zstdcat for zstd.");
}

static void
replace_error_context(Load *load)
{
	for (ErrorContextCallback *entry = error_context_stack; entry;
		 entry = entry->previous)
	{
		if (entry->arg == load->core)
			*entry = (ErrorContextCallback){entry->previous, describe_position,
											load};
	}
}

/* The data callback: reads a row, and gives CopyFrom() an empty line. */
static int
supply_line(void *into, int least, int most)
{
	Load *load = current_load;
	bool found;

	if (load->line == 0)
		replace_error_context(load);
	load->is_reading = true;
	found = jsonl_reader_next_row(load->reader, load->values, load->nulls);
	if (found)
	{
		note_row(load);
		*(char *) into = '\n';
	}
	else if (load->reject_table)
		jsonl_flush_rejects(load->reject_table);
	load->is_reading = false;
	load->core->cur_lineno = load->line;
	return found ? 1 : 0;
}

static void
note_reject(void *argument, const JsonlReject *reject)
{
	Load *load = argument;

	if (load->reject_table)
		jsonl_keep_reject(load->reject_table, reject);
	jsonl_report_skipped_rows(++load->rejected);
}

static CopyFromState
begin_core(const JsonlCopy *copy)
{
	/* So that no conversion from the client's encoding is set up. */
	char *encoding = pstrdup(GetDatabaseEncodingName());
	List *options =
		list_make1(makeDefElem("encoding", (Node *) makeString(encoding), -1));

	if (copy->options.freeze)
		options = lappend(options, makeDefElem("freeze", NULL, -1));
	return BeginCopyFrom(copy->parse, copy->table, (Node *) copy->where, NULL,
						 false, supply_line, copy->statement->attlist,
						 options);
}

static void
open_input(Load *load, JsonlCopy *copy)
{
	JsonlReaderSpec spec = {.options = &copy->options,
							.table = copy->columns ? copy->table : NULL,
							.copy_columns = copy->columns,
							.may_show_text = true,
							.on_reject = note_reject,
							.argument = load};
	ListCell *cell;

	foreach(cell, copy->columns)
		spec.needed = bms_add_member(spec.needed, lfirst_int(cell));
	if (!copy->statement->filename)
		spec.client = jsonl_open_client();
	else if (copy->statement->is_program)
		copy->options.program = copy->statement->filename;
	else
		copy->options.filename = copy->statement->filename;
	load->reader = jsonl_reader_create(&spec);
	load->input = jsonl_reader_input(load->reader);
}

static uint64
insert_rows(Load *load)
{
	Load *outer = current_load;
	uint64 rows;

	current_load = load;
	PG_TRY();
	{
		rows = CopyFrom(load->core);
	}
	PG_FINALLY();
	{
		current_load = outer;
	}
	PG_END_TRY();
	return rows;
}

uint64
jsonl_copy_from(JsonlCopy *copy)
{
	int columns = RelationGetNumberOfAttributes(copy->table);
	Load load = {.context = CurrentMemoryContext,
				 .values = palloc0(columns * sizeof(Datum)),
				 .nulls = palloc0(columns * sizeof(bool))};
	uint64 rows;

	if (copy->options.reject_table)
	{
		load.reject_table =
			jsonl_open_reject_table(copy->options.reject_table);
		if (copy->options.reject != JSONL_REJECT_LOG)
			copy->options.reject = JSONL_REJECT_SKIP;
	}
	load.core = begin_core(copy);
	turn_columns_into_defaults(&load);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE,
								 jsonl_copy_progress_type(copy));
	open_input(&load, copy);

	rows = insert_rows(&load);
	jsonl_reader_end(load.reader);
	EndCopyFrom(load.core);
	return rows;
}
