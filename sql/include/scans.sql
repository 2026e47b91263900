\set ECHO none
-- A row for each foreign scan that a query ran, with its totals.
CREATE FUNCTION scans(query text)
RETURNS TABLE (relation text, workers int, loops int, files_read int, files_pruned int,
			   folders_pruned int, bytes_read int, lines_rejected int)
LANGUAGE plpgsql AS $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
	RETURN QUERY SELECT scan->>'Relation Name',
			jsonb_path_query_first(plan, 'strict $.**."Workers Planned"')::int,
			(scan->'Actual Loops')::int, (scan->'Files Read')::int, (scan->'Files Pruned')::int,
			(scan->'Folders Pruned')::int, (scan->'Bytes Read')::int, (scan->'Lines Rejected')::int
		FROM jsonb_path_query(plan, 'strict $.** ? (@."Node Type" == "Foreign Scan")') AS scan;
END $$;
\set ECHO all
