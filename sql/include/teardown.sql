\set ECHO none
-- Closes a suite that setup.sql opened.
\connect :suite_parent
\ir remove.sql
