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
CREATE PROCEDURE jsonl_archive(partition regclass, path text, server text DEFAULT NULL)
SET row_security = off SET extra_float_digits = 3
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON PROCEDURE jsonl_archive IS 'moves a partition to a file, and leaves a foreign table in its place';
