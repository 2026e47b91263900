/*
 * pattern.c
 *	  Compiles a pattern into parts, and follows paths through them.
 *
 * Braces are expanded first, and each result is a chain of parts.  The parts
 * are in the pattern's context, and later states in the current one.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/encoding.h"
#include "store/pattern.h"

#define WILDCARDS "*?[\\"

/* Each pair of braces multiplies the work. */
#define MOST_ALTERNATIVES 100000

/* A folder means every file below it. */
static JsonlPatternPart any_file = {"*", true};
static JsonlPatternPart everything = {"**", true, true, &any_file};

bool
jsonl_is_hidden_name(const char *name)
{
	return (name[0] == '.' || name[0] == '_') && !strchr(name, '=');
}

size_t
jsonl_capture_length(const char *at)
{
	size_t length =
		at[0] == '$' && at[1] == '{' ? strcspn(at + 2, "{},/" WILDCARDS) : 0;

	return length > 0 && at[2 + length] == '}' ? length + 3 : 0;
}

/* Pass a character, an escaped one or a ${name}. */
static const char *
pass_item(const char *at)
{
	return at + Max(jsonl_capture_length(at), at[0] == '\\' && at[1] ? 2 : 1);
}

static const char *
find_capture(const char *at)
{
	while (*at && jsonl_capture_length(at) == 0)
		at = pass_item(at);
	return at;
}

static bool
fits(const JsonlPatternPart *part, const char *name, List **captures)
{
	if (!part->is_glob)
		return strcmp(part->text, name) == 0;
	return (!jsonl_is_hidden_name(name) || name[0] == part->text[0]) &&
		   (strcmp(part->text, "*") == 0 || part->is_any_depth ||
			jsonl_glob_matches(part->text, name, captures));
}

/* "**" may also stand for no folder at all. */
static List *
add_state(List *states, const JsonlPatternPart *part, List *captures,
		  bool may_repeat)
{
	JsonlPatternState *state;
	ListCell *cell;

	foreach(cell, may_repeat ? states : NIL)
	{
		if (((JsonlPatternState *) lfirst(cell))->part == part)
			return states;
	}
	state = palloc(sizeof(JsonlPatternState));
	*state = (JsonlPatternState){part, captures};
	states = lappend(states, state);
	return part->is_any_depth ?
			   add_state(states, part->next, captures, may_repeat) :
			   states;
}

List *
jsonl_pattern_enter(List *states, const char *name)
{
	List *inside = NIL;
	ListCell *cell;

	foreach(cell, states)
	{
		const JsonlPatternState *state = lfirst(cell);
		const JsonlPatternPart *part = state->part;
		const JsonlPatternPart *next = part->is_any_depth ? part : part->next;
		List *captures = state->captures;

		if (!next && !part->is_glob)
			next = &everything;
		if (next && fits(part, name, &captures))
			inside = add_state(inside, next, captures, part->is_glob);
	}
	return inside;
}

/* Enter the folders of a path, and leave it at the name after them. */
static List *
enter_folders(List *states, const char **path)
{
	for (const char *slash; states && (slash = strchr(*path, '/'));
		 *path = slash + 1)
		states = jsonl_pattern_enter(states, pnstrdup(*path, slash - *path));
	return states;
}

JsonlPatternState *
jsonl_pattern_accept(List *states, const char *path)
{
	ListCell *cell;

	foreach(cell, enter_folders(states, &path))
	{
		JsonlPatternState *state = lfirst(cell);

		if (!state->part->next && fits(state->part, path, NULL))
			return state;
	}
	return NULL;
}

static bool
all_captured(List *states, const JsonlPathValue *capture)
{
	ListCell *cell;

	foreach(cell, states)
	{
		const JsonlPathValue *other = jsonl_find_path_value(
			((JsonlPatternState *) lfirst(cell))->captures, capture->name);

		if (!other || strcmp(other->value, capture->value) != 0)
			return false;
	}
	return true;
}

List *
jsonl_pattern_captures(JsonlPattern *pattern, const char *path)
{
	const JsonlPatternState *state;
	List *states;
	List *shared = NIL;
	ListCell *cell;

	if (!strstr(pattern->text, "${"))
		return NIL;
	jsonl_pattern_prepare(pattern);
	if (strncmp(path, pattern->top, strlen(pattern->top)) != 0)
		return NIL;
	path += strlen(pattern->top);
	states = enter_folders(pattern->states, &path);
	if (*path)
	{
		state = jsonl_pattern_accept(states, path);
		shared = state ? state->captures : NIL;
		return state && fits(state->part, path, &shared) ? shared : NIL;
	}
	foreach(cell,
			states ? ((JsonlPatternState *) linitial(states))->captures : NIL)
	{
		if (all_captured(states, lfirst(cell)))
			shared = lappend(shared, lfirst(cell));
	}
	return shared;
}

const char *
jsonl_pattern_utf8(const JsonlPattern *pattern, const char *text)
{
	return pattern->store->is_remote ? text : jsonl_to_utf8(text);
}

bool
jsonl_pattern_may_capture(JsonlPattern *pattern, const char *name)
{
	const char *at = pattern->text;

	if (!*find_capture(at))
		return false;

	/* The top folder's path is literal, whatever it looks like. */
	jsonl_pattern_prepare(pattern);
	if (pattern->only)
		return false;
	at = jsonl_pattern_utf8(pattern, at + strnlen(at, strlen(pattern->top)));
	for (; *(at = find_capture(at)); at = pass_item(at))
	{
		if (strcmp(pnstrdup(at + 2, jsonl_capture_length(at) - 3), name) == 0)
			return true;
	}
	return false;
}

/* An absolute path starts with a part whose name is empty. */
static JsonlPatternPart *
compile_parts(const char *text)
{
	size_t length = strcspn(text, "/");
	const char *rest = text + length + strspn(text + length, "/");
	JsonlPatternPart *part;

	check_stack_depth();
	if (*text == '\0')
		return &everything;
	part = palloc0(sizeof(JsonlPatternPart));
	part->text = pnstrdup(text, length);
	part->is_any_depth = strcmp(part->text, "**") == 0;
	part->is_glob =
		strpbrk(part->text, WILDCARDS) || *find_capture(part->text);
	if (part->is_any_depth && *rest == '\0')
		return &everything;
	if (text[length] == '/')
		part->next = compile_parts(rest);
	return part;
}

/* Where nothing can be listed, every name is literal, even an empty one. */
static JsonlPatternPart *
compile_literal_parts(const char *text)
{
	size_t length = strcspn(text, "/");
	JsonlPatternPart *part = palloc0(sizeof(JsonlPatternPart));

	check_stack_depth();
	part->text = pnstrdup(text, length);
	if (text[length] == '/')
		part->next = compile_literal_parts(text + length + 1);
	return part;
}

/* The next comma or closing brace that is not escaped or nested, or NULL. */
static const char *
find_end_of_choice(const char *at)
{
	for (int depth = 0; *at; at = pass_item(at))
	{
		if (depth == 0 && (*at == ',' || *at == '}'))
			return at;
		depth += (*at == '{') - (*at == '}');
	}
	return NULL;
}

/* The first {a,b} of the text, or NULL. */
static const char *
find_braces(const char *at, const char **closing)
{
	for (; *at; at = pass_item(at))
	{
		if (*at != '{')
			continue;
		*closing = at;
		do
			*closing = find_end_of_choice(*closing + 1);
		while (*closing && **closing == ',');
		if (*closing)
			return at;
	}
	return NULL;
}

static void
add_alternatives(JsonlPattern *pattern, const char *top, const char *text,
				 int *count)
{
	const char *closing;
	const char *opening = find_braces(text, &closing);

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (!opening)
	{
		if (++*count > MOST_ALTERNATIVES)
			ereport(
				ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("braces in a pattern give more than %d alternatives",
						MOST_ALTERNATIVES)));
		pattern->states = add_state(
			pattern->states,
			pattern->store->list ?
				compile_parts(text + (*top ? strspn(text, "/") : 0)) :
				compile_literal_parts(text),
			NIL, false);
		return;
	}
	for (const char *end = opening; end < closing;)
	{
		const char *choice = end + 1;
		char *expanded;

		end = find_end_of_choice(choice);
		expanded = psprintf("%.*s%.*s%s", (int) (opening - text), text,
							(int) (end - choice), choice, closing + 1);
		add_alternatives(pattern, top, expanded, count);
		pfree(expanded);
	}
}

static JsonlEntry *
look_up(JsonlStore *store, const char *path, size_t length)
{
	JsonlEntry *entry = palloc0(sizeof(JsonlEntry));

	/* In a URL, a final slash is part of a page's name. */
	while (store->list && length > 1 && path[length - 1] == '/')
		length--;
	entry->file.path = pnstrdup(path, length);
	store->examine(store, entry);
	return entry;
}

static void
raise_missing(const char *kind, const char *path, const JsonlEntry *entry)
{
	const char *name = jsonl_printable_name(path);

	errno = entry->file.state.error			? entry->file.state.error :
			entry->kind == JSONL_ENTRY_NONE ? ENOENT :
											  ENOTDIR;
	ereport(ERROR,
			(errcode_for_file_access(),
			 errmsg("could not open %s \"%s\" for reading: %m", kind, name)));
}

/*
 * Leading folders are fixed while they have no wildcard or exist as named.  A
 * remote store has no folders that could be missing.
 */
static size_t
fixed_length(const JsonlPattern *pattern)
{
	const char *text = pattern->text;
	const char *rest = text + strlen(pattern->store->base);

	for (const char *slash; (slash = strchr(rest, '/')) != NULL;
		 rest = slash + 1)
	{
		bool has_wildcard =
			strcspn(rest, pattern->store->list ? WILDCARDS "{" : "{") <
			(size_t) (slash - rest);
		const JsonlEntry *entry =
			pattern->store->is_remote ?
				NULL :
				look_up(pattern->store, text, slash + 1 - text);

		if (entry && entry->kind == JSONL_ENTRY_FOLDER)
			continue;
		if (has_wildcard)
			break;
		if (entry)
			raise_missing("folder", pnstrdup(text, slash + 1 - text), entry);
	}
	return rest - text;
}

/* A path that exists is literal.  A remote one with * or { is not tried. */
static bool
prepare_as_literal(JsonlPattern *pattern)
{
	const char *text = pattern->text;
	const char *own = text + strlen(pattern->store->base);
	bool has_wildcard =
		strpbrk(own, pattern->store->list ? WILDCARDS "{" : "{") != NULL;
	bool has_slash =
		pattern->store->list && *text && text[strlen(text) - 1] == '/';
	JsonlEntry *entry;

	if (pattern->store->is_remote && has_wildcard && strpbrk(own, "*{"))
		return false;
	entry = look_up(pattern->store, text, strlen(text));
	if (entry->kind == JSONL_ENTRY_FOLDER)
	{
		pattern->states = add_state(NIL, &everything, NIL, false);
		pattern->top = has_slash ? text : psprintf("%s/", text);
	}
	else if (entry->kind != JSONL_ENTRY_NONE && !entry->file.state.error &&
			 !has_slash)
	{
		pattern->only = entry;
		pattern->top = "";
	}
	else if (!has_wildcard)
		raise_missing("file", text, entry);
	return pattern->top != NULL;
}

void
jsonl_pattern_prepare(JsonlPattern *pattern)
{
	MemoryContext caller = MemoryContextSwitchTo(pattern->context);

	if (!pattern->top && !prepare_as_literal(pattern))
	{
		const char *top = pnstrdup(pattern->text, fixed_length(pattern));
		int count = 0;

		add_alternatives(pattern, top, pattern->text + strlen(top), &count);
		pattern->top = top;
	}
	MemoryContextSwitchTo(caller);
}

JsonlPattern *
jsonl_pattern_create(JsonlStore *store, const char *text)
{
	JsonlPattern *pattern = palloc0(sizeof(JsonlPattern));

	pattern->store = store;
	pattern->text = psprintf("%s%s", store->base, text);
	pattern->context = CurrentMemoryContext;
	return pattern;
}

JsonlPattern *
jsonl_pattern_of(const JsonlOptions *options)
{
	const char *text;
	JsonlStore *store = jsonl_open_store(options, &text);

	return jsonl_pattern_create(store, text);
}
