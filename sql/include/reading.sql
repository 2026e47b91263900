\set ECHO none
-- Shorthands for the reading suites. Include it after the setup.
\pset null '~'
\set SHOW_CONTEXT never

-- Makes the foreign table t afresh, over a file with this content.
CREATE PROCEDURE make_table(columns text, content bytea, options text = NULL)
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
	CALL write_file('jsonl_test/t.jsonl', content);
	DROP FOREIGN TABLE IF EXISTS t CASCADE;
	EXECUTE format('CREATE FOREIGN TABLE t (%s) SERVER jsonl OPTIONS (%s)', columns,
		concat_ws(', ', $o$filename 'jsonl_test/t.jsonl'$o$, options));
END $$;

CREATE PROCEDURE make_table(columns text, content text, options text = NULL) LANGUAGE sql AS $$
	CALL make_table(columns, convert_to(content, 'UTF8'), options)
$$;

-- Gives what a column of this definition makes of each JSON value in a list,
-- where " | " or a line end separates them. PostgreSQL's own wording of a
-- refusal differs between versions, so "brief" leaves the reasons out.
CREATE FUNCTION read_as(definition text, list text, options text = NULL, brief boolean = false)
RETURNS TABLE (input text, result text)
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
	inputs text[] := regexp_split_to_array(btrim(list, E' \t\n'), ' \| |\n\t*');
	content text := string_agg('{"v":' || i || E'}\n', '') FROM unnest(inputs) i;
BEGIN
	CALL make_table($c$line int OPTIONS (meta 'line'), v $c$ || definition, content,
		concat_ws(', ', $o$reject 'skip'$o$, options));
	RETURN QUERY
		SELECT inputs[line], outcome FROM (
			SELECT line, CASE WHEN num_nonnulls(v) = 1 THEN format('%s', v) END FROM t
			UNION ALL
			SELECT line, 'REJECTED' || CASE WHEN brief THEN '' ELSE ': ' || reason END
			FROM jsonl_rejects('t')
		) AS outcomes (line, outcome) ORDER BY line;
END $$;
\set ECHO all
