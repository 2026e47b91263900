/*
 * peek.c
 *	  A column's values, or a member's, before the rest of their rows.
 *
 * All is in the context of the reader.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"

#include "row/narrow.h"
#include "row/peek.h"

void
jsonl_prepare_peek(JsonlColumns *columns, JsonlPeek *peek)
{
	JsonlColumn *column = &columns->all[peek->column];
	const List *keys = peek->member.keys;
	List *seen = NIL;

	Assert(column->use == JSONL_WANTED);
	if (keys == NIL)
		return;
	for (int i = list_length(keys) - 1; i >= 0; i--)
		seen = list_make1(makeDefElem(list_nth(keys, i), (Node *) seen, -1));
	peek->narrowing = jsonl_narrow_column(columns, column, (Node *) seen);
	peek->vector = jsonl_make_vector();
}

static int
drop_pending(const JsonlColumn *column, uint16 *rows, int count)
{
	int kept = 0;

	if (!column->has_pending)
		return count;
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += column->states[rows[i]] != JSONL_VALUE_PENDING;
	}
	return kept;
}

int
jsonl_peek(JsonlColumns *columns, JsonlPeek *peek, const uint16 *rows,
		   int count, uint16 *known, int known_count)
{
	JsonlColumn *column = &columns->all[peek->column];
	JsonlVector unbuilt = column->vector;
	uint16 others[JSONL_BATCH_LINES];
	int other_count;
	int kept = 0;

	if (peek->member.keys == NIL)
	{
		jsonl_fill_vector(columns, column, rows, count, true);
		peek->vector = column->vector;
		return drop_pending(column, known, known_count);
	}
	unbuilt.narrowing = peek->narrowing;
	if (!jsonl_leave_unbuilt(columns, column, peek->narrowing, known,
							 known_count))
		return 0;
	known_count = drop_pending(column, known, known_count);
	other_count = jsonl_read_member(&peek->member, unbuilt,
									&(JsonlBatch){known_count, known},
									peek->vector, others);
	if (other_count == 0)
		return known_count;
	for (int i = 0, other = 0; i < known_count; i++)
	{
		if (other < other_count && others[other] == known[i])
			other++;
		else
			known[kept++] = known[i];
	}
	return kept;
}
