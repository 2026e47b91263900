/*
 * composite.c
 *	  JSON objects and row literals to composites, by the rules of columns.
 *
 * Each composite has a scanner of its own, which lives with the converter.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/typcache.h"

#include "convert/converter.h"
#include "convert/keys.h"

typedef struct Field
{
	JsonlKeyRule rule;
	JsonlConverter *converter; /* NULL if the field was dropped */
} Field;

typedef struct JsonlComposite
{
	TupleDesc description;
	JsonlScanner *scanner;
	Field *fields;
	Datum *values;
	bool *nulls;
} JsonlComposite;

void
jsonl_prepare_composite(JsonlConverter *converter,
						const JsonlColumnOptions *options)
{
	JsonlComposite *composite = palloc(sizeof(JsonlComposite));
	JsonlAllocator allocator = jsonl_context_allocator(CurrentMemoryContext);
	TupleDesc description = lookup_rowtype_tupdesc_copy(converter->type, -1);
	JsonlPaths *paths = jsonl_paths_create(&allocator, description->natts);
	Field *fields = palloc0(description->natts * sizeof(Field));

	for (int i = 0; i < description->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(description, i);

		if (attribute->attisdropped)
			continue;
		fields[i].rule = jsonl_rule_for_name(paths, &paths->root,
											 NameStr(attribute->attname));
		fields[i].converter = jsonl_converter_for_part(
			attribute->atttypid, attribute->atttypmod, options, converter);
	}
	for (int i = 0; i < description->natts; i++)
	{
		if (fields[i].converter)
			jsonl_rule_capture(paths, &fields[i].rule);
	}
	*composite =
		(JsonlComposite){.description = description,
						 .scanner = jsonl_scanner_create(paths, true),
						 .fields = fields,
						 .values = palloc0(description->natts * sizeof(Datum)),
						 .nulls = palloc(description->natts * sizeof(bool))};
	converter->composite = composite;
}

static bool
read_object(JsonlConversion *conversion, JsonlComposite *composite,
			JsonlText json)
{
	JsonlScannedLines *object =
		jsonl_scanner_scan_copy(composite->scanner, json);

	for (int i = 0; i < composite->description->natts; i++)
	{
		Field *field = &composite->fields[i];
		bool *isnull = &composite->nulls[i];
		JsonlText member;

		if (!field->converter)
			continue;
		jsonl_rule_resolve(&field->rule, object);
		if (!jsonl_rule_value(&field->rule, object, 0, &member,
							  &conversion->problem))
			conversion->problem.hint = NULL; /* a field has no key option */
		else if (jsonl_convert(conversion, field->converter, member,
							   &composite->values[i], isnull))
			continue;
		if (!jsonl_null_bad_value(conversion, field->converter, isnull))
			return false;
	}
	return true;
}

/* PostgreSQL's own syntax, as in (1,"a b",). */
static bool
read_literal(JsonlConversion *conversion, JsonlConverter *converter, char *at)
{
	JsonlComposite *composite = converter->composite;
	char end = '(';

	at = jsonl_skip_spaces(at);
	if (*at++ != end)
		return jsonl_refuse(conversion, converter);
	for (int i = 0; i < composite->description->natts; i++)
	{
		JsonlConverter *field = composite->fields[i].converter;
		bool *isnull = &composite->nulls[i];
		char *part;

		if (!field)
			continue;
		if (end == ')' || (end = jsonl_cut_part(&at, ",)", &part)) == '\0')
			return jsonl_refuse(conversion, converter);
		if (!jsonl_convert_literal(conversion, field, part,
								   &composite->values[i], isnull) &&
			!jsonl_null_bad_value(conversion, field, isnull))
			return false;
	}
	if (end == '(' && *at == ')')
		end = *at++;
	return (end == ')' && *jsonl_skip_spaces(at) == '\0') ||
		   jsonl_refuse(conversion, converter);
}

bool
jsonl_convert_composite(JsonlConversion *conversion, JsonlConverter *converter,
						JsonlText json, Datum *value)
{
	JsonlComposite *composite = converter->composite;

	memset(composite->nulls, true, composite->description->natts);
	if (*json.start == '"')
	{
		char *string = jsonl_server_string(conversion, json);

		if (!string || !read_literal(conversion, converter, string))
			return false;
	}
	else if (*json.start != '{')
		return jsonl_refuse(conversion, converter);
	else if (!read_object(conversion, composite, json))
		return false;
	*value = HeapTupleGetDatum(heap_form_tuple(
		composite->description, composite->values, composite->nulls));
	return true;
}
