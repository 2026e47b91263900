/*
 * listing.c
 *	  From a file name, a folder or a pattern to the files that it means.
 *
 * Braces are expanded first.  Each result is then matched a part at a time,
 * so that only the folders that can hold a match are read.  Everything is in
 * the current memory context.
 */
#include "postgres.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "base/encoding.h"
#include "store/listing.h"

#define WILDCARDS "*?[\\"

/* Each pair of braces multiplies the work. */
#define MOST_ALTERNATIVES 100000

typedef enum EntryKind
{
	ENTRY_NONE, /* missing, or a FIFO, a socket or a device */
	ENTRY_FILE,
	ENTRY_FOLDER
} EntryKind;

typedef struct Listing
{
	List *paths;
	bool quietly;
	int alternatives;
} Listing;

/* The folders that "**" is within, so that a link back to one is noticed. */
typedef struct Descent
{
	const struct Descent *outer;
	struct stat status;
} Descent;

static void match_parts(Listing *listing, const char *folder,
						const char *pattern, const Descent *descent);

bool
jsonl_is_hidden_name(const char *name)
{
	return (name[0] == '.' || name[0] == '_') && !strchr(name, '=');
}

/* A folder is "" or ends with a slash. */
static char *
join(const char *folder, const char *name, const char *ending)
{
	size_t size = strlen(folder) + strlen(name) + strlen(ending) + 1;
	char *path = palloc(size);

	stpcpy(stpcpy(stpcpy(path, folder), name), ending);
	return path;
}

static void
refuse_path(const Listing *listing, const char *kind, const char *path)
{
	int error = errno;
	const char *name = jsonl_printable_name(path);

	errno = error;
	if (!listing->quietly)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not open %s \"%s\" for reading: %m",
							   kind, name)));
}

/* A broken link counts as a file, so that reading it raises the error. */
static EntryKind
kind_of_path(const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0)
		return S_ISDIR(status.st_mode) ? ENTRY_FOLDER :
			   S_ISREG(status.st_mode) ? ENTRY_FILE :
										 ENTRY_NONE;
	if (errno == ENOTDIR || (errno == ENOENT && lstat(path, &status) != 0))
		return ENTRY_NONE;
	return ENTRY_FILE;
}

/* The folder's subfolders or files whose names fit one part of a pattern. */
static List *
read_folder(const Listing *listing, const char *folder, const char *part,
			EntryKind wanted)
{
	const char *path = *folder ? folder : ".";
	DIR *directory = AllocateDir(path);
	struct dirent *entry;
	List *found = NIL;

	if (!directory)
	{
		if (errno != ENOENT && errno != ENOTDIR)
			refuse_path(listing, "folder", path);
		return NIL;
	}
	while ((entry = ReadDir(directory, path)) != NULL)
	{
		const char *name = entry->d_name;
		EntryKind kind = entry->d_type == DT_REG ? ENTRY_FILE : ENTRY_FOLDER;

		CHECK_FOR_INTERRUPTS();
		if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
			(jsonl_is_hidden_name(name) && name[0] != part[0]))
			continue;
		if (entry->d_type != DT_REG && entry->d_type != DT_DIR)
			kind = kind_of_path(join(folder, name, ""));
		if (kind == wanted && fnmatch(part, name, 0) == 0)
			found = lappend(
				found, join(folder, name, kind == ENTRY_FOLDER ? "/" : ""));
	}
	FreeDir(directory);
	return found;
}

static void
match_in_subfolders(Listing *listing, const char *folder, const char *part,
					const char *rest, const Descent *descent)
{
	List *subfolders = read_folder(listing, folder, part, ENTRY_FOLDER);
	ListCell *cell;

	foreach(cell, subfolders)
		match_parts(listing, lfirst(cell), rest, descent);
}

/* "pattern" starts with "**", and "rest" is what follows. */
static void
match_at_any_depth(Listing *listing, const char *folder, const char *pattern,
				   const char *rest, const Descent *outer)
{
	Descent descent = {.outer = outer};

	if (stat(*folder ? folder : ".", &descent.status) == 0)
	{
		for (; outer; outer = outer->outer)
		{
			if (outer->status.st_dev == descent.status.st_dev &&
				outer->status.st_ino == descent.status.st_ino)
				return;
		}
	}
	match_parts(listing, folder, *rest ? rest : "*", NULL);
	match_in_subfolders(listing, folder, "*", pattern, &descent);
}

static void
match_parts(Listing *listing, const char *folder, const char *pattern,
			const Descent *descent)
{
	size_t length = strcspn(pattern, "/");
	const char *part = pnstrdup(pattern, length);
	const char *rest = pattern + length + strspn(pattern + length, "/");
	bool is_last = pattern[length] == '\0';
	bool is_literal = !strpbrk(part, WILDCARDS);
	EntryKind kind = ENTRY_NONE;

	check_stack_depth();
	if (is_literal && *part)
		kind = kind_of_path(join(folder, part, ""));

	if (*pattern == '\0')
		match_at_any_depth(listing, folder, "**", "", NULL);
	else if (strcmp(part, "**") == 0)
		match_at_any_depth(listing, folder, pattern, rest, descent);
	else if (kind == ENTRY_FOLDER || *pattern == '/')
		match_parts(listing, join(folder, part, "/"), rest, NULL);
	else if (kind == ENTRY_FILE && is_last)
		listing->paths = lappend(listing->paths, join(folder, part, ""));
	else if (!is_literal && !is_last)
		match_in_subfolders(listing, folder, part, rest, NULL);
	else if (!is_literal)
		listing->paths = list_concat(
			listing->paths, read_folder(listing, folder, part, ENTRY_FILE));
}

/* The next comma or closing brace that is not escaped or nested, or NULL. */
static const char *
find_end_of_choice(const char *at)
{
	for (int depth = 0; *at; at++)
	{
		if (*at == '\\' && at[1])
			at++;
		else if (depth == 0 && (*at == ',' || *at == '}'))
			return at;
		else
			depth += (*at == '{') - (*at == '}');
	}
	return NULL;
}

/* The first {a,b} of the pattern, or NULL. */
static const char *
find_braces(const char *at, const char **closing)
{
	for (; *at; at++)
	{
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '{')
		{
			*closing = at;
			do
				*closing = find_end_of_choice(*closing + 1);
			while (*closing && **closing == ',');
			if (*closing)
				return at;
		}
	}
	return NULL;
}

static void
match_alternatives(Listing *listing, const char *folder, const char *pattern)
{
	const char *closing;
	const char *opening = find_braces(pattern, &closing);

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (!opening)
	{
		if (++listing->alternatives > MOST_ALTERNATIVES)
			ereport(
				ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("braces in a pattern give more than %d alternatives",
						MOST_ALTERNATIVES)));
		match_parts(listing, folder, pattern + strspn(pattern, "/"), NULL);
		return;
	}
	for (const char *end = opening; end < closing;)
	{
		const char *choice = end + 1;
		char *expanded;

		end = find_end_of_choice(choice);
		expanded = psprintf("%.*s%.*s%s", (int) (opening - pattern), pattern,
							(int) (end - choice), choice, closing + 1);
		match_alternatives(listing, folder, expanded);
		pfree(expanded);
	}
}

/* Leading folders are fixed while they have no wildcard or exist as named. */
static void
match_pattern(Listing *listing, const char *pattern)
{
	const char *rest = pattern;
	const char *folder = "";
	const char *slash;
	struct stat status;

	while ((slash = strchr(rest, '/')) != NULL)
	{
		char *longer = pnstrdup(pattern, slash + 1 - pattern);

		if (stat(longer, &status) != 0)
		{
			if (strcspn(rest, WILDCARDS "{") < (size_t) (slash - rest))
				break;
			refuse_path(listing, "folder", longer);
			return;
		}
		folder = longer;
		rest = slash + 1;
	}
	match_alternatives(listing, folder, rest);
}

static int
compare_paths(const ListCell *left, const ListCell *right)
{
	return strcmp(lfirst(left), lfirst(right));
}

List *
jsonl_list_files(const char *filename, bool quietly)
{
	Listing listing = {.quietly = quietly};
	List *distinct = NIL;
	ListCell *cell;
	struct stat status;

	if (stat(filename, &status) == 0)
	{
		bool has_slash = filename[strlen(filename) - 1] == '/';

		if (!S_ISDIR(status.st_mode))
			return list_make1(pstrdup(filename));
		match_parts(&listing, join(filename, has_slash ? "" : "/", ""), "",
					NULL);
	}
	else if (strpbrk(filename, WILDCARDS "{"))
		match_pattern(&listing, filename);
	else
		refuse_path(&listing, "file", filename);

	/* Alternatives may overlap. */
	list_sort(listing.paths, compare_paths);
	foreach(cell, listing.paths)
	{
		if (distinct == NIL || strcmp(llast(distinct), lfirst(cell)) != 0)
			distinct = lappend(distinct, lfirst(cell));
	}
	return distinct;
}
