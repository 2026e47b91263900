/*
 * roles.c
 *	  Who may name server files, and who may see their text.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_authid.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "base/roles.h"

void
jsonl_require_role(Oid role, const char *action)
{
	if (!jsonl_has_server_role(role))
		ereport(
			ERROR,
			(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			 errmsg("permission denied to %s", action),
			 errdetail(
				 "Only roles with privileges of the \"%s\" role may do this.",
				 GetUserNameFromId(role, false))));
}

void
jsonl_require_input_role(const JsonlOptions *options)
{
	if (options->program)
		jsonl_require_role(ROLE_PG_EXECUTE_SERVER_PROGRAM,
						   "run a program on the server");
	else
		jsonl_require_role(ROLE_PG_READ_SERVER_FILES,
						   "read files on the server");
}

bool
jsonl_has_owner_privileges(Relation table)
{
	return has_privs_of_role(GetUserId(), table->rd_rel->relowner);
}

/* A wrapper may have any name, but ours have this handler. */
static bool
is_our_table(Relation table)
{
	ForeignServer *server;
	Oid handler;

	if (table->rd_rel->relkind != RELKIND_FOREIGN_TABLE)
		return false;
	server =
		GetForeignServer(GetForeignTable(RelationGetRelid(table))->serverid);
	handler = GetForeignDataWrapper(server->fdwid)->fdwhandler;
	return OidIsValid(handler) &&
		   strcmp(get_func_name(handler), "jsonl_fdw_handler") == 0;
}

Relation
jsonl_open_owned_table(Oid relid)
{
	Relation table = table_open(relid, AccessShareLock);

	if (!jsonl_has_owner_privileges(table))
		aclcheck_error(ACLCHECK_NOT_OWNER,
					   get_relkind_objtype(table->rd_rel->relkind),
					   RelationGetRelationName(table));
	if (!is_our_table(table))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a jsonl_fdw foreign table",
							   RelationGetRelationName(table))));
	return table;
}
