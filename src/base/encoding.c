/*
 * encoding.c
 *	  Between the UTF-8 of files and the server's encoding.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "base/address.h"
#include "base/encoding.h"

/* Converting a piece at a time bounds the room that it may need. */
#define PIECE_SIZE 1024

bool
jsonl_server_takes_utf8(void)
{
	return GetDatabaseEncoding() == PG_UTF8 ||
		   GetDatabaseEncoding() == PG_SQL_ASCII;
}

const char *
jsonl_to_utf8(const char *string)
{
	if (jsonl_server_takes_utf8())
		return string;
	return pg_server_to_any(string, (int) strlen(string), PG_UTF8);
}

/* Append as much as can be converted, and return how many bytes that was. */
static size_t
append_converted(StringInfo out, const char *utf8, size_t length)
{
	static Oid conversion = InvalidOid;
	size_t done = 0;

	if (jsonl_server_takes_utf8())
	{
		appendBinaryStringInfo(out, utf8, (int) length);
		return length;
	}
	if (!OidIsValid(conversion))
		conversion = FindDefaultConversionProc(PG_UTF8, GetDatabaseEncoding());
	if (!OidIsValid(conversion))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FUNCTION),
						errmsg("cannot convert from UTF8 to encoding \"%s\"",
							   GetDatabaseEncodingName())));
	while (done < length)
	{
		unsigned char piece[PIECE_SIZE * MAX_CONVERSION_GROWTH + 1];
		int taken = pg_do_encoding_conversion_buf(
			conversion, PG_UTF8, GetDatabaseEncoding(),
			(unsigned char *) utf8 + done,
			(int) Min(length - done, PIECE_SIZE), piece, sizeof(piece), true);

		if (taken == 0)
			break;
		appendStringInfoString(out, (char *) piece);
		done += taken;
		CHECK_FOR_INTERRUPTS();
	}
	return done;
}

bool
jsonl_to_server(JsonlText *text)
{
	StringInfoData out;
	char seen = 0;

	if (jsonl_server_takes_utf8())
		return true;
	for (size_t i = 0; i < text->length; i++)
		seen = (char) (seen | text->start[i]);
	if (!IS_HIGHBIT_SET(seen))
		return true;
	initStringInfo(&out);
	if (append_converted(&out, text->start, text->length) < text->length)
		return false;
	*text = (JsonlText){out.data, out.len};
	return true;
}

/*
 * The end of up to a piece of valid UTF-8.  pg_encoding_verifymbstr() would
 * look at all the text before it went back to find a bad byte.
 */
static const char *
valid_piece_end(const char *at, const char *end)
{
	const char *limit = at + Min(end - at, PIECE_SIZE);

	while (at < limit)
	{
		int length =
			*at != '\0' && !IS_HIGHBIT_SET(*at) ?
				1 :
				pg_encoding_verifymbchar(
					PG_UTF8, at, (int) Min(end - at, MAX_MULTIBYTE_CHAR_LEN));

		if (length < 0)
			break;
		at += length;
	}
	return at;
}

char *
jsonl_printable(JsonlText bytes)
{
	const char *at = bytes.start;
	const char *end = at + bytes.length;
	const char *valid_end = at;
	StringInfoData out;

	initStringInfo(&out);
	while (at < end)
	{
		char escape[] = "\\xNN";
		size_t taken;

		CHECK_FOR_INTERRUPTS();
		if (at >= valid_end)
			valid_end = valid_piece_end(at, end);
		taken = append_converted(&out, at, valid_end - at);
		if (taken == 0)
		{
			taken = 1;
			hex_encode(at, taken, escape + strlen("\\x"));
			appendStringInfoString(&out, escape);
		}
		at += taken;
	}
	return out.data;
}

const char *
jsonl_printable_name(const char *name)
{
	JsonlText bytes = {name, strlen(name)};
	bool is_server_text = jsonl_server_takes_utf8() ||
						  jsonl_scheme_of(name) == JSONL_SCHEME_LOCAL;

	if (is_server_text && pg_verifymbstr(name, (int) bytes.length, true))
		return name;
	return jsonl_printable(bytes);
}

const char *
jsonl_path_for_store(const char *path, const char *base)
{
	return jsonl_scheme_of(base) == JSONL_SCHEME_LOCAL ? path :
														 jsonl_to_utf8(path);
}
