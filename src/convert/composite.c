/*
 * composite.c
 *	  JSON objects to composite types, by the rules of a table's columns.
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
		fields[i].rule =
			jsonl_rule_for_name(paths, NameStr(attribute->attname));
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

bool
jsonl_convert_composite(JsonlConversion *conversion, JsonlConverter *converter,
						JsonlText json, Datum *value)
{
	JsonlComposite *composite = converter->composite;
	JsonlScannedLines *object;

	if (*json.start == '"')
		return jsonl_convert_by_input(conversion, converter, json, value);
	if (*json.start != '{')
		return jsonl_refuse(conversion, converter);

	object = jsonl_scanner_scan_copy(composite->scanner, json);
	for (int i = 0; i < composite->description->natts; i++)
	{
		Field *field = &composite->fields[i];
		JsonlText member;

		composite->nulls[i] = true;
		if (!field->converter)
			continue;
		jsonl_rule_resolve(&field->rule, object);
		if (!jsonl_rule_value(&field->rule, object, 0, &member,
							  &conversion->problem) ||
			!jsonl_convert(conversion, field->converter, member,
						   &composite->values[i], &composite->nulls[i]))
			return false;
	}
	*value = HeapTupleGetDatum(heap_form_tuple(
		composite->description, composite->values, composite->nulls));
	return true;
}
