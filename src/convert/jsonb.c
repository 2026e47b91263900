/*
 * jsonb.c
 *	  Writes jsonb's stored form (see utils/jsonb.h) from checked text.
 *
 * An object's header needs its members counted and sorted, so the tokens are
 * first listed on a tape.  The tape and the stack of members are the
 * converter's, and are used again; the result is in the arena.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"

#include "base/encoding.h"
#include "json/tokens.h"
#include "convert/shortcuts.h"

/* The most that a token adds to its text: an entry, padding and headers. */
#define ROOM_PER_TOKEN 20

#define MOST_TOKENS (JENTRY_OFFLENMASK / sizeof(JEntry))

/*
 * jsonb_in() keeps a container's items in one allocation, which it doubles.
 * The stored form can hold more, but a dump of that would not restore.
 */
#define MOST_ITEMS(type) pg_prevpower2_32(MaxAllocSize / sizeof(type))

#define FEW_MEMBERS 24
#define TOKENS_PER_CHECK 65536
#define NO_TOKEN UINT32_MAX
#define FAILED UINT32_MAX

typedef struct Token
{
	uint32 start;
	uint32 length : 31; /* of a scalar's text, or a container's item count */
	uint32 is_omitted : 1;
	uint32 next; /* the token after all that this one holds */
} Token;

typedef struct Member
{
	const char *key;
	uint32 key_length;
	uint32 value;
} Member;

typedef struct Builder
{
	JsonlConversion *conversion;
	JsonlConverter *converter;
	JsonlAllocator allocator;
	bool is_utf8;
	const char *text;
	Token *tokens;
	uint32 token_count;
	size_t member_count; /* on the stack */
	char *out;
	size_t length;
} Builder;

/* An array or an object being written. */
typedef struct Container
{
	JEntry *entries;
	size_t data_start;
	uint32 count;
} Container;

static JEntry write_value(Builder *builder, uint32 index);

static bool
refuse_size(Builder *builder)
{
	return jsonl_set_problem(&builder->conversion->problem,
							 ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
							 "too large for type jsonb", "Use type json.");
}

static JEntry
fail_for_size(Builder *builder)
{
	refuse_size(builder);
	return FAILED;
}

/* While a container is open, its "next" links to the one around it. */
static bool
list_tokens(Builder *builder)
{
	JsonlBuffer *tape = &builder->converter->items;
	const char *at = builder->text;
	uint32 count = 0;
	uint32 open = NO_TOKEN;

	do
	{
		const char *start = jsonl_next_token(at);
		Token *tokens;

		if (unlikely((count + 1) * sizeof(Token) > tape->capacity))
			jsonl_buffer_reserve(tape, &builder->allocator,
								 (count + 64) * sizeof(Token));
		tokens = (Token *) tape->bytes;
		at = start + 1;
		if (jsonl_is_closing(*start))
		{
			uint32 outer = tokens[open].next;

			tokens[open].next = count;
			open = outer;
			continue;
		}
		if (open != NO_TOKEN)
			tokens[open].length++;
		tokens[count] =
			(Token){.start = (uint32) (start - builder->text), .next = open};
		if (jsonl_is_opening(*start))
			open = count;
		else
		{
			at = jsonl_value_end(start);
			tokens[count].length = (uint32) (at - start);
			tokens[count].next = count + 1;
		}
		if (unlikely(++count % TOKENS_PER_CHECK == 0))
		{
			CHECK_FOR_INTERRUPTS();
			if (count > MOST_TOKENS)
				return refuse_size(builder);
		}
	} while (open != NO_TOKEN);

	builder->tokens = (Token *) tape->bytes;
	builder->token_count = count;
	return true;
}

static int
compare_starts(const void *start, const void *token)
{
	uint32 wanted = *(const uint32 *) start;
	uint32 found = ((const Token *) token)->start;

	return (wanted > found) - (wanted < found);
}

static void
omit_value(Builder *builder, const char *value)
{
	uint32 start = (uint32) (value - builder->text);
	Token *token = bsearch(&start, builder->tokens, builder->token_count,
						   sizeof(Token), compare_starts);

	if (token)
		token->is_omitted = true;
}

static inline JsonlText
text_of(const Builder *builder, uint32 index)
{
	const Token *token = &builder->tokens[index];

	return (JsonlText){builder->text + token->start, token->length};
}

static inline void
append(Builder *builder, const void *bytes, size_t length)
{
	memcpy(builder->out + builder->length, bytes, length);
	builder->length += length;
}

static inline void
align(Builder *builder)
{
	memset(builder->out + builder->length, 0, sizeof(uint32));
	builder->length = INTALIGN(builder->length);
}

static inline Container
open_container(Builder *builder, uint32 header, uint32 entry_count)
{
	Container container = {0};

	align(builder);
	append(builder, &header, sizeof(header));
	container.entries = (JEntry *) (builder->out + builder->length);
	builder->length += entry_count * sizeof(JEntry);
	container.data_start = builder->length;
	return container;
}

/* Enter what has been written since "start". */
static inline void
add_entry(const Builder *builder, Container *container, JEntry type,
		  size_t start)
{
	if (container->count % JB_OFFSET_STRIDE == 0)
	{
		type |= JENTRY_HAS_OFF;
		start = container->data_start;
	}
	container->entries[container->count++] =
		type | (JEntry) (builder->length - start);
}

static inline bool
add_value(Builder *builder, Container *container, uint32 index)
{
	size_t start = builder->length;
	JEntry type = write_value(builder, index);

	add_entry(builder, container, type, start);
	if (unlikely(index % TOKENS_PER_CHECK == 0))
		CHECK_FOR_INTERRUPTS();
	return type != FAILED;
}

static JEntry
write_array(Builder *builder, uint32 first, uint32 count, uint32 flags)
{
	Container array;

	if (unlikely(count > MOST_ITEMS(JsonbValue)))
		return fail_for_size(builder);
	array = open_container(builder, count | flags, count);
	for (uint32 index = first; array.count < count;
		 index = builder->tokens[index].next)
	{
		if (!add_value(builder, &array, index))
			return FAILED;
	}
	return JENTRY_ISCONTAINER;
}

static inline int
compare_keys(const Member *left, const Member *right)
{
	if (left->key_length != right->key_length)
		return left->key_length < right->key_length ? -1 : 1;
	if (left->key_length > 0 && *left->key != *right->key)
		return (unsigned char) *left->key - (unsigned char) *right->key;
	return memcmp(left->key, right->key, left->key_length);
}

static int
compare_members(const void *left, const void *right)
{
	int order = compare_keys(left, right);

	CHECK_FOR_INTERRUPTS();
	return order ? order :
				   (int) ((const Member *) left)->value -
					   (int) ((const Member *) right)->value;
}

/* Keep the last of each key, unless it is omitted; returns how many. */
static uint32
sort_members(const Builder *builder, Member *members, uint32 count)
{
	uint32 kept = 0;

	if (count > FEW_MEMBERS)
		qsort(members, count, sizeof(Member), compare_members);
	for (uint32 i = 1; i < count && count <= FEW_MEMBERS; i++)
	{
		Member moving = members[i];
		uint32 place = i;

		for (; place > 0 && compare_keys(&members[place - 1], &moving) > 0;
			 place--)
			members[place] = members[place - 1];
		members[place] = moving;
	}
	for (uint32 i = 0; i < count; i++)
	{
		if ((i + 1 == count || compare_keys(&members[i], &members[i + 1])) &&
			!builder->tokens[members[i].value].is_omitted)
			members[kept++] = members[i];
	}
	return kept;
}

static bool
list_members(Builder *builder, uint32 first, uint32 count, Member *members)
{
	for (uint32 i = 0, index = first; i < count;
		 i++, index = builder->tokens[index + 1].next)
	{
		JsonlText quoted = text_of(builder, index);
		JsonlText key = {quoted.start + 1, quoted.length - 2};

		if ((!builder->is_utf8 || jsonl_has_escape(key.start, key.length)) &&
			!jsonl_server_text(builder->conversion, quoted, &key))
			return false;
		members[i] = (Member){key.start, (uint32) key.length, index + 1};
	}
	return true;
}

/* The stack may move while a value is written, so find members by number. */
static inline Member *
member_at(const Builder *builder, size_t number)
{
	return (Member *) builder->converter->extras.bytes + number;
}

static JEntry
write_object(Builder *builder, uint32 first, uint32 count)
{
	size_t base = builder->member_count;
	Container object;

	builder->member_count += count;
	jsonl_buffer_reserve(&builder->converter->extras, &builder->allocator,
						 builder->member_count * sizeof(Member));
	if (!list_members(builder, first, count, member_at(builder, base)))
		return FAILED;
	count = sort_members(builder, member_at(builder, base), count);
	if (unlikely(count > MOST_ITEMS(JsonbPair)))
		return fail_for_size(builder);

	object = open_container(builder, count | JB_FOBJECT, 2 * count);
	for (uint32 i = 0; i < count; i++)
	{
		const Member *member = member_at(builder, base + i);

		append(builder, member->key, member->key_length);
		add_entry(builder, &object, JENTRY_ISSTRING,
				  builder->length - member->key_length);
	}
	for (uint32 i = 0; i < count; i++)
	{
		if (!add_value(builder, &object, member_at(builder, base + i)->value))
			return FAILED;
	}
	builder->member_count = base;
	return JENTRY_ISCONTAINER;
}

static JEntry
write_string(Builder *builder, JsonlText json)
{
	ptrdiff_t length = -1;
	JsonlText text;

	if (builder->is_utf8 && *json.start == '"')
		length = jsonl_unescape(builder->out + builder->length, json,
								builder->conversion->replace_bad_characters);
	if (likely(length >= 0))
		builder->length += length;
	else if (jsonl_server_text(builder->conversion, json, &text))
		append(builder, text.start, text.length);
	else
		return FAILED;
	return JENTRY_ISSTRING;
}

static JEntry
write_number(Builder *builder, JsonlText json)
{
	JsonlConverter *converter = builder->converter;
	size_t size;
	Datum number;

	align(builder);
	size = jsonl_write_numeric(builder->out + builder->length, json, -1);
	builder->length += size;
	if (likely(size > 0))
		return JENTRY_ISNUMERIC;

	if (!converter->inner)
	{
		MemoryContext caller = MemoryContextSwitchTo(converter->context);

		converter->inner = jsonl_converter_create(NUMERICOID, -1, NULL);
		MemoryContextSwitchTo(caller);
	}
	if (!jsonl_convert_by_input(builder->conversion, converter->inner, json,
								&number))
		return FAILED;
	append(builder, DatumGetPointer(number), VARSIZE(DatumGetPointer(number)));
	pfree(DatumGetPointer(number));
	return JENTRY_ISNUMERIC;
}

/* Returns the type for its entry, or FAILED. */
static JEntry
write_value(Builder *builder, uint32 index)
{
	JsonlText json = text_of(builder, index);

	switch (jsonl_kind_of(json.start))
	{
		case JSONL_OBJECT:
			return write_object(builder, index + 1, (uint32) json.length / 2);
		case JSONL_ARRAY:
			return write_array(builder, index + 1, (uint32) json.length,
							   JB_FARRAY);
		case JSONL_NUMBER:
			return write_number(builder, json);
		case JSONL_NULL:
			return JENTRY_ISNULL;
		case JSONL_BOOLEAN:
			return *json.start == 't' ? JENTRY_ISBOOL_TRUE :
										JENTRY_ISBOOL_FALSE;
		default:
			return write_string(builder, json);
	}
}

bool
jsonl_convert_jsonb(JsonlConversion *conversion, JsonlConverter *converter,
					JsonlText json, const char *const *omitted,
					int omitted_count, Datum *value)
{
	Builder builder = {.conversion = conversion,
					   .converter = converter,
					   .allocator =
						   jsonl_context_allocator(converter->context),
					   .is_utf8 = jsonl_server_takes_utf8(),
					   .text = json.start,
					   .length = VARHDRSZ};
	size_t room = json.length * (builder.is_utf8 ? 1 : MAX_CONVERSION_GROWTH);
	JEntry type;

	if (!list_tokens(&builder))
		return false;
	for (int i = 0; i < omitted_count; i++)
		omit_value(&builder, omitted[i]);

	/* Keys and long numbers use the arena too, so take the room at once. */
	room += (builder.token_count + (size_t) 1) * ROOM_PER_TOKEN +
			JSONL_UNESCAPE_SLACK;
	builder.out = jsonl_arena_allocate(&conversion->arena, room);
	type = jsonl_is_opening(*json.start) ?
			   write_value(&builder, 0) :
			   write_array(&builder, 0, 1, JB_FARRAY | JB_FSCALAR);
	if (type == FAILED)
		return false;
	if (builder.length - VARHDRSZ > JENTRY_OFFLENMASK)
		return refuse_size(&builder);
	Assert(builder.length <= room && builder.member_count == 0);
	jsonl_arena_shrink(&conversion->arena, builder.out, room, builder.length);
	SET_VARSIZE(builder.out, builder.length);
	*value = PointerGetDatum(builder.out);
	return true;
}
