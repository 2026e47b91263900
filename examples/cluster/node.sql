-- Run on each node, which holds the files of one region:
--   psql -v files=/data/requests -f node.sql

CREATE EXTENSION jsonl_fdw;
CREATE SERVER jsonl FOREIGN DATA WRAPPER jsonl_fdw;
CREATE FOREIGN TABLE requests (region text, status integer, bytes bigint)
    SERVER jsonl OPTIONS (filename :'files');
