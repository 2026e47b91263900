/*
 * live_names.c
 *	  The names that rotation and compression give to a log.
 *
 * app.log may become app.log.1, app.log-20310102, app.1.log or
 * app-2031-01-02.log, each with a codec's extension or without, in its folder
 * or in one just below.  A name never decides alone: content has to agree.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "input/live_names.h"
#include "store/source.h"

#define DIGITS "0123456789"

/* Fewer digits, as in part-2.jsonl, count files that are each their own. */
#define SHORTEST_DATE 6

#define LONGEST_COUNT 3

const char *
jsonl_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static char *
stem_of(const char *path)
{
	char *stem = pstrdup(jsonl_base_name(path));

	if (jsonl_is_named_as_compressed(stem))
		*strrchr(stem, '.') = '\0';
	return stem;
}

bool
jsonl_is_archive_path(const char *path, const char *plain)
{
	size_t length = strlen(plain);

	return strncmp(path, plain, length) == 0 &&
		   strrchr(path, '.') == path + length &&
		   jsonl_is_named_as_compressed(path);
}

/* The length of a count or a date that starts here, with its separator. */
static size_t
stamp_length(const char *at)
{
	size_t length = strspn(at, DIGITS ".-_:T");
	int digits = 0;

	while (length > 0 && !isdigit((unsigned char) at[length - 1]))
		length--;
	for (size_t i = 0; i < length; i++)
		digits += isdigit((unsigned char) at[i]) != 0;
	if (at[length] != '\0' && at[length] != '.')
		return 0;
	return *at == '.' || digits >= SHORTEST_DATE ? length : 0;
}

static List *
names_before_rotation(const char *stem)
{
	List *names = NIL;

	for (const char *at = stem + (*stem != '\0');
		 (at = strpbrk(at, ".-_~")) != NULL; at++)
	{
		size_t stamp = stamp_length(at);

		if (stamp > 0)
			names = lappend(names, psprintf("%.*s%s", (int) (at - stem), stem,
											at + stamp));
		if (memchr(stem, '.', at - stem) && at[stamp] != '\0')
			names = lappend(names, pnstrdup(stem, at - stem));
	}
	return names;
}

/* The length of the folder above, or -1 if this one is a partition's. */
static int
outer_length(const char *path, int length)
{
	if (length < 2)
		return -1;
	for (length--; length > 0 && path[length - 1] != '/'; length--)
	{
		if (path[length - 1] == '=')
			return -1;
	}
	return length;
}

List *
jsonl_original_paths(const char *path)
{
	static const char *const extensions[] = {".gz", ".zst"};
	int folder = (int) (jsonl_base_name(path) - path);
	int outer = outer_length(path, folder);
	char *stem = stem_of(path);
	List *paths = NIL;
	List *earlier_names = names_before_rotation(stem);
	ListCell *cell;

	if (jsonl_is_named_as_compressed(path))
		paths = list_make1(psprintf("%.*s%s", folder, path, stem));

	/* A rotated log may be packed into a folder below: old/app.log.1.gz. */
	if (paths != NIL && outer >= 0 && earlier_names != NIL)
		paths = lappend(paths, psprintf("%.*s%s", outer, path, stem));

	/* An archive may be unpacked, or packed again with the other codec. */
	for (size_t i = 0; i < lengthof(extensions); i++)
	{
		char *archive =
			psprintf("%.*s%s%s", folder, path, stem, extensions[i]);

		if (strcmp(archive, path) != 0)
			paths = lappend(paths, archive);
		else
			pfree(archive);
	}
	foreach(cell, earlier_names)
	{
		const char *name = lfirst(cell);

		paths = lappend(paths, psprintf("%.*s%s", folder, path, name));
		if (outer >= 0)
			paths = lappend(paths, psprintf("%.*s%s", outer, path, name));
	}
	return paths;
}

/* Each rotation raises a count, whereas a date is given once. */
static char *
without_count(char *stem)
{
	for (char *dot = strchr(stem, '.'); dot; dot = strchr(dot + 1, '.'))
	{
		size_t digits = strspn(dot + 1, DIGITS);
		const char *rest = dot + 1 + digits;

		if (digits > 0 && digits <= LONGEST_COUNT &&
			(*rest == '\0' || rest == strrchr(stem, '.')))
			return psprintf("%.*s%s", (int) (dot - stem), stem, rest);
	}
	return stem;
}

JsonlKinship
jsonl_kinship(const char *path, const char *earlier)
{
	int folder = (int) (jsonl_base_name(path) - path);
	int earlier_folder = (int) (jsonl_base_name(earlier) - earlier);
	char *stem = stem_of(path);
	char *earlier_stem = stem_of(earlier);
	bool is_same = strcmp(stem, earlier_stem) == 0;
	bool is_akin = is_same || strcmp(without_count(stem),
									 without_count(earlier_stem)) == 0;
	ListCell *cell;

	foreach(cell, names_before_rotation(stem))
		is_akin |= strcmp(lfirst(cell), earlier_stem) == 0;
	if (!is_akin)
		return JSONL_UNRELATED;
	return (earlier_folder == folder ||
			(!is_same && earlier_folder == outer_length(path, folder))) &&
				   strncmp(path, earlier, earlier_folder) == 0 ?
			   JSONL_ROTATED :
			   JSONL_MOVED;
}
