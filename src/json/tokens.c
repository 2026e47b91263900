/*
 * tokens.c
 *	  Walks through JSON that the scanner has accepted.
 */
#include "json/tokens.h"

/* From an opening bracket to just past its partner. */
const char *
jsonl_container_end(const char *opening)
{
	const char *at = opening + 1;

	JSONL_ASSERT(jsonl_is_opening(*opening));
	for (int depth = 1; depth > 0;)
	{
		JsonlLanes bytes = jsonl_load_lanes(at);
		size_t plain =
			jsonl_first_lane((bytes == '"') | ((bytes | 0x20) == '{') |
							 ((bytes | 0x20) == '}'));

		at += plain;
		if (plain == sizeof(JsonlLanes))
			continue;
		if (*at == '"')
			at = jsonl_string_end(at);
		else
			depth += jsonl_is_opening(*at++) ? 1 : -1;
	}
	return at;
}
