\echo Use "ALTER EXTENSION jsonl_fdw UPDATE TO '1.1'" to load this file. \quit
