/*
 * traits.c
 *	  What a JSON value demands of a column, and the type that follows.
 *
 * Only jsonl_find_unstorable() allocates, in the current context.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "base/encoding.h"
#include "convert/wrapper.h"
#include "infer/doubles.h"
#include "infer/traits.h"
#include "json/isotime.h"
#include "json/numbers.h"
#include "json/strings.h"
#include "json/tokens.h"

/* The limits of numeric, and so of the numbers in jsonb. */
#define MOST_WHOLE_DIGITS 131072
#define MOST_FRACTION_DIGITS 16383

/* Milliseconds from 1970 that a timestamp can hold, in either direction. */
#define FURTHEST_DATE INT64CONST(200000000000000)

/* An ISO time fits even with some of its characters escaped. */
#define LONGEST_TIME 96

JSONL_INLINE const char *
pass_digits(const char *at)
{
	uint64 others;

	while (!(others = jsonl_non_digit_bytes(jsonl_load_word(at) ^
											JSONL_EACH_BYTE('0'))))
		at += 8;
	return at + __builtin_ctzll(others) / 8;
}

static bool
is_oversized(const JsonlDecimal *number)
{
	return (int64) number->whole.length + number->exponent >
			   MOST_WHOLE_DIGITS ||
		   (int64) number->fraction.length - number->exponent >
			   MOST_FRACTION_DIGITS;
}

static pg_noinline JsonlTraits
examine_long_number(JsonlText text, JsonlTraits known)
{
	JsonlDecimal number;
	int64 integer;
	bool is_integer = jsonl_read_plain_integer(text, &integer);

	if (is_integer && (known & JSONL_IS_LONG_INTEGER))
		return JSONL_IS_LONG_INTEGER;
	CHECK_FOR_INTERRUPTS();
	jsonl_split_number(text, &number);
	if (is_oversized(&number))
		return JSONL_IS_OVERSIZED | JSONL_IS_SUSPECT;
	if (jsonl_scale_number(&number, 0, &integer) == JSONL_EXACT &&
		!(number.negative && integer == 0))
		return jsonl_prints_back(text, &number) ? JSONL_IS_INTEGER :
												  JSONL_IS_LONG_INTEGER;

	/* Integers past bigint are identifiers or amounts, not measurements. */
	if (!number.has_exponent && number.fraction.length == 0)
		return JSONL_IS_DECIMAL;
	if ((known & JSONL_IS_DECIMAL) || !jsonl_prints_back(text, &number))
		return JSONL_IS_DECIMAL;
	return JSONL_IS_DOUBLE;
}

JSONL_INLINE JsonlTraits
epoch_unit(const char *number, size_t whole_digits)
{
	if (*number == '1' && whole_digits >= 10 && whole_digits <= 19 &&
		whole_digits % 3 == 1)
		return (JsonlTraits) JSONL_LIKE_EPOCH_S << ((whole_digits - 10) / 3);

	/* Zero often stands for "not yet". */
	return *number == '0' && number[1] != '.' ? 0 : JSONL_LIKE_NO_EPOCH;
}

/* 12.0 is a whole number, but only a double keeps the sign of -0. */
JSONL_INLINE JsonlExamined
examine_number(const char *value, JsonlTraits known)
{
	const char *digits = value + (*value == '-');
	const char *point = pass_digits(digits);
	JsonlExamined found = {point, JSONL_IS_INTEGER};

	if (*point == '.')
	{
		found.end = pass_digits(point + 1);
		if ((known & JSONL_IS_DOUBLE) ||
			point + 1 + strspn(point + 1, "0") < found.end)
			found.traits = JSONL_IS_DOUBLE;
	}
	if (unlikely(memcmp(value, "-0", 2) == 0))
		found.traits = JSONL_IS_DOUBLE;
	if (unlikely((*found.end | 0x20) == 'e') ||
		(found.end - digits - (*point == '.') > DBL_DIG &&
		 !(*point == '.' &&
		   jsonl_surely_prints_back(digits, point, found.end))))
	{
		found.end = jsonl_value_end(found.end);
		found.traits =
			examine_long_number((JsonlText){value, found.end - value}, known);
	}
	if (!(known & JSONL_LIKE_NO_EPOCH))
		found.traits |= epoch_unit(value, point - digits);
	return found;
}

static JsonlTraits
examine_time(JsonlText string)
{
	char unescaped[LONGEST_TIME + JSONL_UNESCAPE_SLACK];
	JsonlText text = {string.start + 1, string.length - 2};
	JsonlIsoTime time;

	if (!jsonl_read_iso_time(text, &time))
	{
		/* Some writers escape the plus sign of an offset. */
		if (string.length > LONGEST_TIME)
			return JSONL_IS_TEXT;
		memset(unescaped, 0, sizeof(unescaped));
		text = (JsonlText){unescaped, jsonl_unescape(unescaped, string, true)};
		if (!jsonl_read_iso_time(text, &time))
			return JSONL_IS_TEXT;
	}
	if (!time.has_time)
		return JSONL_IS_DATE;
	return (time.has_offset ? JSONL_IS_TIMESTAMPTZ : JSONL_IS_TIMESTAMP) |
		   (time.rounded ? JSONL_HAS_FINE_TIME : 0);
}

/* The traits of what a wrapper holds, or 0 if it must stay an object. */
static JsonlTraits
examine_wrapped(JsonlWrapper wrapper, JsonlText inside)
{
	JsonlTraits traits = JSONL_IS_DOUBLE;
	int64 milliseconds;

	if (*inside.start == '"')
		return examine_time(inside) & ~(JsonlTraits) JSONL_IS_TEXT;
	if (wrapper == JSONL_WRAPPED_DATE)
		return jsonl_read_plain_integer(inside, &milliseconds) &&
					   milliseconds > -FURTHEST_DATE &&
					   milliseconds < FURTHEST_DATE ?
				   JSONL_IS_TIMESTAMPTZ :
				   0;
	if (jsonl_kind_of(inside.start) == JSONL_NUMBER)
		traits = examine_long_number(inside, 0);
	if (traits & JSONL_IS_OVERSIZED)
		return 0;
	if (wrapper == JSONL_WRAPPED_DECIMAL)
		return JSONL_IS_DECIMAL;
	return wrapper == JSONL_WRAPPED_DOUBLE && traits == JSONL_IS_INTEGER ?
			   JSONL_IS_DOUBLE :
			   traits;
}

JsonlTraits
jsonl_examine_wrapper(const char *object)
{
	JsonlText json = {object, jsonl_container_end(object) - object};
	JsonlWrapper wrapper = jsonl_unwrap(&json);
	JsonlTraits traits = wrapper ? examine_wrapped(wrapper, json) : 0;

	return traits ? traits | JSONL_HAS_WRAPPER | JSONL_LIKE_NO_EPOCH : 0;
}

/*
 * Pass a container, and suspect a number with too many digits.  Such a run of
 * digits cannot hide between the probes.  The scanner tells of long exponents.
 */
static JsonlExamined
examine_container(const char *opening, JsonlTraits traits)
{
	const size_t step = MOST_FRACTION_DIGITS / 4;
	const char *end = jsonl_container_end(opening);

	for (size_t at = step; at + step < (size_t) (end - opening); at += step)
	{
		if (unlikely(pass_digits(opening + at) >= opening + at + step))
			return (JsonlExamined){end, traits | JSONL_IS_SUSPECT};
	}
	return (JsonlExamined){end, traits};
}

/* Any value, without regard to the elements of an array. */
JSONL_INLINE JsonlExamined
examine_flat(const char *value, JsonlTraits known)
{
	const char *end;
	JsonlTraits wrapped;

	switch (jsonl_kind_of(value))
	{
		case JSONL_STRING:
			end = jsonl_string_end(value);
			if (known & JSONL_IS_TEXT)
				return (JsonlExamined){end, JSONL_IS_TEXT};
			return (JsonlExamined){
				end, examine_time((JsonlText){value, end - value})};
		case JSONL_NUMBER:
			return examine_number(value, known);
		case JSONL_BOOLEAN:
			return (JsonlExamined){value + 4 + (*value == 'f'),
								   JSONL_IS_BOOLEAN};
		case JSONL_NULL:
			return (JsonlExamined){value + 4, JSONL_IS_NULL};
		case JSONL_ARRAY:
			return examine_container(value, JSONL_IS_ARRAY);
		case JSONL_OBJECT:
			wrapped = jsonl_wrapped_traits(value);
			return examine_container(value,
									 wrapped ? wrapped : JSONL_IS_OBJECT);
		default:
			return (JsonlExamined){jsonl_value_end(value), JSONL_IS_DOUBLE};
	}
}

static pg_noinline JsonlExamined
examine_array(const char *opening, JsonlTraits known)
{
	JsonlTraits elements = 0;
	const char *at = jsonl_next_token(opening + 1);

	known = known >> JSONL_ELEMENT_SHIFT | JSONL_LIKE_NO_EPOCH;
	while (*at != ']')
	{
		JsonlExamined element = examine_flat(at, known | elements);

		elements |= element.traits;
		at = jsonl_next_token(element.end);
	}
	return (JsonlExamined){
		at + 1, JSONL_IS_ARRAY |
					(elements & (JSONL_IS_SUSPECT | JSONL_HAS_FINE_TIME |
								 JSONL_HAS_WRAPPER)) |
					(elements & JSONL_ANY_KIND) << JSONL_ELEMENT_SHIFT};
}

JsonlExamined
jsonl_examine_value(const char *value, JsonlTraits known)
{
	if (*value == '[' && !(known >> JSONL_ELEMENT_SHIFT & JSONL_ANY_CONTAINER))
		return examine_array(value, known);
	return examine_flat(value, known);
}

static bool
server_can_hold(JsonlText utf8)
{
	JsonlText converted = utf8;

	if (!jsonl_to_server(&converted))
		return false;
	if (converted.start != utf8.start)
		pfree(unconstify(char *, converted.start));
	return true;
}

static JsonlTraits
examine_escapes(JsonlText string, JsonlTraits bad_character)
{
	JsonlTraits found = 0;
	char *unescaped;
	ptrdiff_t length;

	if (!jsonl_has_escape(string.start, string.length))
		return 0;
	unescaped = palloc(string.length + JSONL_UNESCAPE_SLACK);
	length = jsonl_unescape(unescaped, string, false);
	if (length < 0)
	{
		found = bad_character;
		length = jsonl_unescape(unescaped, string, true);
	}
	if (!server_can_hold((JsonlText){unescaped, length}))
		found = JSONL_HAS_BAD_ESCAPE;
	pfree(unescaped);
	return found;
}

JsonlTraits
jsonl_find_unstorable(JsonlText value, JsonlTraits bad_character)
{
	const char *end = value.start + value.length;
	JsonlTraits found = 0;

	for (const char *at = value.start; at < end;)
	{
		JsonlText token = {at, 1};
		JsonlDecimal number;

		if (jsonl_starts_scalar(*at))
			token.length = jsonl_value_end(at) - at;
		if (*at == '"' && !server_can_hold(token))
			return found | JSONL_HAS_FOREIGN_CHARACTER;
		if (*at == '"')
			found |= examine_escapes(token, bad_character);
		else if (token.length > 1 && jsonl_split_number(token, &number) &&
				 is_oversized(&number))
			found |= JSONL_HAS_OVERSIZED;
		at += token.length;
		CHECK_FOR_INTERRUPTS();
	}
	return found;
}

/* The type that all these scalars share, or InvalidOid. */
static Oid
common_type(JsonlTraits kinds)
{
	static const struct
	{
		JsonlTraits takes;
		Oid type;
	} narrowest_first[] = {
		{JSONL_IS_BOOLEAN, BOOLOID},
		{JSONL_ANY_INTEGER, INT8OID},
		{JSONL_IS_INTEGER | JSONL_IS_DOUBLE, FLOAT8OID},
		{JSONL_ANY_NUMBER, NUMERICOID},
		{JSONL_IS_DATE, DATEOID},
		{JSONL_IS_TIMESTAMP, TIMESTAMPOID},
		{JSONL_IS_TIMESTAMPTZ, TIMESTAMPTZOID},
		{JSONL_ANY_STRING, TEXTOID},
	};

	for (size_t i = 0; kinds != 0 && i < lengthof(narrowest_first); i++)
	{
		if ((kinds & ~narrowest_first[i].takes) == 0)
			return narrowest_first[i].type;
	}
	return InvalidOid;
}

Oid
jsonl_type_for(JsonlTraits traits)
{
	JsonlTraits kinds = traits & JSONL_ANY_KIND;
	bool is_array = kinds == JSONL_IS_ARRAY;
	Oid common = common_type(is_array ? traits >> JSONL_ELEMENT_SHIFT : kinds);

	if (traits & JSONL_HAS_BAD_ESCAPE)
		return JSONOID;
	if (kinds != 0 && !(kinds & JSONL_ANY_CONTAINER) && !OidIsValid(common))
		common = TEXTOID;

	/* Only numbers and times are unwrapped. */
	if (OidIsValid(common) &&
		!(common == TEXTOID && (traits & JSONL_HAS_WRAPPER)))
		return is_array ? get_array_type(common) : common;
	return traits & JSONL_HAS_OVERSIZED ? JSONOID : JSONBOID;
}
