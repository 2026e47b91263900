\set ECHO none
-- Opens a suite as setup.sql does, and marks it to be run once with each
-- parser, against the same expected file.
\set parser `echo "${JSONL_PARSER:-strict}"`
\ir setup.sql
