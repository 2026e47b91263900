/*
 * encode.c
 *	  From a row of Datums to the JSON that to_json() would give.
 *
 * to_json() looks each value's type up again; here a tree of encoders does so
 * once.  The tree lives in the context that it was made in.  What an array or
 * a row holds may differ from value to value, so those encoders make their
 * members on demand, in a context of their own.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/bytea.h"
#include "utils/float.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "write/encode.h"

/* Keys up to this long are copied in one move of this fixed size. */
#define SHORT_KEY_SIZE 32

typedef void (*PutFunction)(JsonlOutput *out, Datum value);

typedef struct Encoder
{
	/* One of these is set. */
	PutFunction put;
	void (*encode)(JsonlOutput *out, struct Encoder *encoder, Datum value);

	FmgrInfo function; /* the output function, or a cast to json */

	/* Arrays and rows: the members, for the type that "made_for" names. */
	MemoryContext members;
	uint64 made_for;
	struct Encoder *element;
	bool is_vector; /* int2vector and oidvector always count from 0 */
	int16 element_length;
	bool element_by_value;
	char element_alignment;
	TupleDesc columns;
	JsonlObjectEncoder *object;
} Encoder;

typedef struct Field
{
	int index;	   /* among the columns */
	JsonlText key; /* with its quotes, the comma before and the colon after */
	Encoder *encoder;
} Field;

struct JsonlObjectEncoder
{
	Encoder *bare; /* if set, there are no fields */
	int count;
	Field fields[FLEXIBLE_ARRAY_MEMBER];
};

static const struct
{
	Oid type;
	PutFunction put;
} direct_types[] = {
	{BOOLOID, jsonl_put_bool},
	{INT2OID, jsonl_put_int2},
	{INT4OID, jsonl_put_int4},
	{INT8OID, jsonl_put_int8},
	{FLOAT4OID, jsonl_put_float4},
	{FLOAT8OID, jsonl_put_float8},
	{NUMERICOID, jsonl_put_numeric},
	{TEXTOID, jsonl_put_text},
	{VARCHAROID, jsonl_put_text},
	{BPCHAROID, jsonl_put_text},
	{NAMEOID, jsonl_put_name},
	{UUIDOID, jsonl_put_uuid},
	{BYTEAOID, jsonl_put_bytea},
	{DATEOID, jsonl_put_date},
	{TIMESTAMPOID, jsonl_put_timestamp},
	{TIMESTAMPTZOID, jsonl_put_timestamptz},
	{JSONOID, jsonl_put_json},
	{JSONBOID, jsonl_put_jsonb},
};

static Encoder *make_encoder(Oid type);

static inline void
encode_value(JsonlOutput *out, Encoder *encoder, Datum value, bool isnull)
{
	if (isnull)
		jsonl_put_word(out, "null");
	else if (encoder->put)
		encoder->put(out, value);
	else
		encoder->encode(out, encoder, value);
}

static void
override_setting(JsonlOutput *out, const char *name, const char *value)
{
	if (out->settings_level == 0)
		out->settings_level = NewGUCNestLevel();
	(void) set_config_option(name, value, PGC_USERSET, PGC_S_SESSION,
							 GUC_ACTION_SAVE, true, 0, false);
}

/*
 * Have output functions write what any session reads back equal.  This lasts
 * only to the end of the line, as the query must run under the user's
 * settings.
 */
static void
use_portable_styles(JsonlOutput *out)
{
	if (extra_float_digits < 1)
		override_setting(out, "extra_float_digits", "1");
	if (DateStyle != USE_ISO_DATES)
		override_setting(out, "DateStyle", "ISO");
	if (IntervalStyle != INTSTYLE_POSTGRES)
		override_setting(out, "IntervalStyle", "postgres");
	if (bytea_output != BYTEA_OUTPUT_HEX)
		override_setting(out, "bytea_output", "hex");
}

static void
encode_by_output(JsonlOutput *out, Encoder *encoder, Datum value)
{
	char *text;
	size_t length;

	use_portable_styles(out);
	text = OutputFunctionCall(&encoder->function, value);
	length = strlen(text);

	/* Before PostgreSQL 15, a "char" may print as part of a character. */
	if (length == 1)
		pg_verifymbstr(text, 1, false);
	jsonl_put_string(out, text, length);
}

static void
encode_by_cast(JsonlOutput *out, Encoder *encoder, Datum value)
{
	use_portable_styles(out);
	jsonl_put_json(out, FunctionCall1(&encoder->function, value));
}

static void
prepare_element(Encoder *encoder, Oid type)
{
	MemoryContext caller = MemoryContextSwitchTo(encoder->members);

	MemoryContextReset(encoder->members);
	get_typlenbyvalalign(type, &encoder->element_length,
						 &encoder->element_by_value,
						 &encoder->element_alignment);
	encoder->element = make_encoder(type);
	encoder->made_for = type;
	MemoryContextSwitchTo(caller);
}

/* Returns how many of the values it took. */
static int
encode_dimension(JsonlOutput *out, Encoder *element, const int *sizes,
				 int dimensions, const Datum *values, const bool *nulls)
{
	int taken = 0;

	if (dimensions == 0)
	{
		encode_value(out, element, *values, *nulls);
		return 1;
	}
	for (int i = 0; i < sizes[0]; i++)
	{
		CHECK_FOR_INTERRUPTS();
		jsonl_put_char(out, i == 0 ? '[' : ',');
		taken += encode_dimension(out, element, sizes + 1, dimensions - 1,
								  values + taken, nulls + taken);
	}
	jsonl_put_char(out, ']');
	return taken;
}

static bool
counts_from_one(const ArrayType *array)
{
	for (int i = 0; i < ARR_NDIM(array); i++)
	{
		if (ARR_LBOUND(array)[i] != 1)
			return false;
	}
	return true;
}

static void
encode_array(JsonlOutput *out, Encoder *encoder, Datum value)
{
	ArrayType *array = DatumGetArrayTypeP(value);
	Datum *values;
	bool *nulls;
	int count;

	if (encoder->made_for != ARR_ELEMTYPE(array))
		prepare_element(encoder, ARR_ELEMTYPE(array));
	deconstruct_array(array, ARR_ELEMTYPE(array), encoder->element_length,
					  encoder->element_by_value, encoder->element_alignment,
					  &values, &nulls, &count);
	if (!counts_from_one(array) && !encoder->is_vector)
		out->rebased_arrays++;
	if (count == 0)
		jsonl_put_word(out, "[]");
	else
		encode_dimension(out, encoder->element, ARR_DIMS(array),
						 ARR_NDIM(array), values, nulls);
	pfree(values);
	pfree(nulls);
}

static inline void
put_key(JsonlOutput *out, JsonlText key)
{
	if (key.length > SHORT_KEY_SIZE)
		jsonl_put_bytes(out, key.start, key.length);
	else
	{
		char *to = jsonl_output_reserve(out, SHORT_KEY_SIZE);

		memcpy(to, key.start, SHORT_KEY_SIZE);
		jsonl_output_advance(out, to + key.length);
	}
}

static void
encode_object(JsonlOutput *out, const JsonlObjectEncoder *object,
			  const Datum *values, const bool *nulls)
{
	jsonl_put_char(out, '{');
	for (int i = 0; i < object->count; i++)
	{
		const Field *field = &object->fields[i];

		put_key(out, field->key);
		encode_value(out, field->encoder, values[field->index],
					 nulls[field->index]);
	}
	jsonl_put_char(out, '}');
}

static void
prepare_fields(Encoder *encoder, Oid type, int32 typmod)
{
	MemoryContext caller = MemoryContextSwitchTo(encoder->members);

	MemoryContextReset(encoder->members);
	encoder->columns = lookup_rowtype_tupdesc_copy(type, typmod);
	encoder->object = jsonl_object_encoder(encoder->columns, NULL);
	encoder->made_for = assign_record_type_identifier(type, typmod);
	MemoryContextSwitchTo(caller);
}

static void
encode_row(JsonlOutput *out, Encoder *encoder, Datum value)
{
	HeapTupleHeader row = DatumGetHeapTupleHeader(value);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(row),
						   .t_data = row};
	Oid type = HeapTupleHeaderGetTypeId(row);
	int32 typmod = HeapTupleHeaderGetTypMod(row);
	Datum *values;
	bool *nulls;

	check_stack_depth();
	if (encoder->made_for != assign_record_type_identifier(type, typmod))
		prepare_fields(encoder, type, typmod);
	values = palloc(encoder->columns->natts * sizeof(Datum));
	nulls = palloc(encoder->columns->natts * sizeof(bool));
	heap_deform_tuple(&tuple, encoder->columns, values, nulls);
	encode_object(out, encoder->object, values, nulls);
	pfree(values);
	pfree(nulls);
}

/* Like to_json(), heed a cast to json only for a type that is not built in. */
static void
choose_function(Encoder *encoder, Oid type)
{
	Oid function;
	bool is_varlena;

	if (type >= FirstNormalObjectId &&
		find_coercion_pathway(JSONOID, type, COERCION_EXPLICIT, &function) ==
			COERCION_PATH_FUNC)
		encoder->encode = encode_by_cast;
	else
	{
		getTypeOutputInfo(type, &function, &is_varlena);
		encoder->encode = encode_by_output;
	}
	fmgr_info(function, &encoder->function);
}

static Encoder *
make_encoder(Oid type)
{
	Encoder *encoder = palloc0(sizeof(Encoder));
	bool is_array;

	type = getBaseType(type);
	for (size_t i = 0; i < lengthof(direct_types); i++)
	{
		if (direct_types[i].type == type)
		{
			encoder->put = direct_types[i].put;
			return encoder;
		}
	}
	is_array = type_is_array(type) || type == ANYARRAYOID ||
			   type == ANYCOMPATIBLEARRAYOID;
	if (is_array || type_is_rowtype(type))
	{
		encoder->is_vector = type == INT2VECTOROID || type == OIDVECTOROID;
		encoder->encode = is_array ? encode_array : encode_row;
		encoder->members = AllocSetContextCreate(
			CurrentMemoryContext, "jsonl_fdw encoders", ALLOCSET_SMALL_SIZES);
	}
	else
		choose_function(encoder, type);
	return encoder;
}

static JsonlText
make_key(const char *name, bool is_first)
{
	JsonlOutput key = {0};
	char *padded;

	initStringInfo(&key.text);
	if (!is_first)
		jsonl_put_char(&key, ',');
	jsonl_put_cstring(&key, name);
	jsonl_put_char(&key, ':');
	padded = palloc0(Max(key.text.len, SHORT_KEY_SIZE));
	memcpy(padded, key.text.data, key.text.len);
	pfree(key.text.data);
	return (JsonlText){padded, key.text.len};
}

JsonlObjectEncoder *
jsonl_object_encoder(TupleDesc columns, const char **keys)
{
	JsonlObjectEncoder *object = palloc0(offsetof(JsonlObjectEncoder, fields) +
										 columns->natts * sizeof(Field));

	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		if (column->attisdropped)
			continue;
		object->fields[object->count] =
			(Field){i,
					make_key(keys ? keys[i] : NameStr(column->attname),
							 object->count == 0),
					make_encoder(column->atttypid)};
		object->count++;
	}
	return object;
}

JsonlObjectEncoder *
jsonl_bare_encoder(Oid type)
{
	JsonlObjectEncoder *object = palloc0(sizeof(JsonlObjectEncoder));

	object->bare = make_encoder(type);
	return object;
}

void
jsonl_encode_line(JsonlOutput *out, JsonlObjectEncoder *object,
				  const Datum *values, const bool *nulls)
{
	if (object->bare)
		encode_value(out, object->bare, values[0], nulls[0]);
	else
		encode_object(out, object, values, nulls);
	appendStringInfoCharMacro(&out->text, '\n');
	if (out->settings_level != 0)
		AtEOXact_GUC(true, out->settings_level);
	out->settings_level = 0;
}
