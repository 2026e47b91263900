/*
 * text_body.h
 *	  Unescaping, counting and searching, a vector at a time.  Part of
 *variant_body.h.
 */

/* The bits of the first "count" lanes. */
PRIMITIVE uint32_t
first_lanes(size_t count)
{
	return count >= VECTOR_SIZE ? ALL_LANES : (UINT32_C(1) << count) - 1;
}

static TARGET ptrdiff_t
unescape(char *into, const char *body, size_t length, bool replace)
{
	const char *end = body + length;
	char *out = into;

	while (body < end)
	{
		Vector bytes = vector_load(body);
		uint32_t backslashes =
			vector_bits(vector_equal(bytes, vector_of('\\'))) &
			first_lanes(end - body);
		int plain = backslashes ? __builtin_ctz(backslashes) : VECTOR_SIZE;

		vector_store(out, bytes);
		body += plain;
		out += plain;
		if (backslashes == 0)
			continue;
		do
		{
			uint32_t code;

			body += jsonl_read_escape(body, &code);
			if (JSONL_UNLIKELY(jsonl_is_bad_character(code)))
			{
				if (!replace)
					return -1;
				code = JSONL_REPLACEMENT_CHARACTER;
			}
			out += jsonl_write_utf8(out, code);
		} while (*body == '\\');
	}
	return out - into - (body - end);
}

/* Count the bytes whose bits under "mask" are "wanted". */
PRIMITIVE size_t
count_bytes(const char *text, size_t length, uint8_t mask, uint8_t wanted)
{
	size_t count = 0;

	for (size_t at = 0; at < length; at += VECTOR_SIZE)
	{
		Vector bytes = vector_and(vector_load(text + at), vector_of(mask));

		count += __builtin_popcount(
			vector_bits(vector_equal(bytes, vector_of(wanted))) &
			first_lanes(length - at));
	}
	return count;
}

static TARGET size_t
count_characters(const char *utf8, size_t length)
{
	return length - count_bytes(utf8, length, 0xC0, 0x80);
}

static TARGET size_t
count_line_ends(const char *text, size_t length)
{
	return count_bytes(text, length, 0xFF, '\n');
}

/* Compare in full only where the part's first and last bytes both fit. */
static TARGET bool
contains(JsonlText text, JsonlText part)
{
	size_t places = text.length - part.length + 1;
	Vector first;
	Vector last;

	if (part.length == 0 || part.length > text.length)
		return part.length == 0;
	first = vector_of(part.start[0]);
	last = vector_of(part.start[part.length - 1]);
	for (size_t at = 0; at < places; at += VECTOR_SIZE)
	{
		const char *here = text.start + at;
		uint32_t fits = vector_bits(vector_and(
			vector_equal(vector_load(here), first),
			vector_equal(vector_load(here + part.length - 1), last)));

		for (; JSONL_UNLIKELY(fits != 0); fits &= fits - 1)
		{
			size_t lane = __builtin_ctz(fits);

			if (at + lane < places &&
				memcmp(here + lane, part.start, part.length) == 0)
				return true;
		}
	}
	return false;
}
