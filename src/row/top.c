/*
 * top.c
 *	  Drops the rows that cannot be among the first of ORDER BY ... LIMIT.
 *
 * A row counts towards the limit only once it is sure to be handed out.
 */
#include "postgres.h"

#include "row/columns.h"
#include "row/top.h"

static void
enter_rank(JsonlTopN *top, int64 rank)
{
	int64 *ranks = top->ranks;
	int at = 0;

	if (top->count < top->limit)
	{
		for (at = top->count++; at > 0 && ranks[(at - 1) / 2] < rank;
			 at = (at - 1) / 2)
			ranks[at] = ranks[(at - 1) / 2];
	}
	else if (rank >= ranks[0])
		return;
	else
	{
		for (int child = 1; child < top->count; at = child, child = 2 * at + 1)
		{
			child += child + 1 < top->count && ranks[child + 1] > ranks[child];
			if (ranks[child] <= rank)
				break;
			ranks[at] = ranks[child];
		}
	}
	ranks[at] = rank;
}

/* From the last, since logs are in order of time and the latest are wanted. */
void
jsonl_top_enter(JsonlTopN *top, const JsonlColumns *columns,
				const uint16 *rows, int count)
{
	JsonlVector vector = columns->all[top->column].vector;

	while (count-- > 0)
	{
		int row = rows[count];

		if (!top->is_entered[row])
			enter_rank(top, jsonl_top_rank(top, vector.values[row],
										   vector.nulls[row]));
		top->is_entered[row] = true;
	}
}

/*
 * Under log and skip every value has been checked by now, and under raise a
 * bad one ends the scan.  So only a pending value leaves a row in doubt.
 */
int
jsonl_top_filter(JsonlTopN *top, JsonlColumns *columns, uint16 *rows,
				 int count)
{
	JsonlColumn *column = &columns->all[top->column];
	bool is_in_doubt = false;
	int kept = 0;
	ListCell *cell;

	memset(top->is_entered, false, sizeof(top->is_entered));
	jsonl_fill_vector(columns, column, rows, count, true);
	foreach(cell, columns->used)
		is_in_doubt |= ((JsonlColumn *) lfirst(cell))->has_pending;
	if (!is_in_doubt)
		jsonl_top_enter(top, columns, rows, count);
	for (int i = 0; i < count; i++)
	{
		int row = rows[i];

		rows[kept] = (uint16) row;
		kept += column->states[row] == JSONL_VALUE_PENDING ||
				jsonl_top_admits(top, column->vector.values[row],
								 column->vector.nulls[row]);
	}
	return kept;
}
