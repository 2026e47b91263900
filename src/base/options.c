/*
 * options.c
 *	  The one table of options, which drives checking, parsing and hints.
 *
 * Strings point into the caller's lists; the rest is in the current context.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "base/address.h"
#include "base/options.h"
#include "base/path_option.h"
#include "base/roles.h"

#define MOST_CHOICES 6

typedef enum OptionKind
{
	OPTION_TEXT,	 /* char *, not empty */
	OPTION_ANY_TEXT, /* char * */
	OPTION_PATH,	 /* char *, a jsonpath */
	OPTION_HEADER,	 /* char *, a secret for a request's header */
	OPTION_CHOICE,	 /* an enum */
	OPTION_FLAG,	 /* bool */
	OPTION_COUNT,	 /* int64 */
	OPTION_SIZE		 /* int64, written with a unit */
} OptionKind;

typedef struct Option
{
	const char *name;
	size_t offset;
	int places;
	OptionKind kind;
	const char *choices[MOST_CHOICES + 1];
	int64 least;
	int64 most;
} Option;

#define INPUT (JSONL_ON_TABLE | JSONL_ON_IMPORT | JSONL_ON_READ)
#define READING (INPUT | JSONL_ON_SERVER | JSONL_ON_COPY_FROM)

#define TABLE_OPTION(name) #name, offsetof(JsonlOptions, name)
#define MAPPING_OPTION(name)                                                  \
	CppAsString(name), offsetof(JsonlMappingOptions, name),                   \
		JSONL_ON_USER_MAPPING
#define COLUMN_FIELD(name) #name, offsetof(JsonlColumnOptions, name)
#define READ_COLUMN (JSONL_ON_COLUMN | JSONL_ON_INFERRED_COLUMN)
#define COLUMN_OPTION(name) COLUMN_FIELD(name), READ_COLUMN

static const Option all_options[] = {
	{TABLE_OPTION(filename), INPUT, OPTION_TEXT},
	{TABLE_OPTION(files), JSONL_ON_TABLE | JSONL_ON_IMPORT, OPTION_TEXT},
	{TABLE_OPTION(program), INPUT, OPTION_TEXT},
	{TABLE_OPTION(directory), JSONL_ON_IMPORT, OPTION_TEXT},
	{TABLE_OPTION(depth), JSONL_ON_IMPORT, OPTION_COUNT, {0}, 1, 1000},
	{TABLE_OPTION(sample_size),
	 JSONL_ON_IMPORT,
	 OPTION_SIZE,
	 {0},
	 1,
	 PG_INT64_MAX},
	{TABLE_OPTION(reject), READING, OPTION_CHOICE, {"raise", "log", "skip"}},
	{TABLE_OPTION(reject_limit), READING, OPTION_COUNT, {0}, 0, PG_INT64_MAX},
	{TABLE_OPTION(reject_table), JSONL_ON_COPY_FROM, OPTION_TEXT},
	{TABLE_OPTION(parser), READING, OPTION_CHOICE, {"strict", "json-c"}},
	{TABLE_OPTION(layout), READING, OPTION_CHOICE, {"lines", "document"}},
	{TABLE_OPTION(bad_characters),
	 READING,
	 OPTION_CHOICE,
	 {"reject", "replace"}},
	{TABLE_OPTION(live), INPUT, OPTION_FLAG},
	{TABLE_OPTION(root), INPUT | JSONL_ON_COPY_FROM, OPTION_PATH},
	{TABLE_OPTION(missing), READING, OPTION_CHOICE, {"null", "default"}},
	{TABLE_OPTION(columns),
	 JSONL_ON_IMPORT | JSONL_ON_READ | JSONL_ON_COPY_FROM | JSONL_ON_COPY_TO,
	 OPTION_TEXT},
	{TABLE_OPTION(freeze), JSONL_ON_COPY_FROM, OPTION_FLAG},
	{TABLE_OPTION(encoding),
	 JSONL_ON_COPY_FROM | JSONL_ON_COPY_TO,
	 OPTION_CHOICE,
	 {"UTF8", "UTF-8"}},
	{TABLE_OPTION(server), JSONL_ON_COPY_FROM | JSONL_ON_COPY_TO, OPTION_TEXT},
	{TABLE_OPTION(location), JSONL_ON_SERVER, OPTION_TEXT},
	{TABLE_OPTION(endpoint), JSONL_ON_SERVER, OPTION_TEXT},
	{TABLE_OPTION(region), JSONL_ON_SERVER, OPTION_TEXT},
	{TABLE_OPTION(writable), JSONL_ON_SERVER, OPTION_FLAG},
	{MAPPING_OPTION(access_key_id), OPTION_HEADER},
	{MAPPING_OPTION(secret_access_key), OPTION_HEADER},
	{MAPPING_OPTION(session_token), OPTION_HEADER},
	{MAPPING_OPTION(credential_program), OPTION_TEXT},
	{MAPPING_OPTION(authorization), OPTION_HEADER},
	{COLUMN_FIELD(key), READ_COLUMN | JSONL_ON_EXPORTED_COLUMN,
	 OPTION_ANY_TEXT},
	{COLUMN_FIELD(path), READ_COLUMN | JSONL_ON_EXPORTED_COLUMN, OPTION_PATH},
	{COLUMN_OPTION(datetime_format), OPTION_TEXT},
	{COLUMN_OPTION(binary_format), OPTION_CHOICE, {"base64", "text"}},
	{COLUMN_OPTION(bad_value), OPTION_CHOICE, {"null"}},
	{COLUMN_OPTION(meta),
	 OPTION_CHOICE,
	 {"filename", "line", "offset", "rest", "index", "modified"}},
	{COLUMN_OPTION(partition), OPTION_TEXT},
	{COLUMN_OPTION(missing), OPTION_CHOICE, {"null", "default"}},
	{COLUMN_FIELD(type), JSONL_ON_INFERRED_COLUMN, OPTION_TEXT},
};

const JsonlOptions jsonl_default_options = {
	.reject_limit = JSONL_NO_LIMIT,
	.depth = 1,
	.sample_size = INT64CONST(1024) * 1024 * 1024,
};

const JsonlColumnOptions jsonl_default_column_options = {
	.binary_format = JSONL_BINARY_HEX,
	.bad_value = JSONL_BAD_VALUE_REJECT,
	.meta = JSONL_META_NONE,
	.missing = JSONL_MISSING_AS_TABLE,
};

static const Option *
find_option(const char *name, JsonlPlace place)
{
	for (size_t i = 0; i < lengthof(all_options); i++)
	{
		if ((all_options[i].places & place) &&
			strcmp(all_options[i].name, name) == 0)
			return &all_options[i];
	}
	return NULL;
}

static void
append_to_list(StringInfo list, const char *item)
{
	appendStringInfo(list, "%s%s", list->len > 0 ? ", " : "", item);
}

static void
refuse_name(const char *name, JsonlPlace place)
{
	StringInfo valid = makeStringInfo();
	const char *advice = "";

	for (size_t i = 0; i < lengthof(all_options); i++)
	{
		if (all_options[i].places & place)
			append_to_list(valid, all_options[i].name);
	}
	if (strcmp(name, "on_error") == 0 && (place & READING))
		advice = "Use reject 'log' or reject 'skip' to go on past bad lines. ";
	ereport(ERROR,
			(errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
			 errmsg("invalid option \"%s\"", name),
			 valid->len > 0 ?
				 errhint("%sValid options in this context are: %s.", advice,
						 valid->data) :
				 errhint("There are no valid options in this context.")));
}

static void
refuse_value(const Option *option, const char *value, const char *valid)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value for option \"%s\": \"%s\"",
						   option->name, value),
					errhint("Valid values are: %s.", valid)));
}

static int
parse_choice(const Option *option, const char *value)
{
	StringInfo valid = makeStringInfo();
	int i;

	for (i = 0; option->choices[i]; i++)
	{
		if (pg_strcasecmp(option->choices[i], value) == 0)
			return i;
		append_to_list(valid, option->choices[i]);
	}
	refuse_value(option, value, valid->data);
	return i;
}

static int64
parse_count(const Option *option, const char *value)
{
	char *end;
	int64 count;

	errno = 0;
	count = strtoll(value, &end, 10);
	if (errno != 0 || end == value || *end != '\0' || count < option->least ||
		count > option->most)
		refuse_value(option, value,
					 psprintf("whole numbers from %lld to %lld",
							  (long long) option->least,
							  (long long) option->most));
	return count;
}

static int64
parse_size(const Option *option, const char *value)
{
	int64 size = DatumGetInt64(
		DirectFunctionCall1(pg_size_bytes, CStringGetTextDatum(value)));

	if (size < option->least)
		refuse_value(option, value, "sizes above zero, such as 100MB");
	return size;
}

static void
apply_definitions(void *target, List *definitions, JsonlPlace place)
{
	bool seen[lengthof(all_options)] = {0};
	ListCell *cell;

	foreach(cell, definitions)
	{
		DefElem *definition = lfirst_node(DefElem, cell);
		const Option *option = find_option(definition->defname, place);
		void *field;
		char *value;

		if (!option)
		{
			refuse_name(definition->defname, place);
			continue;
		}
		if (seen[option - all_options])
			ereport(ERROR, (errcode(ERRCODE_SYNTAX_ERROR),
							errmsg("option \"%s\" provided more than once",
								   option->name)));
		seen[option - all_options] = true;

		field = (char *) target + option->offset;
		if (option->kind == OPTION_FLAG)
		{
			*(bool *) field = defGetBoolean(definition);
			continue;
		}
		value = defGetString(definition);
		if (option->kind == OPTION_PATH)
			jsonl_parse_path_option(option->name, value);
		if (option->kind == OPTION_CHOICE)
			*(int *) field = parse_choice(option, value);
		else if (option->kind == OPTION_COUNT)
			*(int64 *) field = parse_count(option, value);
		else if (option->kind == OPTION_SIZE)
			*(int64 *) field = parse_size(option, value);
		else if (option->kind == OPTION_HEADER && !jsonl_fits_header(value))
			ereport(ERROR,
					(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					 errmsg("option \"%s\" must not hold control characters",
							option->name)));
		else if (option->kind != OPTION_ANY_TEXT && value[0] == '\0')
			refuse_value(option, value, "strings that are not empty");
		else
			*(char **) field = value;
	}
}

static void
refuse_together(int count, const char *names)
{
	if (count > 1)
		ereport(ERROR,
				(errcode(ERRCODE_SYNTAX_ERROR),
				 errmsg("only one of the options %s may be given", names)));
}

void
jsonl_set_filename(JsonlOptions *options, const char *filename)
{
	JsonlScheme scheme = jsonl_scheme_of(filename);
	bool is_url = scheme == JSONL_SCHEME_HTTP ||
				  (options->is_confined && options->location &&
				   jsonl_scheme_of(options->location) == JSONL_SCHEME_HTTP);

	options->filename = is_url ? jsonl_split_query(filename, &options->query) :
								 pstrdup(filename);
	jsonl_check_address(options->filename);
}

void
jsonl_apply_options(JsonlOptions *options, List *definitions, JsonlPlace place)
{
	options->place = place;
	apply_definitions(options, definitions, place);
	refuse_together(
		(options->filename != NULL) + (options->files != NULL) +
			(options->program != NULL) + (options->directory != NULL),
		place == JSONL_ON_IMPORT ? "filename, files, program and directory" :
								   "filename, files and program");
	if (place == JSONL_ON_SERVER)
		jsonl_check_server(options->location, options->endpoint,
						   options->region);

	/* IMPORT's folder is below the location, if there is one. */
	options->is_confined |=
		options->files || (place == JSONL_ON_IMPORT && options->location &&
						   !options->filename && !options->program);
	if (options->files || options->filename)
		jsonl_set_filename(options, options->files ? options->files :
													 options->filename);
}

void
jsonl_apply_server(JsonlOptions *options, Oid server_id)
{
	jsonl_apply_options(options, GetForeignServer(server_id)->options,
						JSONL_ON_SERVER);
	options->server_id = server_id;
	options->user_id = GetUserId();
}

JsonlMappingOptions
jsonl_mapping_options(List *definitions)
{
	JsonlMappingOptions options = {0};

	apply_definitions(&options, definitions, JSONL_ON_USER_MAPPING);
	refuse_together((options.access_key_id != NULL) +
						(options.credential_program != NULL),
					"access_key_id and credential_program");
	if (!options.access_key_id != !options.secret_access_key ||
		(options.session_token && !options.access_key_id))
		ereport(
			ERROR,
			(errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
			 errmsg(
				 "S3 credentials need both access_key_id and secret_access_key")));
	return options;
}

void
jsonl_apply_column_options(JsonlColumnOptions *options, List *definitions,
						   JsonlPlace place)
{
	apply_definitions(options, definitions, place);
	refuse_together((options->key != NULL) + (options->path != NULL) +
						(options->meta != JSONL_META_NONE) +
						(options->partition != NULL),
					"key, path, meta and partition");
}

void
jsonl_note_idle_limit(const JsonlOptions *options)
{
	if (options->reject_limit != JSONL_NO_LIMIT &&
		options->reject == JSONL_REJECT_RAISE && !options->reject_table)
		ereport(
			NOTICE,
			(errmsg(
				"reject_limit does nothing unless reject is 'log' or 'skip'")));
}

bool
jsonl_option_fits(const char *name, JsonlPlace place)
{
	return find_option(name, place) != NULL;
}

void
jsonl_require_input(const JsonlOptions *options)
{
	if (!options->filename && !options->program)
		ereport(
			ERROR,
			(errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
			 errmsg(
				 "one of filename, files and program is required for jsonl_fdw foreign tables")));
}

JsonlOptions *
jsonl_table_options(Oid relid)
{
	ForeignTable *table = GetForeignTable(relid);
	JsonlOptions *options = palloc(sizeof(JsonlOptions));

	*options = jsonl_default_options;
	jsonl_apply_server(options, table->serverid);
	jsonl_apply_options(options, table->options, JSONL_ON_TABLE);

	jsonl_require_input(options);
	if (options->is_confined)
		jsonl_require_owners_usage(relid, table->serverid);
	return options;
}

JsonlColumnOptions
jsonl_column_options(Oid relid, AttrNumber attnum)
{
	JsonlColumnOptions options = jsonl_default_column_options;

	jsonl_apply_column_options(
		&options, GetForeignColumnOptions(relid, attnum), JSONL_ON_COLUMN);
	return options;
}
