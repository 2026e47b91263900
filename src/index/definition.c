/*
 * definition.c
 *	  What can be summarised of a table, and what the summaries depend on.
 *
 * All that bears on values is written out as text, whose hash is the stamp.
 * What cannot be written out, such as a function that may be replaced or that
 * reads the clock, makes its column unsteady.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_enum.h"
#include "commands/defrem.h"
#include "common/hashfn.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"
#include "utils/syscache.h"

#include "base/call.h"
#include "base/compat.h"
#include "base/settings.h"
#include "convert/risks.h"
#include "index/definition.h"
#include "row/filter.h"

/* Raise this when summaries, or the values that lines give, come to differ. */
#define FORMAT 1

#define YEAR_2100 INT64CONST(4102444800)

typedef struct Description
{
	StringInfoData text;
	Oid collation;	/* the latest whose version is in it */
	bool is_steady; /* the current column, so far */
	bool has_times;
} Description;

static void
add_text(Description *description, const char *text)
{
	appendBinaryStringInfo(&description->text, text, (int) strlen(text) + 1);
}

static void
add_number(Description *description, int64 number)
{
	appendBinaryStringInfo(&description->text, (char *) &number,
						   sizeof(number));
}

static void
add_setting(Description *description, const char *name)
{
	add_text(description, GetConfigOption(name, false, false));
}

static uint64
take_stamp(Description *description)
{
	uint64 stamp = hash_bytes_extended(
		(unsigned char *) description->text.data, description->text.len, 0);

	resetStringInfo(&description->text);
	return stamp;
}

/* Blocks with rejects are always read, so what is done with those is free. */
static void
add_options(Description *description, List *options)
{
	ListCell *cell;

	foreach(cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (strcmp(option->defname, "reject") == 0 ||
			strcmp(option->defname, "reject_limit") == 0)
			continue;
		add_text(description, option->defname);
		add_text(description, defGetString(option));
	}
	add_text(description, "");
}

/* Returns whether it is steady. */
static bool
add_expression(Description *description, Expr *expression)
{
	add_text(description, expression ? nodeToString(expression) : "");
	if (!expression)
		return true;

	/* Some functions that give text count as immutable, and follow these. */
	add_setting(description, "extra_float_digits");
	add_setting(description, "bytea_output");
	add_setting(description, "quote_all_identifiers");
	return jsonl_expression_risks(expression) == 0 &&
		   !contain_mutable_functions((Node *) expression);
}

static void
add_constraints(Description *description, Oid domain)
{
	/* The type cache holds on to this until its context ends. */
	DomainConstraintRef *reference = palloc(sizeof(DomainConstraintRef));
	ListCell *cell;

	InitDomainConstraintRef(domain, reference, CurrentMemoryContext, false);
	foreach(cell, reference->constraints)
		description->is_steady &= add_expression(
			description, lfirst_node(DomainConstraintState, cell)->check_expr);
}

static void
add_labels(Description *description, Oid type)
{
	CatCList *labels =
		SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));

	for (int i = 0; i < labels->n_members; i++)
	{
		Form_pg_enum label =
			(Form_pg_enum) GETSTRUCT(&labels->members[i]->tuple);

		add_number(description, label->oid);
		add_text(description, NameStr(label->enumlabel));
	}
	ReleaseCatCacheList(labels);
}

static void
add_base_type(Description *description, Oid type)
{
	Oid input;
	Oid parameter;

	getTypeInputInfo(type, &input, &parameter);
	if (type == DATEOID || type == TIMEOID || type == TIMETZOID ||
		type == TIMESTAMPOID || type == TIMESTAMPTZOID)
		description->has_times = true;
	else if (type == MONEYOID)
		add_setting(description, "lc_monetary");
	else if (type != INTERVALOID)
		description->is_steady &=
			func_volatile(input) == PROVOLATILE_IMMUTABLE;

	/* A zone's name gives it the offset of today. */
	description->is_steady &= type != TIMETZOID;
}

static void
add_type(Description *description, Oid type, int32 typmod)
{
	char kind = get_typtype(type);

	check_stack_depth();
	add_number(description, type);
	add_number(description, typmod);
	if (kind == TYPTYPE_DOMAIN)
	{
		Oid base = getBaseTypeAndTypmod(type, &typmod);

		add_constraints(description, type);
		add_type(description, base, typmod);
	}
	else if (kind == TYPTYPE_COMPOSITE)
	{
		TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

		for (int i = 0; i < fields->natts; i++)
		{
			Form_pg_attribute field = TupleDescAttr(fields, i);

			add_text(description, NameStr(field->attname));
			if (!field->attisdropped)
				add_type(description, field->atttypid, field->atttypmod);
		}
	}
	else if (kind == TYPTYPE_ENUM)
		add_labels(description, type);
	else if (kind == TYPTYPE_RANGE)
		add_type(description, get_range_subtype(type), -1);
	else if (kind == TYPTYPE_MULTIRANGE)
		add_type(description, get_multirange_range(type), -1);
	else if (type_is_array(type))
		add_type(description, get_element_type(type), typmod);
	else
		add_base_type(description, type);
}

static const char *
ask_version(Oid function, Oid object)
{
	FunctionCallInfo call = jsonl_prepare_call(function, 1, InvalidOid);
	Datum version;

	call->args[0].value = ObjectIdGetDatum(object);
	version = FunctionCallInvoke(call);
	return call->isnull ? NULL : TextDatumGetCString(version);
}

static void
add_collation(Description *description, Oid collation)
{
	const char *version;

	add_number(description, collation);
	if (!OidIsValid(collation) || collation == description->collation)
		return;
	description->collation = collation;
	version = collation == DEFAULT_COLLATION_OID ?
				  jsonl_default_collation_version(ask_version) :
				  ask_version(F_PG_COLLATION_ACTUAL_VERSION, collation);
	add_text(description, version ? version : "");
}

static bool
is_scalar(const TypeCacheEntry *type)
{
	return type->typtype == TYPTYPE_ENUM ||
		   (type->type_id < FirstGenbkiObjectId &&
			type->typtype == TYPTYPE_BASE && OidIsValid(type->lt_opr) &&
			!type_is_array(type->type_id) && type->type_id != JSONBOID &&
			type->type_id != TSVECTOROID);
}

static void
add_facet(JsonlDefinition *definition, JsonlFacet facet)
{
	definition->facets =
		lappend(definition->facets,
				memcpy(palloc(sizeof(facet)), &facet, sizeof(facet)));
}

static void
add_facets(JsonlDefinition *definition, int column, Oid declared,
		   Oid collation)
{
	Oid type = getBaseType(declared);
	JsonlFacet facet = {
		2 * column + 1,
		column,
		lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_BTREE_OPFAMILY),
		collation,
		.is_collated =
			OidIsValid(collation) && !jsonl_collation_is_c(collation),
		.is_hashed = jsonl_is_integer_type(type) || type == UUIDOID ||
					 type == INETOID || type == CIDROID};

	if (!is_scalar(facet.type))
		return;
	if (jsonl_is_text_type(type))
	{
		add_facet(definition,
				  (JsonlFacet){facet.number++, column, facet.type,
							   C_COLLATION_OID, .is_bytewise = true,
							   .is_hashed = true});
		if (!facet.is_collated)
			return;
	}
	add_facet(definition, facet);
}

/* Returns its collation. */
static Oid
add_column(JsonlDefinition *definition, Description *description,
		   const JsonlShape *shape, int index)
{
	const JsonlColumnSpec *column = &shape->columns[index];
	AttrNumber attnum = (AttrNumber) (index + 1);
	Oid type;
	int32 typmod;
	Oid collation;

	description->is_steady = true;
	description->has_times = false;
	get_atttypetypmodcoll(shape->relid, attnum, &type, &typmod, &collation);
	add_number(description, index);
	add_text(description, column->name);
	add_number(description, column->not_null);
	add_options(description, GetForeignColumnOptions(shape->relid, attnum));
	add_type(description, type, typmod);
	add_collation(description, collation);
	if (!add_expression(description, column->when_missing))
		definition->unsteady_defaults =
			bms_add_member(definition->unsteady_defaults, index);
	if (!add_expression(description, column->generation) ||
		!description->is_steady)
		definition->unsteady = bms_add_member(definition->unsteady, index);
	if (description->has_times)
		definition->with_times = bms_add_member(definition->with_times, index);
	return collation;
}

/* The rules count as well as the name, since tzdata changes them. */
static void
add_zone(Description *description)
{
	pg_time_t time = -YEAR_2100;
	long before;
	long after;
	int is_dst;

	add_setting(description, "TimeZone");
	add_setting(description, "timezone_abbreviations");
	add_setting(description, "lc_time");
	add_number(description, DateOrder);
	for (pg_time_t next;
		 time < YEAR_2100 &&
		 pg_next_dst_boundary(&time, &before, &is_dst, &next, &after, &is_dst,
							  session_timezone) > 0;
		 time = next)
	{
		add_number(description, next);
		add_number(description, after);
	}
}

/* A live file keeps its summaries when it grows, but not its time. */
static bool
has_unsteady_input(const JsonlDefinition *definition, const JsonlShape *shape,
				   int column)
{
	Bitmapset *inputs =
		jsonl_columns_in(shape, (Node *) shape->columns[column].generation);

	for (int i = -1; (i = bms_next_member(inputs, i)) >= 0;)
	{
		if (shape->columns[i].options.meta == JSONL_META_MODIFIED &&
			!jsonl_is_file_column(shape, column) &&
			jsonl_table_options(shape->relid)->live)
			return true;
	}
	return bms_overlap(inputs, definition->unsteady);
}

JsonlDefinition *
jsonl_define_index(const JsonlShape *shape)
{
	JsonlDefinition *definition = palloc0(sizeof(JsonlDefinition));
	ForeignTable *table = GetForeignTable(shape->relid);
	Oid *collations = palloc(shape->count * sizeof(Oid));
	Description description = {0};

	initStringInfo(&description.text);
	add_number(&description, FORMAT);
	add_text(&description, PG_MAJORVERSION);
	add_number(&description, jsonl_max_line_size);
	add_setting(&description, "array_nulls");
	add_options(&description, GetForeignServer(table->serverid)->options);
	add_options(&description, table->options);
	for (int i = 0; i < shape->count; i++)
	{
		if (shape->columns[i].name)
			collations[i] = add_column(definition, &description, shape, i);
	}
	definition->stamp = take_stamp(&description);
	if (definition->with_times)
		add_zone(&description);
	definition->zone_stamp = take_stamp(&description);

	for (int i = 0; i < shape->count; i++)
	{
		const JsonlColumnSpec *column = &shape->columns[i];

		if (has_unsteady_input(definition, shape, i))
			definition->unsteady = bms_add_member(definition->unsteady, i);
		if (column->name && !bms_is_member(i, definition->unsteady) &&
			!jsonl_is_file_column(shape, i))
			add_facets(definition, i, column->type, collations[i]);
	}
	return definition;
}

const JsonlFacet *
jsonl_find_facet(const JsonlDefinition *definition, int column, Oid collation)
{
	ListCell *cell;

	foreach(cell, definition->facets)
	{
		const JsonlFacet *facet = lfirst(cell);

		if (facet->column == column &&
			(!OidIsValid(collation) || facet->collation == collation ||
			 (facet->is_bytewise && jsonl_collation_is_c(collation))))
			return facet;
	}
	return NULL;
}
