/*
 * convert.c
 *	  Makes a converter for a type, and sends each value its way.
 *
 * A converter lives in the context that it was made in; results go to the
 * conversion's arena.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/encoding.h"
#include "convert/guard.h"
#include "convert/shortcuts.h"

/* Shortcuts put an integer of any width in a Datum as an int64. */
StaticAssertDecl(sizeof(Datum) == 8, "jsonl_fdw needs a 64-bit platform");

static JsonlTypeKind
kind_of_builtin(Oid type)
{
	switch (type)
	{
		case TEXTOID:
		case VARCHAROID:
			return jsonl_server_takes_utf8() ? JSONL_AS_TEXT :
											   JSONL_AS_OTHER_TEXT;
		case BPCHAROID:
		case NAMEOID:
		case CHAROID:
			return JSONL_AS_OTHER_TEXT;
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return JSONL_AS_INTEGER;
		case FLOAT4OID:
			return JSONL_AS_FLOAT4;
		case FLOAT8OID:
			return JSONL_AS_FLOAT8;
		case NUMERICOID:
			return JSONL_AS_NUMERIC;
		case BOOLOID:
			return JSONL_AS_BOOLEAN;
		case UUIDOID:
			return JSONL_AS_UUID;
		case DATEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return JSONL_AS_TIMESTAMP;
		case TIMEOID:
		case TIMETZOID:
			return JSONL_AS_TIME;
		case INTERVALOID:
			return JSONL_AS_INTERVAL;
		case BYTEAOID:
			return JSONL_AS_BYTES;
		case JSONOID:
			return JSONL_AS_JSON;
		case JSONBOID:
			return JSONL_AS_JSONB;
		default:
			return JSONL_AS_INPUT;
	}
}

static void
prepare_other_type(JsonlConverter *converter,
				   const JsonlColumnOptions *options)
{
	Oid element = get_element_type(converter->type);
	int32 base_typmod = converter->typmod;
	Oid base = getBaseTypeAndTypmod(converter->type, &base_typmod);

	if (base != converter->type)
	{
		converter->kind = JSONL_AS_DOMAIN;
		converter->inner =
			jsonl_converter_for_part(base, base_typmod, options, converter);
		jsonl_prepare_domain(converter);
	}
	else if (OidIsValid(element))
	{
		converter->kind = JSONL_AS_ARRAY;
		jsonl_prepare_array(converter, element, options);
	}
	else if (type_is_range(base) || type_is_multirange(base))
	{
		bool is_range = type_is_range(base);

		converter->kind = is_range ? JSONL_AS_RANGE : JSONL_AS_MULTIRANGE;
		converter->risks = jsonl_input_risks(base);
		converter->inner = jsonl_converter_for_part(
			is_range ? get_range_subtype(base) : get_multirange_range(base),
			-1, options, converter);
	}
	else if (get_typtype(converter->type) == TYPTYPE_COMPOSITE)
	{
		converter->kind = JSONL_AS_COMPOSITE;
		jsonl_prepare_composite(converter, options);
	}
	else
		converter->risks = jsonl_input_risks(converter->type);
}

JsonlConverter *
jsonl_converter_create(Oid type, int32 typmod,
					   const JsonlColumnOptions *options)
{
	JsonlConverter *converter = palloc0(sizeof(JsonlConverter));

	check_stack_depth();
	converter->kind = kind_of_builtin(type);
	converter->type = type;
	converter->typmod = typmod;
	converter->context = CurrentMemoryContext;
	get_typlenbyvalalign(type, &converter->length, &converter->by_value,
						 &converter->alignment);
	converter->most_characters =
		typmod >= VARHDRSZ ? (size_t) typmod - VARHDRSZ : SIZE_MAX;

	if (converter->kind == JSONL_AS_INTEGER)
		converter->greatest = PG_INT64_MAX >> (64 - 8 * converter->length);
	else if (converter->kind == JSONL_AS_INPUT)
		prepare_other_type(converter, options);
	else if (converter->kind == JSONL_AS_BYTES)
	{
		converter->binary_format =
			options ? options->binary_format : JSONL_BINARY_HEX;
		converter->uses_binary_format = true;
	}
	else if (options && options->datetime_format &&
			 (converter->kind == JSONL_AS_TIMESTAMP ||
			  converter->kind == JSONL_AS_TIME ||
			  converter->kind == JSONL_AS_INTERVAL))
		jsonl_set_datetime_format(converter, options->datetime_format);
	return converter;
}

JsonlConverter *
jsonl_converter_for_part(Oid type, int32 typmod,
						 const JsonlColumnOptions *options,
						 JsonlConverter *whole)
{
	JsonlConverter *part = jsonl_converter_create(type, typmod, options);

	whole->risks |= part->risks;
	whole->uses_datetime_format |= part->uses_datetime_format;
	whole->uses_binary_format |= part->uses_binary_format;
	return part;
}

static void
refuse_format(const char *option, const char *column, const char *types)
{
	ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_DATA_TYPE),
					errmsg("%s does not fit the type of column \"%s\"", option,
						   column),
					errhint("It is for columns of type %s.", types)));
}

void
jsonl_check_formats_fit(const JsonlConverter *converter,
						const JsonlColumnOptions *options, const char *column)
{
	if (options->datetime_format && !converter->uses_datetime_format)
		refuse_format(
			"datetime_format", column,
			"date, timestamp or timestamptz, as a unit also interval, and as a template also time or timetz");
	if (options->binary_format != JSONL_BINARY_HEX &&
		!converter->uses_binary_format)
		refuse_format("binary_format", column, "bytea");
}

static void
prepare_input(JsonlConverter *converter)
{
	MemoryContext caller;
	FmgrInfo *input;
	Oid function;

	if (converter->input)
		return;
	caller = MemoryContextSwitchTo(converter->context);
	converter->refusal =
		psprintf("not a valid value of type %s",
				 format_type_with_typemod(converter->type, converter->typmod));
	getTypeInputInfo(converter->type, &function, &converter->input_parameter);
	input = palloc(sizeof(FmgrInfo));
	fmgr_info(function, input);
	converter->input = input;
	MemoryContextSwitchTo(caller);
}

const char *
jsonl_refusal(JsonlConverter *converter)
{
	prepare_input(converter);
	return converter->refusal;
}

bool
jsonl_refuse(JsonlConversion *conversion, JsonlConverter *converter)
{
	return jsonl_set_problem(&conversion->problem,
							 ERRCODE_INVALID_TEXT_REPRESENTATION,
							 jsonl_refusal(converter), NULL);
}

bool
jsonl_call_input(JsonlConversion *conversion, JsonlConverter *converter,
				 const char *string, Datum *value)
{
	/* record_in() would leave its tuple descriptor pinned at an error. */
	Assert(converter->kind != JSONL_AS_COMPOSITE);
	prepare_input(converter);
	return jsonl_guard_input(conversion, converter->risks, converter->input,
							 string, converter->input_parameter,
							 converter->typmod, value, converter->refusal);
}

bool
jsonl_convert_by_input(JsonlConversion *conversion, JsonlConverter *converter,
					   JsonlText json, Datum *value)
{
	const char *string = jsonl_server_string(conversion, json);

	return string && jsonl_call_input(conversion, converter, string, value);
}

static bool
convert_present(JsonlConversion *conversion, JsonlConverter *converter,
				JsonlText json, Datum *value)
{
	if (jsonl_take_shortcut(converter->kind, conversion, converter, json,
							value))
		return true;
	switch (converter->kind)
	{
		case JSONL_AS_TEXT:
		case JSONL_AS_OTHER_TEXT:
			return jsonl_convert_text(conversion, converter, json, value);
		case JSONL_AS_INTEGER:
		case JSONL_AS_FLOAT4:
		case JSONL_AS_FLOAT8:
		case JSONL_AS_NUMERIC:
		case JSONL_AS_BOOLEAN:
			return jsonl_convert_number(conversion, converter, json, value);
		case JSONL_AS_TIMESTAMP:
		case JSONL_AS_TIME:
			return jsonl_convert_time(conversion, converter, json, value);
		case JSONL_AS_JSON:
			return jsonl_convert_json(conversion, json, value);
		case JSONL_AS_JSONB:
			return jsonl_convert_jsonb(conversion, converter, json, NULL, 0,
									   value);
		case JSONL_AS_ARRAY:
			return jsonl_convert_array(conversion, converter, json, value);
		case JSONL_AS_COMPOSITE:
			return jsonl_convert_composite(conversion, converter, json, value);
		case JSONL_AS_INTERVAL:
			return jsonl_convert_interval(conversion, converter, json, value);
		case JSONL_AS_BYTES:
			return jsonl_convert_bytes(conversion, converter, json, value);
		case JSONL_AS_RANGE:
		case JSONL_AS_MULTIRANGE:
			return jsonl_convert_range(conversion, converter, json, value);
		default:
			Assert(converter->kind != JSONL_AS_DOMAIN);
			return jsonl_convert_other(conversion, converter, json, value);
	}
}

bool
jsonl_convert(JsonlConversion *conversion, JsonlConverter *converter,
			  JsonlText json, Datum *value, bool *isnull)
{
	JsonlConverter *base = jsonl_base_of(converter);
	int64 nulled = conversion->values_nulled;

	*value = (Datum) 0;
	*isnull = json.length == 0 || *json.start == 'n';
	if ((*isnull || convert_present(conversion, base, json, value)) &&
		(base == converter ||
		 jsonl_check_domain(conversion, converter, *value, *isnull)))
		return true;

	/* The parts that were made NULL are gone with the whole. */
	conversion->values_nulled = nulled;
	return false;
}

/* Put NULL in place of the value that has just failed, if that is allowed. */
bool
jsonl_null_bad_value(JsonlConversion *conversion, JsonlConverter *part,
					 bool *isnull)
{
	JsonlProblem problem = conversion->problem;
	Datum value;

	if (!conversion->null_if_bad || problem.is_fatal)
		return false;
	if (jsonl_convert(conversion, part, (JsonlText){NULL, 0}, &value, isnull))
	{
		conversion->values_nulled++;
		return true;
	}

	/* Its domain refuses NULL, but the first problem is the one to tell. */
	if (!conversion->problem.is_fatal)
		conversion->problem = problem;
	return false;
}
