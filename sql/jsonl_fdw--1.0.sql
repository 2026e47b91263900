\echo Use "CREATE EXTENSION jsonl_fdw" to load this file. \quit

CREATE FUNCTION jsonl_fdw_handler() RETURNS fdw_handler
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION jsonl_fdw_validator(text[], oid) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FOREIGN DATA WRAPPER jsonl_fdw
    HANDLER jsonl_fdw_handler
    VALIDATOR jsonl_fdw_validator;

CREATE FUNCTION jsonl_rejects(regclass)
RETURNS TABLE (filename text, line bigint, byte_offset bigint,
               column_name text, reason text, raw text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

COMMENT ON FUNCTION jsonl_rejects IS 'the bad lines of a jsonl_fdw table';

CREATE FUNCTION jsonl_describe(
    filename text DEFAULT NULL, program text DEFAULT NULL,
    depth integer DEFAULT NULL, sample_size text DEFAULT NULL,
    reject text DEFAULT NULL, reject_limit bigint DEFAULT NULL,
    parser text DEFAULT NULL, layout text DEFAULT NULL,
    bad_characters text DEFAULT NULL)
RETURNS TABLE (column_name text, type text, path text, present bigint,
               first_line bigint, example text, note text)
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON FUNCTION jsonl_describe IS 'the columns that an import would make, and why';

CREATE FUNCTION jsonl_drift(regclass)
RETURNS TABLE (column_name text, finding text, fix text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

COMMENT ON FUNCTION jsonl_drift IS 'where a jsonl_fdw table and its files differ, with the fixes';
