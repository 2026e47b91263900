/*
 * convert.c
 *	  Makes a converter for a type, and sends each value its way.
 *
 * A converter lives in the context that it was made in; results go to the
 * conversion's arena.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/encoding.h"
#include "json/tokens.h"
#include "convert/guard.h"
#include "convert/shortcuts.h"

/* Shortcuts put an integer of any width in a Datum as an int64. */
StaticAssertDecl(sizeof(Datum) == 8, "jsonl_fdw needs a 64-bit platform");

typedef struct InputCall
{
	JsonlConverter *converter;
	const char *string;
	Datum value;
} InputCall;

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
		converter->inner = jsonl_converter_for_part(element, converter->typmod,
													options, converter);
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
	else if (options && options->datetime_format &&
			 (converter->kind == JSONL_AS_TIMESTAMP ||
			  converter->kind == JSONL_AS_TIME))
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

bool
jsonl_refuse(JsonlConversion *conversion, JsonlConverter *converter)
{
	prepare_input(converter);
	return jsonl_set_problem(&conversion->problem,
							 ERRCODE_INVALID_TEXT_REPRESENTATION,
							 converter->refusal, NULL);
}

static void
call_input(void *argument)
{
	InputCall *call = argument;

	call->value = InputFunctionCall(
		call->converter->input, unconstify(char *, call->string),
		call->converter->input_parameter, call->converter->typmod);
}

bool
jsonl_call_input(JsonlConversion *conversion, JsonlConverter *converter,
				 const char *string, Datum *value)
{
	InputCall call = {converter, string, 0};
	int risks = converter->risks;
	bool succeeded;

	/* record_in() holds its tuple descriptor while it calls the others. */
	if (converter->kind == JSONL_AS_COMPOSITE ||
		(converter->inner && converter->inner->kind >= JSONL_AS_ARRAY))
		risks |= JSONL_PINS;
	prepare_input(converter);
	succeeded =
		jsonl_guard(conversion, risks, call_input, &call, converter->refusal);
	*value = call.value;
	return succeeded;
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
		default:
			/* interval_in() would read {"days":1} as one second. */
			if (converter->type == INTERVALOID &&
				jsonl_is_opening(*json.start))
				return jsonl_refuse(conversion, converter);
			return jsonl_convert_by_input(conversion, converter, json, value);
	}
}

bool
jsonl_convert(JsonlConversion *conversion, JsonlConverter *converter,
			  JsonlText json, Datum *value, bool *isnull)
{
	bool is_domain = converter->kind == JSONL_AS_DOMAIN;

	*value = (Datum) 0;
	*isnull = json.length == 0 || *json.start == 'n';
	if (!*isnull &&
		!convert_present(conversion, is_domain ? converter->inner : converter,
						 json, value))
		return false;
	return !is_domain ||
		   jsonl_check_domain(conversion, converter, *value, *isnull);
}

bool
jsonl_convert_string(JsonlConversion *conversion, JsonlConverter *converter,
					 const char *string, Datum *value, bool *isnull)
{
	StringInfoData json;

	initStringInfo(&json);
	if (string)
		escape_json(&json, string);
	if (jsonl_valid_utf8_prefix(json.data, json.len) < (size_t) json.len)
		return jsonl_set_problem(&conversion->problem,
								 ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
								 "invalid UTF-8", NULL);
	return jsonl_convert(conversion, converter, jsonl_padded_copy(json.data),
						 value, isnull);
}
