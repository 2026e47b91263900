/*
 * pairing.c
 *	  Pairs the columns of a source and a target by name, and checks both.
 *
 * Results are in the current memory context.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "load/pairing.h"

/* Rows and progress must be committed together, and survive together. */
static void
require_durability(Relation target)
{
	List *tables = list_make1_oid(RelationGetRelid(target));
	ListCell *cell;

	if (target->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
		ereport(
			ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("cannot load into foreign table \"%s\"",
					RelationGetRelationName(target)),
			 errdetail(
				 "Its rows would be committed apart from the record of them.")));
	if (target->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		tables = find_all_inheritors(RelationGetRelid(target), NoLock, NULL);
	foreach(cell, tables)
	{
		const char *name = get_rel_name(lfirst_oid(cell));

		if (name && get_rel_relkind(lfirst_oid(cell)) == RELKIND_RELATION &&
			get_rel_persistence(lfirst_oid(cell)) == RELPERSISTENCE_UNLOGGED)
			ereport(
				ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("cannot load into unlogged table \"%s\"", name),
				 errdetail(
					 "A crash would empty it, while its lines still counted as loaded."),
				 errhint("Use ALTER TABLE ... SET LOGGED.")));
	}
}

static void
require_select(Relation source, AttrNumber attnum)
{
	Oid relid = RelationGetRelid(source);

	if (pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK &&
		pg_attribute_aclcheck(relid, attnum, GetUserId(), ACL_SELECT) !=
			ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FOREIGN_TABLE,
					   RelationGetRelationName(source));
}

/* As INSERT would convert it. */
static Expr *
make_cast(const JsonlColumnSpec *from, Form_pg_attribute to)
{
	CaseTestExpr *value = makeNode(CaseTestExpr);
	Node *cast;

	value->typeId = from->type;
	value->typeMod = from->typmod;
	value->collation = get_typcollation(from->type);
	cast = coerce_to_target_type(
		NULL, (Node *) value, from->type, to->atttypid, to->atttypmod,
		COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
	if (!cast)
		ereport(
			ERROR,
			(errcode(ERRCODE_DATATYPE_MISMATCH),
			 errmsg(
				 "column \"%s\" is of type %s in the target, but of type %s in the source",
				 from->name, format_type_be(to->atttypid),
				 format_type_be(from->type)),
			 errhint("Give the source's column the target's type.")));
	if (cast == (Node *) value)
		return NULL;
	assign_expr_collations(NULL, cast);
	return expression_planner((Expr *) cast);
}

static JsonlOrigin *
find_origin(Relation source, const JsonlShape *shape, Form_pg_attribute column)
{
	AttrNumber attnum =
		get_attnum(RelationGetRelid(source), NameStr(column->attname));
	JsonlOrigin *origin;

	if (attnum <= 0 || column->attisdropped || column->attgenerated)
		return NULL;
	require_select(source, attnum);
	if (!shape->columns[attnum - 1].name)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot load virtual generated column \"%s\"",
						NameStr(column->attname)),
				 errhint("Declare it STORED, or generate it in the target.")));
	origin = palloc(sizeof(JsonlOrigin));
	*origin = (JsonlOrigin){attnum - 1,
							make_cast(&shape->columns[attnum - 1], column)};
	return origin;
}

JsonlPairing
jsonl_pair_tables(Relation source, const JsonlShape *shape, Oid target_id)
{
	Relation target = table_open(target_id, RowExclusiveLock);
	JsonlPairing pairing = {0};
	List *origins = NIL;
	List *names = NIL;

	for (int i = 0; i < RelationGetNumberOfAttributes(target); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(target), i);
		JsonlOrigin *origin = find_origin(source, shape, column);

		if (!origin)
			continue;
		origins = lappend(origins, origin);
		names = lappend(names, makeString(pstrdup(NameStr(column->attname))));
		pairing.read = bms_add_member(pairing.read, origin->index);
	}
	if (names == NIL)
		ereport(
			ERROR,
			(errcode(ERRCODE_UNDEFINED_COLUMN),
			 errmsg("\"%s\" has no column of the same name as one of \"%s\"",
					RelationGetRelationName(target),
					RelationGetRelationName(source))));
	pairing.target =
		jsonl_make_target(make_parsestate(NULL), target, names, NULL);
	pairing.target.origins = origins;
	pairing.target.reader_width = shape->count;
	require_durability(target);
	return pairing;
}
