\echo Use "ALTER EXTENSION jsonl_fdw UPDATE TO '1.1'" to load this file. \quit

-- Views may depend on the old signature, and an overload would make calls ambiguous.
ALTER FUNCTION jsonl_describe(text, text, integer, text, text, bigint, text, text, text)
RENAME TO jsonl_describe_1_0;

COMMENT ON FUNCTION jsonl_describe_1_0 IS 'jsonl_describe, for views that were made under version 1.0';

CREATE FUNCTION jsonl_describe(
    filename text DEFAULT NULL, program text DEFAULT NULL,
    depth integer DEFAULT NULL, sample_size text DEFAULT NULL,
    reject text DEFAULT NULL, reject_limit bigint DEFAULT NULL,
    parser text DEFAULT NULL, layout text DEFAULT NULL,
    bad_characters text DEFAULT NULL, root text DEFAULT NULL,
    missing text DEFAULT NULL, columns text DEFAULT NULL,
    server text DEFAULT NULL, live boolean DEFAULT NULL)
RETURNS TABLE (column_name text, type text, path text, present bigint,
               first_line bigint, example text, note text)
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON FUNCTION jsonl_describe IS 'the columns that an import would make, and why';

-- src/index/storage.c knows these columns by their places.
CREATE TABLE jsonl_summaries (
    source oid,
    facet integer,
    pack integer,
    head bytea NOT NULL,
    body bytea NOT NULL,
    PRIMARY KEY (source, facet, pack)
);

-- Uncompressed values can be read in part. With no policy, row security keeps
-- out even pg_read_all_data.
ALTER TABLE jsonl_summaries
    ALTER head SET STORAGE EXTERNAL, ALTER body SET STORAGE EXTERNAL,
    ENABLE ROW LEVEL SECURITY;

COMMENT ON TABLE jsonl_summaries IS 'what jsonl_index has found in files';

CREATE FUNCTION jsonl_index(source regclass, columns text[] DEFAULT NULL)
RETURNS TABLE (files_added bigint, files_dropped bigint, index_bytes bigint)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 1;

COMMENT ON FUNCTION jsonl_index IS 'summarises new files, so that scans can skip blocks of them';

CREATE FUNCTION jsonl_drop_index(source regclass) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON FUNCTION jsonl_drop_index IS 'removes what jsonl_index has stored';

CREATE FUNCTION jsonl_read_support(internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION jsonl_read(
    filename text DEFAULT NULL, program text DEFAULT NULL,
    root text DEFAULT NULL, columns text DEFAULT NULL, missing text DEFAULT NULL,
    reject text DEFAULT NULL, reject_limit bigint DEFAULT NULL,
    parser text DEFAULT NULL, layout text DEFAULT NULL,
    bad_characters text DEFAULT NULL, server text DEFAULT NULL,
    live boolean DEFAULT NULL)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE SUPPORT jsonl_read_support;

COMMENT ON FUNCTION jsonl_read IS 'the rows of JSON Lines files, without a table';

-- The settings let it see every row, and every digit when it compares.
-- Bounds and rows pass through text, which is exact only under these settings.
CREATE PROCEDURE jsonl_archive(partition regclass, path text, server text DEFAULT NULL)
SET row_security = off SET extra_float_digits = 3 SET datestyle = ISO
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON PROCEDURE jsonl_archive IS 'moves a partition to a file, and leaves a foreign table in its place';

-- src/load/progress.c knows these columns by their places.
CREATE TABLE jsonl_progress (
    target regclass NOT NULL,
    session bigint NOT NULL,
    root text NOT NULL,
    path bytea NOT NULL,
    tag bytea NOT NULL,
    is_copy boolean NOT NULL,
    is_drained boolean NOT NULL,
    loaded_bytes bigint NOT NULL,
    loaded_lines bigint NOT NULL,
    waiting_bytes bigint NOT NULL,
    head_digest bigint NOT NULL,
    tail_digest bigint NOT NULL,
    digest bigint NOT NULL,
    size bigint NOT NULL,
    modified bigint NOT NULL,
    changed bigint NOT NULL,
    inode bigint NOT NULL,
    birth bigint NOT NULL
);

CREATE INDEX ON jsonl_progress (target);

-- It has no key, and a publication may take in all tables.
ALTER TABLE jsonl_progress REPLICA IDENTITY FULL;

COMMENT ON TABLE jsonl_progress IS 'how far jsonl_load has got';

-- A dropped table would be dumped as a number, which may be another's after a restore.
SELECT pg_catalog.pg_extension_config_dump('jsonl_progress',
    'WHERE session = 0 AND target::pg_catalog.oid IN (SELECT oid FROM pg_catalog.pg_class)');

-- Default privileges may have granted these tables to anyone.
DO $$
DECLARE
    grantee pg_catalog.oid;
BEGIN
    FOR grantee IN
        SELECT DISTINCT a.grantee
        FROM pg_catalog.pg_class c, pg_catalog.aclexplode(c.relacl) a
        WHERE c.oid = 'jsonl_progress'::pg_catalog.regclass::pg_catalog.oid AND a.grantee <> c.relowner
    LOOP
        EXECUTE 'REVOKE ALL ON jsonl_progress, jsonl_summaries FROM ' ||
            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::pg_catalog.regrole::pg_catalog.text END;
    END LOOP;
END $$;

-- Not in C, as each DROP would then load the library.
CREATE FUNCTION jsonl_forget_dropped() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dropped oid[] := ARRAY(
        SELECT objid FROM pg_event_trigger_dropped_objects()
        WHERE object_type IN ('table', 'view'));
    home regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'jsonl_fdw');
BEGIN
    IF dropped <> '{}' THEN
        EXECUTE format('DELETE FROM %s.jsonl_progress WHERE target = ANY ($1)', home)
        USING dropped;
    END IF;

    -- This also clears up after temporary tables, whose end fires no trigger.
    IF EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE object_type = 'foreign table') THEN
        EXECUTE format('DELETE FROM %s.jsonl_summaries s WHERE NOT EXISTS'
                       ' (SELECT FROM pg_foreign_table WHERE ftrelid = s.source)', home);
    END IF;
END $$;

REVOKE ALL ON FUNCTION jsonl_forget_dropped FROM PUBLIC;

CREATE EVENT TRIGGER jsonl_forget_dropped ON sql_drop EXECUTE FUNCTION jsonl_forget_dropped();
ALTER EVENT TRIGGER jsonl_forget_dropped ENABLE ALWAYS;

CREATE FUNCTION jsonl_load(
    source regclass, target regclass,
    reject_table regclass DEFAULT NULL, max_bytes text DEFAULT NULL,
    OUT files bigint, OUT rows bigint, OUT rejected bigint, OUT waiting_bytes bigint)
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON FUNCTION jsonl_load IS 'insert the rows of a foreign table that the target has not had yet';

CREATE FUNCTION jsonl_forget(target regclass) RETURNS bigint
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

COMMENT ON FUNCTION jsonl_forget IS 'let jsonl_load start afresh for this target';

CREATE FUNCTION jsonl_files(source regclass, target regclass DEFAULT NULL)
RETURNS TABLE (filename text, size bigint, modified timestamptz,
               is_indexed boolean, loaded_bytes bigint)
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON FUNCTION jsonl_files IS 'the files of a foreign table, and how much of each a target has had';
