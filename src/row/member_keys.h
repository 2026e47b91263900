/*
 * member_keys.h
 *	  Recognises the expressions that take a member of jsonb by constant keys.
 */
#ifndef JSONL_MEMBER_KEYS_H
#define JSONL_MEMBER_KEYS_H

#include "nodes/primnodes.h"

/* The function of an operator or a call, and its arguments; or InvalidOid. */
extern Oid jsonl_called_function(Node *node, List **arguments);

/* The same, if it has two arguments. */
extern Oid jsonl_binary_function(Node *node, Node **left, Node **right);

/* The C strings of a constant text or text[]; NIL for anything else. */
extern List *jsonl_constant_keys(const Node *node);

/*
 * The Var of which the node is the whole or a member, by way of ->, ->>, #>,
 * #>> and subscripts, or NULL.  Sets the keys that lead there.
 */
extern Var *jsonl_member_keys(Node *node, List **keys);

#endif
