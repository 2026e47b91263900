/*
 * roles.c
 *	  Who may name server files, and who may see their text.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_authid.h"
#include "commands/defrem.h"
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
	else if (!options->is_confined)
		jsonl_require_role(ROLE_PG_READ_SERVER_FILES,
						   "read files on the server");
}

void
jsonl_require_output_role(const JsonlOptions *options, const char *action)
{
	if (!options->is_confined)
		jsonl_require_role(ROLE_PG_WRITE_SERVER_FILES, action);
	else if (!options->writable)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				 errmsg("server \"%s\" is not writable",
						GetForeignServer(options->server_id)->servername),
				 errhint("Its owner can set the option writable 'true'.")));
}

void
jsonl_require_owners_usage(Oid relid, Oid server_id)
{
	Relation table = RelationIdGetRelation(relid);
	Oid owner = table->rd_rel->relowner;

	RelationClose(table);
	if (jsonl_server_aclcheck(server_id, owner, ACL_USAGE) != ACLCHECK_OK)
		ereport(
			ERROR,
			(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			 errmsg("permission denied for foreign server %s",
					GetForeignServer(server_id)->servername),
			 errdetail(
				 "Role \"%s\" owns table \"%s\", and so needs USAGE on its server.",
				 GetUserNameFromId(owner, false), get_rel_name(relid))));
}

bool
jsonl_has_owner_privileges(Relation table)
{
	return has_privs_of_role(GetUserId(), table->rd_rel->relowner);
}

/* A wrapper may have any name, but ours have this handler. */
static bool
is_our_server(Oid server_id)
{
	Oid handler =
		GetForeignDataWrapper(GetForeignServer(server_id)->fdwid)->fdwhandler;

	return OidIsValid(handler) &&
		   strcmp(get_func_name(handler), "jsonl_fdw_handler") == 0;
}

static void
use_server(JsonlOptions *options, const char *name)
{
	Oid server_id = get_foreign_server_oid(name, false);

	if (jsonl_server_aclcheck(server_id, GetUserId(), ACL_USAGE) !=
		ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FOREIGN_SERVER, name);
	if (!is_our_server(server_id))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a jsonl_fdw server", name)));
	jsonl_apply_server(options, server_id);
	options->is_confined = options->location != NULL;
}

void
jsonl_apply_call_options(JsonlOptions *options, List *definitions,
						 JsonlPlace place)
{
	List *others = NIL;
	ListCell *cell;

	foreach(cell, definitions)
	{
		DefElem *definition = lfirst_node(DefElem, cell);

		if (strcmp(definition->defname, "server") != 0)
			others = lappend(others, definition);
		else if (OidIsValid(options->server_id))
			ereport(ERROR,
					(errcode(ERRCODE_SYNTAX_ERROR),
					 errmsg("option \"server\" provided more than once")));
		else
			use_server(options, defGetString(definition));
	}
	jsonl_apply_options(options, others, place);
}

void
jsonl_require_owner(Relation table)
{
	if (!jsonl_has_owner_privileges(table))
		aclcheck_error(ACLCHECK_NOT_OWNER,
					   get_relkind_objtype(table->rd_rel->relkind),
					   RelationGetRelationName(table));
}

Relation
jsonl_open_foreign_table(Oid relid)
{
	Relation table = table_open(relid, AccessShareLock);

	if (table->rd_rel->relkind != RELKIND_FOREIGN_TABLE ||
		!is_our_server(GetForeignTable(relid)->serverid))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a jsonl_fdw foreign table",
							   RelationGetRelationName(table))));
	return table;
}

Relation
jsonl_open_owned_table(Oid relid)
{
	Relation table = jsonl_open_foreign_table(relid);

	jsonl_require_owner(table);
	return table;
}
