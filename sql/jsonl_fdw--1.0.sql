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
