/*
 * partition.c
 *	  The NAME=value folders in a file's path, as Hive and Spark write them.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "store/listing.h"
#include "json/strings.h"

/* %00 stays as it is, since no name or value could hold it. */
static char *
decode(const char *start, const char *end)
{
	char *decoded = palloc(end - start + 1);
	char *out = decoded;

	while (start < end)
	{
		const unsigned char *bytes = (const unsigned char *) start;
		bool has_digits = end - start >= 3 && bytes[0] == '%' &&
						  jsonl_hex_digits[bytes[1]] &&
						  jsonl_hex_digits[bytes[2]];
		int code = has_digits ? (jsonl_hex_digits[bytes[1]] & 15) * 16 +
									(jsonl_hex_digits[bytes[2]] & 15) :
								0;

		*out++ = (char) (code ? code : *start);
		start += code ? 3 : 1;
	}
	*out = '\0';
	return decoded;
}

bool
jsonl_next_partition(const char **path, char **name, char **value)
{
	const char *slash;

	while ((slash = strchr(*path, '/')) != NULL)
	{
		const char *folder = *path;
		const char *equals = memchr(folder, '=', slash - folder);

		*path = slash + 1;
		if (equals && equals > folder)
		{
			*name = decode(folder, equals);
			*value = decode(equals + 1, slash);
			if (strcmp(*value, "__HIVE_DEFAULT_PARTITION__") == 0)
				*value = NULL;
			return true;
		}
	}
	return false;
}
