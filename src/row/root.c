/*
 * root.c
 *	  Lays the root's steps, and the columns' below them, into a tree of paths.
 *
 * Everything is in the current memory context.
 */
#include "postgres.h"

#include "row/root.h"

/* How many first steps a column's path has in common with the root. */
static int
shared_steps(const JsonlRoot *root, JsonlPathSteps path)
{
	int count = 0;

	for (; count < Min(path.count, root->path.count); count++)
	{
		const JsonlPathStep *ours = &root->path.steps[count];
		const JsonlPathStep *theirs = &path.steps[count];

		if (ours->kind != theirs->kind || ours->index != theirs->index ||
			(ours->kind == JSONL_TO_MEMBER &&
			 jsonl_match_key(ours->key, theirs->key) != JSONL_MATCH_EXACT))
			break;
	}
	return count;
}

/* Up to the last [*] that no column reads outside of, and before [last]. */
static int
streamable_steps(const JsonlRoot *root, const JsonlShape *shape)
{
	int shared = root->path.count;
	int streamed = 0;

	for (int i = 0; i < shape->count; i++)
	{
		const char *path = shape->columns[i].options.path;

		if (shape->columns[i].name && path)
			shared =
				Min(shared,
					shared_steps(root, jsonl_parse_path_option("path", path)));
	}
	for (int i = 0; i < shared && root->path.steps[i].kind != JSONL_TO_LAST;
		 i++)
	{
		if (root->path.steps[i].kind == JSONL_TO_EACH)
			streamed = i + 1;
	}
	return streamed;
}

JsonlRoot *
jsonl_root_create(const JsonlOptions *options, const JsonlShape *shape)
{
	JsonlRoot *root = palloc0(sizeof(JsonlRoot));

	root->text = options->root ? options->root : "$";
	if (options->root)
		root->path = jsonl_parse_path_option("root", options->root);
	if (options->root && options->layout == JSONL_LAYOUT_DOCUMENT)
		root->streamed = streamable_steps(root, shape);
	root->places = palloc0((root->path.count + 1) * sizeof(JsonlPath *));
	return root;
}

void
jsonl_root_plant(JsonlRoot *root, JsonlPaths *paths)
{
	root->places[root->streamed] = &paths->root;
	for (int i = root->streamed; i < root->path.count; i++)
	{
		const JsonlPathStep *step = &root->path.steps[i];

		if (jsonl_step_has_path(step))
			root->places[i + 1] =
				jsonl_path_for_step(paths, root->places[i], step);
		else
		{
			jsonl_path_capture(paths, root->places[i]);
			root->places[i + 1] = jsonl_path_apart(paths);
		}
	}
	if (root->streamed < root->path.count)
		jsonl_path_capture(paths, jsonl_row_path(root));
}

JsonlKeyRule
jsonl_root_rule(const JsonlRoot *root, JsonlPaths *paths,
				const JsonlColumnSpec *column)
{
	JsonlPathSteps path;
	JsonlKeyRule rule;
	int shared;

	if (column->options.key)
		return jsonl_rule_for_key(paths, jsonl_row_path(root),
								  column->options.key);
	if (!column->options.path)
		return jsonl_rule_for_name(paths, jsonl_row_path(root), column->name);
	path = jsonl_parse_path_option("path", column->options.path);
	shared = shared_steps(root, path);
	Assert(shared >= root->streamed);
	rule = jsonl_rule_for_path(
		paths, root->places[shared],
		(JsonlPathSteps){path.steps + shared, path.count - shared});
	for (int i = shared; i < root->path.count; i++)
		rule.is_outer |= root->path.steps[i].kind == JSONL_TO_EACH;
	return rule;
}
