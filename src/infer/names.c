/*
 * names.c
 *	  From keys and file names to names that are pleasant in SQL.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/formatting.h"

#include "base/encoding.h"
#include "base/path_option.h"
#include "infer/names.h"
#include "json/strings.h"

typedef struct TakenName
{
	char name[NAMEDATALEN];
	int last_number; /* given to a similar name */
} TakenName;

static bool
is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

static bool
is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

/* Letters of any script are kept; what is invisible or a symbol is not. */
static bool
is_word_character(const char *at, int length)
{
	static const pg_wchar others[][2] = {
		{0x80, 0xA9},		{0xAB, 0xB4},	  {0xB6, 0xB9},
		{0xBB, 0xBF},		{0xD7, 0xD7},	  {0xF7, 0xF7},
		{0x34F, 0x34F},		{0x61C, 0x61C},	  {0x115F, 0x1160},
		{0x1680, 0x1680},	{0x180B, 0x180F}, {0x2000, 0x2BFF},
		{0x3000, 0x3004},	{0x3008, 0x3020}, {0x3164, 0x3164},
		{0xE000, 0xF8FF},	{0xFE00, 0xFE6F}, {0xFEFF, 0xFF0F},
		{0xFFA0, 0xFFA0},	{0xFFE0, 0xFFFF}, {0x1F000, 0x1FAFF},
		{0xE0000, 0x10FFFF}};
	const char *utf8;
	pg_wchar code;

	if (!IS_HIGHBIT_SET(*at))
		return is_lower(*at) || is_upper(*at) || jsonl_is_digit(*at);
	utf8 = jsonl_to_utf8(pnstrdup(at, length));
	if (jsonl_valid_utf8_prefix(utf8, strlen(utf8)) == 0)
		return false;
	code = utf8_to_unicode((const unsigned char *) utf8);
	for (size_t i = 0; i < lengthof(others); i++)
	{
		if (code >= others[i][0] && code <= others[i][1])
			return false;
	}
	return true;
}

/* As in pageCount, HTTPStatus and utf8Text, but not in TTLs, IPv4 or P2P. */
static bool
starts_camel_word(const char *text, const char *at)
{
	const char *before = at;

	if (at == text || !is_upper(*at))
		return false;
	while (before > text + 1 && jsonl_is_digit(before[-1]))
		before--;
	if (is_lower(before[-1]))
		return true;
	return is_lower(at[1]) && (is_lower(at[2]) || !is_upper(at[-1]));
}

/* SQL_ASCII counts bytes, but holds the UTF-8 of the files. */
static int
name_encoding(void)
{
	return jsonl_server_takes_utf8() ? PG_UTF8 : GetDatabaseEncoding();
}

char *
jsonl_snake_case(const char *text)
{
	const char *at = text + strspn(text, "_");
	bool has_word = false;
	bool after_gap = false;
	StringInfoData out;

	if (!text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")])
		return pstrdup(text);
	initStringInfo(&out);
	appendBinaryStringInfo(&out, text, (int) (at - text));
	while (*at)
	{
		int length = (int) strnlen(at, pg_encoding_mblen(name_encoding(), at));

		if (!is_word_character(at, length))
			after_gap = true;
		else
		{
			if (has_word && (after_gap || starts_camel_word(text, at)))
				appendStringInfoChar(&out, '_');
			appendStringInfoChar(&out, (char) pg_ascii_tolower(*at));
			appendBinaryStringInfo(&out, at + 1, length - 1);
			has_word = true;
			after_gap = false;
		}
		at += length;
	}
	if (GetDatabaseEncoding() == PG_SQL_ASCII)
		return out.data;
	return str_tolower(out.data, out.len, DEFAULT_COLLATION_OID);
}

char *
jsonl_name_with_suffix(const char *name, const char *suffix)
{
	int length =
		pg_encoding_mbcliplen(name_encoding(), name, (int) strlen(name),
							  NAMEDATALEN - 1 - (int) strlen(suffix));

	return psprintf("%s%s", pnstrdup(name, length), suffix);
}

char *
jsonl_clip_name(const char *name)
{
	return jsonl_name_with_suffix(name, "");
}

char *
jsonl_name_from_words(const char *words)
{
	if (!*words)
		return pstrdup("unnamed");
	return jsonl_clip_name(jsonl_is_digit(*words) ? psprintf("_%s", words) :
													words);
}

char *
jsonl_member_path(const char *path, const char *key)
{
	StringInfoData step;
	char *longer;

	initStringInfo(&step);
	jsonl_append_member_step(&step, key);
	longer = psprintf("%s%s", path, step.data);
	pfree(step.data);
	return longer;
}

HTAB *
jsonl_names_create(void)
{
	HASHCTL control = {.keysize = NAMEDATALEN,
					   .entrysize = sizeof(TakenName),
					   .hcxt = CurrentMemoryContext};

	return hash_create("jsonl_fdw names", 64, &control,
					   HASH_ELEM | HASH_STRINGS | HASH_CONTEXT);
}

bool
jsonl_claim_name(HTAB *names, const char *name)
{
	bool found;
	TakenName *taken = hash_search(names, name, HASH_ENTER, &found);

	if (!found)
		taken->last_number = 1;
	return !found;
}

const char *
jsonl_claim_similar_name(HTAB *names, const char *name)
{
	TakenName *taken = hash_search(names, name, HASH_FIND, NULL);
	const char *similar = name;

	while (!jsonl_claim_name(names, similar))
		similar = jsonl_name_with_suffix(
			name, psprintf("_%d", ++taken->last_number));
	return similar;
}
