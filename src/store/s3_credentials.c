/*
 * s3_credentials.c
 *	  Credentials from a program, in the form of AWS's credential_process.
 *
 * Such a program may take a second, so the process remembers what each gave:
 * until shortly before it expires, or for the statement if it names no time.
 * Neither the command nor its output may appear in a message.
 */
#include "postgres.h"

#include <json-c/json.h>

#include "access/xact.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/address.h"
#include "base/memory.h"
#include "json/isotime.h"
#include "store/s3.h"

#define LONGEST_OUTPUT ((size_t) 64 * 1024)

/* Renew this early, so that no request outlives its credentials. */
#define MARGIN (5 * USECS_PER_MINUTE)

typedef struct Remembered
{
	const char *command;
	JsonlCredentials credentials;
	TimestampTz renew_at;
	TimestampTz statement; /* the only one that they serve, or 0 */
	MemoryContext context;
} Remembered;

static List *all_remembered;

bool
jsonl_read_s3_time(const char *text, TimestampTz *time)
{
	JsonlIsoTime parts;

	if (!jsonl_read_iso_time(jsonl_padded_copy(text), &parts))
		return false;
	*time = parts.days * USECS_PER_DAY + parts.micros -
			(parts.has_offset ? parts.offset : 0) * USECS_PER_SEC;
	return true;
}

static void
refuse_output(const char *fault)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
		 errmsg("the output of credential_program %s", fault),
		 errhint(
			 "It must print what \"aws configure export-credentials\" prints.")));
}

static char *
run_program(const char *command)
{
	JsonlSource *program =
		jsonl_open_labeled_program(command, "credential_program");
	char *output = palloc0(LONGEST_OUTPUT + 1);

	if (jsonl_read_fully(program, output, LONGEST_OUTPUT) == LONGEST_OUTPUT)
		refuse_output("is too long");
	return output;
}

static void
release_json(void *object)
{
	json_object_put(object);
}

/* NULL if it is missing or empty. */
static const char *
string_member(json_object *object, const char *key, bool is_required)
{
	json_object *member = json_object_object_get(object, key);
	const char *value = json_object_get_string(member);

	if (!is_required && (!value || *value == '\0'))
		return NULL;
	if (!json_object_is_type(member, json_type_string) || *value == '\0' ||
		!jsonl_fits_header(value))
		refuse_output(psprintf("has no valid \"%s\"", key));
	return value;
}

static void
read_output(Remembered *fresh, const char *output)
{
	json_object *object = json_tokener_parse(output);
	TimestampTz now = GetCurrentTimestamp();
	TimestampTz expiry = 0;
	const char *expiration;

	jsonl_at_context_end(release_json, object);
	if (!json_object_is_type(object, json_type_object))
		refuse_output("is not a JSON object");
	if (json_object_get_int(json_object_object_get(object, "Version")) != 1)
		refuse_output("does not have \"Version\": 1");
	fresh->credentials.key_id = string_member(object, "AccessKeyId", true);
	fresh->credentials.secret = string_member(object, "SecretAccessKey", true);
	fresh->credentials.token = string_member(object, "SessionToken", false);

	expiration = string_member(object, "Expiration", false);
	if (expiration && !jsonl_read_s3_time(expiration, &expiry))
		refuse_output("has no valid \"Expiration\"");

	/* If they have expired by our clock, let the store be the judge. */
	fresh->renew_at = DT_NOEND;
	if (expiration && expiry > now)
		fresh->renew_at = expiry - Min(MARGIN, (expiry - now) / 2);
	else
		fresh->statement = GetCurrentStatementStartTimestamp();
}

static Remembered *
remember(const char *command)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "jsonl_fdw credentials", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Remembered *fresh = palloc0(sizeof(Remembered));
	char *output = run_program(command);

	fresh->command = pstrdup(command);
	fresh->context = context;
	read_output(fresh, output);
	pfree(output);

	MemoryContextSwitchTo(TopMemoryContext);
	all_remembered = lappend(all_remembered, fresh);
	MemoryContextSetParent(context, TopMemoryContext);
	MemoryContextSwitchTo(caller);
	return fresh;
}

static bool
is_stale(const Remembered *old)
{
	return GetCurrentTimestamp() >= old->renew_at ||
		   (old->statement != 0 &&
			old->statement != GetCurrentStatementStartTimestamp());
}

void
jsonl_get_credentials(JsonlSigner *signer, const char *command,
					  bool were_refused)
{
	Remembered *found = NULL;
	ListCell *cell;

	foreach(cell, all_remembered)
	{
		Remembered *old = lfirst(cell);
		bool is_ours = strcmp(old->command, command) == 0;

		if (is_stale(old) || (is_ours && were_refused))
		{
			all_remembered = foreach_delete_current(all_remembered, cell);
			MemoryContextDelete(old->context);
		}
		else if (is_ours)
			found = old;
	}
	if (!found)
		found = remember(command);
	signer->credentials = (JsonlCredentials){
		pstrdup(found->credentials.key_id), pstrdup(found->credentials.secret),
		found->credentials.token ? pstrdup(found->credentials.token) : NULL};
	signer->renew_at = found->renew_at;
}
