/*
 * insert.c
 *	  Hands a reader's rows to PostgreSQL's own CopyFrom().
 *
 * CopyFrom() takes only text, and converting twice would be slow.  So it is
 * told that the input has no columns, and that each column that we read has a
 * default.  It then gets an empty line for each row, and evaluates "defaults"
 * that return the reader's Datums.  This works alike on every version.
 *
 * All that we assume about copyfrom_internal.h is in this file, and asserted.
 *
 * A row's values are the reader's, and CopyFrom() has copied them before it
 * asks for the next.
 */
#include "postgres.h"

#include "commands/copy.h"
#include "commands/copyfrom_internal.h"
#include "commands/progress.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
#include "pgstat.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "load/insert.h"
#include "load/reject_table.h"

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

struct JsonlInsert
{
	CopyFromState core;
	MemoryContext context;
	JsonlReader *reader;
	JsonlRejectTable *reject_table; /* or NULL */
	int64 rejected;

	List *files;	   /* of InputFile: those that have given rows */
	int64 files_begun; /* by the input, as of the last row */
	bool has_started;
	bool is_reading; /* in the reader, whose messages say where they arose */

	/* The current row. */
	uint64 line; /* numbered through all the files */
	int size;	 /* as CopyFrom() is to count it */
	Datum *values;
	bool *nulls;
};

/* The default of one column.  ExecEvalExpr() looks only at "evalfunc". */
typedef struct Field
{
	ExprState state;
	JsonlInsert *insert;
	int index;
	ExprState *cast; /* or NULL */
} Field;

/* The data callback has no argument.  A trigger's own COPY nests in this. */
static JsonlInsert *current_insert;

static Datum
evaluate_field(ExprState *state, ExprContext *context, bool *isnull)
{
	Field *field = (Field *) state;
	JsonlInsert *insert = field->insert;

	/*
	 * CopyFrom() limits its buffer by the lengths of the lines.  It has parsed
	 * the empty line by now, and does not look at its bytes again.
	 */
	Assert(insert->core->line_buf.data[0] == '\0');
	insert->core->line_buf.len = insert->size;

	*isnull = insert->nulls[field->index];
	if (likely(!field->cast))
		return insert->values[field->index];
	context->caseValue_datum = insert->values[field->index];
	context->caseValue_isNull = *isnull;
	return ExecEvalExpr(field->cast, context, isnull);
}

static void
turn_columns_into_defaults(JsonlInsert *insert, const JsonlTarget *target)
{
	CopyFromState core = insert->core;
	ListCell *cell;

	foreach(cell, target->columns)
	{
		Field *field = palloc(sizeof(Field));
		const JsonlOrigin *origin =
			target->origins ?
				list_nth(target->origins, foreach_current_index(cell)) :
				&(JsonlOrigin){lfirst_int(cell) - 1};

		*field = (Field){{.evalfunc = evaluate_field},
						 insert,
						 origin->index,
						 ExecInitExpr(origin->cast, NULL)};
		NodeSetTag(&field->state, T_ExprState);

		/* The arrays have room for every column, and these had no default. */
		Assert(core->num_defaults < RelationGetNumberOfAttributes(core->rel));
		core->defmap[core->num_defaults] = lfirst_int(cell) - 1;
		jsonl_copy_default(core, core->num_defaults) = &field->state;
		core->num_defaults++;
	}
	core->attnumlist = NIL;
	core->max_fields = 0;
}

static void
enter_file(JsonlInsert *insert, const char *label)
{
	MemoryContext caller = MemoryContextSwitchTo(insert->context);
	InputFile *file = palloc(sizeof(InputFile));

	*file = (InputFile){insert->line, pstrdup(label)};
	insert->files = lappend(insert->files, file);
	MemoryContextSwitchTo(caller);
	pgstat_progress_update_param(
		PROGRESS_COPY_BYTES_TOTAL,
		(int64) jsonl_plan_stored_bytes(
			jsonl_input_plan(jsonl_reader_input(insert->reader))));
}

static void
note_row(JsonlInsert *insert)
{
	JsonlLocation location = jsonl_reader_location(insert->reader);
	JsonlProgress progress =
		jsonl_input_progress(jsonl_reader_input(insert->reader));
	const InputFile *file;

	if (progress.files_begun != insert->files_begun)
		enter_file(insert, location.label);
	insert->files_begun = progress.files_begun;
	file = llast(insert->files);
	insert->line = file->lines_before + location.line;
	insert->size =
		(int) jsonl_reader_json(insert->reader).length / BUFFER_SCALE;

	/* CopyFrom() adds the empty line's byte, and reports the sum. */
	insert->core->bytes_processed = progress.bytes_done - 1;
}

/*
 * While CopyFrom() stores a whole batch, it still shows the last line read.
 * It goes back to each row's own line for the indexes, and so for constraints.
 */
static bool
may_blame_an_earlier_line(const JsonlInsert *insert)
{
	return jsonl_copy_is_in_foreign_batch(insert->core) ||
		   (!insert->core->line_buf_valid &&
			insert->core->cur_lineno == insert->line &&
			ERRCODE_TO_CATEGORY(geterrcode()) !=
				ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION);
}

/* Stands in for CopyFrom()'s own context, which would quote the empty line. */
static void
describe_position(void *argument)
{
	JsonlInsert *insert = argument;
	uint64 line = insert->core->cur_lineno;

	for (int i = list_length(insert->files) - 1; i >= 0 && !insert->is_reading;
		 i--)
	{
		const InputFile *file = list_nth(insert->files, i);

		if (file->lines_before < line)
		{
			errcontext("COPY %s, %s, line %llu%s", insert->core->cur_relname,
					   file->label,
					   (unsigned long long) (line - file->lines_before),
					   may_blame_an_earlier_line(insert) ? " or earlier" : "");
			return;
		}
	}
	errcontext("COPY %s", insert->core->cur_relname);
}

/* CopyFrom() has pushed its callback by the time that it first reads. */
static void
replace_error_context(JsonlInsert *insert)
{
	ErrorContextCallback *entry = error_context_stack;

	Assert(entry && entry->arg == insert->core);
	entry->callback = describe_position;
	entry->arg = insert;
}

/* The data callback: reads a row, and gives CopyFrom() an empty line. */
static int
supply_line(void *into, int least, int most)
{
	JsonlInsert *insert = current_insert;
	bool found;

	/* CopyFrom() never reads ahead: it has used up the line before. */
	Assert(insert->core->raw_buf_index == insert->core->raw_buf_len);
	Assert(least <= 1 && most >= 1);

	if (!insert->has_started)
		replace_error_context(insert);
	insert->has_started = true;
	insert->is_reading = true;
	found =
		jsonl_reader_next_row(insert->reader, insert->values, insert->nulls);
	if (found)
	{
		note_row(insert);
		*(char *) into = '\n';
	}
	else if (insert->reject_table)
		jsonl_flush_rejects(insert->reject_table);
	insert->is_reading = false;
	insert->core->cur_lineno = insert->line;
	return found ? 1 : 0;
}

void
jsonl_insert_reject(void *argument, const JsonlReject *reject)
{
	JsonlInsert *insert = argument;

	if (insert->reject_table)
		jsonl_keep_reject(insert->reject_table, reject);
	jsonl_report_skipped_rows(++insert->rejected);
}

static CopyFromState
begin_core(const JsonlTarget *target, bool freeze)
{
	/* So that no conversion from the client's encoding is set up. */
	char *encoding = pstrdup(GetDatabaseEncodingName());
	List *options =
		list_make1(makeDefElem("encoding", (Node *) makeString(encoding), -1));
	List *names = NIL;
	ListCell *cell;

	if (freeze)
		options = lappend(options, makeDefElem("freeze", NULL, -1));
	foreach(cell, target->columns)
		names = lappend(names, makeString(pstrdup(NameStr(*attnumAttName(
								   target->table, lfirst_int(cell))))));
	return BeginCopyFrom(target->parse, target->table, (Node *) target->where,
						 NULL, false, supply_line, names, options);
}

JsonlInsert *
jsonl_begin_insert(const JsonlTarget *target, JsonlOptions *options)
{
	int columns = target->reader_width;
	JsonlInsert *insert = palloc0(sizeof(JsonlInsert));

	insert->context = CurrentMemoryContext;
	insert->values = palloc0(columns * sizeof(Datum));
	insert->nulls = palloc0(columns * sizeof(bool));
	if (options->reject_table)
	{
		insert->reject_table = jsonl_open_reject_table(options->reject_table);
		if (options->reject != JSONL_REJECT_LOG)
			options->reject = JSONL_REJECT_SKIP;
	}
	insert->core = begin_core(target, options->freeze);
	Assert(equal(insert->core->attnumlist, target->columns));
	Assert(!insert->core->need_transcoding);
	turn_columns_into_defaults(insert, target);
	return insert;
}

uint64
jsonl_insert_rows(JsonlInsert *insert, JsonlReader *reader)
{
	JsonlInsert *outer = current_insert;
	uint64 rows;

	insert->reader = reader;
	current_insert = insert;
	PG_TRY();
	{
		rows = CopyFrom(insert->core);
	}
	PG_FINALLY();
	{
		current_insert = outer;
	}
	PG_END_TRY();
	EndCopyFrom(insert->core);
	return rows;
}

bool
jsonl_insert_is_reading(const JsonlInsert *insert)
{
	return insert->is_reading;
}
